#include "merge/kway_merge.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>

enum {
    LEAST_SLICE = 1 << 14, /* with room to sort it, it stays in a core's own cache */
    MOST_SLICE = 1 << 19,
    SLICE_A_LANE = 4,
    LEAST_PART = 1 << 17,
    SAMPLES_A_SLICE = 8,
    LANES_AHEAD = 4,
    MOST_FETCHED = 128, /* items of a lane, ahead of their use */
};

/* Slices end between items, and not between times, so that any number of ties can be split. This is
 * the first item of one, with its place in the store as `first`. */
typedef SortItem Cut;

typedef struct {
    uint32_t *cursors; /* by lane: its first item that has not been passed */
    uint32_t passed;   /* items, over all lanes */
    size_t slice;      /* that the cursors are at */
    Scratch buffer;    /* a slice, and as much again */
} Weaver;

struct KwayMerge {
    const SortItem *items;
    const uint32_t *starts;
    uint32_t lane_count;
    Cut *samples; /* sorted */
    size_t slice_count, slices_a_part;
    uint32_t usual_run;
    Weaver *weavers[WEAVE_MOST_WORKERS];
};

/* One from each stretch of the store, at an uneven place, so as not to fall in step with a loop. */
static bool take_samples(KwayMerge *weave, const Scratch *store, size_t count, size_t stride,
                         Error *error) {
    weave->samples = memory_new(2 * count, sizeof(Cut), error);
    for (size_t i = 0; weave->samples && i < count; i++) {
        size_t at = i * stride + (size_t)(map_mix(i) % stride);
        if (!scratch_read(store, at * sizeof(SortItem), &weave->samples[i], sizeof(Cut), error))
            return false;
        weave->samples[i].first = (uint32_t)at;
    }
    if (weave->samples)
        sort_items(weave->samples, weave->samples + count, count);
    return weave->samples != NULL;
}

KwayMerge *kway_merge_new(const Scratch *store, const uint32_t *starts, uint32_t lane_count,
                          Error *error) {
    KwayMerge *weave = memory_new(1, sizeof *weave, error);
    if (!weave)
        return NULL;
    uint32_t slice = CLAMPED(SLICE_A_LANE * lane_count, LEAST_SLICE, MOST_SLICE);
    size_t stride = slice / SAMPLES_A_SLICE, samples = starts[lane_count] / stride;
    *weave = (KwayMerge){store->bytes,
                         starts,
                         lane_count,
                         .slice_count = GREATER(samples / SAMPLES_A_SLICE, 1),
                         .slices_a_part = GREATER(LEAST_PART / slice, 1),
                         .usual_run = CLAMPED(slice / lane_count, 1, MOST_FETCHED)};
    if (take_samples(weave, store, samples, stride, error))
        return weave;
    kway_merge_free(weave);
    return NULL;
}

void kway_merge_free(KwayMerge *weave) {
    if (!weave)
        return;
    for (size_t i = 0; i < WEAVE_MOST_WORKERS; i++) {
        if (!weave->weavers[i])
            continue;
        free(weave->weavers[i]->cursors);
        scratch_free(&weave->weavers[i]->buffer);
        free(weave->weavers[i]);
    }
    free(weave->samples);
    free(weave);
}

size_t kway_merge_part_count(const KwayMerge *weave) {
    return (weave->slice_count - 1) / weave->slices_a_part + 1;
}

/* A lane's items before a cut are those before `end` that are no later than `latest`. */
typedef struct {
    uint32_t end;
    int64_t latest;
} Limit;

static inline Limit limit_of(const KwayMerge *weave, Cut cut, uint32_t lane) {
    if (cut.first < weave->starts[lane])
        return (Limit){weave->starts[lane + 1], cut.key - 1};
    return (Limit){LESSER(weave->starts[lane + 1], cut.first), cut.key};
}

static Cut cut_before(const KwayMerge *weave, size_t slice) {
    return slice == weave->slice_count ? (Cut){INT64_MAX, UINT32_MAX}
                                       : weave->samples[slice * SAMPLES_A_SLICE];
}

/* Passes the slices of other workers. */
static void skip_to(const KwayMerge *weave, Weaver *weaver, size_t slice) {
    Cut cut = cut_before(weave, slice);
    for (uint32_t lane = 0; lane < weave->lane_count; lane++) {
        Limit limit = limit_of(weave, cut, lane);
        uint32_t at = weaver->cursors[lane];
        for (uint32_t stride = 1 << 8; stride > 0; stride /= 4)
            while (limit.end - at >= stride && weave->items[at + stride - 1].key <= limit.latest)
                at += stride;
        weaver->passed += at - weaver->cursors[lane];
        weaver->cursors[lane] = at;
    }
    weaver->slice = slice;
}

static inline void fetch_run(const KwayMerge *weave, const Weaver *weaver, uint32_t lane) {
    if (lane >= weave->lane_count)
        return;
    uint32_t at = weaver->cursors[lane];
    uint32_t count = LESSER(weave->starts[lane + 1] - at, weave->usual_run);
    for (uint32_t i = 0; i < count; i += 4)
        __builtin_prefetch(&weave->items[at + i]);
}

static bool take_slice(const KwayMerge *weave, Weaver *weaver, Slice *slice, Error *error) {
    Cut cut = cut_before(weave, ++weaver->slice);
    const SortItem *items = weave->items;
    size_t taken = 0, room = weaver->buffer.size / (2 * sizeof *items);
    for (uint32_t lane = 0; lane < weave->lane_count;) {
        fetch_run(weave, weaver, lane + LANES_AHEAD);
        Limit limit = limit_of(weave, cut, lane);
        uint32_t at = weaver->cursors[lane];
        uint32_t end = at + (uint32_t)LESSER(limit.end - at, room - taken);
        SortItem *buffer = weaver->buffer.bytes;
        while (at < end && items[at].key <= limit.latest)
            buffer[taken++] = items[at++];
        weaver->cursors[lane] = at;
        if (taken < room) {
            lane++;
            continue;
        }
        room += room / 2 + 1024;
        if (!scratch_resize(&weaver->buffer, 2 * room * sizeof *items, error))
            return false;
    }
    SortItem *buffer = weaver->buffer.bytes;
    *slice = (Slice){sort_items_somewhere(buffer, buffer + taken, taken), weaver->passed,
                     (uint32_t)taken};
    weaver->passed += slice->count;
    return true;
}

static Weaver *weaver_of(KwayMerge *weave, size_t worker, Error *error) {
    if (weave->weavers[worker])
        return weave->weavers[worker];
    Weaver *weaver = weave->weavers[worker] = memory_new(1, sizeof *weaver, error);
    if (!weaver || !(weaver->cursors = memory_new(weave->lane_count, sizeof(uint32_t), error)))
        return NULL;
    for (uint32_t lane = 0; lane < weave->lane_count; lane++)
        weaver->cursors[lane] = weave->starts[lane];
    return weaver;
}

bool kway_merge_visit(KwayMerge *weave, size_t part, size_t worker, SliceVisitor visit,
                      void *context, Error *error) {
    size_t first = part * weave->slices_a_part;
    size_t end = LESSER(first + weave->slices_a_part, weave->slice_count);
    Weaver *weaver = weaver_of(weave, worker, error);
    if (!weaver)
        return false;
    if (weaver->slice < first)
        skip_to(weave, weaver, first);
    for (Slice slice; weaver->slice < end;)
        if (!take_slice(weave, weaver, &slice, error) || !visit(context, slice, error))
            return false;
    return true;
}
