#include "flight/estimator.h"

#include "base/minmax.h"
#include "network/bandwidth.h"

#include <math.h>

enum {
    LEAST_SMALL_SENDS = 16,   /* that show the latency */
    SHORTEST_INTERVAL = 1000, /* nanoseconds: many tracers' clocks are no finer */
    CLOSE_BOUND = 1000000,    /* nanoseconds of a clock's uncertainty */

    /* The time of a small message is latency. That of a large one tells the link speed, and so does
     * that of one in between, unless others are many times as large. */
    LARGEST_SMALL_BYTES = 63,
    LEAST_LARGE_BYTES = 4096,
    MANY_TIMES = 16,
};

bool estimator_begin(Estimator *estimator, const Model *model, const TraceInfo *info,
                     const Evidence *evidence, uint64_t count, Error *error) {
    estimator->model = model;
    estimator->info = info;
    estimator->lacks_waits = !evidence || !evidence_shows(evidence, ACTIVITY_WAIT);
    estimator->lacks_activities = !evidence || evidence_shows(evidence, ACTIVITY_NONE);
    return link_speed_of_model(model).source < SPEED_ESTIMATED ||
           (estimator->least = least_speed_new(model->placement.network, count, error));
}

void estimator_free(Estimator *estimator) {
    least_speed_free(estimator->least);
    estimator->least = NULL;
}

static inline void note_quickest(Quickest *quickest, Nanos time) {
    quickest->time = quickest->count++ == 0 ? time : LESSER(quickest->time, time);
}

static void add_quickest(Quickest *quickest, Quickest other) {
    if (other.count > 0 && (quickest->count == 0 || other.time < quickest->time))
        quickest->time = other.time;
    quickest->count += other.count;
}

static void add_estimate(SpeedEstimate *estimate, SpeedEstimate other) {
    estimate->least = GREATER(estimate->least, other.least);
    estimate->largest = GREATER(estimate->largest, other.largest);
    estimate->largest_awaited = GREATER(estimate->largest_awaited, other.largest_awaited);
}

void speed_tally_add(void *tally, const void *other) {
    SpeedTally *sum = tally;
    const SpeedTally *added = other;
    add_estimate(&sum->links, added->links);
    add_estimate(&sum->hosts, added->hosts);
    add_quickest(&sum->messages, added->messages);
    add_quickest(&sum->small_sends, added->small_sends);
    add_quickest(&sum->small_awaited, added->small_awaited);
    sum->awaited += added->awaited;
}

/* The most by which repair moved one of a message's clocks against the other. */
static Nanos relative_correction(const TraceInfo *info, const Message *message) {
    const ClockFit *one = &info->health.clocks[message->source];
    const ClockFit *other = &info->health.clocks[message->destination];
    double most = fabs((double)one->offset - (double)other->offset) +
                  fabs(one->drift - other->drift) / 1e6 * (double)info->duration;
    return (Nanos)fmin(most, (double)NANOS_LIMIT);
}

/* The shortest flight time that the clocks can show; a shorter one could imply any speed. A wide
 * uncertainty comes from load imbalance and would make links look slow, so it is limited to the
 * amount by which repair moved the clocks. */
static inline Nanos shortest_credible(const TraceInfo *info, const Message *message) {
    const ClockFit *clocks = info->health.clocks;
    if (!clocks)
        return SHORTEST_INTERVAL;
    Nanos uncertainty =
        GREATER(clocks[message->source].uncertainty, clocks[message->destination].uncertainty);
    if (uncertainty > CLOSE_BOUND && uncertainty != NANOS_NEVER)
        uncertainty =
            LESSER(uncertainty, GREATER(relative_correction(info, message), SHORTEST_INTERVAL));
    return GREATER(uncertainty, SHORTEST_INTERVAL);
}

static inline bool add_to_speed(Estimator *estimator, const Message *message, Nanos start,
                                const FlightBounds *bounds, Error *error) {
    const Model *model = estimator->model;
    Nanos shortest = shortest_credible(estimator->info, message);
    Nanos time = bounds->latest_end - start;
    if (shortest > NANOS_LIMIT || message->bytes == 0 || time == 0)
        return true;
    time -= model->latency != NANOS_NEVER ? model->latency : 0;
    time = GREATER(time, shortest);
    bool bypassed = link_is_bypassed(model, estimator->info, message);
    SpeedEstimate *estimate = bypassed ? &estimator->tally.hosts : &estimator->tally.links;
    estimate->largest = GREATER(estimate->largest, message->bytes);
    if (bounds->awaited || estimator->lacks_waits)
        estimate->largest_awaited = GREATER(estimate->largest_awaited, message->bytes);
    if (bypassed) {
        double speed = (double)message->bytes * NANOS_PER_SECOND / (double)time;
        estimate->least = GREATER(estimate->least, speed);
        return true;
    }
    Route route = placement_route(&model->placement, message->source, message->destination);
    return !estimator->least ||
           least_speed_add(estimator->least, message->send, route.from, route.to,
                           &(Transmission){start, start + time, (double)message->bytes}, error);
}

