/* The kinds of waiting, and the totals that the analysis of waits yields. Times are nanoseconds,
 * summed over ranks, within the run's span. */
#ifndef SEECUBE_ANALYSIS_WAITS_TOTALS_H
#define SEECUBE_ANALYSIS_WAITS_TOTALS_H

#include "trace/event.h"

typedef enum {
    WAIT_LATE_SENDER,   /* the message had not been sent yet */
    WAIT_IN_TRANSIT,    /* it had been sent, and not yet received */
    WAIT_LATE_RECEIVER, /* a send could not complete, and its receive had not been posted */
    WAIT_LATE_MEMBER,   /* in a collective, before the last member that was needed entered */
    WAIT_IN_COLLECTIVE, /* in a collective, after that */
    WAIT_RECEIVING,     /* its messages had all arrived before it began */
    WAIT_BLOCKED,       /* the wait never ended */
    WAIT_UNEXPLAINED,
    WAIT_HELD_IN_SEND, /* in `send`, before the receive was posted */
    WAIT_SENDING,      /* the rest of the time in `send` */
    BLOCKED_KIND_COUNT
} WaitKind;

/* A rank that others waited for. */
typedef struct {
    Rank rank;
    Nanos lateness; /* how long they waited for it as a late sender, receiver or member */
    NameId region;  /* where it caused the most waiting; may be NAME_NONE */
} LateRank;

enum { WAITS_LATE_RANKS = 8 };

typedef struct {
    Nanos blocked_time;                  /* in `wait`, `collective` and `send` */
    Nanos by_kind[BLOCKED_KIND_COUNT];   /* they add up to blocked_time */
    Nanos lateness;                      /* the part of blocked_time spent waiting for late ranks */
    Nanos passed_on[BLOCKED_KIND_COUNT]; /* lateness of ranks that were in a transfer */
    LateRank late_ranks[WAITS_LATE_RANKS]; /* the greatest lateness first */
    uint32_t late_rank_count;
    uint32_t blocked_ranks; /* at the end of the trace, if the range reaches it */
    uint32_t cycle_ranks;   /* those of them that are in a cycle of waiting */
} WaitTotals;

/* What sharing channels cost. Unlike the totals above, this depends on the network. */
typedef struct {
    int64_t slowed; /* messages whose flights took longer for it, */
    Nanos delay;    /* and by how much in all */
    Nanos waited;   /* the part of the blocked time that those delays account for */
} Contention;

#endif
