/* Merges the lanes into one order of time, and numbers the messages.
 *
 * A heap would cost a cache miss and a mispredicted branch for every doubling of the lanes. Time is
 * instead cut into slices of about equal numbers of steps; each slice takes a run from every lane,
 * and a radix sort orders it. Workers take stretches of slices. */
#include "merge/merger.h"
#include "merge/sort.h"

enum {
    SAMPLE_STRIDE = 251, /* a prime, so as not to fall in step with a program's loop */
    LEAST_SLICE = 1 << 11,
    MOST_SLICE = 1 << 20,
    SEARCH_STEPS = 1 << 14, /* about what a search of one lane makes resident */
    MOST_STRETCHES = 8,     /* each needs a cursor for every lane */
};

typedef struct {
    Merger *merger;
    const SortItem *samples; /* time and step, sorted */
    size_t slice_count, samples_a_slice, stretch_count;
    uint32_t sends_before[MOST_STRETCHES + 1]; /* by stretch; at first, the number in the last */
    uint32_t starts[MOST_STRETCHES];           /* where each stretch begins in the order */
    uint32_t *sends;                           /* matches, packed from each stretch's start on */
} Ordering;

/* Slices end between steps, and not between times, so that any number of ties can be split. */
static SortItem slice_start(const Ordering *ordering, size_t slice) {
    if (slice == 0 || slice == ordering->slice_count)
        return (SortItem){slice == 0 ? INT64_MIN : INT64_MAX};
    return ordering->samples[slice * ordering->samples_a_slice];
}

static bool precedes(const Step *steps, uint32_t at, SortItem limit) {
    return steps[at].time < limit.key || (steps[at].time == limit.key && at < limit.first);
}

/* Puts each lane's cursor at the start of a slice, and returns the number of steps before it. */
static uint32_t place_cursors(Merger *merger, SortItem start, uint32_t *cursors) {
    uint32_t before = 0;
    for (uint32_t lane = 0; lane < merger->lane_count; lane++) {
        uint32_t low = merger->first_step[lane], high = merger->first_step[lane + 1];
        while (low < high) {
            uint32_t middle = low + (high - low) / 2;
            if (precedes(merger->steps, middle, start))
                low = middle + 1;
            else
                high = middle;
        }
        cursors[lane] = low;
        merger_sweep(merger,
                     LESSER(merger->first_step[lane + 1] - merger->first_step[lane], SEARCH_STEPS));
        before += low - merger->first_step[lane];
    }
    return before;
}

/* Takes the steps before `limit` as (time, step, match if it is a send). */
static bool gather_slice(const Merger *merger, SortItem limit, uint32_t *cursors, Scratch *buffer,
                         size_t *count, Error *error) {
    const Step *steps = merger->steps;
    SortItem *items = buffer->bytes;
    size_t taken = 0, room = buffer->size / (2 * sizeof *items);
    for (uint32_t lane = 0; lane < merger->lane_count; lane++) {
        uint32_t at = cursors[lane], end = merger->first_step[lane + 1];
        if (lane + 8 < merger->lane_count)
            __builtin_prefetch(&steps[cursors[lane + 8]]);
        for (; at < end && precedes(steps, at, limit); at++) {
            if (taken == room) {
                room += room / 2 + 1024;
                if (!scratch_resize(buffer, 2 * room * sizeof *items, error))
                    return false;
                items = buffer->bytes;
            }
            uint32_t match =
                steps[at].kind == EVENT_SEND ? merger_envelope(merger, at)->link : NOWHERE;
            items[taken++] = (SortItem){steps[at].time, at, match};
        }
        cursors[lane] = at;
    }
    *count = taken;
    return true;
}

static bool order_stretch(void *context, size_t stretch, size_t worker, Error *error) {
    (void)worker;
    Ordering *ordering = context;
    const Merger *merger = ordering->merger;
    size_t first = ordering->slice_count * stretch / ordering->stretch_count;
    size_t end = ordering->slice_count * (stretch + 1) / ordering->stretch_count;
    uint32_t *cursors = memory_new(merger->lane_count, sizeof *cursors, error);
    if (!cursors)
        return false;
    uint32_t start = place_cursors(ordering->merger, slice_start(ordering, first), cursors);
    uint32_t position = start, sends = start;
    Scratch buffer = {.heap_limit = 4 * WORKER_HEAP_LIMIT};
    bool ok = true;
    for (size_t slice = first, count = 0; slice < end && ok; slice++) {
        ok =
            progress_step(merger->progress, "Merging", slice - first, end - first, error) &&
            gather_slice(merger, slice_start(ordering, slice + 1), cursors, &buffer, &count, error);
        if (!ok || count == 0)
            continue;
        merger_sweep(ordering->merger, (uint32_t)count);
        SortItem *items = buffer.bytes;
        sort_items(items, items + count, count);
        for (size_t i = 0; i < count; i++) {
            merger->step_order[position++] = items[i].first;
            ordering->sends[sends] = items[i].second;
            sends += items[i].second != NOWHERE;
        }
    }
    ordering->starts[stretch] = start;
    ordering->sends_before[stretch + 1] = sends - start;
    scratch_free(&buffer);
    free(cursors);
    return ok;
}

static bool number_messages(void *context, size_t stretch, size_t worker, Error *error) {
    (void)worker;
    const Ordering *ordering = context;
    const Merger *merger = ordering->merger;
    const uint32_t *sends = ordering->sends + ordering->starts[stretch];
    uint32_t first = ordering->sends_before[stretch];
    uint32_t count = ordering->sends_before[stretch + 1] - first;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t match = sends[i];
        merger->match_order[first + i] = match;
        merger->numbers[match] = first + i;
        if (!merger_tick(merger, "Numbering", i, count, error))
            return false;
    }
    return true;
}

bool merger_order(Merger *merger, Error *error) {
    size_t count = merger->step_count / SAMPLE_STRIDE;
    Scratch store = {0};
    if (!scratch_resize(&store, (2 * count + 1) * sizeof(SortItem), error))
        return false;
    SortItem *samples = store.bytes;
    for (uint32_t i = 0; i < count; i++) {
        samples[i] = (SortItem){merger->steps[i * SAMPLE_STRIDE].time, i * SAMPLE_STRIDE};
        merger_sweep(merger, SAMPLE_STRIDE);
    }
    sort_items(samples, samples + count, count);

    merger->step_order = merger->spare.bytes;
    merger->match_order = merger->step_order + merger->step_count;
    merger->numbers = merger->match_order + merger->match_count;
    Ordering ordering = {merger, samples, .sends = merger->numbers + merger->match_count};
    ordering.samples_a_slice =
        CLAMPED(4 * merger->lane_count, LEAST_SLICE, MOST_SLICE) / SAMPLE_STRIDE;
    ordering.slice_count = GREATER(count / ordering.samples_a_slice, 1);
    size_t stretches = LESSER(LESSER(merger->workers, MOST_STRETCHES), ordering.slice_count);
    ordering.stretch_count = stretches;
    bool ok = parallel_run(stretches, stretches, order_stretch, &ordering, error);
    for (size_t i = 0; i < stretches; i++)
        ordering.sends_before[i + 1] += ordering.sends_before[i];
    ok = ok && parallel_run(stretches, stretches, number_messages, &ordering, error);
    scratch_free(&store);
    return ok;
}
