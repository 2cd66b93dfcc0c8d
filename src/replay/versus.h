/* The second side of a comparison: another trace, another model of the first, both, or a
 * prediction. The two sides run on one clock, in absolute time. */
#ifndef SEECUBE_REPLAY_VERSUS_H
#define SEECUBE_REPLAY_VERSUS_H

#include "replay/predicted_side.h"
#include "replay/replay.h"

enum { VERSUS_TITLE_SIZE = 320 };

/* It owns what it points to. */
typedef struct {
    Trace *trace; /* NULL if it is the first side's */
    IndexedModel *indexed;
    char titles[2][VERSUS_TITLE_SIZE]; /* of both sides; they differ */
    PredictedSide *prediction;         /* NULL unless the trace is a predicted one */
} Versus;

bool versus_is_wanted(const Settings *settings);

/* What the versus settings leave unset is the same as on the first side, whose trace must outlive
 * the result. */
Versus *versus_open(const Trace *first, const char *first_title, const Settings *settings,
                    const Progress *progress, Error *error);
void versus_close(Versus *versus);

/* NULL if `versus` is NULL. */
const Index *versus_index(const Versus *versus);

/* index_prepare_pairs for both sides. `versus` may be NULL. */
bool versus_prepare_pairs(const Index *first, const Versus *versus, const Progress *progress,
                          Error *error);

/* The settings' times, for one side or two. A percentage is of the longer trace. */
typedef struct {
    TimeRange whole, range;
    Nanos at, window, duration;
} Timing;

/* `other` may be NULL. */
Timing timing_of(const Settings *settings, const Index *index, const Index *other);

#endif
