#include "state/flight_rules.h"

#include "base/bounds.h"
#include "state/index_parts.h"
#include "state/stream.h"
#include "state/summary.h"

Nanos flight_end(const Message *message, const Model *model, bool *inferred) {
    Nanos end = message->arrive != NANOS_NEVER ? message->arrive : message->receive;
    *inferred = false;
    if (message->arrive == NANOS_NEVER && (end == NANOS_NEVER || model->model_flights)) {
        uint32_t hops = placement_hops(&model->placement, message->source, message->destination);
        Nanos modelled = message->send + machine_cost(model->machine, message->bytes, hops);
        *inferred = modelled < end;
        end = LESSER(end, modelled);
    }
    return CLAMPED(end, message->send, NANOS_LIMIT);
}

bool flight_is_open(const Message *message, const Model *model, const TraceInfo *info) {
    return info->growing && message->arrive == NANOS_NEVER && message->receive == NANOS_NEVER &&
           !model->model_flights && !(info->flags & TRACE_NO_RECEIVES);
}

bool flight_restore(const Index *index, MessageReader *messages, const Departure *departure,
                    Nanos send, Flight *flight, Error *error) {
    uint32_t rank_count = index->model->placement.rank_count;
    if (departure->modelled) {
        Nanos end = send + departure->duration;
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
        *flight = (Flight){message, end, true};
        return true;
    }
    if (departure->origin >= trace_info(index->trace)->message_count)
        return FAIL_DAMAGED(&index->image, error);
    const Message *message = message_reader_get(messages, departure->origin, error);
    if (!message)
        return false;
    flight->message = *message;
    flight->end = flight_end(message, index->model, &flight->end_inferred);
    if (flight_is_open(message, index->model, trace_info(index->trace)))
        flight->end = trace_info(index->trace)->duration + 1;
    return true;
}

static bool visit_all(const Index *index, MessageReader *messages, TimeRange range,
                      FlightVisitor visit, void *context, Error *error) {
    Stream stream = {.image = &index->image};
    if (!stream_go_near(&stream, range.from, error))
        return false;
    const Change *change;
    Next next;
    while ((next = stream_next_start(&stream, range.to, &change, error)) == NEXT_ITEM) {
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
    Nanos send = flight->message.send, duration = flight->end - send;
    if (!machine->store_and_forward || hops == 0)
        return (TimeRange){send, flight->end};
    return (TimeRange){send + nanos_scale(duration, hop, hops),
                       send + nanos_scale(duration, (int64_t)hop + 1, hops)};
}
