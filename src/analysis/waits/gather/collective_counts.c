#include "analysis/waits/gather/collective_counts.h"

#include "base/parallel.h"
#include "query/event_parts.h"
#include "trace/scan.h"

#include <stdlib.h>

static uint64_t key_of(uint32_t comm, Rank rank) {
    return (uint64_t)comm << 32 | (uint32_t)rank;
}

static uint64_t counted(const CollectiveCounts *counts) {
    return counts->ends.size / sizeof(uint64_t);
}

static uint64_t changes_before(const CollectiveCounts *counts, uint64_t checkpoint) {
    return checkpoint ? ((const uint64_t *)counts->ends.bytes)[checkpoint - 1] : 0;
}

/* Adds to `sums` the changes between two checkpoints, or takes them away if `to` is the earlier. */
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

typedef struct {
    CollectiveCounts *counts;
    const Index *index;
    const Progress *progress;
    uint64_t first;
    struct {
        _Alignas(64) Map calls;
    } workers[PARALLEL_MOST_WORKERS];
} CallCounter;

static bool count_calls(void *context, size_t job, size_t worker, Error *error) {
    CallCounter *self = context;
    EventPart part = {self->first + job};
    RankCheckpoint start = {0};
    bool ok = event_checkpoint_time(self->index, part.checkpoint + 1, &part.until, error) &&
              event_part_load(self->index, part, &start, error);
    free(start.ranks);
    Scan scan = {index_trace(self->index), self->progress, "Counting collectives", start.position};
    for (const Event *event; ok && (event = scan_next(&scan, part.until, error));) {
        if (event->activity != ACTIVITY_COLLECTIVE || event->rank < 0)
            continue;
        uint64_t *calls =
            map_insert(&self->workers[worker].calls, key_of(event->comm, event->rank), error);
        if ((ok = calls != NULL))
            ++*calls;
    }
    return scan_end(&scan) && ok;
}

static bool add_change(CollectiveCounts *counts, MapEntry change, uint64_t *total, Error *error) {
    uint64_t *sum = map_insert(&counts->totals, change.key, error);
    if (!sum)
        return false;
    *total = *sum += change.value;
    return change.value == 0 || scratch_append(&counts->changes, &change, sizeof change, error);
}

static bool commit_calls(void *context, size_t job, size_t worker, Error *error) {
    (void)job;
    CallCounter *self = context;
    CollectiveCounts *counts = self->counts;
    MapEntry calls;
    for (size_t position = 0; map_next(&self->workers[worker].calls, &position, &calls);) {
        uint64_t total, most, any_rank = key_of((uint32_t)(calls.key >> 32), RANK_NONE);
        if (!add_change(counts, calls, &total, error) ||
            !add_change(counts, (MapEntry){any_rank, 0}, &most, error) ||
            (total > most && !add_change(counts, (MapEntry){any_rank, total - most}, &most, error)))
            return false;
    }
    map_clear(&self->workers[worker].calls);
    uint64_t end = counts->changes.size / sizeof(MapEntry);
    counts->checkpoint++;
    return scratch_append(&counts->ends, &end, sizeof end, error);
}

bool collective_counts_seek(CollectiveCounts *counts, const Index *index, uint64_t checkpoint,
                            const Progress *progress, Error *error) {
    if (trace_info(index_trace(index))->collective_count == 0)
        return true;
    uint64_t known = LESSER(checkpoint, counted(counts));
    if (!add_changes(counts, counts->checkpoint, known, &counts->totals, error))
        return false;
    counts->checkpoint = known;
    CallCounter self = {counts, index, progress, known};
    bool ok = parallel_run_ordered(checkpoint - known, parallel_workers(), count_calls,
                                   commit_calls, &self, error);
    for (size_t i = 0; i < PARALLEL_MOST_WORKERS; i++)
        map_free(&self.workers[i].calls);
    return ok;
}

void collective_counts_free(CollectiveCounts *counts) {
    scratch_free(&counts->changes);
    scratch_free(&counts->ends);
    map_free(&counts->totals);
}

bool collective_counts_rewind(const CollectiveCounts *counts, uint64_t checkpoint,
                              EarlierCounts *earlier, Error *error) {
    map_clear(&earlier->since);
    earlier->later = checkpoint > 0 && counts->checkpoint > 0 ? counts : NULL;
    return !earlier->later ||
           add_changes(counts, checkpoint, counts->checkpoint, &earlier->since, error);
}

uint64_t collective_counts_get(const EarlierCounts *earlier, uint32_t comm, Rank rank) {
    if (!earlier->later)
        return 0;
    const uint64_t *total = map_find(&earlier->later->totals, key_of(comm, rank));
    const uint64_t *since = map_find(&earlier->since, key_of(comm, rank));
    return (total ? *total : 0) - (since ? *since : 0);
}
