/* Stints: each stretch in which a rank is blocked, with what ended it. They are the record from
 * which waits are charged and the critical path is found. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_INTERVALS_H
#define SEECUBE_ANALYSIS_WAITS_INTERVALS_H

#include "analysis/run_span.h"
#include "analysis/waits/totals.h"
#include "base/map.h"
#include "flight/bounds.h"
#include "trace/call_kind.h"

/* Once it is explained, a stint has three parts, any of which may be empty: up to `ready` it waits
 * for `cause` to come, up to `done` for the transfer, and then, unless it is `receiving`, for
 * nothing that the trace shows. A blocked send has the same parts. `message` is then the message of
 * the transfer, or MESSAGE_NONE in a collective; a probe only finds it, and a later stint receives
 * it. All of it rests on the facts of the trace, and none on flights. */
typedef struct {
    Nanos from, to;
    Nanos ready, done;  /* ready <= done <= to, but `ready` may precede `from` */
    MessageId message;  /* the last sent of those that it received; then, the one that ended it */
    MessageId outgoing; /* a send that it completed */
    uint64_t previous;  /* the rank's stint before it, from 1 */
    Rank rank, cause;
    NameId region;
    uint32_t meeting; /* the collective that it is in or completes, from 1 */
    uint8_t call;     /* CallKind */
    uint8_t activity; /* `compute` for a receive in a trace that records no waiting */
    uint8_t lateness; /* a WaitKind */
    bool follows;     /* the critical path goes on through `cause` */
    bool endless;
    bool send_assumed; /* the trace does not say that it completed `outgoing` */
    bool in_doubt;     /* it may have waited for more than the messages that it is known to have
                          received */
    bool receiving;    /* it only takes in messages that had arrived */
} WaitInterval;

/* One collective operation. */
typedef struct {
    Nanos last_entry, root_entry; /* the second is NANOS_NEVER until a root enters */
    uint32_t comm, ordinal;
    uint32_t size, entered; /* the size is 0 if the members are unknown */
    Rank last, root;
    Rank absent;  /* a member that never enters, once it has been looked for */
    uint8_t kind; /* CollectiveKind */
    bool nonblocking;
} Meeting;

typedef struct {
    Nanos posted;                       /* 1 more than the time when its receive began, or 0 */
    Nanos completed;                    /* the same for when its send completed */
    uint32_t received_in, completed_in; /* the stints of those two ends, from 1; 0 for none */
    NameId region;                      /* the sender's */
    Rank source;
} MessageNote;

typedef struct {
    uint64_t last;  /* its latest stint, from 1 */
    uint64_t ended; /* the latest that has ended, from 1 */
    bool in_stint;
    bool send_blocks; /* the last send has no request */
    Nanos first;      /* the time of its first event */
    Nanos sent_at;
    MessageId sent;       /* its last send, from 1 */
    Rank awaited;         /* as its state names it */
    Rank posted;          /* the peer of its last post that no message meets */
    uint32_t open_starts; /* its non-blocking collectives that are not known to be complete */
    uint64_t last_start;  /* the latest that it started, from 1 */
} RankNote;

/* It owns all but the model and the info. */
typedef struct WaitIntervals {
    const Index *index;
    const Model *model;
    const TraceInfo *info;
    RunSpan span;
    Protocol protocol;
    MessageReader *reader;
    Scratch stints; /* in order of `from`, but for those in `compute` */
    Scratch meetings;
    Scratch starts;     /* of non-blocking collectives, in time order */
    Scratch messages;   /* a MessageNote for each */
    RankNote *ranks;    /* by rank_number */
    Map ordinals;       /* the calls so far, by comm << 32 | rank */
    Map open_meetings;  /* those that a member has yet to enter, by comm << 32 | ordinal */
    Map requests;       /* the meeting of each open request for a non-blocking collective */
    bool starts_differ; /* ranks start different numbers of those that name no communicator */
    bool has_waits;
    Rank last_rank; /* of the trace's last event */
} WaitIntervals;

/* Whether the trace names something that it completed. */
static inline bool wait_interval_has_ending(const WaitInterval *stint) {
    return stint->message != MESSAGE_NONE || stint->meeting != 0 ||
           (stint->outgoing != MESSAGE_NONE && !stint->send_assumed);
}

static inline size_t wait_intervals_count(const WaitIntervals *stints) {
    return stints->stints.size / sizeof(WaitInterval);
}

/* `number` is from 1, and 0 gives NULL. */
static inline WaitInterval *wait_intervals_get(const WaitIntervals *stints, uint64_t number) {
    return number ? (WaitInterval *)stints->stints.bytes + (number - 1) : NULL;
}

static inline RankNote *wait_intervals_rank(const WaitIntervals *stints, Rank rank) {
    return &stints->ranks[rank_number(rank, stints->info->rank_count)];
}

static inline MessageNote *wait_intervals_message(const WaitIntervals *stints, MessageId id) {
    return (MessageNote *)stints->messages.bytes + id;
}

/* `number` is from 1. */
static inline Meeting *wait_intervals_meeting(const WaitIntervals *stints, uint32_t number) {
    return (Meeting *)stints->meetings.bytes + (number - 1);
}

#endif
