/* A flight that took longer than it would have alone is put down to contention only as far as
 * sharing its channels explains that. A wait then counts by how much sooner it would have ended,
 * had none of its messages been delayed. */
#include "analysis/waits/passes.h"

#include "analysis/sums.h"
#include "base/minmax.h"
#include "flight/sharing.h"
#include "query/flights.h"

enum {
    FLIGHTS_PER_REPORT = 1 << 13,

    /* Real networks lose more to sharing than fair shares do, but a delay of many times as much
     * has another cause. */
    MOST_TIMES_SHARED = 3,

    /* A message below both limits is bound by latency, and no link speed tells what it shares. */
    LEAST_BYTES = 512,
    LEAST_WIRE_TIME = 100000,
};

/* When a flight ended, or the last of an interval's, and when it would have without sharing. */
typedef struct {
    Nanos real, alone;
} FlightEnds;

typedef struct {
    const Index *index;
    const Progress *progress;
    Sharing *sharing;
    FlightDelays *delays;
    Map speeds; /* the bits of each route's bandwidth, by its ends, where it is not the usual */
    uint64_t seen;
    Contention *result;
    Error *error;
    bool failed;
} ContentionMeter;

static void note_end(ContentionMeter *self, MessageId id, Nanos end, Nanos delay) {
    self->result->slowed += delay > 0;
    sum_add(&self->result->delay, (uint64_t)delay);
    if (id != MESSAGE_NONE)
        ((FlightEnds *)self->delays->ends.bytes)[id - self->delays->first] =
            (FlightEnds){end, end - delay};
}

typedef union {
    double bandwidth;
    uint64_t bits;
} StoredSpeed;

static double speed_of(const ContentionMeter *self, const Flow *flow) {
    const uint64_t *bits = map_find(&self->speeds, (uint64_t)flow->from << 32 | (uint32_t)flow->to);
    return bits ? (StoredSpeed){.bits = *bits}.bandwidth
                : index_flight_basis(self->index)->speed.bandwidth;
}

static bool note_speed(ContentionMeter *self, const Flow *flow, const Message *message) {
    const LinkSpeed *usual = &index_flight_basis(self->index)->speed;
    StoredSpeed speed = {link_route_bandwidth(index_model(self->index), usual, message)};
    return speed.bandwidth == usual->bandwidth ||
           map_put(&self->speeds, (uint64_t)flow->from << 32 | (uint32_t)flow->to, speed.bits,
                   self->error);
}

/* A flow's deadline is the end of its flight. */
static bool finish_flows(ContentionMeter *self, Nanos until) {
    const FlowResult *result;
    Next next;
    while ((next = sharing_next(self->sharing, until, &result, self->error)) == NEXT_ITEM) {
        const Flow *flow = &result->flow;
        Nanos wire = link_wire_time(speed_of(self, flow), flow->bytes);
        Nanos shared = result->end - flow->start - wire;
        Nanos excess = flow->deadline - flow->start - wire - flow->latency;
        bool counts = LESSER(shared, excess) > GREATER(wire / 100, 1) &&
                      (flow->bytes >= LEAST_BYTES || wire >= LEAST_WIRE_TIME);
        Nanos delay = excess / MOST_TIMES_SHARED < shared ? excess : shared * MOST_TIMES_SHARED;
        note_end(self, flow->key, flow->deadline, counts ? delay : 0);
    }
    return next == NEXT_END;
}

static bool add_flight(ContentionMeter *self, const Flight *flight) {
    const Model *model = index_model(self->index);
    const Message *message = &flight->message;
    if (link_is_bypassed(model, trace_info(index_trace(self->index)), message)) {
        note_end(self, message->id, flight->end, 0);
        return true;
    }
    Route route = placement_route(&model->placement, message->source, message->destination);
    Flow flow = {message->id,
                 message->bytes,
                 route.at,
                 route.to,
                 flight->start,
                 flight->end,
                 link_latency(model, &index_flight_basis(self->index)->speed, message)};
    return note_speed(self, &flow, message) && finish_flows(self, message->send) &&
           sharing_add(self->sharing, &flow, self->error);
}

