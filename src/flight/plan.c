#include "flight/plan.h"

#include "base/hints.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "flight/estimator.h"

#include <math.h>
#include <stdlib.h>

enum {
    MESSAGES_A_REPORT = 1 << 14,
    MESSAGES_A_RELEASE = 1 << 18,
    LONGEST_WAKE_UP = 200000, /* nanoseconds, of a process that has a processor to itself */
    SLOWEST_COPY = 10,        /* times as long as at the host's best speed */
};

/* A flight keeps the pace that sharing gave it if it lasts within this factor of what sharing
 * says, and if that pace departs from an even one by this share of its bytes. */
#define LIKE_DURATION 1.5
#define UNEVEN_PACE 0.01

struct Planner {
    const Model *model;
    Evidence *evidence; /* NULL where flights need none */
    ProtocolTally tally;
    Protocol protocol;
    Estimator estimator;
    FlightBasis basis;
    Scratch paces;
    MessageId planned;  /* the messages before this have been */
    Scratch unreceived; /* their ids, while the trace grows */
};

/* One call of planner_plan, which takes the unreceived messages and then the new ones. */
typedef struct {
    Planner *planner;
    const Trace *trace;
    const TraceInfo *info;
    const Progress *progress;
    MessageReader *messages;
    MessageRecord *records; /* NULL with no evidence */
    uint64_t old_count, count;
    Sharing *sharing;
} Batch;

Planner *planner_new(const Model *model, Error *error) {
    Planner *self = memory_new(1, sizeof *self, error);
    if (self) {
        self->model = model;
        self->basis.speed = link_speed_of_model(model);
    }
    return self;
}

void planner_free(Planner *planner) {
    if (!planner)
        return;
    evidence_free(planner->evidence);
    estimator_free(&planner->estimator);
    scratch_free(&planner->paces);
    scratch_free(&planner->unreceived);
    free(planner);
}

const FlightBasis *planner_basis(const Planner *planner) {
    return &planner->basis;
}

void planner_release(const Planner *planner) {
    if (planner->evidence)
        scratch_release(evidence_records(planner->evidence));
}

static inline MessageId id_at(const Batch *batch, uint64_t position) {
    if (RARELY(position < batch->old_count))
        return ((const MessageId *)batch->planner->unreceived.bytes)[position];
    return batch->planner->planned + position - batch->old_count;
}

static inline bool report(const Batch *batch, const char *stage, uint64_t position, Error *error) {
    if (position % MESSAGES_A_RELEASE == MESSAGES_A_RELEASE - 1) {
        trace_release(batch->trace);
        planner_release(batch->planner);
    }
    return position % MESSAGES_A_REPORT != 0 ||
           progress_step(batch->progress, stage, position, batch->count, error);
}

/* In a trace that grows, more may yet be learnt about it. */
static inline bool is_pending(const Batch *batch, const Message *message) {
    return RARELY(batch->info->growing) && message->receive == NANOS_NEVER &&
           !(batch->info->flags & TRACE_NO_RECEIVES);
}

static inline const MessageRecord *record_of(const Batch *batch, const Message *message) {
    static const MessageRecord none = {0};
    return batch->records ? &batch->records[message->id] : &none;
}

static inline FlightBounds bounds_of(const Batch *batch, const Message *message) {
    return flight_bounds(message, record_of(batch, message), batch->planner->protocol);
}

static bool infer_protocol(Batch *batch, Error *error) {
    Planner *self = batch->planner;
    for (uint64_t i = 0; batch->records && i < batch->count; i++) {
        const MessageRecord *record = &batch->records[id_at(batch, i)];
        if (!report(batch, "Reading sends", i, error))
            return false;
        if (!protocol_may_count(record))
            continue;
        const Message *message = message_reader_get(batch->messages, id_at(batch, i), error);
        if (!message)
            return false;
        if (!is_pending(batch, message))
            protocol_count(&self->tally, message, record);
    }
    self->protocol = protocol_infer(&self->tally, trace_info_has_sizes(batch->info));
    return true;
}

static bool estimate_speed(Batch *batch, Error *error) {
    Planner *self = batch->planner;
    if (self->basis.speed.source == SPEED_MACHINE)
        return true;
    if (!estimator_begin(&self->estimator, self->model, batch->info, self->evidence, batch->count,
                         error))
        return false;
    for (uint64_t i = 0; i < batch->count; i++) {
        const Message *message = message_reader_get(batch->messages, id_at(batch, i), error);
        if (!message || !report(batch, "Estimating the link speed", i, error))
            return false;
        if (!is_pending(batch, message) &&
            !estimator_add(&self->estimator, message, record_of(batch, message),
                           bounds_of(batch, message), error))
            return false;
    }
    self->basis.speed = estimator_finish(&self->estimator);
    return true;
}

