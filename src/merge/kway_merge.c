#include "merge/kway_merge.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>

enum {
    LEAST_SLICE = 1 << 14, /* with room to sort it, it stays in a core's own cache */
    MOST_SLICE = 1 << 19,
    SLICE_PER_STREAM = 4,
    LEAST_PART = 1 << 17,
    SAMPLES_PER_SLICE = 8,
    STREAMS_AHEAD = 4,
    MOST_FETCHED = 128, /* items of a stream, ahead of their use */
};

/* Slices end between items, and not between times, so that any number of ties can be split. This is
 * the first item of one, with its place in the store as `first`. */
typedef SortItem SliceStart;

typedef struct {
    uint32_t *cursors; /* by stream: its first item that has not been passed */
    uint32_t passed;   /* items, over all streams */
    size_t slice;      /* that the cursors are at */
    Scratch buffer;    /* a slice, and room to sort it */
} SliceReader;

struct KwayMerge {
    const SortItem *items;
    const uint32_t *starts;
    uint32_t stream_count;
    SliceStart *samples; /* sorted */
    size_t slice_count, slices_per_part;
    uint32_t usual_run;
    SliceReader *readers[KWAY_MOST_WORKERS];
};

/* Takes one sample from every `stride` items, at an irregular place, so that the samples do not
 * follow the period of a loop in the program. */
static bool take_samples(KwayMerge *merge, const Scratch *store, size_t count, size_t stride,
                         Error *error) {
    merge->samples = memory_new(2 * count, sizeof(SliceStart), error);
    for (size_t i = 0; merge->samples && i < count; i++) {
        size_t at = i * stride + (size_t)(map_mix(i) % stride);
        if (!scratch_read(store, at * sizeof(SortItem), &merge->samples[i], sizeof(SliceStart),
                          error))
            return false;
        merge->samples[i].first = (uint32_t)at;
    }
    if (merge->samples)
        sort_items(merge->samples, merge->samples + count, count);
    return merge->samples != NULL;
}

KwayMerge *kway_merge_new(const Scratch *store, const uint32_t *starts, uint32_t stream_count,
                          Error *error) {
    KwayMerge *merge = memory_new(1, sizeof *merge, error);
    if (!merge)
        return NULL;
    uint32_t slice = CLAMPED(SLICE_PER_STREAM * stream_count, LEAST_SLICE, MOST_SLICE);
    size_t stride = slice / SAMPLES_PER_SLICE, samples = starts[stream_count] / stride;
    *merge = (KwayMerge){store->bytes,
                         starts,
                         stream_count,
                         .slice_count = GREATER(samples / SAMPLES_PER_SLICE, 1),
                         .slices_per_part = GREATER(LEAST_PART / slice, 1),
                         .usual_run = CLAMPED(slice / stream_count, 1, MOST_FETCHED)};
    if (take_samples(merge, store, samples, stride, error))
        return merge;
    kway_merge_free(merge);
    return NULL;
}

void kway_merge_free(KwayMerge *merge) {
    if (!merge)
        return;
    for (size_t i = 0; i < KWAY_MOST_WORKERS; i++) {
        if (!merge->readers[i])
            continue;
        free(merge->readers[i]->cursors);
        scratch_free(&merge->readers[i]->buffer);
        free(merge->readers[i]);
    }
    free(merge->samples);
    free(merge);
}

size_t kway_merge_part_count(const KwayMerge *merge) {
    return (merge->slice_count - 1) / merge->slices_per_part + 1;
}

/* A stream's items before a cut are those before `end` that are no later than `latest`. */
typedef struct {
    uint32_t end;
    int64_t latest;
} StreamLimit;

static inline StreamLimit limit_of(const KwayMerge *merge, SliceStart cut, uint32_t stream) {
    if (cut.first < merge->starts[stream])
        return (StreamLimit){merge->starts[stream + 1], cut.key - 1};
    return (StreamLimit){LESSER(merge->starts[stream + 1], cut.first), cut.key};
}

