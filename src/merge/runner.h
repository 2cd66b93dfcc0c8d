/* What the passes of a merge run with: the group of processes, worker threads, progress reports,
 * and the release of resident pages, which keeps little of a large trace in memory at once. It
 * holds no results. */
#ifndef SEECUBE_MERGE_RUNNER_H
#define SEECUBE_MERGE_RUNNER_H

#include "base/parallel.h"
#include "base/progress.h"
#include "merge/streams.h"

#include <stdatomic.h>

/* The bytes of heap that one worker's buffer may take before it moves to disk. */
enum { WORKER_HEAP_LIMIT = 4 << 20 };

/* The turns of a loop between two reports of progress. */
enum { RUNNER_TICK = 1 << 16 };

/* For runner_release: a visit to a record of some other stream counts as so many. */
enum { SCATTERED_COST = 4 };

/* It owns nothing. */
typedef struct {
    Group *group;
    const Progress *progress;
    size_t workers;
    const Streams *streams;

    /* The stores whose pages are released. Those of the first list are laid out by stream.
     * It has free places, which are NULL. */
    const Scratch *stream_stores[10], *message_stores[4];
    atomic_uint_fast64_t visited; /* records, over all passes */
} PassRunner;

/* Runs `visit` on every own stream, in parallel. */
typedef bool (*StreamVisitor)(void *context, uint32_t stream, size_t worker, Error *error);
bool runner_each_stream(const PassRunner *runner, StreamVisitor visit, void *context, Error *error);

/* Adds a store to those whose pages are released, or takes it off. No worker may be running. */
void runner_watch(PassRunner *runner, const Scratch *store);
void runner_forget(PassRunner *runner, const Scratch *store);

/* Calls scratch_advise for those stores. Passes across the streams keep a unit of each stream and
 * of each pair of streams resident, so units are kept small, except where a pass walks backwards.
 */
void runner_advise(const PassRunner *runner, bool small_units);

/* Between passes: drops the pages of those stores, and the heap that has been freed. */
void runner_release_all(const PassRunner *runner);

/* The size for a buffer or an interval. It is `full` in a process that works alone or has much
 * work, and otherwise falls with the process's share, to an eighth. */
size_t runner_scaled(const PassRunner *runner, size_t full);

/* These count records that a pass has visited, and now and then release pages. The first is for a
 * pass along each stream. The second is for a pass across the streams in time order, which uses
 * pages all over the message stores, and so keeps those unless they are large. */
void runner_release(PassRunner *runner, uint32_t records);
void runner_release_across(PassRunner *runner, uint32_t records);

/* The same for a pass across the streams that calls scratch_release_passed for the records and the
 * envelopes. That leaves little to release, so it is done less often. */
void runner_release_rest(PassRunner *runner, uint32_t records);

/* For every turn of a long loop: reports progress now and then, and is false if cancelled. */
static inline bool runner_tick(const PassRunner *runner, const char *stage, uint32_t done,
                               uint32_t total, Error *error) {
    return done % RUNNER_TICK != 0 || progress_step(runner->progress, stage, done, total, error);
}

/* The same for a loop that visits each record once, in order. It also releases pages. */
static inline bool runner_scan(PassRunner *runner, const char *stage, uint32_t done, uint32_t total,
                               Error *error) {
    if (done % RUNNER_TICK == 0)
        runner_release(runner, RUNNER_TICK);
    return runner_tick(runner, stage, done, total, error);
}

/* The same for a loop each of whose turns visits some record out of order. */
static inline bool runner_scan_scattered(PassRunner *runner, const char *stage, uint32_t done,
                                         uint32_t total, Error *error) {
    if (done % (RUNNER_TICK / SCATTERED_COST) == 0)
        runner_release(runner, RUNNER_TICK);
    return runner_tick(runner, stage, done, total, error);
}

#endif
