/* Gathers each rank's steps into its lane, and puts the lane in order. */
#include "merge/merger.h"
#include "merge/sort.h"

_Static_assert(sizeof(Step) == sizeof(SortItem), "steps are sorted as they are");

static uint32_t lane_of(const Merger *merger, const Step *step) {
    return LESSER((uint32_t)step->lane, merger->info.rank_count);
}

static bool is_broadcast(const Merger *merger, const Step *step) {
    return merger->broadcasts > 0 && step->kind == EVENT_SEND &&
           merger->envelopes[step->data].peer == RANK_ALL;
}

/* Leaves each lane's start in first_step[lane + 1], which filling the lane moves to its end. */
static bool measure_lanes(Merger *merger, Error *error) {
    const Step *steps = merger->spare.bytes;
    uint32_t ranks = merger->info.rank_count;
    uint64_t total = 0;
    for (uint32_t i = 0; i < merger->step_count; i++) {
        uint32_t lane = lane_of(merger, &steps[i]);
        uint32_t copies = is_broadcast(merger, &steps[i]) ? ranks - (lane < ranks) : 1;
        merger->first_step[lane + 1] += copies;
        total += copies;
        if (!merger_tick(merger, "Counting", i, merger->step_count, error))
            return false;
    }
    for (uint32_t lane = 0, start = 0; lane < merger->lane_count; lane++) {
        uint32_t size = merger->first_step[lane + 1];
        merger->first_step[lane + 1] = start;
        start += size;
    }
    merger->step_count = (uint32_t)total;
    return merger_check_count(total + merger->broadcasts, error);
}

/* Turns a send to all into one to each other rank. */
static bool place_broadcast(Merger *merger, Step step, Error *error) {
    Envelope envelope = merger->envelopes[step.data];
    for (envelope.peer = 0; envelope.peer < (Rank)merger->info.rank_count; envelope.peer++) {
        if (envelope.peer == (Rank)step.lane)
            continue;
        step.data = (uint32_t)(merger->envelope_store.size / sizeof envelope);
        if (!scratch_append(&merger->envelope_store, &envelope, sizeof envelope, error))
            return false;
        merger->envelopes = merger->envelope_store.bytes;
        merger->steps[merger->first_step[step.lane + 1]++] = step;
    }
    return progress_step(merger->progress, "Grouping", merger->first_step[step.lane + 1],
                         merger->step_count, error);
}

static bool fill_lanes(Merger *merger, Error *error) {
    const Delivery *deliveries = merger->deliveries.bytes;
    uint32_t done = 0;
    for (size_t i = 0; i < merger->deliveries.size / sizeof *deliveries; i++) {
        const Step *from = (const Step *)merger->spare.bytes + deliveries[i].first;
        for (const Step *end = from + deliveries[i].count; from < end; from++) {
            Step step = *from;
            step.lane = lane_of(merger, from) & 0x1fffff;
            if (!is_broadcast(merger, from))
                merger->steps[merger->first_step[step.lane + 1]++] = step;
            else if (!place_broadcast(merger, step, error))
                return false;
            if (!merger_tick(merger, "Grouping", done++, merger->step_count, error))
                return false;
        }
    }
    return true;
}

static uint16_t thread_of(const Merger *merger, const Step *step) {
    const Extra *extra = merger_extra(merger, step);
    return extra ? extra->thread : 0;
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
    Merger *merger = context;
    uint32_t first = merger->first_step[lane], count = merger->first_step[lane + 1] - first;
    if (count < 2)
        return true;
    if (keeps_input_order(merger, merger->steps + first, count))
        mend_steps_back(merger, first, first + count, &merger->tallies[worker][ODD_STEP_BACK]);
    else
        sort_items((SortItem *)merger->steps + first, (SortItem *)merger->spare.bytes + first,
                   count);
    return first / 65536 == (first + count) / 65536 ||
           progress_step(merger->progress, "Sorting", first, merger->step_count, error);
}

bool merger_group(Merger *merger, Error *error) {
    merger->first_step = memory_new(merger->lane_count + 1, sizeof(uint32_t), error);
    if (!merger->first_step || !measure_lanes(merger, error))
        return false;
    size_t size = ((size_t)merger->step_count + 1) * sizeof(Step);
    if (!scratch_resize(&merger->step_store, size, error))
        return false;
    merger->steps = merger->step_store.bytes;
    return fill_lanes(merger, error) && scratch_resize(&merger->spare, size, error) &&
           merger_each_lane(merger, order_lane, merger, error);
}