static SliceStart cut_before(const KwayMerge *merge, size_t slice) {
    return slice == merge->slice_count ? (SliceStart){INT64_MAX, UINT32_MAX}
                                       : merge->samples[slice * SAMPLES_PER_SLICE];
}

/* Skips the slices that other workers take. */
static void skip_to(const KwayMerge *merge, SliceReader *reader, size_t slice) {
    SliceStart cut = cut_before(merge, slice);
    for (uint32_t stream = 0; stream < merge->stream_count; stream++) {
        StreamLimit limit = limit_of(merge, cut, stream);
        uint32_t at = reader->cursors[stream];
        for (uint32_t stride = 1 << 8; stride > 0; stride /= 4)
            while (limit.end - at >= stride && merge->items[at + stride - 1].key <= limit.latest)
                at += stride;
        reader->passed += at - reader->cursors[stream];
        reader->cursors[stream] = at;
    }
    reader->slice = slice;
}

static inline void fetch_run(const KwayMerge *merge, const SliceReader *reader, uint32_t stream) {
    if (stream >= merge->stream_count)
        return;
    uint32_t at = reader->cursors[stream];
    uint32_t count = LESSER(merge->starts[stream + 1] - at, merge->usual_run);
    for (uint32_t i = 0; i < count; i += 4)
        __builtin_prefetch(&merge->items[at + i]);
}

static bool take_slice(const KwayMerge *merge, SliceReader *reader, KwaySlice *slice,
                       Error *error) {
    SliceStart cut = cut_before(merge, ++reader->slice);
    const SortItem *items = merge->items;
    size_t taken = 0, room = reader->buffer.size / (2 * sizeof *items);
    for (uint32_t stream = 0; stream < merge->stream_count;) {
        fetch_run(merge, reader, stream + STREAMS_AHEAD);
        StreamLimit limit = limit_of(merge, cut, stream);
        uint32_t at = reader->cursors[stream];
        uint32_t end = at + (uint32_t)LESSER(limit.end - at, room - taken);
        SortItem *buffer = reader->buffer.bytes;
        while (at < end && items[at].key <= limit.latest)
            buffer[taken++] = items[at++];
        reader->cursors[stream] = at;
        if (taken < room) {
            stream++;
            continue;
        }
        room += room / 2 + 1024;
        if (!scratch_resize(&reader->buffer, 2 * room * sizeof *items, error))
            return false;
    }
    SortItem *buffer = reader->buffer.bytes;
    *slice = (KwaySlice){sort_items_somewhere(buffer, buffer + taken, taken), reader->passed,
                         (uint32_t)taken};
    reader->passed += slice->count;
    return true;
}

static SliceReader *reader_of(KwayMerge *merge, size_t worker, Error *error) {
    if (merge->readers[worker])
        return merge->readers[worker];
    SliceReader *reader = merge->readers[worker] = memory_new(1, sizeof *reader, error);
    if (!reader || !(reader->cursors = memory_new(merge->stream_count, sizeof(uint32_t), error)))
        return NULL;
    for (uint32_t stream = 0; stream < merge->stream_count; stream++)
        reader->cursors[stream] = merge->starts[stream];
    return reader;
}

bool kway_merge_visit(KwayMerge *merge, size_t part, size_t worker, SliceVisitor visit,
                      void *context, Error *error) {
    size_t first = part * merge->slices_per_part;
    size_t end = LESSER(first + merge->slices_per_part, merge->slice_count);
    SliceReader *reader = reader_of(merge, worker, error);
    if (!reader)
        return false;
    if (reader->slice < first)
        skip_to(merge, reader, first);
    for (KwaySlice slice; reader->slice < end;)
        if (!take_slice(merge, reader, &slice, error) || !visit(context, slice, error))
            return false;
    return true;
}
