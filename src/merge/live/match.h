/* Matches the messages of a run that goes on. It takes events in time order, and adds them and
 * their messages to a growing trace. It holds only what is still outstanding. */
#ifndef SEECUBE_MERGE_LIVE_MATCH_H
#define SEECUBE_MERGE_LIVE_MATCH_H

#include "trace/live_trace.h"

typedef struct LiveMatcher LiveMatcher;

/* It keeps the totals of `info` up to date. That and the trace must outlive it. */
LiveMatcher *live_matcher_new(LiveTrace *trace, TraceInfo *info, Error *error);
void live_matcher_free(LiveMatcher *matcher);

/* An event as its input had it. */
typedef struct {
    Nanos time;
    uint32_t source;
} Reception;

#define RECEPTION_NONE UINT32_MAX

/* `as_read` is kept if the event is a receive whose send has not come. That send then gives it
 * back in `overtaken`, whose source is otherwise RECEPTION_NONE, and is received as it leaves. */
bool live_matcher_add(LiveMatcher *matcher, Event event, Reception as_read, Reception *overtaken,
                      Error *error);

#endif
