#include "flight/pacing.h"

#include "base/memory.h"
#include "flight/bounds.h"
#include "flight/least_speed.h"
#include "flight/link_fit.h"
#include "flight/link_speed.h"
#include "flight/sharing.h"
#include "network/route_tree.h"

#include <stdlib.h>

enum {
    /* Transfers are fitted in batches, which end when none is under way, or else at the most. */
    LEAST_BATCH = 1 << 12,
    MOST_BATCH = 1 << 19,
    MOST_LONG_HOPS = 1 << 24, /* in a segment; further messages on long routes keep an even rate */
    MESSAGES_PER_REPORT = 1 << 14,
    MESSAGES_PER_RELEASE = 1 << 18,
};

/* A link speed counts as contradicted if the arrivals need this multiple of it. */
#define CLEARLY_FASTER 1.01

struct Pacing {
    MessageId first;
    Scratch ends;   /* by message from `first` to the last with points: where its points end */
    Scratch points; /* RatePoint */
    double needed_bandwidth;
};

/* A message of the batch. It has one transfer or, with store and forward, one a hop. */
typedef struct {
    MessageId id;
    uint32_t transfers;
    bool outlasts_segment;
} BatchMessage;

/* The work on one segment. */
typedef struct {
    Pacing *pacing;
    const PacingInput *input;
    TraceCut start, end;
    LinkFit *fit;
    LeastSpeed *least;
    Scratch messages;  /* BatchMessage */
    Scratch transfers; /* TimedTransfer */
    Nanos last_end;
} PacingPass;

void pacing_free(Pacing *pacing) {
    if (!pacing)
        return;
    scratch_free(&pacing->ends);
    scratch_free(&pacing->points);
    free(pacing);
}

void pacing_release(const Pacing *pacing) {
    scratch_release(&pacing->ends);
    scratch_release(&pacing->points);
}

RatePoints pacing_points(const Pacing *pacing, MessageId id) {
    const uint64_t *ends = pacing->ends.bytes;
    uint64_t position = id - pacing->first;
    if (position >= pacing->ends.size / sizeof *ends)
        return (RatePoints){0};
    uint64_t first = position > 0 ? ends[position - 1] : 0;
    return (RatePoints){(const RatePoint *)pacing->points.bytes + first,
                        (uint32_t)(ends[position] - first)};
}

double pacing_needed_bandwidth(const Pacing *pacing) {
    return pacing->needed_bandwidth;
}

static uint64_t point_count(const Pacing *pacing) {
    return pacing->points.size / sizeof(RatePoint);
}

static uint32_t transfer_count(const PacingPass *pass) {
    return (uint32_t)(pass->transfers.size / sizeof(TimedTransfer));
}

/* Keeps a few of the points from `first` on, evenly spaced. The first ends the message's wait. */
static void thin_out(Pacing *self, uint64_t first) {
    RatePoint *points = (RatePoint *)self->points.bytes + first;
    uint64_t count = point_count(self) - first;
    for (uint64_t i = 1; i < MOST_RATE_CHANGES; i++)
        points[i] = points[i * count / MOST_RATE_CHANGES];
    self->points.size = (first + MOST_RATE_CHANGES) * sizeof *points;
}

/* Keeps the points of a message, whose transfers start at number `first`. */
static bool keep_points(PacingPass *pass, BatchMessage message, uint32_t first, Error *error) {
    Pacing *self = pass->pacing;
    const TimedTransfer *hops = (const TimedTransfer *)pass->transfers.bytes + first;
    uint64_t before = point_count(self), position = message.id - self->first;
    for (uint32_t hop = 0; hop < message.transfers; hop++) {
        RatePoint start = {hops[hop].start, hop * hops[hop].bytes};
        if ((hop > 0 && !scratch_append(&self->points, &start, sizeof start, error)) ||
            !link_fit_append_points(pass->fit, first + hop, start.bytes, &self->points, error))
            return false;
    }
    uint64_t count = point_count(self) - before;
    if (count < message.transfers ||
        (message.outlasts_segment && pass->input->model->machine->store_and_forward))
        return scratch_resize(&self->points, before * sizeof(RatePoint), error);
    if (message.outlasts_segment && count > MOST_RATE_CHANGES)
        thin_out(self, before);
    size_t listed = self->ends.size / sizeof before;
    if (!scratch_resize(&self->ends, (position + 1) * sizeof before, error))
        return false;
    for (uint64_t *ends = self->ends.bytes; listed <= position; listed++)
        ends[listed] = listed < position ? before : point_count(self);
    return true;
}

static bool end_batch(PacingPass *pass, Error *error) {
    if (!link_fit_solve(pass->fit, pass->transfers.bytes, transfer_count(pass), error))
        return false;
    const BatchMessage *message = pass->messages.bytes;
    for (uint32_t first = 0; first < transfer_count(pass); first += message++->transfers)
        if (!keep_points(pass, *message, first, error))
            return false;
    pass->transfers.size = pass->messages.size = 0;
    return true;
}

/* A transfer runs between nodes, so on a network with switches the hops keep an even rate. */
static bool add_hops(PacingPass *pass, TimedTransfer whole, Error *error) {
    const Network *network = pass->input->model->placement.network;
    uint32_t hops = network_hops(network, whole.from, whole.to), done = 0;
    Nanos duration = whole.end - whole.start;
    if (network->switch_count > 0 || hops == 0 || duration < hops ||
        whole.bytes > UINT64_MAX / hops)
        return true;
    TimedTransfer hop = {.end = whole.start, .bytes = whole.bytes, .to = whole.from};
    ChannelId channel;
    for (Route route = route_between(network, whole.from, whole.to);
         route_next(&route, &channel);) {
        hop = (TimedTransfer){hop.end, whole.start + time_after_hops(duration, ++done, hops),
                              whole.bytes, hop.to, route.at};
        if (!scratch_append(&pass->transfers, &hop, sizeof hop, error))
            return false;
    }
    return true;
}