bool estimator_add(Estimator *estimator, const Message *message, const MessageRecord *record,
                   const FlightBounds *bounds, Error *error) {
    if (message->source < 0 || message->destination < 0 || message->source == message->destination)
        return true;
    bool is_small = message->bytes <= LARGEST_SMALL_BYTES && trace_info_has_sizes(estimator->info);
    if (is_small && (record->flags & EVIDENCE_SENDER_BLOCKED) && bounds->start == message->send)
        note_quickest(&estimator->tally.small_sends, record->sent - message->send);
    if (bounds->latest_end == NANOS_NEVER)
        return true;

    /* Only its size says that it was held, and no estimate should rest on that. */
    Nanos start = bounds->basis == END_INFERRED && !bounds->awaited ? message->send : bounds->start;
    note_quickest(&estimator->tally.messages, bounds->latest_end - start);
    if (is_small && bounds->awaited)
        note_quickest(&estimator->tally.small_awaited, bounds->latest_end - start);
    estimator->tally.awaited += bounds->awaited || estimator->lacks_activities;
    return add_to_speed(estimator, message, start, bounds, error);
}

/* The time of the quickest message, if small ones that were waited for take about that. Else 0. */
static Nanos seen_latency(const Estimator *estimator) {
    return estimator->tally.small_awaited.count > 0 &&
                   estimator->tally.small_awaited.time / 2 <= estimator->tally.messages.time
               ? estimator->tally.messages.time
               : 0;
}

/* Whether the true speed is near the least, because some message took as long as its bytes needed.
 * A message that nobody waited for, or whose time is mostly latency, gives only a lower bound. */
static bool is_tight(const Estimator *estimator, SpeedEstimate estimate) {
    if (estimator->lacks_activities)
        return estimate.largest > 0;
    return estimate.largest_awaited > LARGEST_SMALL_BYTES &&
           link_wire_time(estimate.least, estimate.largest_awaited) / 2 >=
               seen_latency(estimator) &&
           estimate.largest_awaited >= LESSER(estimate.largest / MANY_TIMES, LEAST_LARGE_BYTES);
}

static double speed_from(const Estimator *estimator, SpeedEstimate estimate, double otherwise) {
    double speed =
        is_tight(estimator, estimate) ? estimate.least : GREATER(estimate.least, otherwise);
    return CLAMPED(speed, BANDWIDTH_LEAST, BANDWIDTH_MOST);
}

/* Where even the quickest small send is slow, so is every message. And where the link speed is only
 * assumed, what the quickest message took is put down to latency. */
static Nanos latency_from(const Estimator *estimator, const LinkSpeed *speed) {
    Nanos latency = GREATER(speed->latency, seen_latency(estimator));
    if (estimator->tally.small_sends.count >= LEAST_SMALL_SENDS)
        latency = GREATER(latency, estimator->tally.small_sends.time);
    if (speed->source == SPEED_ASSUMED && estimator->tally.awaited > 0)
        latency = GREATER(latency, estimator->tally.messages.time);
    return latency;
}

void estimator_settle(Estimator *estimator, Nanos time) {
    double least = estimator->least ? least_speed_take(estimator->least, time) : 0;
    estimator->tally.links.least = GREATER(estimator->tally.links.least, least);
}

LinkSpeed estimator_finish(Estimator *estimator) {
    LinkSpeed speed = link_speed_of_model(estimator->model);
    estimator_settle(estimator, NANOS_NEVER);
    if (estimator->least) {
        double assumed = speed.bandwidth;
        speed.bandwidth = speed_from(estimator, estimator->tally.links, assumed);
        if (is_tight(estimator, estimator->tally.links) || speed.bandwidth > assumed)
            speed.source = SPEED_ESTIMATED;
    }
    speed.host_bandwidth = speed_from(estimator, estimator->tally.hosts, speed.bandwidth);
    if (estimator->model->latency == NANOS_NEVER)
        speed.latency = latency_from(estimator, &speed);
    estimator_free(estimator);
    return speed;
}
