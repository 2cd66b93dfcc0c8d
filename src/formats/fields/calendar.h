/* Parses times that are written as a time of day, such as 14:03:07.25, with or without a date. */
#ifndef SEECUBE_FORMATS_FIELDS_CALENDAR_H
#define SEECUBE_FORMATS_FIELDS_CALENDAR_H

#include "base/map.h"
#include "formats/context/reader_context.h"

#define NANOS_PER_DAY (86400 * NANOS_PER_SECOND)

/* Whether the text looks like a date or a time of day, and so should go to calendar_parse. */
bool calendar_recognizes(Span text);

/* Reads [YYYY-MM-DD[T]] hh:mm:ss[.f] [AM|PM] [Z|+hh:mm], as nanoseconds from the start of 1970 in
 * UTC, or from midnight if there is no date. DD.MM.YYYY is a date too. Past NANOS_LIMIT the time is
 * NANOS_NEVER. */
bool calendar_parse(Span text, Nanos *time, bool *has_date, Error *error);

/* Where blanks separate cells, they also split a date from its time, and a time from AM or a zone.
 * If `next` follows `text` in the same row and continues it, this extends `text` over it and
 * returns true. */
bool calendar_join(Span *text, Span next);

/* Works out on which day each time of day in one file falls. Zeroed, it is ready. */
typedef struct {
    Map last_of_rank; /* rank -> its last time */
    Nanos first;      /* the first time in the trace */
    Nanos last;       /* the latest time read from this file */
} DayTracker;

/* Adds whole days to a time of day, so that a run goes on past midnight. */
bool day_tracker_place(DayTracker *tracker, ReaderContext *reader, Rank rank, uint64_t line,
                       Nanos *time, Error *error);
void day_tracker_free(DayTracker *tracker);

#endif