static bool visit_flight(void *context, const Flight *flight) {
    ContentionMeter *self = context;
    self->failed =
        (self->seen++ % FLIGHTS_PER_REPORT == 0 &&
         !progress_step(self->progress, "Measuring contention", self->seen,
                        trace_info(index_trace(self->index))->message_count, self->error)) ||
        !add_flight(self, flight);
    return !self->failed;
}

static bool make_room(const Index *index, FlightDelays *delays, Error *error) {
    TimeRange range = index_model(index)->range;
    MessageReader *reader = message_reader_new(index_trace(index), error);
    MessageId end;
    bool ok = reader && message_reader_find_time(reader, range.from, &delays->first, error) &&
              message_reader_find_time(reader, range.to + 1, &end, error) &&
              scratch_resize(&delays->ends, (end - delays->first) * sizeof(FlightEnds), error);
    message_reader_free(reader);
    return ok;
}

bool contention_measure(const Index *index, const Progress *progress, FlightDelays *delays,
                        Contention *contention, Error *error) {
    const Model *model = index_model(index);
    *contention = (Contention){0};
    if (model->on_one_host)
        return true;
    ContentionMeter self = {index, progress, .delays = delays, .result = contention,
                            .error = error};
    self.sharing = sharing_new(model->placement.network, index_flight_basis(index)->speed.bandwidth,
                               flights_estimate(index, model->range), error);
    bool ok = self.sharing && make_room(index, delays, error) &&
              flights_visit(index, model->range, visit_flight, &self, error) && !self.failed &&
              finish_flows(&self, NANOS_NEVER);
    sharing_free(self.sharing);
    map_free(&self.speeds);
    return ok;
}

/* `endings` has the ends for each interval. */
static void pass_on_ends(const FlightDelays *delays, const WaitIntervals *intervals, MessageId id,
                         FlightEnds *endings) {
    if (id - delays->first >= delays->ends.size / sizeof(FlightEnds))
        return;
    FlightEnds ends = ((const FlightEnds *)delays->ends.bytes)[id - delays->first];
    const MessageWaits *note = wait_intervals_message(intervals, id);
    const uint64_t numbers[] = {note->received_in, note->completed_in};
    for (size_t i = 0; i < 2; i++) {
        if (numbers[i] == 0)
            continue;
        FlightEnds *ending = &endings[numbers[i] - 1];
        *ending =
            (FlightEnds){GREATER(ending->real, ends.real), GREATER(ending->alone, ends.alone)};
    }
}

bool contention_add_waiting(const FlightDelays *delays, const WaitIntervals *intervals,
                            Nanos *waited, Error *error) {
    size_t count = delays->ends.size > 0 ? wait_intervals_count(intervals) : 0;
    Scratch endings = {0};
    if (count == 0 || !scratch_resize(&endings, count * sizeof(FlightEnds), error))
        return count == 0;
    for (size_t i = 0; i < intervals->messages.size / sizeof(MessageWaits); i++)
        pass_on_ends(delays, intervals, intervals->first_message + i, endings.bytes);
    MapEntry other;
    for (size_t position = 0; map_next(&intervals->other_positions, &position, &other);)
        pass_on_ends(delays, intervals, other.key, endings.bytes);
    TimeRange span = intervals->facts->span.range;
    TimeRange range = {GREATER(span.from, intervals->stretch.from - 1),
                       LESSER(span.to, intervals->stretch.to)};
    for (size_t i = 0; i < count; i++) {
        const WaitInterval *interval = wait_intervals_get(intervals, i + 1);
        FlightEnds ending = ((const FlightEnds *)endings.bytes)[i];
        Nanos from = GREATER(interval->from, interval->ready);
        if (activity_blocks((Activity)interval->activity) && interval->rank >= 0)
            sum_add(waited, time_within(range, GREATER(from, ending.alone),
                                        LESSER(interval->to, ending.real)));
    }
    scratch_free(&endings);
    return true;
}
