#include "flight/plan.h"

#include "base/hints.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "base/pipeline.h"
#include "flight/estimator.h"

#include <math.h>
#include <stdlib.h>

enum {
    MESSAGES_PER_REPORT = 1 << 14,
    BATCH_MESSAGES = 1 << 12,
    BATCH_COUNT = 4,
    MESSAGES_PER_RELEASE = 1 << 18,
    LONGEST_WAKE_UP = 200000, /* nanoseconds, of a process that has a processor to itself */
    SLOWEST_COPY = 10,        /* times as long as at the host's best speed */
};

/* A flight keeps the changes of rate that link sharing gave it if its duration is within this
 * factor of the shared one, and if they depart from a constant rate by this share of its bytes. */
#define SIMILAR_DURATION 1.5
#define LEAST_UNEVENNESS 0.01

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
    uint64_t started;   /* the position of the next message to share the links */
    uint32_t *unended;  /* after planner_begin: by batch, the flows that have not ended */
    uint64_t handed_on; /* batches */
} PlanPass;

/* The curves of consecutive messages whose flights are all final. They are copies, because the
 * planner's own move as they grow. */
typedef struct {
    RateCurve curves[BATCH_MESSAGES];
} CurveBatch;

struct Planner {
    const Model *model;
    Evidence *evidence; /* NULL where flights need none */

    /* After planner_begin. The caller holds the batch that ends at `batch_end`. */
    CurveBatch *batches;
    const CurveBatch *batch;
    MessageId batch_end;
    Pipeline pipeline;

    ProtocolTally tally;
    Protocol protocol;
    Estimator estimator;
    FlightBasis basis;
    Scratch curves;
    MessageId planned;  /* the messages before this one have been planned */
    Scratch unreceived; /* their ids, while the trace grows */
    PlanPass pass;
};

Planner *planner_new(const Model *model, Error *error) {
    Planner *self = memory_new(1, sizeof *self, error);
    if (self) {
        self->model = model;
        self->basis.speed = link_speed_of_model(model);
    }
    return self;
}

static void end_pass(Planner *self) {
    pipeline_finish(&self->pipeline, NULL);
    sharing_free(self->pass.sharing);
    message_reader_free(self->pass.messages);
    free(self->pass.unended);
    free(self->batches);
    self->pass = (PlanPass){0};
    self->batch = self->batches = NULL;
}

