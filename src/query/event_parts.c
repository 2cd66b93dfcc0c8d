#include "query/event_parts.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "flight/post_counts.h"
#include "index/index_parts.h"

uint64_t event_checkpoint_count(const Index *index) {
    return storage_count(&index->whole, SERIES_RANK_CHECKPOINTS);
}

bool event_checkpoint_before(const Index *index, Nanos time, uint64_t *checkpoint, Error *error) {
    return storage_count_until(&index->whole, SERIES_RANK_CHECKPOINTS, time - 1, checkpoint, error);
}

static bool time_of(const Index *index, PartSeries series, uint64_t checkpoint, Nanos *time,
                    Error *error) {
    StorageEntry entry = {.place.time = -1};
    bool ok =
        checkpoint == 0 || storage_entry(&index->whole, series, checkpoint - 1, &entry, error);
    *time = entry.place.time;
    return ok;
}

bool event_checkpoint_time(const Index *index, uint64_t checkpoint, Nanos *time, Error *error) {
    return time_of(index, SERIES_RANK_CHECKPOINTS, checkpoint, time, error);
}

static bool find_parts(const Index *index, PartSeries series, TimeRange range, EventPart *parts,
                       size_t *count, Error *error) {
    uint64_t first, last;
    if (!storage_count_until(&index->whole, series, range.from - 1, &first, error) ||
        !storage_count_until(&index->whole, series, range.to - 1, &last, error))
        return false;
    uint64_t stretches = GREATER(last, first) - first + 1;
    *count = (size_t)LESSER(*count, stretches);
    for (size_t i = 0; i < *count; i++) {
        parts[i] = (EventPart){first + stretches * i / *count, range.to};
        if (i > 0 && !time_of(index, series, parts[i].checkpoint, &parts[i - 1].until, error))
            return false;
    }
    return true;
}

bool event_parts_find(const Index *index, TimeRange range, EventPart *parts, size_t *count,
                      Error *error) {
    return find_parts(index, SERIES_RANK_CHECKPOINTS, range, parts, count, error);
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

bool call_summary_load(const Index *index, CallSummary *summary, Error *error) {
    return call_summary_read(&index->whole, summary, error);
}

bool call_parts_find(const Index *index, TimeRange range, EventPart *parts, size_t *count,
                     Error *error) {
    return find_parts(index, SERIES_CALL_CHECKPOINTS, range, parts, count, error);
}

bool call_part_load(const Index *index, EventPart part, UnseenCalls *calls, uint64_t *position,
                    Error *error) {
    *position = 0;
    return part.checkpoint == 0 ||
           call_checkpoint_read(&index->whole, part.checkpoint - 1, calls, position, error);
}

bool collective_counts_before(const Index *index, uint64_t checkpoint, uint64_t *parts,
                              Error *error) {
    Nanos time;
    return event_checkpoint_time(index, checkpoint, &time, error) &&
           storage_count_until(&index->whole, SERIES_COLLECTIVE_COUNTS, time, parts, error);
}

bool collective_counts_load(const Index *index, uint64_t part, Map *calls, Error *error) {
    return collective_counts_read(&index->whole, part, calls, error);
}

Next post_counts_load(const Index *index, uint64_t events, uint32_t *counts, Error *error) {
    uint32_t rank_count = trace_info(index->trace)->rank_count;
    uint64_t number = events / post_counts_spacing(rank_count) - 1;
    if (number >= storage_count(&index->whole, SERIES_POST_COUNTS))
        return NEXT_END;
    return post_counts_read(&index->whole, number, rank_count, counts, error) ? NEXT_ITEM
                                                                              : NEXT_FAILED;
}
