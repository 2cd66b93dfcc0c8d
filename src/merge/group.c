/* Gathers each rank's steps into its lane, and puts the lane in order. */
#include "merge/merger.h"
#include "merge/sort.h"

_Static_assert(sizeof(Step) == sizeof(SortItem), "steps are sorted as they are");

enum {
    BUFFER_STEPS = 1 << 18,
    PIECE_STEPS = 1 << 9, /* read at once from a delivery that has steps of later lanes too */
};

typedef struct {
    Merger *merger;
    size_t part_count;
    bool *disordered; /* by lane: its times go back somewhere */
} Grouping;

/* One worker's way through a run of lanes. It takes as many at once as fit in its buffer, or one
 * that does not, and so writes the steps in long stretches. */
typedef struct {
    const Grouping *grouping;
    uint32_t *taken;     /* by delivery: its steps that are of earlier lanes */
    uint32_t *places;    /* by lane in hand: where in the buffer its next step goes */
    uint32_t first, end; /* the lanes in hand */
    uint32_t written;    /* the step at which the buffer starts */
    Step last;           /* the one before it */
    Step buffer[BUFFER_STEPS], piece[PIECE_STEPS];
} Gatherer;

static uint32_t lane_of(const Merger *merger, uint32_t lane_as_read) {
    return LESSER(lane_as_read, merger->info.rank_count);
}

static bool read_steps(const Merger *merger, uint32_t first, uint32_t count, Step *steps,
                       Error *error) {
    return scratch_read(&merger->spare, first * sizeof(Step), steps, count * sizeof(Step), error);
}

static bool count_earlier(const Merger *merger, const Delivery *delivery, uint32_t lane,
                          uint32_t *count, Error *error) {
    uint32_t low = lane_of(merger, delivery->last_lane) < lane ? delivery->count : 0;
    uint32_t high = lane_of(merger, delivery->first_lane) < lane ? delivery->count : 0;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        Step step;
        if (!read_steps(merger, delivery->first + middle, 1, &step, error))
            return false;
        if (lane_of(merger, step.lane) < lane)
            low = middle + 1;
        else
            high = middle;
    }
    *count = low;
    return true;
}

static bool write_buffer(Gatherer *gatherer, uint32_t count, Error *error) {
    Merger *merger = gatherer->grouping->merger;
    const Step *before = &gatherer->last;
    for (Step *step = gatherer->buffer; step < gatherer->buffer + count; before = step++) {
        if (step->lane == NETWORK_MOST_NODES)
            step->lane = merger->info.rank_count & 0x1fffff;
        if (step->time < before->time && step->lane == before->lane)
            gatherer->grouping->disordered[step->lane] = true;
    }
    gatherer->last = *before;
    size_t offset = gatherer->written * sizeof(Step);
    gatherer->written += count;
    return scratch_write(&merger->step_store, offset, gatherer->buffer, count * sizeof(Step),
                         error) &&
           progress_step(merger->progress, "Grouping", gatherer->written, merger->step_count,
                         error);
}

/* Takes steps that are all of one lane. Only a lane that is in hand alone can fill the buffer. */
static bool take_run(Gatherer *gatherer, uint32_t lane, uint32_t first, uint32_t count,
                     Error *error) {
    uint32_t *place = &gatherer->places[lane - gatherer->first];
    if (*place + count > BUFFER_STEPS) {
        if (!write_buffer(gatherer, *place, error))
            return false;
        *place = 0;
    }
    *place += count;
    return read_steps(gatherer->grouping->merger, first, count, gatherer->buffer + *place - count,
                      error);
}

static bool take_delivery(Gatherer *gatherer, const Delivery *delivery, uint32_t *taken,
                          Error *error) {
    const Merger *merger = gatherer->grouping->merger;
    if (delivery->first_lane == delivery->last_lane) {
        *taken = delivery->count;
        return take_run(gatherer, lane_of(merger, delivery->first_lane), delivery->first,
                        delivery->count, error);
    }
    while (*taken < delivery->count) {
        uint32_t count = LESSER(delivery->count - *taken, PIECE_STEPS);
        if (!read_steps(merger, delivery->first + *taken, count, gatherer->piece, error))
            return false;
        for (const Step *step = gatherer->piece; step < gatherer->piece + count; step++, ++*taken) {
            uint32_t lane = lane_of(merger, step->lane);
            if (lane >= gatherer->end)
                return true;
            uint32_t *place = &gatherer->places[lane - gatherer->first];
            if (*place == BUFFER_STEPS && !write_buffer(gatherer, BUFFER_STEPS, error))
                return false;
            *place %= BUFFER_STEPS;
            gatherer->buffer[(*place)++] = *step;
        }
    }
    return true;
}

static bool gather_lanes(Gatherer *gatherer, uint32_t limit, Error *error) {
    const Merger *merger = gatherer->grouping->merger;
    const Delivery *deliveries = merger->deliveries.bytes;
    gatherer->first = gatherer->end;
    gatherer->written = merger->first_step[gatherer->first];
    do
        gatherer->places[gatherer->end - gatherer->first] =
            merger->first_step[gatherer->end] - gatherer->written;
    while (++gatherer->end < limit &&
           merger->first_step[gatherer->end + 1] - gatherer->written <= BUFFER_STEPS);
    for (size_t i = 0; i < merger->deliveries.size / sizeof *deliveries; i++)
        if (gatherer->taken[i] < deliveries[i].count &&
            lane_of(merger, deliveries[i].first_lane) < gatherer->end &&
            !take_delivery(gatherer, &deliveries[i], &gatherer->taken[i], error))
            return false;
    return write_buffer(gatherer, merger->first_step[gatherer->end] - gatherer->written, error);
}

