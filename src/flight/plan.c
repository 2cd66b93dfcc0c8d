#include "flight/plan.h"

#include "base/hints.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "flight/plan_parts.h"

#include <math.h>
#include <stdlib.h>

enum {
    MESSAGES_PER_REPORT = 1 << 14,
    MESSAGES_PER_RELEASE = 1 << 16,
    LONGEST_WAKE_UP = 200000, /* nanoseconds, of a process that has a processor to itself */
    SLOWEST_COPY = 10,        /* times as long as at the host's best speed */
};

/* A flight keeps the changes of rate that link sharing gave it if its duration is within this
 * factor of the shared one, and if they depart from a constant rate by this share of its bytes. */
#define SIMILAR_DURATION 1.5
#define LEAST_UNEVENNESS 0.01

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
    pacing_free(planner->pacing);
    estimator_free(&planner->estimator);
    scratch_free(&planner->curves);
    scratch_free(&planner->unreceived);
    free(planner);
}

const FlightBasis *planner_basis(const Planner *planner) {
    return &planner->basis;
}

const Evidence *planner_evidence(const Planner *planner) {
    return planner->evidence;
}

void planner_release(const Planner *planner) {
    if (planner->evidence)
        scratch_release(evidence_records(planner->evidence));
    if (planner->pacing)
        pacing_release(planner->pacing);
    scratch_release(&planner->curves);
}

static inline MessageId id_at(const PlanPass *pass, uint64_t position) {
    if (UNLIKELY(position < pass->old_count))
        return ((const MessageId *)pass->planner->unreceived.bytes)[position];
    return pass->first_new + position - pass->old_count;
}

static inline bool report(const PlanPass *pass, const char *stage, uint64_t position,
                          Error *error) {
    if (position % MESSAGES_PER_RELEASE == MESSAGES_PER_RELEASE - 1) {
        trace_release(pass->trace);
        planner_release(pass->planner);
    }
    return position % MESSAGES_PER_REPORT != 0 ||
           progress_step(pass->progress, stage, pass->warms_up ? 0 : position, pass->count, error);
}

/* Whether it is still to be received in a live trace, so that more may be learnt about it. */
static inline bool is_pending(const PlanPass *pass, const Message *message) {
    return UNLIKELY(pass->info->growing) && message->receive == NANOS_NEVER &&
           !(pass->info->flags & TRACE_NO_RECEIVES);
}

static inline MessageRecord *record_at(const PlanPass *pass, MessageId id) {
    return &pass->records[id - pass->planner->first];
}

static inline const MessageRecord *record_of(const PlanPass *pass, const Message *message) {
    static const MessageRecord none = {0};
    return pass->records ? record_at(pass, message->id) : &none;
}

static inline FlightBounds bounds_of(const PlanPass *pass, const Message *message) {
    return flight_bounds(message, record_of(pass, message), pass->planner->protocol);
}

bool plan_tally_protocol(const PlanPass *pass, Error *error) {
    Planner *self = pass->planner;
    for (uint64_t i = 0; pass->records && i < pass->count; i++) {
        const MessageRecord *record = record_at(pass, id_at(pass, i));
        if (!report(pass, "Reading sends", i, error))
            return false;
        if (!protocol_may_count(record))
            continue;
        const Message *message = message_reader_get(pass->messages, id_at(pass, i), error);
        if (!message)
            return false;
        if (!is_pending(pass, message))
            protocol_count(&self->tally, message, record);
    }
    return true;
}

bool plan_estimate(const PlanPass *pass, Estimator *estimator, uint64_t first, uint64_t end,
                   Error *error) {
    for (uint64_t i = first; i < end; i++) {
        const Message *message = message_reader_get(pass->messages, id_at(pass, i), error);
        if (!message || !report(pass, "Estimating the link speed", i, error))
            return false;
        FlightBounds bounds = bounds_of(pass, message);
        if (!is_pending(pass, message) &&
            !estimator_add(estimator, message, record_of(pass, message), &bounds, error))
            return false;
    }
    return true;
}

/* Stretches the changes of a flow's rate over its flight. */
static bool keep_curve(Planner *self, const FlowResult *result, MessageRecord *record,
                       Error *error) {
    const Flow *flow = &result->flow;
    double shared = (double)(result->end - flow->start), real = (double)(record->end - flow->start);
    double through = (double)flow->bytes - result->bytes_left, unevenness = 0;
    if (real > shared * SIMILAR_DURATION || through * SIMILAR_DURATION < (double)flow->bytes ||
        record->basis == END_ARRIVAL || self->model->machine->store_and_forward)
        return true;
    RateCurve curve = {0};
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
        curve.points[curve.count].time = last_time = time;
        curve.points[curve.count++].bytes = last_bytes = bytes;
    }
    if (unevenness < LEAST_UNEVENNESS || self->curves.size / sizeof curve == UINT32_MAX)
        return true;
    record->curve = (uint32_t)(self->curves.size / sizeof curve) + 1;
    return scratch_append(&self->curves, &curve, sizeof curve, error);
}

