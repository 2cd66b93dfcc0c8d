/* Gathers each rank's steps into its lane, and puts the lane in order. */
#include "merge/merger.h"
#include "merge/sort.h"

_Static_assert(sizeof(Step) == sizeof(SortItem), "steps are sorted as they are");

enum {
    BUFFER_STEPS = 1 << 17,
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
    atomic_uint_fast32_t moved_count;
} Grouping;

/* One worker's way through a run of lanes. It takes as many at once as fit in its buffer, or one
 * that does not, and so writes the steps in long stretches. */
typedef struct {
    Grouping *grouping;
    uint32_t *taken;     /* by delivery: its steps that are of earlier lanes */
    uint32_t *places;    /* by lane in hand: where in the buffer its next step goes */
    uint32_t first, end; /* the lanes in hand */
    uint32_t written;    /* the step at which the buffer starts */
    Step last;           /* the one before it */
    uint32_t envelope_count;
    Step buffer[BUFFER_STEPS], piece[MOST_PIECE];
    Envelope envelopes[BUFFER_STEPS]; /* of the buffer's steps, if they move */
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
    Grouping *grouping = gatherer->grouping;
    Merger *merger = grouping->merger;
    uint32_t envelopes = gatherer->envelope_count;
    uint32_t base = (uint32_t)atomic_fetch_add(&grouping->moved_count, envelopes);
    Step before = gatherer->last;
    for (Step *step = gatherer->buffer; step < gatherer->buffer + count; before = *step++) {
        if (step->lane == NETWORK_MOST_NODES)
            step->lane = merger->info.rank_count & 0x1fffff;
        if (step->time < before.time && step->lane == before.lane)
            grouping->disordered[step->lane] = true;
        step->data += step->has_envelope * base;
    }
    gatherer->last = before;
    size_t offset = gatherer->written * sizeof(Step);
    gatherer->written += count;
    gatherer->envelope_count = 0;
    return scratch_write(&merger->step_store, offset, gatherer->buffer, count * sizeof(Step),
                         error) &&
           scratch_write(&grouping->moved, base * sizeof(Envelope), gatherer->envelopes,
                         envelopes * sizeof(Envelope), error) &&
           progress_step(merger->progress, "Grouping", gatherer->written, merger->step_count,
                         error);
}

/* Only a lane that is in hand alone can fill the buffer. */
static bool make_room(Gatherer *gatherer, uint32_t count, Error *error) {
    uint32_t held = gatherer->places[0];
    if (gatherer->end - gatherer->first > 1 || held + count <= BUFFER_STEPS)
        return true;
    gatherer->places[0] = 0;
    return write_buffer(gatherer, held, error);
}

/* Takes a delivery that is all of one lane, and whose envelopes stay. */
static bool take_whole(Gatherer *gatherer, const Delivery *delivery, Error *error) {
    const Merger *merger = gatherer->grouping->merger;
    if (!make_room(gatherer, delivery->count, error))
        return false;
    uint32_t *place = &gatherer->places[lane_of(merger, delivery->first_lane) - gatherer->first];
    Step *room = gatherer->buffer + *place;
    *place += delivery->count;
    return read_steps(merger, delivery->first, delivery->count, room, error);
}

/* Takes the first steps of the piece, whose envelopes lie in a row. */
static bool take_piece(Gatherer *gatherer, uint32_t count, Error *error) {
    const Merger *merger = gatherer->grouping->merger;
    const Step *step = gatherer->piece, *end = step + count, *holder = step;
    if (!make_room(gatherer, count, error))
        return false;
    while (holder < end && !holder->has_envelope)
        holder++;
    uint32_t first = holder < end ? holder->data : 0, held = 0;
    uint32_t shift = gatherer->envelope_count - first;
    while (step < end) {
        uint32_t lane = step->lane,
                 *place = &gatherer->places[lane_of(merger, lane) - gatherer->first];
        Step *out = gatherer->buffer + *place;
        for (; step < end && step->lane == lane; step++, out++) {
            *out = *step;
            out->data += step->has_envelope * shift;
            held += step->has_envelope;
        }
        *place = (uint32_t)(out - gatherer->buffer);
    }
    Envelope *room = gatherer->envelopes + gatherer->envelope_count;
    gatherer->envelope_count += held;
    return scratch_read(&merger->envelope_store, first * sizeof *room, room, held * sizeof *room,
                        error);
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
           scratch_resize(&grouping->moved, merger->interleaved * merger->envelope_store.size,
                          error) &&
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

static bool make_links(Merger *merger, Error *error) {
    size_t count = merger->envelope_store.size / sizeof(Envelope) + 1;
    bool ok = scratch_prepare(&merger->link_store, count * sizeof(uint32_t), error);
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
    bool ok = grouping.disordered && merger->first_step && gather(&grouping, error) &&
              drop_copies(&grouping, error) && merger_expand_broadcasts(merger, error) &&
              make_links(merger, error) && merger_each_lane(merger, order_lane, &grouping, error);
    scratch_free(&grouping.moved);
    free(grouping.disordered);
    return ok;
}
