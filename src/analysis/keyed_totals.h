/* Totals that are summed by key and then sorted. An entry is created when its key first appears.
 * Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_KEYED_TOTALS_H
#define SEECUBE_ANALYSIS_KEYED_TOTALS_H

#include "base/map.h"
#include "base/storage/scratch.h"

/* Every entry starts with this. The user's own fields may follow. */
typedef struct {
    uint64_t key;
    int64_t amount;
} KeyedTotal;

/* With only `entry_size` set, it is empty and ready. */
typedef struct {
    size_t entry_size;
    size_t count;
    Scratch entries;
    Map positions; /* by key, from 1 */
} KeyedTotals;

/* Returns the key's entry, which is valid until the next call, or NULL on failure. A new one is
 * zeroed except for its key. */
void *keyed_totals_open(KeyedTotals *totals, uint64_t key, Error *error);

/* Sorts by amount, greatest first, and then by key. No entry can be opened afterwards. */
void keyed_totals_sort(KeyedTotals *totals);

/* Sorts in the same order any array whose elements start with a KeyedTotal. */
void keyed_totals_sort_array(void *entries, size_t count, size_t entry_size);

static inline void *keyed_totals_at(const KeyedTotals *totals, size_t position) {
    return (char *)totals->entries.bytes + position * totals->entry_size;
}

void keyed_totals_free(KeyedTotals *totals);

#endif
