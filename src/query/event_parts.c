#include "query/event_parts.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "index/index_parts.h"

uint64_t event_checkpoint_count(const Index *index) {
    return storage_count(&index->whole, SERIES_RANK_CHECKPOINTS);
}

bool event_checkpoint_before(const Index *index, Nanos time, uint64_t *checkpoint, Error *error) {
    return storage_count_until(&index->whole, SERIES_RANK_CHECKPOINTS, time - 1, checkpoint, error);
}

bool event_checkpoint_time(const Index *index, uint64_t checkpoint, Nanos *time, Error *error) {
    StorageEntry entry = {.place.time = -1};
    bool ok = checkpoint == 0 ||
              storage_entry(&index->whole, SERIES_RANK_CHECKPOINTS, checkpoint - 1, &entry, error);
    *time = entry.place.time;
    return ok;
}

bool event_parts_find(const Index *index, TimeRange range, EventPart *parts, size_t *count,
                      Error *error) {
    uint64_t first, last;
    if (!event_checkpoint_before(index, range.from, &first, error) ||
        !event_checkpoint_before(index, range.to, &last, error))
        return false;
    uint64_t stretches = GREATER(last, first) - first + 1;
    *count = (size_t)LESSER(*count, stretches);
    for (size_t i = 0; i < *count; i++) {
        parts[i] = (EventPart){first + stretches * i / *count, range.to};
        if (i > 0 && !event_checkpoint_time(index, parts[i].checkpoint, &parts[i - 1].until, error))
            return false;
    }
    return true;
}

bool event_part_load(const Index *index, EventPart part, RankCheckpoint *checkpoint, Error *error) {
    const TraceInfo *info = trace_info(index->trace);
    Nesting unwanted = {0};
    RankCheckpoint read = {0, -1,
                           memory_new((size_t)info->rank_count + 1, sizeof(RankStatus), error),
                           checkpoint->nesting ? checkpoint->nesting : &unwanted};
    bool ok = read.ranks &&
              (part.checkpoint == 0 ||
               rank_checkpoint_read(&index->whole, part.checkpoint - 1, info, &read, error));
    read.nesting = checkpoint->nesting;
    *checkpoint = read;
    nesting_free(&unwanted);
    return ok;
}
