/* The index of pairs: for each pair of nodes with traffic, its sends and their running total of
 * bytes. It is built from the stream of changes when first needed, by whichever thread asks first.
 */
#ifndef SEECUBE_INDEX_PAIR_INDEX_H
#define SEECUBE_INDEX_PAIR_INDEX_H

#include "index/index_parts.h"
#include "state/amounts.h"
#include "state/distribution.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    Nanos time;
    uint64_t total_bytes; /* of its pair, with this send */
} PairSend;

typedef struct {
    uint64_t key; /* from << 32 | to */
    PairSend *sends;
    size_t count;
    size_t capacity;          /* 0 unless it owns its sends, as in a growing index */
    size_t gathered, expired; /* sends: those in the distributions, and those past the window */
} PairSends;

struct PairIndex {
    bool growing;
    atomic_size_t owners;
    _Atomic uint64_t blocks_ready; /* of the stream: their pairs can be asked for */

    pthread_mutex_t lock; /* for the rest */
    PairSends *pairs;     /* sorted, but for those of a growing index past `sorted_count` */
    size_t count;
    Scratch sends; /* pair by pair, in time order, unless it is growing */
    Distribution distributions[PARAMETER_COUNT - FIRST_PAIR_PARAMETER];
    ValueCounts values[PARAMETER_COUNT - FIRST_PAIR_PARAMETER];
    bool whole; /* the last build or extension was finished */

    /* Only while growing. */
    size_t capacity, sorted_count;
    uint64_t blocks_read;
    Error failure; /* set if a block was added only in part, which cannot be undone */
    Map numbers;   /* by key: 1 + the pair's position */
};

static inline uint64_t bytes_of_first(const PairSend *sends, uint64_t count) {
    return count ? sends[count - 1].total_bytes : 0;
}

/* The pair after `count` of its sends, of which `expired` were before the window. */
static inline Pair pair_after(const PairSends *pair, size_t count, size_t expired, Nanos window) {
    uint64_t bytes = bytes_of_first(pair->sends, count);
    uint64_t recent = bytes - bytes_of_first(pair->sends, expired);
    return (Pair){(NodeId)(pair->key >> 32), (NodeId)pair->key, count, bytes,
                  recent ? (double)recent * (double)NANOS_PER_SECOND / (double)window : 0};
}

/* The snapshots of a `growing` index share one. Each adds 1 to `owners`, and frees it. */
PairIndex *pair_index_new(bool growing, Error *error);
void pair_index_free(PairIndex *pairs);

/* Locks the index's pairs, and adds the blocks that they lack. Unlock them also after a failure. */
bool pair_index_lock(const Index *index, const Progress *progress, Error *error);

static inline void pair_index_unlock(const Index *index) {
    pthread_mutex_unlock(&index->pairs->lock);
}

#endif
