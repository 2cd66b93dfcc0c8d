/* A finished trace, cut into segments of time so that threads or processes can each work on a share
 * of it. The cuts depend only on the trace, so results do not depend on how many do the work. */
#ifndef SEECUBE_TRACE_SEGMENTS_H
#define SEECUBE_TRACE_SEGMENTS_H

#include "base/group/group.h"
#include "trace/read_ahead.h"

/* A place between two events of different times. */
typedef struct {
    uint64_t event;    /* the number of the next event */
    MessageId message; /* and of the next send */
    Nanos time;        /* of the event before; -1 at the start, and NANOS_LIMIT at the end */
} TraceCut;

enum { LEAST_SEGMENT_EVENTS = 1 << 17, MOST_SEGMENTS = 1024 };

typedef struct {
    uint32_t count;
    uint64_t most_carried;            /* the messages under way that make a cut too costly */
    TraceCut cuts[MOST_SEGMENTS + 1]; /* segment i lies between cuts i and i + 1 */
} TraceSegments;

/* Makes segments of at least about `least_events`. It does not cut where many messages are under
 * way, because each of them has to be carried into the next segment. */
bool segments_find(const Trace *trace, uint64_t least_events, TraceSegments *segments,
                   Error *error);

/* Makes the whole trace one segment. */
void segments_join_all(const Trace *trace, TraceSegments *segments);

/* The consecutive segments that one member of a group works on. It borrows all that it points to.
 */
typedef struct {
    const Trace *trace;
    const TraceSegments *segments;
    Group *group;
    const Progress *progress;
    uint32_t holders;                   /* the first so many members have a share */
    uint32_t starts[MOST_SEGMENTS + 1]; /* by holder: its first segment; then their count */
    uint32_t first, end;                /* this member's segments */
} TraceShare;

/* Divides the segments among `members`, of which this is number `self`. */
void trace_share_divide(TraceShare *share, uint32_t members, uint32_t self);

static inline TraceCut trace_share_start(const TraceShare *share) {
    return share->segments->cuts[share->first];
}

static inline TraceCut trace_share_end(const TraceShare *share) {
    return share->segments->cuts[share->end];
}

/* Whether another share comes after it. */
static inline bool trace_share_is_followed(const TraceShare *share) {
    return share->end < share->segments->count;
}

/* Where a member's share starts. From the last holder on, that is the end of the trace. */
TraceCut trace_share_start_of(const TraceShare *share, uint32_t member);

/* The member whose share has the message. */
uint32_t trace_share_holder_of(const TraceShare *share, MessageId id);

/* How many of the last of a share's `count` events or messages to go through in order to guess the
 * state at its end. */
uint64_t trace_share_warm_up(const TraceShare *share, uint64_t count);

/* Visits the share's events from number `first` until just before `end`, reports the progress
 * through the share as `stage`, and keeps few of the trace's pages in memory. With no `stage` it
 * only asks whether to go on. */
bool trace_share_visit(const TraceShare *share, uint64_t first, uint64_t end, const char *stage,
                       EventRunVisitor visit, void *context, Error *error);

#endif
