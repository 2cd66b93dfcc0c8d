#include "analysis/keyed_totals.h"

#include "base/minmax.h"

#include <stdlib.h>

void *keyed_totals_open(KeyedTotals *totals, uint64_t key, Error *error) {
    uint64_t *position = map_insert(&totals->positions, key, error);
    if (!position)
        return NULL;
    if (*position == 0) {
        if (!scratch_resize(&totals->entries, (totals->count + 1) * totals->entry_size, error))
            return NULL;
        ((KeyedTotal *)keyed_totals_at(totals, totals->count))->key = key;
        *position = ++totals->count;
    }
    return keyed_totals_at(totals, *position - 1);
}

static int compare_totals(const void *a, const void *b) {
    const KeyedTotal *first = a, *second = b;
    int order = COMPARED(second->amount, first->amount);
    return order ? order : COMPARED(first->key, second->key);
}

void keyed_totals_sort_array(void *entries, size_t count, size_t entry_size) {
    if (count > 1)
        qsort(entries, count, entry_size, compare_totals);
}

void keyed_totals_sort(KeyedTotals *totals) {
    map_free(&totals->positions);
    keyed_totals_sort_array(totals->entries.bytes, totals->count, totals->entry_size);
}

void keyed_totals_free(KeyedTotals *totals) {
    scratch_free(&totals->entries);
    map_free(&totals->positions);
}
