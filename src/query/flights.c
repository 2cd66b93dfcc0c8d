#include "query/flights.h"

#include "base/minmax.h"
#include "flight/rate_curve.h"
#include "index/index_parts.h"
#include "query/index_cursor.h"
#include "query/summary.h"

const char *const phase_names[PHASE_QUEUED + 1] = {"held", "in flight", "queued"};

Nanos flight_lone_time(const Index *index, const Flight *flight) {
    return link_lone_time(index->model, trace_info(index->trace), &index_flight_basis(index)->speed,
                          &flight->message);
}

/* In a live run, a departure holds only what was known at its send. */
static void bring_up_to_date(const Index *index, const Departure *departure, Flight *flight) {
    const Message *message = &flight->message;
    Nanos end = flight_known_end(message);
    if (departure->open && end == NANOS_NEVER) {
        flight->start = flight->end = trace_info(index->trace)->duration + 1;
    } else if (departure->open) {
        flight->start = GREATER(end - flight_lone_time(index, flight), message->send);
        flight->end = end;
    } else {
        flight->end = CLAMPED(end, flight->start, flight->end);
    }
}

bool flight_restore(const Index *index, MessageReader *messages, const Departure *departure,
                    Nanos send, Flight *flight, Error *error) {
    uint32_t rank_count = index->model->placement.rank_count;
    Nanos start = send + departure->held, end = start + departure->duration;
    if (departure->modelled) {
        Message message = departure_modelled_message(departure, send, rank_count);
        *flight = (Flight){message, start, end, END_INFERRED};
        return true;
    }
    if (departure->origin >= trace_info(index->trace)->message_count)
        return FAIL_DAMAGED(&index->storage, error);
    const Message *message = message_reader_get(messages, departure->origin, error);
    if (!message)
        return false;
    *flight = (Flight){*message, start, end, (EndBasis)departure->basis};
    if (trace_info(index->trace)->growing)
        bring_up_to_date(index, departure, flight);
    return true;
}

/* Returns NEXT_END if the visitor asks to stop. */
static Next visit_send(const Index *index, MessageReader *messages, const Change *send,
                       FlightVisitor visit, void *context, Error *error) {
    Flight flight;
    if (!flight_restore(index, messages, &send->departure, send->time, &flight, error))
        return NEXT_FAILED;
    return visit(context, &flight) ? NEXT_ITEM : NEXT_END;
}

bool flights_visit(const Index *index, TimeRange range, FlightVisitor visit, void *context,
                   Error *error) {
    MessageReader *messages = message_reader_new(index->trace, error);
    Stream stream = {.storage = &index->storage};
    Next next = messages && stream_go_near(&stream, range.from, error) ? NEXT_ITEM : NEXT_FAILED;
    const Change *change;
    while (next == NEXT_ITEM &&
           (next = stream_next(&stream, range.to, &change, error)) == NEXT_ITEM)
        if (change->kind == CHANGE_SEND && change->time >= range.from)
            next = visit_send(index, messages, change, visit, context, error);
    message_reader_free(messages);
    return next == NEXT_END;
}

typedef struct {
    IndexCursor indexed;
    OccupancyVisitor occupy;
    void *context;
    Nanos now; /* of the latest change of a message */
} FlightReplay;

static inline void report_channel(void *context, ChannelId channel) {
    const FlightReplay *self = context;
    self->occupy(self->context, channel, self->now,
                 self->indexed.cursor.channels[channel].flights.level);
}

static void report_route(FlightReplay *self, Route route) {
    for (ChannelId channel; route_next(&route, &channel);)
        report_channel(self, channel);
}

/* Changes that the cursor defers are reported together, when their moment is over. */
static bool replay_message(FlightReplay *self, const Change *change, Error *error) {
    Cursor *cursor = &self->indexed.cursor;
    if (UNLIKELY(cursor->long_hops > 0 || cursor->deferred) && change->time > self->now)
        cursor_settle(cursor, report_channel, self);
    self->now = change->time;
    bool hops = change->kind == CHANGE_HOP, deferred = cursor->deferred != NULL;
    Route left = {cursor->model->placement.network};
    if ((hops || change_ends_flight(change)) && bitset_has(&cursor->active_slots, change->subject))
        left = cursor_occupied(cursor, &cursor->flights[change->subject]);
    if (!index_cursor_check(&self->indexed, cursor_apply_message(cursor, change, error), error))
        return false;
    if (!deferred)
        report_route(self, left);
    if (!deferred && (hops || change_starts_flight(change)))
        report_route(self, cursor_occupied(cursor, &cursor->flights[change->subject]));
    return true;
}

bool flights_replay(const Index *index, TimeRange range, FlightVisitor visit,
                    OccupancyVisitor occupy, void *context, Error *error) {
    MessageReader *messages = message_reader_new(index->trace, error);
    FlightReplay self = {.occupy = occupy, .context = context};
    bool ready = messages && index_cursor_init(&self.indexed, index, error) &&
                 (range.from <= 0 || index_cursor_seek(&self.indexed, range.from - 1, NULL, error));
    Next next = ready ? NEXT_ITEM : NEXT_FAILED;
    self.indexed.cursor.may_defer = true;
    const Change *change;
    while (next == NEXT_ITEM &&
           (next = stream_next(&self.indexed.stream, range.to, &change, error)) == NEXT_ITEM) {
        if (change->kind >= CHANGE_SEND && !replay_message(&self, change, error))
            next = NEXT_FAILED;
        else if (change->kind == CHANGE_SEND)
            next = visit_send(index, messages, change, visit, context, error);
    }
    if (ready)
        cursor_settle(&self.indexed.cursor, report_channel, &self);
    index_cursor_release(&self.indexed);
    message_reader_free(messages);
    return next == NEXT_END;
}

bool flights_split(const Index *index, Nanos until, TimeRange *parts, size_t *count, Error *error) {
    enum { LEAST_CHANGES = 1 << 14, CHANGES_PER_CHANNEL = 4 }; /* in a part */
    uint64_t blocks = storage_count(&index->storage, SERIES_BLOCKS);
    uint64_t least = LEAST_CHANGES +
                     (uint64_t)CHANGES_PER_CHANNEL * index->model->placement.network->channel_slots;
    size_t wanted = (size_t)CLAMPED(blocks * BLOCK_CHANGES / least, 1, *count);
    parts[0] = (TimeRange){0, until};
    *count = 1;
    for (size_t i = 1; i < wanted; i++) {
        StorageEntry entry;
        if (!storage_entry(&index->storage, SERIES_BLOCKS, blocks * i / wanted, &entry, error))
            return false;
        if (entry.place.time < parts[*count - 1].from || entry.place.time >= until)
            continue;
        parts[*count - 1].to = entry.place.time;
        parts[(*count)++] = (TimeRange){entry.place.time + 1, until};
    }
    return true;
}

uint64_t flights_estimate(const Index *index, TimeRange range) {
    Slice slice;
    Error ignored; /* a caller that goes on to read these flights gets the same error */
    if (range.to < range.from || !summary_slices(index, range, 1, &slice, &ignored))
        return 0;
    return (uint64_t)LESSER(slice.messages, (double)index->storage.size);
}

TimeRange flight_hop_time(const Flight *flight, const Machine *machine, uint32_t hop,
                          uint32_t hops) {
    if (!machine->store_and_forward || hops == 0)
        return (TimeRange){flight->start, flight->end};
    return (TimeRange){flight->start + time_after_hops(flight_time(flight), hop, hops),
                       flight->start + time_after_hops(flight_time(flight), hop + 1, hops)};
}
