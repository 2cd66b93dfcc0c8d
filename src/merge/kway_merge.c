#include "merge/kway_merge.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_SLICE = 1 << 14, /* with room to sort it, it stays in a core's own cache */
    MOST_SLICE = 1 << 19,
    SLICE_PER_STREAM = 4,
    MOST_SLICES = 1 << 18, /* unless they are of the greatest size */
    LEAST_PART = 1 << 17,
    SAMPLES_PER_SLICE = 8,
    STREAMS_AHEAD = 4,
    RELEASE_MARGIN = 12 << 10, /* bytes of a stream */
    MOST_FETCHED = 128,        /* items of a stream, ahead of their use */
};

/* Slices end between items, and not between times, so that any number of ties can be split. This is
 * the first item of one. Its place counts through the stores of all processes. */
typedef struct __attribute__((may_alias)) {
    int64_t key;
    uint64_t place;
} SliceStart;

/* In a parcel, each slice has this, then its items, then their attachments. */
typedef struct {
    uint64_t passed; /* the sender's items in earlier slices */
    uint64_t count, attachment_size;
} SliceHead;

typedef struct {
    uint32_t *cursors; /* by stream: its first item that has not been passed */
    uint32_t passed;   /* items, over all streams */
    size_t slice;      /* that the cursors are at */
} SliceReader;

typedef struct {
    _Alignas(64) SliceReader sending; /* for the parts of other processes */
    SliceReader keeping;
    Scratch items, attachments; /* of one slice */
} KwayWorker;

struct KwayMerge {
    KwayWorker workers[KWAY_MOST_WORKERS];
    KwaySource source;
    uint64_t base;   /* the place of this process's first item */
    Scratch samples; /* sorted SliceStarts */
    size_t slice_count, slices_per_part, part_count;
    uint32_t usual_run;
    size_t round_parts, round;
    Mailbox mailboxes[KWAY_MOST_ROUND_PARTS]; /* by part of a process's share of the round */
};

/* Takes one sample from every `stride` items, at an irregular place, so that the samples do not
 * follow the period of a loop in the program. */
static bool take_samples(KwayMerge *merge, uint64_t count, uint64_t stride, Error *error) {
    const KwaySource *source = &merge->source;
    uint64_t first = merge->base - source->first_number;
    uint64_t end = first + source->starts[source->stream_count];
    for (uint64_t i = first / stride; i < count && i * stride < end; i++) {
        uint64_t at = i * stride + map_mix(i) % stride;
        SliceStart sample = {.place = source->first_number + at};
        if (at >= first && at < end &&
            (!scratch_read(source->store, (at - first) * sizeof(SortItem), &sample.key,
                           sizeof sample.key, error) ||
             !scratch_append(&merge->samples, &sample, sizeof sample, error)))
            return false;
    }
    if (!group_gather(source->group, &merge->samples, error))
        return false;
    if (!group_leads(source->group) || count == 0)
        return true;
    if (!scratch_resize(&merge->samples, 2 * count * sizeof(SliceStart), error))
        return false;
    SliceStart *samples = merge->samples.bytes;
    sort_items((SortItem *)samples, (SortItem *)samples + count, count);
    for (size_t slice = 0; slice < merge->slice_count; slice++)
        samples[slice] = samples[slice * SAMPLES_PER_SLICE];
    return scratch_resize(&merge->samples, merge->slice_count * sizeof(SliceStart), error);
}

typedef struct {
    uint64_t items, streams, workers;
} KwayShare;

static bool plan_slices(KwayMerge *merge, Error *error) {
    const KwaySource *source = &merge->source;
    Group *group = source->group;
    KwayShare own = {source->starts[source->stream_count], source->stream_count, source->workers};
    KwayShare all = {.workers = KWAY_MOST_WORKERS};
    if (!mailbox_share(merge->mailboxes, &own, sizeof own, error))
        return false;
    for (uint32_t other = 0; other < group->size; other++) {
        const KwayShare *share = merge->mailboxes->in[other].bytes;
        merge->base = other == group->self ? source->first_number + all.items : merge->base;
        all = (KwayShare){all.items + share->items, all.streams + share->streams,
                          LESSER(all.workers, share->workers)};
    }
    uint64_t slice = GREATER(SLICE_PER_STREAM * all.streams, all.items / MOST_SLICES);
    slice = CLAMPED(slice, LEAST_SLICE, MOST_SLICE);
    uint64_t stride = slice / SAMPLES_PER_SLICE, samples = all.items / stride;
    merge->slice_count = GREATER(samples / SAMPLES_PER_SLICE, 1);
    merge->slices_per_part = GREATER(LEAST_PART / slice, 1);
    merge->part_count = (merge->slice_count - 1) / merge->slices_per_part + 1;
    merge->usual_run = (uint32_t)CLAMPED(slice / GREATER(all.streams, 1), 1, MOST_FETCHED);
    merge->round_parts = group->size == 1 ? merge->part_count : 2 * all.workers - 1;
    return take_samples(merge, samples, stride, error) &&
           group_publish(group, &merge->samples, error);
}