static bool gather_part(void *context, size_t part, size_t worker, Error *error) {
    (void)worker;
    const Grouping *grouping = context;
    const Merger *merger = grouping->merger;
    const Delivery *deliveries = merger->deliveries.bytes;
    size_t count = merger->deliveries.size / sizeof *deliveries;
    uint32_t first = merger_lane_from(merger, merger->step_count * part / grouping->part_count);
    uint32_t end = merger_lane_from(merger, merger->step_count * (part + 1) / grouping->part_count);
    Gatherer *gatherer = memory_new(1, sizeof *gatherer, error);
    if (!gatherer)
        return false;
    gatherer->grouping = grouping;
    gatherer->end = first;
    gatherer->last.time = INT64_MIN;
    gatherer->taken = memory_new(count, sizeof(uint32_t), error);
    gatherer->places = memory_new(end - first, sizeof(uint32_t), error);
    bool ok = gatherer->taken && gatherer->places;
    for (size_t i = 0; i < count && ok; i++)
        ok = count_earlier(merger, &deliveries[i], first, &gatherer->taken[i], error);
    while (ok && gatherer->end < end)
        ok = gather_lanes(gatherer, end, error);
    free(gatherer->taken);
    free(gatherer->places);
    free(gatherer);
    return ok;
}

static bool gather(Grouping *grouping, Error *error) {
    Merger *merger = grouping->merger;
    const uint32_t *sizes = merger->rank_sizes.bytes;
    for (uint32_t rank = 0; rank < merger->info.rank_count; rank++)
        merger->first_step[rank + 1] =
            merger->first_step[rank] +
            (rank < merger->rank_sizes.size / sizeof *sizes ? sizes[rank] : 0);
    merger->first_step[merger->lane_count] = merger->step_count;
    grouping->part_count = LESSER(merger->workers, merger->step_count / BUFFER_STEPS + 1);
    return merger_size_steps(merger, error) &&
           parallel_run(grouping->part_count, grouping->part_count, gather_part, grouping, error);
}

static uint16_t thread_of(const Merger *merger, const Step *step) {
    return merger_extra(merger, step).thread;
}

/* The order of the input says nothing about events of different threads. */
static bool keeps_input_order(const Merger *merger, const Step *steps, uint32_t count) {
    if (!(merger->info.flags & TRACE_PROGRAM_ORDER))
        return false;
    for (uint32_t i = 1; i < count; i++)
        if (steps[i].time < steps[i - 1].time &&
            thread_of(merger, &steps[i]) != thread_of(merger, &steps[i - 1]))
            return false;
    return true;
}

/* Makes times rise along a lane. Where the clock was set back and stayed there, all that follows
 * moves later and keeps its intervals. A stray reading is only brought into line. */
static void mend_steps_back(Merger *merger, uint32_t first, uint32_t end, Tally *tally) {
    Step *steps = merger->steps;
    Nanos shift = 0, last_reading = steps[first].time;
    for (uint32_t i = first + 1; i < end; i++) {
        Nanos reading = steps[i].time, floor = steps[i - 1].time - shift;
        if (reading < last_reading)
            tally_add(tally, i);
        if (reading < floor && !merger->keep_clocks) {
            bool recovers = i + 1 < end && steps[i + 1].time >= floor;
            bool was_ahead = i - first >= 2 && reading > steps[i - 2].time - shift;
            if (!recovers && was_ahead)
                steps[i - 1].time = reading + shift;
            else if (!recovers)
                shift = LESSER(steps[i - 1].time - reading, NANOS_LIMIT);
        }
        steps[i].time = CLAMPED(reading + shift, steps[i - 1].time, NANOS_LIMIT);
        last_reading = reading;
    }
}

static bool order_lane(void *context, uint32_t lane, size_t worker, Error *error) {
    const Grouping *grouping = context;
    Merger *merger = grouping->merger;
    uint32_t first = merger->first_step[lane], count = merger->first_step[lane + 1] - first;
    if (!grouping->disordered[lane])
        return true;
    if (keeps_input_order(merger, merger->steps + first, count))
        mend_steps_back(merger, first, first + count, &merger->tallies[worker][ODD_STEP_BACK]);
    else
        sort_items((SortItem *)merger->steps + first, (SortItem *)merger->spare.bytes + first,
                   count);
    merger_sweep(merger, count);
    return first / 65536 == (first + count) / 65536 ||
           progress_step(merger->progress, "Sorting", first, merger->step_count, error);
}

bool merger_size_steps(Merger *merger, Error *error) {
    size_t size = ((size_t)merger->step_count + 1) * sizeof(Step);
    bool ok = scratch_resize(&merger->step_store, size, error) &&
              scratch_resize(&merger->spare, size, error);
    merger->steps = merger->step_store.bytes;
    return ok;
}

bool merger_group(Merger *merger, Error *error) {
    Grouping grouping = {merger, .disordered = memory_new(merger->lane_count, sizeof(bool), error)};
    merger->first_step = memory_new(merger->lane_count + 1, sizeof(uint32_t), error);
    bool ok = grouping.disordered && merger->first_step && gather(&grouping, error) &&
              merger_expand_broadcasts(merger, error) &&
              merger_each_lane(merger, order_lane, &grouping, error);
    free(grouping.disordered);
    return ok;
}
