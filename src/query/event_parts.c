#include "query/event_parts.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "index/index_parts.h"

bool event_parts_find(const Index *index, TimeRange range, EventPart *parts, size_t *count,
                      Error *error) {
    const Storage *storage = &index->whole;
    uint64_t first, last;
    if (!storage_count_until(storage, SERIES_RANK_CHECKPOINTS, range.from - 1, &first, error) ||
        !storage_count_until(storage, SERIES_RANK_CHECKPOINTS, range.to - 1, &last, error))
        return false;
    uint64_t stretches = GREATER(last, first) - first + 1;
    *count = (size_t)LESSER(*count, stretches);
    for (size_t i = 0; i < *count; i++) {
        StorageEntry entry;
        parts[i] = (EventPart){first + stretches * i / *count, range.to};
        if (i == 0)
            continue;
        if (!storage_entry(storage, SERIES_RANK_CHECKPOINTS, parts[i].checkpoint - 1, &entry,
                           error))
            return false;
        parts[i - 1].until = entry.place.time;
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