KwayMerge *kway_merge_new(const KwaySource *source, Error *error) {
    KwayMerge *merge = memory_new_aligned(sizeof *merge, error);
    if (!merge)
        return NULL;
    merge->source = *source;
    bool ok = true;
    for (size_t i = 0; ok && i < KWAY_MOST_ROUND_PARTS; i++)
        ok = mailbox_init(&merge->mailboxes[i], source->group, error);
    if (ok && plan_slices(merge, error))
        return merge;
    kway_merge_free(merge);
    return NULL;
}

void kway_merge_free(KwayMerge *merge) {
    if (!merge)
        return;
    for (KwayWorker *worker = merge->workers; worker < merge->workers + KWAY_MOST_WORKERS;
         worker++) {
        free(worker->sending.cursors);
        free(worker->keeping.cursors);
        scratch_free(&worker->items);
        scratch_free(&worker->attachments);
    }
    for (size_t i = 0; i < KWAY_MOST_ROUND_PARTS; i++)
        mailbox_free(&merge->mailboxes[i]);
    scratch_free(&merge->samples);
    free(merge);
}

size_t kway_merge_round_count(const KwayMerge *merge) {
    return (merge->part_count - 1) / (merge->round_parts * merge->source.group->size) + 1;
}

size_t kway_merge_round_parts(const KwayMerge *merge) {
    return merge->source.group->size == 1 ? 0 : merge->round_parts;
}

/* A stream's items before a cut are those before `end` that are no later than `latest`. */
typedef struct {
    uint32_t end;
    int64_t latest;
} StreamLimit;

static inline StreamLimit limit_of(const KwayMerge *merge, SliceStart cut, uint32_t stream) {
    const uint32_t *starts = merge->source.starts;
    if (cut.place < merge->base + starts[stream])
        return (StreamLimit){starts[stream + 1], cut.key - 1};
    return (StreamLimit){(uint32_t)LESSER(starts[stream + 1], cut.place - merge->base), cut.key};
}

static SliceStart cut_before(const KwayMerge *merge, size_t slice) {
    return slice == merge->slice_count ? (SliceStart){INT64_MAX, UINT64_MAX}
                                       : ((const SliceStart *)merge->samples.bytes)[slice];
}

/* Skips the slices that others take. */
static bool skip_to(const KwayMerge *merge, SliceReader *reader, size_t slice, Error *error) {
    const KwaySource *source = &merge->source;
    if (!reader->cursors) {
        if (!(reader->cursors = memory_new(source->stream_count, sizeof(uint32_t), error)))
            return false;
        memcpy(reader->cursors, source->starts, source->stream_count * sizeof(uint32_t));
    }
    if (reader->slice == slice)
        return true;
    const SortItem *items = source->store->bytes;
    SliceStart cut = cut_before(merge, slice);
    for (uint32_t stream = 0; stream < source->stream_count; stream++) {
        StreamLimit limit = limit_of(merge, cut, stream);
        uint32_t at = reader->cursors[stream];
        for (uint32_t stride = 1 << 8; stride > 0; stride /= 4)
            while (limit.end - at >= stride && items[at + stride - 1].key <= limit.latest)
                at += stride;
        reader->passed += at - reader->cursors[stream];
        reader->cursors[stream] = at;
    }
    reader->slice = slice;
    return true;
}

static inline void fetch_run(const KwayMerge *merge, const SliceReader *reader, uint32_t stream) {
    if (stream >= merge->source.stream_count)
        return;
    uint32_t at = reader->cursors[stream];
    uint32_t count = LESSER(merge->source.starts[stream + 1] - at, merge->usual_run);
    for (uint32_t i = 0; i < count; i += 4)
        __builtin_prefetch((const SortItem *)merge->source.store->bytes + at + i);
}

/* Appends this process's items of the reader's next slice to `out`, and what goes with them to
 * `attachments`. */
static bool take_items(const KwayMerge *merge, SliceReader *reader, Scratch *out,
                       Scratch *attachments, Error *error) {
    const KwaySource *source = &merge->source;
    SliceStart cut = cut_before(merge, ++reader->slice);
    const SortItem *items = source->store->bytes;
    size_t start = out->size, taken = 0, room = 0;
    SortItem *buffer = scratch_extend(out, 0, error);
    if (!buffer)
        return false;
    for (uint32_t stream = 0; stream < source->stream_count;) {
        fetch_run(merge, reader, stream + STREAMS_AHEAD);
        StreamLimit limit = limit_of(merge, cut, stream);
        uint32_t at = reader->cursors[stream];
        uint32_t end = at + (uint32_t)LESSER(limit.end - at, room - taken);
        while (at < end && items[at].key <= limit.latest)
            buffer[taken++] = items[at++];
        scratch_release_passed(source->store, reader->cursors[stream] * sizeof *items,
                               at * sizeof *items, RELEASE_MARGIN);
        reader->cursors[stream] = at;
        if (taken < room) {
            stream++;
            continue;
        }
        if (!scratch_extend(out, (room / 4 + 64) * sizeof *items, error))
            return false;
        room += room / 4 + 64;
        buffer = (SortItem *)((char *)out->bytes + start);
    }
    out->size = start + taken * sizeof *items;
    reader->passed += (uint32_t)taken;
    return !source->attach || source->attach(source->context, buffer, taken, attachments, error);
}