void planner_free(Planner *planner) {
    if (!planner)
        return;
    end_pass(planner);
    evidence_free(planner->evidence);
    estimator_free(&planner->estimator);
    scratch_free(&planner->curves);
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

static inline MessageId id_at(const PlanPass *pass, uint64_t position) {
    if (UNLIKELY(position < pass->old_count))
        return ((const MessageId *)pass->planner->unreceived.bytes)[position];
    return pass->planner->planned + position - pass->old_count;
}

static inline bool report(const PlanPass *pass, const char *stage, uint64_t position,
                          Error *error) {
    if (position % MESSAGES_PER_RELEASE == MESSAGES_PER_RELEASE - 1) {
        trace_release(pass->trace);
        planner_release(pass->planner);
    }
    return position % MESSAGES_PER_REPORT != 0 ||
           progress_step(pass->progress, stage, position, pass->count, error);
}

/* Whether it is still to be received in a live trace, so that more may be learnt about it. */
static inline bool is_pending(const PlanPass *pass, const Message *message) {
    return UNLIKELY(pass->info->growing) && message->receive == NANOS_NEVER &&
           !(pass->info->flags & TRACE_NO_RECEIVES);
}

static inline const MessageRecord *record_of(const PlanPass *pass, const Message *message) {
    static const MessageRecord none = {0};
    return pass->records ? &pass->records[message->id] : &none;
}

static inline FlightBounds bounds_of(const PlanPass *pass, const Message *message) {
    return flight_bounds(message, record_of(pass, message), pass->planner->protocol);
}

static bool infer_protocol(PlanPass *pass, Error *error) {
    Planner *self = pass->planner;
    for (uint64_t i = 0; pass->records && i < pass->count; i++) {
        const MessageRecord *record = &pass->records[id_at(pass, i)];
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
    self->protocol = protocol_infer(&self->tally, trace_info_has_sizes(pass->info));
    return true;
}

static bool estimate_speed(PlanPass *pass, Error *error) {
    Planner *self = pass->planner;
    if (self->basis.speed.source == SPEED_MACHINE)
        return true;
    if (!estimator_begin(&self->estimator, self->model, pass->info, self->evidence, pass->count,
                         error))
        return false;
    for (uint64_t i = 0; i < pass->count; i++) {
        const Message *message = message_reader_get(pass->messages, id_at(pass, i), error);
        if (!message || !report(pass, "Estimating the link speed", i, error))
            return false;
        if (!is_pending(pass, message) &&
            !estimator_add(&self->estimator, message, record_of(pass, message),
                           bounds_of(pass, message), error))
            return false;
    }
    self->basis.speed = estimator_finish(&self->estimator);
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

static inline bool finish_flows(PlanPass *pass, Nanos until, Error *error) {
    Planner *self = pass->planner;
    const FlowResult *result;
    Next next;
    while ((next = sharing_next(pass->sharing, until, &result, error)) == NEXT_ITEM) {
        MessageRecord *record = &pass->records[result->flow.key];
        if (pass->unended)
            pass->unended[result->flow.key / BATCH_MESSAGES]--;
        end_after(record, result->end, result->flow.latency, result->flow.deadline);
        if (result->change_count > 0 && !keep_curve(self, result, record, error))
            return false;
    }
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
    MessageRecord *record = &pass->records[message->id];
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
    if (pass->unended)
        pass->unended[message->id / BATCH_MESSAGES]++;
    return finish_flows(pass, message->send, error) && sharing_add(pass->sharing, &flow, error);
}

static const Message *start_next_flight(PlanPass *pass, Error *error) {
    uint64_t position = pass->started++;
    const Message *message = message_reader_get(pass->messages, id_at(pass, position), error);
    return message &&
                   report(pass, pass->unended ? "Indexing" : "Sharing the links", position,
                          error) &&
                   start_flight(pass, message, error)
               ? message
               : NULL;
}

static bool share_links(PlanPass *pass, Error *error) {
    Planner *self = pass->planner;
    Scratch unreceived = {0};
    bool ok = true;
    while (ok && pass->started < pass->count) {
        const Message *message = start_next_flight(pass, error);
        ok = message && (!is_pending(pass, message) ||
                         scratch_append(&unreceived, &message->id, sizeof message->id, error));
    }
    scratch_free(&self->unreceived);
    self->unreceived = unreceived;
    return ok && finish_flows(pass, NANOS_NEVER, error);
}

/* Does all but share the links, for which it leaves `pass.sharing` ready if that is needed. */
static bool begin_pass(Planner *planner, const Trace *trace, const Progress *progress,
                       Error *error) {
    const TraceInfo *info = trace_info(trace);
    if (!flights_need_evidence(planner->model, info)) {
        planner->basis.ends[END_ARRIVAL] = info->arrival_count;
        planner->basis.ends[END_INFERRED] = info->message_count - info->arrival_count;
    } else if ((!planner->evidence &&
                !(planner->evidence = evidence_new(info->rank_count, error))) ||
               !evidence_read(planner->evidence, trace, progress, error)) {
        return false;
    }
    if (planner->model->model_flights)
        return true;
    PlanPass *pass = &planner->pass;
    *pass =
        (PlanPass){planner,
                   trace,
                   info,
                   progress,
                   message_reader_new(trace, error),
                   .records = planner->evidence ? evidence_records(planner->evidence)->bytes : NULL,
                   .old_count = planner->unreceived.size / sizeof(MessageId)};
    pass->count = pass->old_count + info->message_count - planner->planned;
    if (!pass->messages || !scratch_resize(&planner->curves, 0, error) ||
        !infer_protocol(pass, error) || !estimate_speed(pass, error))
        return false;
    if (!pass->records)
        return true;
    planner->basis.rendezvous_bytes = planner->protocol.rendezvous_bytes;
    pass->sharing = sharing_new(planner->model->placement.network, planner->basis.speed.bandwidth,
                                info->message_count, error);
    return pass->sharing != NULL;
}

bool planner_plan(Planner *planner, const Trace *trace, const Progress *progress, Error *error) {
    bool ok = begin_pass(planner, trace, progress, error) &&
              (!planner->pass.sharing || share_links(&planner->pass, error));
    planner->planned = trace_info(trace)->message_count;
    end_pass(planner);
    return ok;
}

/* Shares the links until the flights of the next batch have all ended. */
static bool fill_batch(void *context, size_t slot, Error *error) {
    Planner *self = context;
    PlanPass *pass = &self->pass;
    uint64_t number = pass->handed_on++, first = number * BATCH_MESSAGES;
    uint64_t end = LESSER(first + BATCH_MESSAGES, pass->count);
    if (first >= end)
        return true;
    while (pass->started < end || pass->unended[number] > 0)
        if (pass->started < pass->count ? !start_next_flight(pass, error)
                                        : !finish_flows(pass, NANOS_NEVER, error))
            return false;
    for (MessageId id = first; id < end && self->curves.size > 0; id++)
        if (pass->records[id].curve)
            self->batches[slot].curves[id - first] =
                ((const RateCurve *)self->curves.bytes)[pass->records[id].curve - 1];
    return true;
}

bool planner_begin(Planner *planner, const Trace *trace, const Progress *progress, Error *error) {
    PlanPass *pass = &planner->pass;
    if (!begin_pass(planner, trace, progress, error))
        return false;
    if (!pass->sharing)
        return true;
    pass->unended = memory_new(pass->count / BATCH_MESSAGES + 1, sizeof *pass->unended, error);
    planner->batches = memory_new(BATCH_COUNT, sizeof *planner->batches, error);
    if (!pass->unended || !planner->batches)
        return false;
    pipeline_start(&planner->pipeline, BATCH_COUNT, fill_batch, planner);
    for (size_t i = 1; i < BATCH_COUNT; i++)
        if (!pipeline_submit(&planner->pipeline, error))
            return false;
    return true;
}

bool planner_await(Planner *planner, MessageId id, Error *error) {
    for (; planner->batches && id >= planner->batch_end; planner->batch_end += BATCH_MESSAGES) {
        if (!pipeline_submit(&planner->pipeline, error))
            return false;
        planner->batch = &planner->batches[pipeline_slot(&planner->pipeline)];
    }
    return !planner->batches || planner->batch_end - id <= BATCH_MESSAGES ||
           FAIL(error, "the merged trace is damaged: its sends are out of order");
}

bool planner_finish(Planner *planner, Error *error) {
    uint64_t count = planner->pass.count;
    bool ok = (count == 0 || planner_await(planner, count - 1, error)) &&
              pipeline_finish(&planner->pipeline, error);
    end_pass(planner);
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
    if (UNLIKELY(record->end == NANOS_NEVER))
        return (FlightPlan){NANOS_NEVER, NANOS_NEVER, END_INFERRED};
    const RateCurve *curve = NULL;
    if (record->curve)
        curve = planner->batch ? &planner->batch->curves[message->id % BATCH_MESSAGES]
                               : (const RateCurve *)planner->curves.bytes + record->curve - 1;
    return (FlightPlan){record->held ? record->posted : message->send, record->end,
                        (EndBasis)record->basis, curve};
}

bool planner_selects(const Planner *planner, const TraceInfo *info, const Message *message) {
    if (!filter_needs_flights(planner->model->filter))
        return model_selects(planner->model, message);
    FlightPlan plan = planner_flight(planner, info, message);
    return model_selects_flight(planner->model, message,
                                plan.end == NANOS_NEVER ? NANOS_NEVER : plan.end - plan.start);
}