/* Stretches the changes of a flow's rate over its flight. */
static bool keep_pace(Planner *self, const FlowResult *result, MessageRecord *record,
                      Error *error) {
    const Flow *flow = &result->flow;
    double shared = (double)(result->end - flow->start), real = (double)(record->end - flow->start);
    double through = (double)flow->bytes - result->bytes_left, unevenness = 0;
    if (real > shared * LIKE_DURATION || through * LIKE_DURATION < (double)flow->bytes ||
        record->basis == END_ARRIVAL || self->model->machine->store_and_forward)
        return true;
    RateCurve pace = {0};
    Nanos last_time = flow->start;
    uint64_t last_bytes = 0;
    for (uint32_t i = 0; i < result->change_count; i++) {
        double when = (double)(result->changes[i].time - flow->start) / shared;
        double done = result->changes[i].bytes / through;
        if (!(when < 1 && done < 1))
            break;
        Nanos time = flow->start + (Nanos)(when * real + 0.5);
        uint64_t bytes = (uint64_t)(done * (double)flow->bytes + 0.5);
        if (time <= last_time || time >= record->end || bytes <= last_bytes || bytes >= flow->bytes)
            continue;
        unevenness = fmax(unevenness, fabs(when - done));
        pace.points[pace.count].time = last_time = time;
        pace.points[pace.count++].bytes = last_bytes = bytes;
    }
    if (unevenness < UNEVEN_PACE || self->paces.size / sizeof pace == UINT32_MAX)
        return true;
    record->pace = (uint32_t)(self->paces.size / sizeof pace) + 1;
    return scratch_append(&self->paces, &pace, sizeof pace, error);
}

/* Until then, a record's `end` is the earliest that it can be. */
static inline void end_after(MessageRecord *record, Nanos through, Nanos latency, Nanos latest) {
    Nanos end = LESSER(through + latency, LESSER(latest, NANOS_LIMIT));
    record->end = GREATER(record->end, end);
}

static inline bool finish_flows(Batch *batch, Nanos until, Error *error) {
    Planner *self = batch->planner;
    const FlowResult *result;
    Next next;
    while ((next = sharing_next(batch->sharing, until, &result, error)) == NEXT_ITEM) {
        MessageRecord *record = &batch->records[result->flow.key];
        end_after(record, result->end, result->flow.latency, result->flow.deadline);
        if (result->change_count > 0 && !keep_pace(self, result, record, error))
            return false;
    }
    return next == NEXT_END;
}

/* A large message that is not yet received waits until its destination is ready for one. Returns
 * its start, which is NANOS_NEVER if it is still held. The first guess stands. */
static Nanos guess_start(const Batch *batch, const Message *message, MessageRecord *record) {
    const Planner *self = batch->planner;
    if (message->arrive != NANOS_NEVER)
        return message->send;
    if (record->held)
        return record->posted;
    if (message->bytes < self->protocol.rendezvous_bytes || (record->flags & EVIDENCE_SENT))
        return message->send;
    Nanos ready = evidence_ready_since(self->evidence, message->destination);
    return record->posted = GREATER(ready, message->send);
}

/* The bounds, less what the link speed shows to be wrong. */
static inline FlightBounds credible_bounds(const Batch *batch, const Message *message,
                                           double bandwidth) {
    FlightBounds bounds = bounds_of(batch, message);
    Nanos time = bounds.latest_end - bounds.start;
    Nanos needed = link_wire_time(bandwidth, message->bytes);

    /* Unless it had set off before the post, it could not have been there by then. */
    if (bounds.basis == END_INFERRED && !bounds.awaited && time < needed / 2)
        bounds.start = message->send;
    if (bounds.basis == END_INFERRED || bounds.basis == END_ARRIVAL)
        return bounds;

    /* Copying within a host takes nothing like so long: a process was off its processor. */
    if (trace_info_same_host(batch->info, message->source, message->destination))
        return (time - LONGEST_WAKE_UP) / SLOWEST_COPY > needed
                   ? flight_bounds_reopened(bounds, message, bounds.start)
                   : bounds;

    /* A send that was quicker than a link of known speed only filled a buffer. */
    bool is_known = batch->planner->basis.speed.source < SPEED_ESTIMATED;
    return bounds.basis == END_SEND && is_known && time < needed
               ? flight_bounds_reopened(bounds, message, bounds.earliest_end)
               : bounds;
}

