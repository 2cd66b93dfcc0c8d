/* A wait interval is a stretch of time in which one rank is blocked, with what ended it. The passes
 * in passes.h work on these records. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_INTERVALS_H
#define SEECUBE_ANALYSIS_WAITS_INTERVALS_H

#include "analysis/run_span.h"
#include "analysis/waits/totals.h"
#include "base/map.h"
#include "flight/bounds.h"
#include "trace/call_kind.h"

/* An explained interval has three parts, any of which may be empty. Until `ready` the rank waits
 * for the rank `cause`, and until `done` for the transfer. The rest is unexplained, unless
 * `receiving` is set. A blocked send has the same parts. None of this depends on flights.
 *
 * While intervals are gathered, `message` is the received message with the latest send time.
 * Afterwards it is that of the transfer, or MESSAGE_NONE in a collective. A probe only finds its
 * message, and a later interval receives it. */
typedef struct {
    Nanos from, to;
    Nanos ready, done; /* ready <= done <= to, but `ready` may precede `from` */
    MessageId message;
    MessageId outgoing; /* a send that it completed */
    uint64_t previous;  /* the number of the rank's previous interval, or 0 */
    Rank rank, cause;
    NameId region;
    uint32_t instance; /* the number of the collective it is in or completes, or 0 */
    uint8_t call;      /* CallKind */
    uint8_t activity;  /* `compute` for a receive in a trace that records no waiting */
    uint8_t lateness;  /* the WaitKind of the first part */
    bool follows;      /* the critical path goes on through `cause` */
    bool endless;      /* it is still waiting when the trace ends */
    bool send_assumed; /* the trace does not say that it completed `outgoing` */
    bool in_doubt;     /* it may also have waited for something unknown */
    bool receiving;    /* it only takes in messages that had arrived */
} WaitInterval;

/* One collective instance: the matching calls of all members of a communicator. */
typedef struct {
    Nanos last_entry, root_entry; /* the second is NANOS_NEVER until a root enters */
    uint32_t comm, ordinal;
    uint32_t size, entered; /* the size is 0 if the members are unknown */
    Rank last, root;
    Rank absent;  /* a member that never enters, once it has been looked for */
    uint8_t kind; /* CollectiveKind */
    bool nonblocking;
} CollectiveTiming;

typedef struct {
    Nanos posted_plus_one;              /* 1 + the time when its receive was posted, or 0 */
    Nanos completed_plus_one;           /* 1 + the time when its send completed, or 0 */
    uint32_t received_in, completed_in; /* the numbers of the intervals at its two ends, or 0 */
    NameId region;                      /* where it was sent from */
    Rank source;
} MessageWaits;

typedef struct {
    uint64_t last;  /* the number of its latest interval, or 0 */
    uint64_t ended; /* the same for the latest that ended and took time */
    bool in_interval;
    bool send_blocks; /* the last send has no request */
    Nanos first;      /* the time of its first event */
    Nanos sent_at;
    MessageId sent;       /* 1 + the id of its last send, or 0 */
    Rank awaited;         /* the peer that its state names */
    Rank request_peer;    /* the peer that has not served one of its open requests */
    uint32_t open_starts; /* its non-blocking collectives that are not known to be complete */
    uint64_t last_start;  /* the number of the latest that it started, or 0 */
} RankWaits;

/* All wait intervals of a trace. It borrows the index, the model and the info, and owns the rest.
 * Intervals, collective instances and starts are numbered from 1, so that 0 can mean none. */
typedef struct {
    const Index *index;
    const Model *model;
    const TraceInfo *info;
    RunSpan span;
    uint64_t rendezvous_bytes; /* as in Protocol */
    MessageReader *reader;
    Scratch list; /* sorted by `from`, except those in `compute` */
    Scratch instances;
    Scratch starts;     /* of non-blocking collectives, in time order */
    Scratch messages;   /* a MessageWaits for each */
    RankWaits *ranks;   /* by rank_number */
    Map ordinals;       /* the calls so far, by comm << 32 | rank */
    Map open_instances; /* those that a member has yet to enter, by comm << 32 | ordinal */
    Map requests;       /* the instance of each open non-blocking collective request */
    bool starts_differ; /* ranks differ in their non-blocking collectives of no communicator */
    bool has_waits;     /* the trace has a `wait` state */
    Rank last_rank;     /* of the trace's last event */
} WaitIntervals;

/* Whether the trace names a message, collective or send that ended the interval. */
static inline bool wait_interval_has_ending(const WaitInterval *interval) {
    return interval->message != MESSAGE_NONE || interval->instance != 0 ||
           (interval->outgoing != MESSAGE_NONE && !interval->send_assumed);
}

static inline size_t wait_intervals_count(const WaitIntervals *intervals) {
    return intervals->list.size / sizeof(WaitInterval);
}

/* Returns NULL for 0. */
static inline WaitInterval *wait_intervals_get(const WaitIntervals *intervals, uint64_t number) {
    return number ? (WaitInterval *)intervals->list.bytes + (number - 1) : NULL;
}

static inline RankWaits *wait_intervals_rank(const WaitIntervals *intervals, Rank rank) {
    return &intervals->ranks[rank_number(rank, intervals->info->rank_count)];
}

/* The call of the rank that never returns, or NULL. */
static inline const WaitInterval *wait_intervals_endless(const WaitIntervals *intervals,
                                                         Rank rank) {
    const WaitInterval *interval =
        wait_intervals_get(intervals, wait_intervals_rank(intervals, rank)->last);
    return interval && interval->endless ? interval : NULL;
}

static inline MessageWaits *wait_intervals_message(const WaitIntervals *intervals, MessageId id) {
    return (MessageWaits *)intervals->messages.bytes + id;
}

static inline CollectiveTiming *wait_intervals_instance(const WaitIntervals *intervals,
                                                        uint32_t number) {
    return (CollectiveTiming *)intervals->instances.bytes + (number - 1);
}

#endif
