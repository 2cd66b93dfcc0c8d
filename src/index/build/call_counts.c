#include "index/build/call_counts.h"

#include "flight/post_counts.h"

void call_counts_free(CallCounts *counts) {
    map_free(&counts->calls);
    storage_writer_free(&counts->parts);
}

bool call_counts_add(CallCounts *counts, const Event *events, size_t count, Error *error) {
    for (const Event *event = events; event < events + count; event++) {
        if (event->activity != ACTIVITY_COLLECTIVE || event->rank < 0)
            continue;
        uint64_t *calls =
            map_insert(&counts->calls, (uint64_t)event->comm << 32 | (uint32_t)event->rank, error);
        if (!calls)
            return false;
        ++*calls;
    }
    return true;
}

/* A new map lists the same calls in the same order, however the segments are shared out. */
bool call_counts_save(CallCounts *counts, Nanos time, Error *error) {
    bool ok = counts->calls.count == 0 ||
              collective_counts_write(&counts->parts, &counts->calls, time, error);
    map_free(&counts->calls);
    return ok;
}

bool call_counts_write(CallCounts *counts, const Evidence *evidence, uint32_t rank_count,
                       const TraceCut *cuts, Nanos time, StorageWriter *writer, Error *error) {
    uint64_t spacing = post_counts_spacing(rank_count);
    for (uint64_t events = (cuts[0].event / spacing + 1) * spacing;
         evidence && events <= cuts[1].event; events += spacing) {
        const uint32_t *posts = post_counts_at(evidence, events);
        if (posts && !post_counts_write(writer, posts, rank_count, error))
            return false;
    }
    return call_counts_save(counts, time, error) &&
           storage_move_parts(writer, &counts->parts, error);
}
