#include "analysis/waits/gather/collective_counts.h"

#include "query/event_parts.h"

static uint64_t key_of(uint32_t comm, Rank rank) {
    return (uint64_t)comm << 32 | (uint32_t)rank;
}

static uint64_t counted(const CollectiveCounts *counts) {
    return counts->ends.size / sizeof(uint64_t);
}

static uint64_t changes_before(const CollectiveCounts *counts, uint64_t part) {
    return part ? ((const uint64_t *)counts->ends.bytes)[part - 1] : 0;
}

/* Adds to `sums` the changes between two parts, or takes them away if `to` is the earlier. */
static bool add_changes(const CollectiveCounts *counts, uint64_t from, uint64_t to, Map *sums,
                        Error *error) {
    const MapEntry *changes = counts->changes.bytes;
    uint64_t end = changes_before(counts, GREATER(from, to));
    for (uint64_t i = changes_before(counts, LESSER(from, to)); i < end; i++) {
        uint64_t *sum = map_insert(sums, changes[i].key, error);
        if (!sum)
            return false;
        *sum += from < to ? changes[i].value : 0 - changes[i].value;
    }
    return true;
}

static bool add_change(CollectiveCounts *counts, MapEntry change, uint64_t *total, Error *error) {
    uint64_t *sum = map_insert(&counts->totals, change.key, error);
    if (!sum)
        return false;
    *total = *sum += change.value;
    return change.value == 0 || scratch_append(&counts->changes, &change, sizeof change, error);
}

static bool add_part(CollectiveCounts *counts, const Map *part, Error *error) {
    MapEntry calls;
    for (size_t position = 0; map_next(part, &position, &calls);) {
        uint64_t total, most, any_rank = key_of((uint32_t)(calls.key >> 32), RANK_NONE);
        if (!add_change(counts, calls, &total, error) ||
            !add_change(counts, (MapEntry){any_rank, 0}, &most, error) ||
            (total > most && !add_change(counts, (MapEntry){any_rank, total - most}, &most, error)))
            return false;
    }
    uint64_t end = counts->changes.size / sizeof(MapEntry);
    return scratch_append(&counts->ends, &end, sizeof end, error);
}

bool collective_counts_seek(CollectiveCounts *counts, const Index *index, uint64_t checkpoint,
                            Error *error) {
    uint64_t parts;
    if (!collective_counts_before(index, checkpoint, &parts, error))
        return false;
    uint64_t known = LESSER(parts, counted(counts));
    bool ok = add_changes(counts, counts->parts, known, &counts->totals, error);
    Map part = {0};
    for (counts->parts = known; ok && counts->parts < parts; counts->parts++) {
        map_clear(&part);
        ok = collective_counts_load(index, counts->parts, &part, error) &&
             add_part(counts, &part, error);
    }
    map_free(&part);
    return ok;
}

void collective_counts_free(CollectiveCounts *counts) {
    scratch_free(&counts->changes);
    scratch_free(&counts->ends);
    map_free(&counts->totals);
}

bool collective_counts_rewind(const CollectiveCounts *counts, const Index *index,
                              uint64_t checkpoint, EarlierCounts *earlier, Error *error) {
    uint64_t parts;
    if (!collective_counts_before(index, checkpoint, &parts, error))
        return false;
    map_clear(&earlier->since);
    earlier->later = parts > 0 ? counts : NULL;
    return parts == 0 || add_changes(counts, parts, counts->parts, &earlier->since, error);
}

uint64_t collective_counts_get(const EarlierCounts *earlier, uint32_t comm, Rank rank) {
    if (!earlier->later)
        return 0;
    const uint64_t *total = map_find(&earlier->later->totals, key_of(comm, rank));
    const uint64_t *since = map_find(&earlier->since, key_of(comm, rank));
    return (total ? *total : 0) - (since ? *since : 0);
}