static bool add_to_batch(PacingPass *pass, const Message *message, TimedTransfer whole,
                         Error *error) {
    if (transfer_count(pass) >= (message->send >= pass->last_end ? LEAST_BATCH : MOST_BATCH) &&
        !end_batch(pass, error))
        return false;
    pass->last_end = GREATER(pass->last_end, whole.end);
    uint32_t before = transfer_count(pass);
    if (!(pass->input->model->machine->store_and_forward
              ? add_hops(pass, whole, error)
              : scratch_append(&pass->transfers, &whole, sizeof whole, error)))
        return false;
    Nanos last = message->receive == NANOS_NEVER ? whole.end : GREATER(whole.end, message->receive);
    BatchMessage added = {message->id, transfer_count(pass) - before, last > pass->end.time};
    return added.transfers == 0 || scratch_append(&pass->messages, &added, sizeof added, error);
}

static bool add_to_speed(PacingPass *pass, const Message *message, TimedTransfer whole,
                         Error *error) {
    return least_speed_add(pass->least, message->send, whole.from, whole.to,
                           &(Transmission){whole.start, whole.end, (double)whole.bytes}, error);
}

static bool report(const PacingPass *pass, MessageId id, Error *error) {
    const TraceShare *share = pass->input->share;
    MessageId first = pass->pacing->first;
    if (id % MESSAGES_PER_RELEASE == MESSAGES_PER_RELEASE - 1) {
        trace_release(share->trace);
        pacing_release(pass->pacing);
    }
    return id % MESSAGES_PER_REPORT != 0 ||
           progress_step(share->progress, "Timing the bytes",
                         (pass->least ? pass->end.message : id) - first,
                         trace_share_end(share).message - first, error);
}

typedef bool ArrivalVisitor(PacingPass *pass, const Message *message, TimedTransfer whole,
                            Error *error);

/* Visits the messages with arrivals that take bytes over links, in the order of their sends. */
static bool visit_arrivals(PacingPass *pass, ArrivalVisitor *visit, Error *error) {
    const PacingInput *input = pass->input;
    const TraceInfo *info = trace_info(input->share->trace);
    MessageReader *messages = message_reader_new(input->share->trace, error);
    uint64_t long_hops = 0;
    bool ok = messages != NULL;
    for (MessageId id = pass->start.message; ok && id < pass->end.message; id++) {
        const Message *message = message_reader_get(messages, id, error);
        ok = message && report(pass, id, error);
        if (!ok || message->arrive == NANOS_NEVER || link_is_bypassed(input->model, info, message))
            continue;
        Route route =
            placement_route(&input->model->placement, message->source, message->destination);
        TimedTransfer whole = {input->start_of(input->context, message),
                               LESSER(flight_known_end(message), NANOS_LIMIT), message->bytes,
                               route.at, route.to};
        uint32_t hops = network_hops(route.network, route.at, route.to);
        if (whole.start < whole.end && whole.bytes > 0 &&
            (hops < LONG_ROUTE_HOPS || (long_hops += hops) <= MOST_LONG_HOPS))
            ok = visit(pass, message, whole, error);
    }
    message_reader_free(messages);
    return ok;
}

/* That bytes were left over does not prove the speed wrong, as the fit is not exhaustive. */
static bool find_needed_bandwidth(PacingPass *pass, Error *error) {
    pass->least = least_speed_new(pass->input->model->placement.network,
                                  pass->end.message - pass->start.message, error);
    if (!pass->least || !visit_arrivals(pass, add_to_speed, error))
        return false;
    double needed = least_speed_take(pass->least, NANOS_NEVER);
    if (needed > pass->input->bandwidth * CLEARLY_FASTER)
        pass->pacing->needed_bandwidth = GREATER(pass->pacing->needed_bandwidth, needed);
    return true;
}

static bool pace_segment(Pacing *self, const PacingInput *input, uint32_t segment, Error *error) {
    const TraceCut *cuts = input->share->segments->cuts;
    PacingPass pass = {self, input, cuts[segment], cuts[segment + 1],
                       link_fit_new(input->model->placement.network, input->bandwidth,
                                    trace_info(input->share->trace)->arrival_count, error)};
    bool ok = pass.fit && visit_arrivals(&pass, add_to_batch, error) && end_batch(&pass, error) &&
              (!link_fit_has_overload(pass.fit) || find_needed_bandwidth(&pass, error));
    link_fit_free(pass.fit);
    least_speed_free(pass.least);
    scratch_free(&pass.messages);
    scratch_free(&pass.transfers);
    return ok;
}

Pacing *pacing_new(const PacingInput *input, Error *error) {
    const TraceShare *share = input->share;
    Pacing *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->first = trace_share_start(share).message;
    self->ends.heap_limit = self->points.heap_limit = SCRATCH_HEAP_LIMIT / share->holders;
    for (uint32_t segment = share->first; segment < share->end; segment++) {
        if (!pace_segment(self, input, segment, error)) {
            pacing_free(self);
            return NULL;
        }
    }
    return self;
}