static inline bool start_flight(Batch *batch, const Message *message, Error *error) {
    Planner *self = batch->planner;
    const LinkSpeed *speed = &self->basis.speed;
    bool bypassed = link_is_bypassed(self->model, batch->info, message);
    double bandwidth = bypassed ? speed->host_bandwidth : speed->bandwidth;
    FlightBounds bounds = credible_bounds(batch, message, bandwidth);
    MessageRecord *record = &batch->records[message->id];
    if (is_pending(batch, message)) {
        bounds.start = guess_start(batch, message, record);
        bounds.earliest_end = GREATER(bounds.earliest_end, bounds.start);
    } else {
        self->basis.held += bounds.start > message->send;
        self->basis.ends[bounds.basis]++;
    }
    record->held = bounds.start > message->send && bounds.start != NANOS_NEVER;
    record->basis = (uint8_t)bounds.basis;
    record->end = bounds.earliest_end;
    record->pace = 0;
    if (bounds.start == NANOS_NEVER)
        return true;
    Nanos latency = link_latency(self->model, speed, message);
    if (bypassed || message->bytes == 0) {
        Nanos through = bounds.start + link_wire_time(bandwidth, message->bytes);
        end_after(record, LESSER(through, NANOS_LIMIT), latency, bounds.latest_end);
        return true;
    }
    Route route = placement_route(&self->model->placement, message->source, message->destination);
    Flow flow = {message->id,  message->bytes,    route.at, route.to,
                 bounds.start, bounds.latest_end, latency};
    return finish_flows(batch, message->send, error) && sharing_add(batch->sharing, &flow, error);
}

static bool share_links(Batch *batch, Error *error) {
    Planner *self = batch->planner;
    batch->sharing = sharing_new(&self->model->placement.network, self->basis.speed.bandwidth,
                                 batch->info->message_count, error);
    Scratch unreceived = {0};
    bool ok = batch->sharing != NULL;
    for (uint64_t i = 0; ok && i < batch->count; i++) {
        const Message *message = message_reader_get(batch->messages, id_at(batch, i), error);
        ok = message && report(batch, "Sharing the links", i, error) &&
             start_flight(batch, message, error) &&
             (!is_pending(batch, message) ||
              scratch_append(&unreceived, &message->id, sizeof message->id, error));
    }
    scratch_free(&self->unreceived);
    self->unreceived = unreceived;
    self->basis.rendezvous_bytes = self->protocol.rendezvous_bytes;
    return ok && finish_flows(batch, NANOS_NEVER, error);
}

bool planner_plan(Planner *planner, const Trace *trace, const Progress *progress, Error *error) {
    const TraceInfo *info = trace_info(trace);
    bool all_arrive = info->arrival_count == info->message_count && !info->growing;
    if (planner->model->model_flights || all_arrive) {
        planner->basis.ends[END_ARRIVAL] = info->arrival_count;
        planner->basis.ends[END_INFERRED] = info->message_count - info->arrival_count;
    } else if ((!planner->evidence &&
                !(planner->evidence = evidence_new(info->rank_count, error))) ||
               !evidence_read(planner->evidence, trace, progress, error)) {
        return false;
    }
    if (planner->model->model_flights)
        return true;
    Batch batch = {planner,
                   trace,
                   info,
                   progress,
                   message_reader_new(trace, error),
                   .records = planner->evidence ? evidence_records(planner->evidence)->bytes : NULL,
                   .old_count = planner->unreceived.size / sizeof(MessageId)};
    batch.count = batch.old_count + info->message_count - planner->planned;
    bool ok = batch.messages && scratch_resize(&planner->paces, 0, error) &&
              infer_protocol(&batch, error) && estimate_speed(&batch, error) &&
              (!batch.records || share_links(&batch, error));
    planner->planned = info->message_count;
    sharing_free(batch.sharing);
    message_reader_free(batch.messages);
    return ok;
}

/* It starts at its send, and ends at its arrival or its receive, or with --flight model after a
 * lone message's time at the latest. */
static FlightPlan plain_flight(const Planner *self, const TraceInfo *info, const Message *message) {
    Nanos end = flight_known_end(message);
    if (message->arrive == NANOS_NEVER && self->model->model_flights) {
        Nanos lone = message->send + link_lone_time(self->model, info, &self->basis.speed, message);
        end = LESSER(end, lone);
    }
    return (FlightPlan){message->send, CLAMPED(end, message->send, NANOS_LIMIT),
                        message->arrive != NANOS_NEVER ? END_ARRIVAL : END_INFERRED};
}

FlightPlan planner_flight(const Planner *planner, const TraceInfo *info, const Message *message) {
    if (!planner->evidence || message->id == MESSAGE_NONE)
        return plain_flight(planner, info, message);
    const MessageRecord *record =
        (const MessageRecord *)evidence_records(planner->evidence)->bytes + message->id;
    if (RARELY(record->end == NANOS_NEVER))
        return (FlightPlan){NANOS_NEVER, NANOS_NEVER, END_INFERRED};
    return (FlightPlan){
        record->held ? record->posted : message->send, record->end, (EndBasis)record->basis,
        record->pace ? (const RateCurve *)planner->paces.bytes + record->pace - 1 : NULL};
}

bool planner_selects(const Planner *planner, const TraceInfo *info, const Message *message) {
    if (!filter_needs_flights(planner->model->filter))
        return model_selects(planner->model, message);
    FlightPlan plan = planner_flight(planner, info, message);
    return model_selects_flight(planner->model, message,
                                plan.end == NANOS_NEVER ? NANOS_NEVER : plan.end - plan.start);
}
