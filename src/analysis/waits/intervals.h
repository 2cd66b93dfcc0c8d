/* A wait interval is a stretch of time in which one rank is blocked, with what ended it. The passes
 * in passes.h work on these records. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_INTERVALS_H
#define SEECUBE_ANALYSIS_WAITS_INTERVALS_H

#include "analysis/waits/facts.h"
#include "analysis/waits/totals.h"
#include "base/map.h"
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
    uint64_t instance; /* the number of the collective it is in or completes, or 0 */
    NameId region;
    uint8_t call;      /* CallKind */
    uint8_t activity;  /* `compute` for a receive in a trace that records no waiting */
    uint8_t lateness;  /* the WaitKind of the first part */
    bool follows;      /* the critical path goes on through `cause` */
    bool endless;      /* it is still waiting when the trace ends */
    bool send_assumed; /* the trace does not say that it completed `outgoing` */
    bool in_doubt;     /* it may also have waited for something unknown */
    bool receiving;    /* it only takes in messages that had arrived */
    bool queued;       /* it is a probe that has no message yet */
} WaitInterval;

/* One collective instance: the matching calls of all members of a communicator. */
typedef struct {
    Nanos last_entry, root_entry; /* the second is NANOS_NEVER until a root enters */
    uint64_t ordinal;
    uint32_t comm;
    uint32_t size, entered; /* the size is 0 if the members are unknown */
    Rank last, root;
    Rank absent;  /* a member that never enters, once it has been looked for */
    uint8_t kind; /* CollectiveKind */
    bool nonblocking;
    bool is_partial; /* a member entered before the window */
} CollectiveTiming;

typedef struct {
    Nanos posted_plus_one;              /* 1 + the time when its receive was posted, or 0 */
    Nanos completed_plus_one;           /* 1 + the time when its send completed, or 0 */
    uint64_t received_in, completed_in; /* the numbers of the intervals at its two ends, or 0 */
    NameId region;                      /* where it was sent from */
    Rank source;
    bool received;
    bool has_request; /* its send has one, and no `sent` has completed that */

    /* See WaitIntervals. */
    bool unsure;      /* any of this may be wrong */
    bool post_unsure; /* it may have been posted before the window */
    bool post_matters;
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

    /* See WaitIntervals. The flags last until the rank spends some time outside all calls. */
    bool unsure;       /* its current interval may be wrong */
    bool calls_unsure; /* even where its intervals and calls begin and end may be */
    bool may_be_in_call;
    Nanos probes_unsure;       /* its probes up to this time may be queued wrongly, */
    Nanos named_probes_unsure; /* and those that name a peer up to this one */
} RankWaits;

/* The wait intervals of one stretch of time. They are gathered from a window of the events, which
 * starts before the stretch and ends after it. Whenever something may depend on events before the
 * window, it is marked as unsure. The window is made wider until nothing in the stretch is unsure,
 * and no later event can change it.
 *
 * It borrows the facts, the model and the info, and owns the rest. Intervals, collective instances
 * and starts are numbered from 1, so that 0 can mean none. */
typedef struct {
    WaitFacts *facts;
    const Model *model;
    const TraceInfo *info;
    MessageReader *reader;
    TimeRange stretch;
    bool is_partial;     /* the window does not start with the trace */
    Nanos unsure_until;  /* an interval is right if it ends after this, */
    Nanos settled_until; /* and begins by this, which is not before the stretch's end */
    Nanos needed_until;  /* the window must reach this time */
    Scratch list;        /* sorted by `from`, except those in `compute` */
    Scratch instances;
    Scratch starts;          /* of non-blocking collectives, in time order */
    MessageId first_message; /* the first that is sent in the window */
    Scratch messages;        /* a MessageWaits for each from that one on, as far as there is room */
    Scratch other_messages;  /* and for any other that an event names */
    Map other_positions;     /* of those, by id */
    EarlierCounts earlier_calls;
    RankWaits *ranks; /* by rank_number */
    Map ordinals; /* the calls so far of those who made any in the window, by comm << 32 | rank */
    Map open_instances; /* those that a member has yet to enter, by comm << 32 | ordinal */
    Map requests;       /* the instance of each open non-blocking collective request */
    bool starts_differ; /* ranks differ in their non-blocking collectives of no communicator */
    bool has_waits;     /* the trace has a `wait` state */
    Rank last_rank;     /* of the window's last event */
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

/* For a message that an event of the window has named. */
static inline MessageWaits *wait_intervals_message(const WaitIntervals *intervals, MessageId id) {
    if (id - intervals->first_message < intervals->messages.size / sizeof(MessageWaits))
        return (MessageWaits *)intervals->messages.bytes + (id - intervals->first_message);
    return (MessageWaits *)intervals->other_messages.bytes +
           *map_find(&intervals->other_positions, id);
}

static inline CollectiveTiming *wait_intervals_instance(const WaitIntervals *intervals,
                                                        uint64_t number) {
    return (CollectiveTiming *)intervals->instances.bytes + (number - 1);
}

/* Notes that the rank's waiting at `time` may depend on events before the window. */
static inline void wait_intervals_doubt(WaitIntervals *intervals, Rank rank, Nanos time) {
    wait_intervals_rank(intervals, rank)->unsure = true;
    intervals->unsure_until = GREATER(intervals->unsure_until, time);
}

/* The same, if that may also move the bounds of its intervals. */
static inline void wait_intervals_doubt_calls(WaitIntervals *intervals, Rank rank, Nanos time) {
    wait_intervals_doubt(intervals, rank, time);
    wait_intervals_rank(intervals, rank)->calls_unsure = true;
    wait_intervals_rank(intervals, rank)->probes_unsure = NANOS_NEVER;
}

/* intervals.c. The caller frees them even if the first fails. */
bool wait_intervals_init(WaitIntervals *intervals, WaitFacts *facts, Error *error);
void wait_intervals_free(WaitIntervals *intervals);

/* Empties them for a window that starts after `time`. */
bool wait_intervals_clear(WaitIntervals *intervals, Nanos time, Error *error);

/* Makes sure that the message that an event names has a MessageWaits. NULL on failure. */
MessageWaits *wait_intervals_add_message(WaitIntervals *intervals, const Event *event,
                                         Error *error);

#endif