/* Before this call, a record's `end` is the earliest that it can be. */
static inline void end_after(MessageRecord *record, Nanos through, Nanos latency, Nanos latest) {
    Nanos end = LESSER(through + latency, LESSER(latest, NANOS_LIMIT));
    record->end = GREATER(record->end, end);
}

bool plan_end_flight(PlanPass *pass, const FlowResult *result, Error *error) {
    if (UNLIKELY(result->flow.key < pass->planner->first))
        return scratch_append(&pass->foreign_ends, result, sizeof *result, error);
    MessageRecord *record = record_at(pass, result->flow.key);
    end_after(record, result->end, result->flow.latency, result->flow.deadline);
    return result->change_count == 0 || keep_curve(pass->planner, result, record, error);
}

bool plan_finish_flows(PlanPass *pass, Nanos until, Error *error) {
    const FlowResult *result;
    Next next;
    while ((next = sharing_next(pass->sharing, until, &result, error)) == NEXT_ITEM)
        if (!plan_end_flight(pass, result, error))
            return false;
    return next == NEXT_END;
}

/* A large message that is not yet received waits until its destination is ready for one. Returns
 * its start, which is NANOS_NEVER if it is still held. The first guess stands. */
static Nanos guess_start(const PlanPass *pass, const Message *message, MessageRecord *record) {
    const Planner *self = pass->planner;
    if (message->arrive != NANOS_NEVER)
        return message->send;
    if (record->held)
        return record->posted;
    if (message->bytes < self->protocol.rendezvous_bytes || (record->flags & EVIDENCE_SENT))
        return message->send;
    Nanos ready = evidence_ready_since(self->evidence, message->destination);
    return record->posted = GREATER(ready, message->send);
}

/* The bounds, widened where the link speed shows that they cannot be right. */
static inline FlightBounds credible_bounds(const PlanPass *pass, const Message *message,
                                           double bandwidth) {
    FlightBounds bounds = bounds_of(pass, message);
    Nanos time = bounds.latest_end - bounds.start;
    Nanos needed = link_wire_time(bandwidth, message->bytes);

    /* Unless it had set off before the post, it could not have been there by then. */
    if (bounds.basis == END_INFERRED && !bounds.awaited && time < needed / 2)
        bounds.start = message->send;
    if (bounds.basis == END_INFERRED || bounds.basis == END_ARRIVAL)
        return bounds;

    /* Copying within a host takes nothing like so long: a process was off its processor. */
    if (trace_info_same_host(pass->info, message->source, message->destination))
        return (time - LONGEST_WAKE_UP) / SLOWEST_COPY > needed
                   ? flight_bounds_reopened(bounds, message, bounds.start)
                   : bounds;

    /* A send that was quicker than a link of known speed only filled a buffer. */
    bool is_known = pass->planner->basis.speed.source < SPEED_ESTIMATED;
    return bounds.basis == END_SEND && is_known && time < needed
               ? flight_bounds_reopened(bounds, message, bounds.earliest_end)
               : bounds;
}

static inline bool start_flight(PlanPass *pass, const Message *message, Error *error) {
    Planner *self = pass->planner;
    const LinkSpeed *speed = &self->basis.speed;
    bool bypassed = link_is_bypassed(self->model, pass->info, message);
    double bandwidth =
        bypassed ? speed->host_bandwidth : link_route_bandwidth(self->model, speed, message);
    FlightBounds bounds = credible_bounds(pass, message, bandwidth);
    MessageRecord *record = record_at(pass, message->id);
    if (is_pending(pass, message)) {
        bounds.start = guess_start(pass, message, record);
        bounds.earliest_end = GREATER(bounds.earliest_end, bounds.start);
    } else {
        self->basis.held += bounds.start > message->send;
        self->basis.ends[bounds.basis]++;
    }
    record->held = bounds.start > message->send && bounds.start != NANOS_NEVER;
    record->basis = (uint8_t)bounds.basis;
    record->end = bounds.earliest_end;
    record->curve = 0;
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
    return plan_finish_flows(pass, message->send, error) &&
           sharing_add(pass->sharing, &flow, error);
}

bool plan_start_flights(PlanPass *pass, uint64_t first, uint64_t end, Error *error) {
    for (uint64_t i = first; i < end; i++) {
        const Message *message = message_reader_get(pass->messages, id_at(pass, i), error);
        if (!message || !report(pass, "Sharing the links", i, error) ||
            !start_flight(pass, message, error) ||
            (is_pending(pass, message) &&
             !scratch_append(&pass->pending, &message->id, sizeof message->id, error)))
            return false;
    }
    return true;
}

