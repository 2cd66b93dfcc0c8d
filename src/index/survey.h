/* A survey watches the cursor that builds an index, and finds each parameter's distribution and a
 * telling moment. It looks every half window, so any burst up to that long is wholly in one look.
 * What is in flight or queued is also noted as it rises, so that no peak passes between looks. */
#ifndef SEECUBE_INDEX_SURVEY_H
#define SEECUBE_INDEX_SURVEY_H

#include "index/image.h"
#include "state/cursor.h"
#include "state/running_totals.h"

typedef struct Survey Survey;

/* The cursor, which follows bytes, and the speed must outlive it. It sets the cursor's time and
 * empties its set of changed channels. */
Survey *survey_new(Cursor *cursor, const LinkSpeed *speed, Error *error);
void survey_free(Survey *survey);

/* The time of the next look, or NANOS_NEVER. Look once all changes up to then are applied. */
Nanos survey_next_time(const Survey *survey);
bool survey_look_before(Survey *survey, Nanos time, Error *error);

/* Call these after the cursor has taken the changes. */
bool survey_note_regions(Survey *survey, const ChangeList *list, Error *error);
void survey_note_send(Survey *survey, const Change *change);
bool survey_note_start(Survey *survey, const Change *change, Error *error);

Nanos survey_telling_time(const Survey *survey);

/* For a trace that grows: another window for the looks to come, and a look at the totals now. */
void survey_set_window(Survey *survey, Nanos window);
void survey_look_at_totals(Survey *survey, Nanos time);

/* `totals` are those after the last change, which was at `end`. In a later call on a trace that
 * grows, categories keep their places, and so their colours. */
bool survey_write(Survey *survey, const Totals *totals, Nanos end, ImageWriter *writer,
                  Error *error);

#endif
