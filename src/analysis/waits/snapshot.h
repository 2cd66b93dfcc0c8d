/* The wait-for graph at one time, with its ranks grouped by whom they wait for in the end. Ranks
 * are numbered as by rank_number. */
#ifndef SEECUBE_ANALYSIS_WAITS_SNAPSHOT_H
#define SEECUBE_ANALYSIS_WAITS_SNAPSHOT_H

#include "index/index.h"

#define WAITS_FOR_NOBODY UINT32_MAX

typedef enum {
    EDGE_NONE,     /* the rank is not blocked, or the trace does not say on whom */
    EDGE_TRANSFER, /* both sides are ready, and the message is on its way */
    EDGE_LATE,     /* the other rank has not yet sent, posted its receive or entered */
    EDGE_ENDLESS,  /* and it never does */
    EDGE_DEADLOCK, /* and the edge is on a cycle of such edges */
} WaitEdgeKind;

typedef struct {
    WaitEdgeKind kind;
    uint32_t awaited; /* WAITS_FOR_NOBODY for EDGE_NONE */
    bool is_blocked;
    bool is_stuck;  /* in a call that never returns */
    NameId region;  /* where it is blocked, */
    Nanos since;    /* and since when */
    uint32_t head;  /* of its group; itself if it is in none */
    uint32_t depth; /* edges from there, or from the cycle */
} WaitEdge;

/* The ranks whose edges, other than transfers, lead to one rank or into one cycle. */
typedef struct {
    uint32_t head;         /* that rank, or the lowest on the cycle */
    uint32_t cycle_length; /* 0 if there is none */
    uint32_t behind;       /* the others */
    uint32_t farthest;     /* the one at the end of the longest chain */
    Nanos since;           /* when the last rank of the cycle blocked */
} WaitGroup;

/* The graph at one time. Zeroed, it is empty and ready; it keeps its memory. */
typedef struct {
    WaitEdge *edges; /* by rank, with the front end last */
    uint32_t rank_count;
    WaitGroup *groups; /* deadlocks first, and then the largest */
    size_t group_count;
    uint32_t *path; /* working memory */
    size_t edge_capacity, group_capacity, path_capacity;
} WaitSnapshot;

void wait_snapshot_free(WaitSnapshot *snapshot);

/* Groups the edges that the caller has filled in; their `head` and `depth` need not be set. */
bool wait_snapshot_group(WaitSnapshot *snapshot, Error *error);

typedef struct {
    char text[256];
} WaitChainText;

/* "1 → 2 → 3 → 1": so many edges from a rank. Of more than `most`, the middle is left out. */
WaitChainText wait_chain_text(const WaitSnapshot *snapshot, uint32_t first, uint32_t edges,
                              uint32_t most);

/* Its number, or "host". */
ShortText wait_rank_text(const WaitSnapshot *snapshot, uint32_t number);

#endif