/* The part that a process takes at some place in the current round. It may be past the last. */
static size_t part_of(const KwayMerge *merge, size_t process, size_t place) {
    return (merge->round * merge->source.group->size + process) * merge->round_parts + place;
}

static size_t end_of_part(const KwayMerge *merge, size_t part) {
    return LESSER((part + 1) * merge->slices_per_part, merge->slice_count);
}

static bool pack_part(void *context, size_t job, size_t worker_number, Error *error) {
    KwayMerge *merge = context;
    KwayWorker *worker = &merge->workers[worker_number];
    size_t process = job / merge->round_parts, place = job % merge->round_parts;
    size_t part = part_of(merge, process, place);
    Scratch *out = &merge->mailboxes[place].out[process];
    out->size = 0;
    if (process == merge->source.group->self || part >= merge->part_count)
        return true;
    if (!skip_to(merge, &worker->sending, part * merge->slices_per_part, error))
        return false;
    while (worker->sending.slice < end_of_part(merge, part)) {
        size_t head_at = out->size;
        uint32_t passed = worker->sending.passed;
        Scratch *attachments = &worker->attachments;
        attachments->size = 0;
        if (!scratch_extend(out, sizeof(SliceHead), error) ||
            !take_items(merge, &worker->sending, out, attachments, error) ||
            !scratch_append(out, attachments->bytes, attachments->size, error))
            return false;
        *(SliceHead *)((char *)out->bytes + head_at) =
            (SliceHead){passed, worker->sending.passed - passed, attachments->size};
    }
    return true;
}

bool kway_merge_begin_round(KwayMerge *merge, size_t round, size_t *part_count, Error *error) {
    const KwaySource *source = &merge->source;
    merge->round = round;
    size_t first = part_of(merge, source->group->self, 0), parts = kway_merge_round_parts(merge);
    *part_count = LESSER(merge->part_count - LESSER(first, merge->part_count), merge->round_parts);
    bool ok = parallel_run(source->group->size * parts, source->workers, pack_part, merge, error);
    for (size_t place = 0; ok && place < parts; place++)
        ok = mailbox_exchange(&merge->mailboxes[place], error);
    return ok;
}

/* Appends the next slice in a parcel to the worker's. */
static bool take_sent_items(const KwayMerge *merge, KwayWorker *worker, Parcel *parcel,
                            uint64_t *first, Error *error) {
    const SliceHead *head = parcel_skip(parcel, sizeof *head);
    size_t size = head->count * sizeof(SortItem), offset = worker->attachments.size;
    SortItem *items = scratch_extend(&worker->items, size, error);
    if (!items)
        return false;
    parcel_take(parcel, items, size);
    if (merge->source.move && offset > 0)
        merge->source.move(items, head->count, offset);
    *first += head->passed;
    return scratch_append(&worker->attachments, parcel_skip(parcel, head->attachment_size),
                          head->attachment_size, error);
}

static bool take_slice(KwayMerge *merge, size_t place, KwayWorker *worker, KwaySlice *slice,
                       Error *error) {
    const Group *group = merge->source.group;
    uint64_t first = merge->source.first_number + worker->keeping.passed;
    worker->items.size = worker->attachments.size = 0;
    for (uint32_t other = 0; other < group->size; other++)
        if (!(other == group->self
                  ? take_items(merge, &worker->keeping, &worker->items, &worker->attachments, error)
                  : take_sent_items(merge, worker, &merge->mailboxes[place].in[other], &first,
                                    error)))
            return false;
    size_t count = worker->items.size / sizeof(SortItem);
    SortItem *spare = scratch_extend(&worker->items, worker->items.size, error);
    if (!spare)
        return false;
    *slice = (KwaySlice){sort_items_somewhere(worker->items.bytes, spare, count),
                         worker->attachments.bytes, first, (uint32_t)count};
    return true;
}

bool kway_merge_visit(KwayMerge *merge, size_t part, size_t worker, SliceVisitor visit,
                      void *context, Error *error) {
    KwayWorker *own = &merge->workers[worker];
    size_t number = part_of(merge, merge->source.group->self, part);
    if (!skip_to(merge, &own->keeping, number * merge->slices_per_part, error))
        return false;
    for (KwaySlice slice; own->keeping.slice < end_of_part(merge, number);)
        if (!take_slice(merge, part, own, &slice, error) || !visit(context, slice, error))
            return false;
    return true;
}
