/* Gathers each rank's steps into its lane, and puts the lane in order. */
#include "base/hints.h"
#include "merge/merger.h"
#include "merge/sort.h"

#include <string.h>

_Static_assert(sizeof(Step) == sizeof(SortItem), "steps are sorted as they are");

enum {
    BUFFER_STEPS = 1 << 18,
    MOST_PIECE = 1 << 12, /* steps read at once from a delivery of several lanes */
    LEAST_PIECE = 1 << 6,
};

typedef struct {
    Merger *merger;
    size_t part_count;
    bool *disordered; /* by lane: its times go back somewhere */

    /* Where lanes were interleaved, envelopes move with their steps. A walk along one lane would
     * else touch pages all over their store. */
    Scratch moved;
    uint32_t *first_envelope; /* there: by lane, and one more */
} Grouping;

/* One worker's way through a run of lanes. It takes as many at once as fit in its buffer, or one
 * that does not, and so writes the steps in long stretches. */
typedef struct {
    Grouping *grouping;
    uint32_t *taken;     /* by delivery: its steps that are of earlier lanes */
    LaneSize *places;    /* by lane in hand: where in the buffers its next step and envelope go */
    uint32_t first, end; /* the lanes in hand */
    LaneSize written;    /* where the buffers start */
    Step last;           /* the step before them */
    Step buffer[BUFFER_STEPS], piece[MOST_PIECE];
    Envelope envelopes[BUFFER_STEPS], piece_envelopes[MOST_PIECE]; /* of those, if they move */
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

static void find_disorder(Gatherer *gatherer, uint32_t count) {
    const Grouping *grouping = gatherer->grouping;
    Nanos last_time = gatherer->last.time;
    uint32_t last_lane = gatherer->last.lane;
    for (Step *step = gatherer->buffer, *end = step + count; step < end; step++) {
        if (RARELY(step->lane == NETWORK_MOST_NODES))
            step->lane = grouping->merger->info.rank_count & 0x1fffff;
        if (RARELY(step->time < last_time) && step->lane == last_lane)
            grouping->disordered[last_lane] = true;
        last_time = step->time;
        last_lane = step->lane;
    }
    gatherer->last = (Step){.time = last_time, .lane = last_lane & 0x1fffff};
}

static bool write_buffers(Gatherer *gatherer, LaneSize size, Error *error) {
    const Merger *merger = gatherer->grouping->merger;
    LaneSize at = gatherer->written;
    find_disorder(gatherer, size.steps);
    gatherer->written = (LaneSize){at.steps + size.steps, at.envelopes + size.envelopes};
    return scratch_write(&merger->step_store, at.steps * sizeof(Step), gatherer->buffer,
                         size.steps * sizeof(Step), error) &&
           scratch_write(&gatherer->grouping->moved, at.envelopes * sizeof(Envelope),
                         gatherer->envelopes, size.envelopes * sizeof(Envelope), error) &&
           progress_step(merger->progress, "Grouping", at.steps, merger->step_count, error);
}

/* Only a lane that is in hand alone can fill the buffers. */
static bool make_room(Gatherer *gatherer, uint32_t count, Error *error) {
    LaneSize held = gatherer->places[0];
    if (gatherer->end - gatherer->first > 1 || held.steps + count <= BUFFER_STEPS)
        return true;
    gatherer->places[0] = (LaneSize){0};
    return write_buffers(gatherer, held, error);
}

static LaneSize *place_of(const Gatherer *gatherer, uint32_t lane_as_read) {
    return &gatherer->places[lane_of(gatherer->grouping->merger, lane_as_read) - gatherer->first];
}

/* Takes a delivery that is all of one lane, and whose envelopes stay. */
static bool take_whole(Gatherer *gatherer, const Delivery *delivery, Error *error) {
    if (!make_room(gatherer, delivery->count, error))
        return false;
    LaneSize *place = place_of(gatherer, delivery->first_lane);
    Step *room = gatherer->buffer + place->steps;
    place->steps += delivery->count;
    return read_steps(gatherer->grouping->merger, delivery->first, delivery->count, room, error);
}

/* Those of the piece's first steps, which lie in a row. */
static bool read_envelopes(Gatherer *gatherer, uint32_t count, Error *error) {
    const Step *first = gatherer->piece, *end = first + count;
    while (first < end && !first->has_envelope)
        first++;
    while (first < end && !end[-1].has_envelope)
        end--;
    return first == end || scratch_read(&gatherer->grouping->merger->envelope_store,
                                        first->data * sizeof(Envelope), gatherer->piece_envelopes,
                                        (end[-1].data + 1 - first->data) * sizeof(Envelope), error);
}

static bool take_piece(Gatherer *gatherer, uint32_t count, Error *error) {
    if (!make_room(gatherer, count, error) || !read_envelopes(gatherer, count, error))
        return false;
    const Envelope *envelopes = gatherer->piece_envelopes;
    for (const Step *step = gatherer->piece, *end = step + count; step < end;) {
        uint32_t lane = step->lane;
        LaneSize *place = place_of(gatherer, lane);
        Step *out = gatherer->buffer + place->steps;
        uint32_t first = gatherer->written.envelopes + place->envelopes, next = first;
        for (; step < end && step->lane == lane; step++, out++) {
            *out = *step;
            out->data = step->data + step->has_envelope * (next - step->data);
            next += step->has_envelope;
        }
        memcpy(gatherer->envelopes + place->envelopes, envelopes,
               (next - first) * sizeof *envelopes);
        envelopes += next - first;
        *place = (LaneSize){(uint32_t)(out - gatherer->buffer), place->envelopes + next - first};
    }
    return true;
}

static bool take_delivery(Gatherer *gatherer, const Delivery *delivery, uint32_t *taken,
                          Error *error) {
    const Merger *merger = gatherer->grouping->merger;
    if (!merger->interleaved) {
        *taken = delivery->count;
        return take_whole(gatherer, delivery, error);
    }
    uint32_t lanes =
        lane_of(merger, delivery->last_lane) - lane_of(merger, delivery->first_lane) + 1;
    uint64_t share = (uint64_t)delivery->count * (gatherer->end - gatherer->first) / lanes;
    uint32_t piece = (uint32_t)LESSER(share + share / 8 + LEAST_PIECE, MOST_PIECE);
    for (uint32_t count = 0, own = 0; own == count && *taken < delivery->count; *taken += own) {
        own = count = LESSER(delivery->count - *taken, piece);
        if (!read_steps(merger, delivery->first + *taken, count, gatherer->piece, error))
            return false;
        while (own > 0 && lane_of(merger, gatherer->piece[own - 1].lane) >= gatherer->end)
            own--;
        if (!take_piece(gatherer, own, error))
            return false;
    }
    return true;
}

/* Where a lane starts, counted from the start of the buffers. */
static LaneSize start_of(const Gatherer *gatherer, uint32_t lane) {
    const Grouping *grouping = gatherer->grouping;
    return (LaneSize){grouping->merger->first_step[lane] - gatherer->written.steps,
                      grouping->first_envelope[lane] - gatherer->written.envelopes};
}

static bool gather_lanes(Gatherer *gatherer, uint32_t limit, Error *error) {
    const Merger *merger = gatherer->grouping->merger;
    const Delivery *deliveries = merger->deliveries.bytes;
    gatherer->first = gatherer->end;
    do
        gatherer->places[gatherer->end - gatherer->first] = start_of(gatherer, gatherer->end);
    while (++gatherer->end < limit && start_of(gatherer, gatherer->end + 1).steps <= BUFFER_STEPS);
    for (size_t i = 0; i < merger->deliveries.size / sizeof *deliveries; i++)
        if (gatherer->taken[i] < deliveries[i].count &&
            lane_of(merger, deliveries[i].first_lane) < gatherer->end &&
            !take_delivery(gatherer, &deliveries[i], &gatherer->taken[i], error))
            return false;
    return write_buffers(gatherer, start_of(gatherer, gatherer->end), error);
}

static bool gather_part(void *context, size_t part, size_t worker, Error *error) {
    (void)worker;
    Grouping *grouping = context;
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
    gatherer->written = start_of(gatherer, first);
    gatherer->last.time = INT64_MIN;
    gatherer->taken = memory_new(count, sizeof(uint32_t), error);
    gatherer->places = memory_new(end - first, sizeof(LaneSize), error);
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
    const LaneSize *sizes = merger->rank_sizes.bytes;
    size_t moving = merger->interleaved ? merger->envelope_store.size : 0;
    for (uint32_t rank = 0; rank < merger->info.rank_count; rank++) {
        LaneSize size = rank < merger->rank_sizes.size / sizeof size ? sizes[rank] : (LaneSize){0};
        merger->first_step[rank + 1] = merger->first_step[rank] + size.steps;
        grouping->first_envelope[rank + 1] =
            grouping->first_envelope[rank] + (moving ? size.envelopes : 0);
    }
    merger->first_step[merger->lane_count] = merger->step_count;
    grouping->first_envelope[merger->lane_count] = (uint32_t)(moving / sizeof(Envelope));
    grouping->part_count = LESSER(merger->workers, merger->step_count / BUFFER_STEPS + 1);
    return merger_size_steps(merger, error) && scratch_resize(&grouping->moved, moving, error) &&
           parallel_run(grouping->part_count, grouping->part_count, gather_part, grouping, error);
}

/* The system then uses their pages again, which is cheaper than finding fresh ones. */
static bool drop_copies(Grouping *grouping, Error *error) {
    Merger *merger = grouping->merger;
    scratch_free(&merger->spare);
    if (merger->interleaved) {
        scratch_free(&merger->envelope_store);
        merger->envelope_store = grouping->moved;
        merger->envelopes = merger->envelope_store.bytes;
        grouping->moved = (Scratch){0};
    }
    return merger_size_steps(merger, error);
}

/* Like the steps and the matches, envelopes and links then have a first item even if unused. */
static bool make_links(Merger *merger, Error *error) {
    size_t count = GREATER(merger->envelope_store.size / sizeof(Envelope), 1);
    bool ok = scratch_resize(&merger->envelope_store, count * sizeof(Envelope), error) &&
              scratch_prepare(&merger->link_store, (count + 1) * sizeof(uint32_t), error);
    merger->envelopes = merger->envelope_store.bytes;
    merger->links = merger->link_store.bytes;
    return ok;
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
    Grouping grouping = {merger, .disordered = memory_new(merger->lane_count, sizeof(bool), error),
                         .moved.heap_limit = WORKER_HEAP_LIMIT};
    merger->first_step = memory_new(merger->lane_count + 1, sizeof(uint32_t), error);
    grouping.first_envelope = memory_new(merger->lane_count + 1, sizeof(uint32_t), error);
    bool ok = grouping.disordered && grouping.first_envelope && merger->first_step &&
              gather(&grouping, error) && drop_copies(&grouping, error) &&
              merger_expand_broadcasts(merger, error) && make_links(merger, error) &&
              merger_each_lane(merger, order_lane, &grouping, error);
    scratch_free(&grouping.moved);
    free(grouping.first_envelope);
    free(grouping.disordered);
    return ok;
}
