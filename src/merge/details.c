#include "merge/details.h"

#include "base/hints.h"

enum { MOST_REMEMBERED = 1 << 18 };

bool detail_table_init(DetailTable *table, Scratch *store, Error *error) {
    *table = (DetailTable){PTHREAD_MUTEX_INITIALIZER, store};
    return scratch_resize(store, sizeof(Details), error);
}

void detail_table_free(DetailTable *table) {
    map_free(&table->numbers);
    pthread_mutex_destroy(&table->lock);
}

INLINED uint64_t hash_of(const Details *details) {
    return (details->id >> 32) * UINT64_C(0xd1342543de82ef95) +
           details->request * UINT64_C(0xaf251af3b0f025b5) +
           ((uint64_t)details->high_bytes << 32 | details->comm) * UINT64_C(0xbf58476d1ce4e5b9) +
           ((uint64_t)details->file << 32 | details->name) * UINT64_C(0x9e3779b97f4a7c15) +
           ((uint64_t)details->flags << 48 | (uint64_t)details->thread << 32 | details->line) *
               UINT64_C(0x94d049bb133111eb);
}

/* Field by field, as they have only just been written. */
INLINED bool are_equal(const Details *a, const Details *b) {
    return ((a->id ^ b->id) | (a->request ^ b->request) | (a->high_bytes ^ b->high_bytes) |
            (a->comm ^ b->comm) | (a->name ^ b->name) | (a->file ^ b->file) | (a->line ^ b->line) |
            (uint32_t)(a->thread ^ b->thread) | (uint32_t)(a->flags ^ b->flags)) == 0;
}

static bool find_or_add(DetailTable *table, const Details *details, uint32_t *number,
                        Error *error) {
    if (table->numbers.count == MOST_REMEMBERED)
        map_clear(&table->numbers);
    uint64_t *known = map_insert(&table->numbers, hash_of(details), error);
    if (!known)
        return false;
    if (!are_equal((const Details *)table->store->bytes + *known, details)) {
        size_t count = table->store->size / sizeof *details;
        if (!records_check_count(count, error) ||
            !scratch_append(table->store, details, sizeof *details, error))
            return false;
        *known = count;
    }
    *number = (uint32_t)*known;
    return true;
}

bool details_intern(DetailTable *table, DetailCache *cache, const Details *details,
                    uint32_t *number, Error *error) {
    CachedDetails *cached = &cache->entries[hash_of(details) >> (64 - DETAIL_CACHE_BITS)];
    if (UNLIKELY(!are_equal(&cached->details, details))) {
        pthread_mutex_lock(&table->lock);
        bool ok = find_or_add(table, details, &cached->number, error);
        pthread_mutex_unlock(&table->lock);
        if (!ok)
            return false;
        cached->details = *details;
    }
    *number = cached->number;
    return true;
}
