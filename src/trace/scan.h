/* A scan reads a merged trace's events in time order, and reports its progress:
 *
 *     Scan scan = {trace, progress, "Counting"};
 *     for (const Event *event; (event = scan_next(&scan, NANOS_NEVER, error));)
 *         count(event);
 *     return scan_end(&scan);
 */
#ifndef SEECUBE_TRACE_SCAN_H
#define SEECUBE_TRACE_SCAN_H

#include "trace/trace.h"

/* The caller sets the first three fields, which are borrowed, and zeroes the rest. */
typedef struct {
    const Trace *trace;
    const Progress *progress;
    const char *stage;
    uint64_t position; /* the number of the next event; set it at first to start there */
    bool failed;       /* the latest read failed or was cancelled; it may be tried again */
    EventReader *reader;
    const Event *next, *end; /* the events that have been read but not yet returned */
    uint64_t report_at;
} Scan;

/* Reads more events. Only scan_next calls it. */
bool scan_refill(Scan *scan, Error *error);

/* Returns the next event, which is valid until the next call. Returns NULL on failure, at the end
 * of the trace, or if that event is later than `until`. In the last case the scan can go on. */
static inline const Event *scan_next(Scan *scan, Nanos until, Error *error) {
    if ((scan->next == scan->end && !scan_refill(scan, error)) || scan->next->time > until)
        return NULL;
    scan->position++;
    return scan->next++;
}

/* Frees the reader. Returns false if the scan failed. */
bool scan_end(Scan *scan);

#endif