bool plan_pass_begin(PlanPass *pass, Planner *planner, const Trace *trace, const Progress *progress,
                     Error *error) {
    *pass =
        (PlanPass){planner, trace, trace_info(trace), progress, message_reader_new(trace, error)};
    if (planner->evidence) {
        pass->records = evidence_records(planner->evidence)->bytes;
    } else {
        planner->basis.ends[END_ARRIVAL] = pass->info->arrival_count;
        planner->basis.ends[END_INFERRED] = pass->info->message_count - pass->info->arrival_count;
    }
    return pass->messages != NULL;
}

bool plan_renew_sharing(PlanPass *pass, Error *error) {
    Planner *self = pass->planner;
    sharing_free(pass->sharing);
    pass->sharing = sharing_new(self->model->placement.network, self->basis.speed.bandwidth,
                                pass->info->message_count, error);
    pass->foreign_ends.size = self->curves.size = 0;
    return pass->sharing != NULL;
}

void plan_pass_end(PlanPass *pass) {
    sharing_free(pass->sharing);
    message_reader_free(pass->messages);
    scratch_free(&pass->pending);
    scratch_free(&pass->foreign_ends);
}

static bool plan_snapshot(PlanPass *pass, Error *error) {
    Planner *self = pass->planner;
    if (!plan_tally_protocol(pass, error))
        return false;
    self->protocol = protocol_infer(&self->tally, trace_info_has_sizes(pass->info));
    self->basis.rendezvous_bytes = self->protocol.rendezvous_bytes;
    if (self->basis.speed.source != SPEED_MACHINE) {
        if (!estimator_begin(&self->estimator, self->model, pass->info, self->evidence, pass->count,
                             error) ||
            !plan_estimate(pass, &self->estimator, 0, pass->count, error))
            return false;
        self->basis.speed = estimator_finish(&self->estimator);
    }
    if (!pass->records)
        return true;
    if (!plan_renew_sharing(pass, error) || !plan_start_flights(pass, 0, pass->count, error))
        return false;
    Scratch replanned = self->unreceived;
    self->unreceived = pass->pending;
    pass->pending = replanned;
    return plan_finish_flows(pass, NANOS_NEVER, error);
}

bool planner_plan_snapshot(Planner *planner, const Trace *snapshot, const Progress *progress,
                           Error *error) {
    const TraceInfo *info = trace_info(snapshot);
    PlanPass pass = {0};
    bool ok =
        (!flights_need_evidence(planner->model, info) ||
         ((planner->evidence || (planner->evidence = evidence_new(info->rank_count, error))) &&
          evidence_read(planner->evidence, snapshot, progress, error))) &&
        plan_pass_begin(&pass, planner, snapshot, progress, error);
    pass.first_new = planner->planned;
    pass.old_count = planner->unreceived.size / sizeof(MessageId);
    pass.count = pass.old_count + info->message_count - planner->planned;
    ok = ok && (planner->model->model_flights || plan_snapshot(&pass, error));
    planner->planned = info->message_count;
    plan_pass_end(&pass);
    return ok;
}

static inline RatePoints paced_points(const Planner *self, const Message *message) {
    return self->pacing && message->id != MESSAGE_NONE ? pacing_points(self->pacing, message->id)
                                                       : (RatePoints){0};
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
                        message->arrive != NANOS_NEVER ? END_ARRIVAL : END_INFERRED,
                        paced_points(self, message)};
}

FlightPlan planner_flight(const Planner *planner, const TraceInfo *info, const Message *message) {
    if (!planner->evidence || message->id == MESSAGE_NONE)
        return plain_flight(planner, info, message);
    const MessageRecord *record =
        (const MessageRecord *)evidence_records(planner->evidence)->bytes +
        (message->id - planner->first);
    if (UNLIKELY(record->end == NANOS_NEVER))
        return (FlightPlan){NANOS_NEVER, NANOS_NEVER, END_INFERRED};
    const RateCurve *curve =
        record->curve ? (const RateCurve *)planner->curves.bytes + record->curve - 1 : NULL;
    return (FlightPlan){record->held ? record->posted : message->send, record->end,
                        (EndBasis)record->basis,
                        curve ? (RatePoints){curve->points, (uint32_t)curve->count}
                              : paced_points(planner, message)};
}

bool planner_selects(const Planner *planner, const TraceInfo *info, const Message *message) {
    if (!filter_needs_flights(planner->model->filter))
        return model_selects(planner->model, message);
    FlightPlan plan = planner_flight(planner, info, message);
    return model_selects_flight(planner->model, message,
                                plan.end == NANOS_NEVER ? NANOS_NEVER : plan.end - plan.start);
}
