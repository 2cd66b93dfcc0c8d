#include "state/flight_rules.h"

#include "base/minmax.h"
#include "index/index_parts.h"
#include "index/stream.h"
#include "query/summary.h"

const char *const phase_names[PHASE_QUEUED + 1] = {"held", "in flight", "queued"};

Nanos flight_lone_time(const Index *index, const Flight *flight) {
    return link_lone_time(index->model, trace_info(index->trace), &index_flight_basis(index)->speed,
                          &flight->message);
}

/* A departure from a run that is followed holds what was known at its send. */
static void bring_up_to_date(const Index *index, const Departure *departure, Flight *flight) {
    const Message *message = &flight->message;
    Nanos end = LESSER(message->arrive, message->receive);
    end = GREATER(end, message->send);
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
        Message message = {
            .id = MESSAGE_NONE,
            .source = rank_of_number(departure->source, rank_count),
            .destination = rank_of_number(departure->destination, rank_count),
            .tag = departure->tag,
            .comm = (uint32_t)departure->origin,
            .bytes = departure->bytes,
            .send = send,
            .arrive = NANOS_NEVER,
            .receive = end,
            .region = (NameId)(departure->origin >> 32),
        };
        *flight = (Flight){message, start, end, END_INFERRED};
        return true;
    }
    if (departure->origin >= trace_info(index->trace)->message_count)
        return FAIL_DAMAGED(&index->image, error);
    const Message *message = message_reader_get(messages, departure->origin, error);
    if (!message)
        return false;
    *flight = (Flight){*message, start, end, (EndBasis)departure->basis};
    if (trace_info(index->trace)->growing)
        bring_up_to_date(index, departure, flight);
    return true;
}

static bool visit_all(const Index *index, MessageReader *messages, TimeRange range,
                      FlightVisitor visit, void *context, Error *error) {
    Stream stream = {.image = &index->image};
    if (!stream_go_near(&stream, range.from, error))
        return false;
    const Change *change;
    Next next;
    while ((next = stream_next_send(&stream, range.to, &change, error)) == NEXT_ITEM) {
        Flight flight;
        if (change->time < range.from)
            continue;
        if (!flight_restore(index, messages, &change->departure, change->time, &flight, error))
            return false;
        if (!visit(context, &flight))
            return true;
    }
    return next == NEXT_END;
}

bool flights_visit(const Index *index, TimeRange range, FlightVisitor visit, void *context,
                   Error *error) {
    MessageReader *messages = message_reader_new(index->trace, error);
    if (!messages)
        return false;
    bool visited = visit_all(index, messages, range, visit, context, error);
    message_reader_free(messages);
    return visited;
}

uint64_t flights_estimate(const Index *index, TimeRange range) {
    Slice slice;
    Error ignored; /* whoever goes on to read these flights meets the same damage */
    if (range.to < range.from || !summary_slices(index, range, 1, &slice, &ignored))
        return 0;
    return (uint64_t)LESSER(slice.messages, (double)index->image.size);
}

TimeRange flight_hop_time(const Flight *flight, const Machine *machine, uint32_t hop,
                          uint32_t hops) {
    if (!machine->store_and_forward || hops == 0)
        return (TimeRange){flight->start, flight->end};
    return (TimeRange){flight->start + nanos_scale(flight_time(flight), hop, hops),
                       flight->start + nanos_scale(flight_time(flight), (int64_t)hop + 1, hops)};
}
