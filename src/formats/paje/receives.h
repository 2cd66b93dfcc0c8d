/* Finds the source and tag of each receive in a SimGrid trace. The merge then pairs the receives of
 * a channel with its sends in their order, as MPI does.
 *
 * SimGrid writes a wildcard as it was posted, and no receive at all for one that MPI_Test or its
 * kin complete. A wildcard takes the oldest send that fits, at once if no other receive can have
 * taken that. The rest wait for the end of the file, when it is known which sends are left for
 * them. */
#ifndef SEECUBE_FORMATS_PAJE_RECEIVES_H
#define SEECUBE_FORMATS_PAJE_RECEIVES_H

#include "formats/mpi/threads.h"
#include "formats/paje/open_sends.h"

enum { SIMGRID_ANY_TAG = -444 };

typedef struct {
    Nanos time;
    Rank source; /* RANK_NONE for any */
    int32_t tag;
} SimgridReceive;

/* A time on one rank, and its place among that rank's calls of MPI_Test. */
typedef struct {
    Nanos time;
    uint64_t test_count; /* how many tests had ended by then */
} TestedTime;

typedef struct {
    TestedTime *posts; /* non-blocking receives with no recorded end. An end takes the newest. */
    size_t post_count, post_capacity;
    TestedTime last_test;
    TestedTime *completions; /* for each post that followed a test, the end of that test */
    size_t completion_count, completion_capacity;
    SimgridReceive *deferred;
    size_t deferred_count, deferred_capacity;
    uint64_t last_batch; /* as a source: the last batch of tested receives that took its message */
} Receiver;

/* Set `threads`, and zero the rest. */
typedef struct {
    Threads *threads;
    OpenSends sends;
    Receiver *ranks;
    size_t rank_count, rank_capacity;
    uint64_t batch;
    uint64_t unsent_count;     /* receives with no send */
    uint64_t redirected_count; /* sends that went elsewhere than was presumed */
    uint64_t tested_count;     /* receives that were placed at a test */
} Receives;

/* The other calls are for ranks below this count. */
bool receives_add_ranks(Receives *receives, size_t count, Error *error);

bool receives_post(Receives *receives, Rank rank, Nanos time, Error *error);
void receives_end_posts(Receives *receives, Rank rank, size_t count);
void receives_end_test(Receives *receives, Rank rank, Nanos time);

/* Delivers a receive, or defers a wildcard. `follows_send` says that the file always has the send
 * first, so a receive that finds no open send must stay unmatched. */
bool receives_deliver(Receives *receives, Thread *thread, Rank rank, SimgridReceive receive,
                      bool follows_send, Error *error);

/* Delivers the receives that were deferred, or that tests completed. If the rank `is_stuck`, its
 * last test is not taken to have completed any. */
bool receives_finish(Receives *receives, Rank rank, bool is_stuck, Error *error);
void receives_free(Receives *receives);

#endif
