/* Matches the messages of a run that goes on. It takes events in time order, and adds them and
 * their messages to a growing trace. It holds only what is still outstanding. */
#ifndef SEECUBE_MERGE_LIVE_MATCH_H
#define SEECUBE_MERGE_LIVE_MATCH_H

#include "trace/live_trace.h"

typedef struct LiveMatcher LiveMatcher;

/* It keeps the totals of `info` up to date. That and the trace must outlive it. */
LiveMatcher *live_matcher_new(LiveTrace *trace, TraceInfo *info, Error *error);
void live_matcher_free(LiveMatcher *matcher);

/* A receive as it was read: its time on its table's clock, and the number of that table. */
typedef struct {
    Nanos time;
    uint32_t source;
} RawReceive;

#define NO_EARLY_RECEIVE UINT32_MAX

/* If the event is a receive whose send has not come, `as_read` is kept. When that send is added,
 * its message counts as received at once, and `*overtaken` gets what was kept. Otherwise the source
 * of `*overtaken` is NO_EARLY_RECEIVE. */
bool live_matcher_add(LiveMatcher *matcher, Event event, RawReceive as_read, RawReceive *overtaken,
                      Error *error);

#endif
