/* Finds when a receive was posted, where no `post` event says so: at its own call, or at the rank's
 * oldest open MPI_Irecv. It tells calls apart as flight/evidence.c does, but keeps nothing by
 * message, and can start anywhere. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_GATHER_POSTS_H
#define SEECUBE_ANALYSIS_WAITS_GATHER_POSTS_H

#include "base/map.h"
#include "trace/call_kind.h"
#include "trace/info.h"

/* An MPI region or, where the trace has none, a stretch of the activity `send` or `wait`. */
typedef struct {
    Nanos from;
    uint16_t traits; /* CALL_TRAIT_ flags; 0 if it has no name */
    uint8_t activity;
    bool exists;
    bool has_sent;
    bool has_ending; /* it has received a message or completed a send */
} PostingCall;

typedef struct {
    PostingCall open;
    PostingCall ended; /* at `ended_at`, with no ending: one may still come at that time */
    Nanos ended_at;

    /* The times of its calls of MPI_Irecv that no `post` names a message for, oldest first. Those
     * from `first` on have no receive yet, and nor do `earlier` calls from before all of them. */
    Nanos *unnamed;
    size_t first, count, capacity;
    uint64_t earlier;
    bool is_counted; /* if not, the number of open calls is unknown, and no receive takes one */
    bool last_is_named, last_is_known;
} RankPosts;

typedef struct {
    const TraceInfo *info;
    const unsigned *traits; /* by NameId */
    RankPosts *ranks;       /* by rank_number */
    Map posts, sends;       /* while the trace grows: the times of open requests */
} PostFinder;

/* It borrows the info and the traits. The caller calls posts_end even on failure. */
bool posts_begin(PostFinder *finder, const TraceInfo *info, const unsigned *traits, bool from_start,
                 Error *error);
void posts_end(PostFinder *finder);

/* Takes the next event, unless it is a receive. */
bool posts_take(PostFinder *finder, const Event *event, Error *error);

/* For a pass that did not start with the trace: so many of the rank's calls have no receive yet. */
void posts_recount(RankPosts *rank, uint32_t open);

typedef struct {
    Nanos time;   /* NANOS_NEVER if this does not tell */
    bool by_call; /* it is the start of the call that receives */
} FoundPost;

/* Takes a receive. `is_named` says that a `post` event has named its message. */
FoundPost posts_take_receive(PostFinder *finder, const Event *event, bool is_named);

static inline bool call_posts_receive(unsigned traits) {
    return (traits & (CALL_TRAIT_RECEIVES | CALL_TRAIT_STARTS)) == CALL_TRAIT_RECEIVES;
}

#endif
