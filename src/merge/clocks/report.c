#include "merge/clocks/report.h"

#include "base/memory.h"
#include "text/times.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEXT_SIZE = 512 };

/* The ranks whose clocks are furthest off, in each way. */
typedef struct {
    uint32_t offset, drift, uncertainty;
    uint32_t unbounded, first_unbounded;
    Nanos most_delayed;
} ClockExtremes;

static Nanos fitted_start(const Streams *streams, const FittedClocks *fit, uint32_t stream) {
    return clock_correct(&fit->clocks[stream], streams->extents[stream].first);
}

static ClockFit fit_of(const Streams *streams, const ClockBounds *bounds, const FittedClocks *fit,
                       uint32_t stream, Nanos start) {
    const StreamClock *clock = &fit->clocks[stream];
    if (streams->extents[stream].length == 0)
        return (ClockFit){.uncertainty = stream == 0 ? 0 : NANOS_NEVER};
    double drift = clock->excess / (1 - clock->excess);
    Nanos since_start = fitted_start(streams, fit, bounds->clock_of[stream]) - start;
    return (ClockFit){bounded_sum(-clock->shift, -(Nanos)(drift * (double)since_start)),
                      drift * 1e6, clock->uncertainty};
}

static ClockExtremes list_fits(const Streams *streams, const ClockBounds *bounds,
                               const FittedClocks *fit, const Nanos *delays, ClockFit *fits) {
    Nanos start = NANOS_LIMIT;
    for (uint32_t stream = 0; stream < streams->count; stream++)
        if (streams->extents[stream].length > 0)
            start = LESSER(start, fitted_start(streams, fit, stream));
    ClockExtremes most = {0};
    for (uint32_t rank = 0; rank < streams->rank_count; rank++) {
        const ClockFit *own = &fits[rank];
        fits[rank] = fit_of(streams, bounds, fit, rank, start);
        if (own->uncertainty != NANOS_NEVER)
            fits[rank].uncertainty = bounded_sum(own->uncertainty, delays[rank]);
        if (llabs(own->offset) > llabs(fits[most.offset].offset))
            most.offset = rank;
        if (fabs(own->drift) > fabs(fits[most.drift].drift))
            most.drift = rank;
        if (own->uncertainty != NANOS_NEVER &&
            own->uncertainty > fits[most.uncertainty].uncertainty)
            most.uncertainty = rank;
        if (own->uncertainty == NANOS_NEVER && streams->extents[rank].length > 0 &&
            most.unbounded++ == 0)
            most.first_unbounded = rank;
        most.most_delayed = GREATER(most.most_delayed, delays[rank]);
    }
    return most;
}

static bool report_repair(Health *health, uint64_t instances, const ClockExtremes *most,
                          Error *error) {
    uint64_t messages = health->reversed_before;
    char text[TEXT_SIZE] = "Clocks disagreed and were repaired: ";
    if (messages > 0 || instances == 0)
        text_append(text, sizeof text, "%s message%s ran backwards%s",
                    number_grouped(messages).text, number_plural(messages),
                    instances > 0 ? " and " : "");
    if (instances > 0)
        text_append(text, sizeof text, "%s collective%s ended too early",
                    number_grouped(instances).text, number_plural(instances));
    Nanos offset = health->clocks[most->offset].offset;
    if (offset != 0)
        text_append(text, sizeof text, "; the largest offset from node 0 was %s (node %u)",
                    nanos_brief(offset).text, most->offset);
    double drift = health->clocks[most->drift].drift;
    if (fabs(drift) >= 0.05)
        text_append(text, sizeof text, "; the largest drift, %.1f ppm (node %u)", drift,
                    most->drift);
    if (most->most_delayed > 0)
        text_append(text, sizeof text, "; single events were then moved by up to %s",
                    nanos_brief(most->most_delayed).text);
    return health_add(health, FINDING_WARNING, error,
                      "%s. Times between nodes, and so the lengths of flights, are inferred.",
                      text);
}

static bool report_uncertainty(Health *health, const FittedClocks *fit, const ClockExtremes *most,
                               Error *error) {
    if (most->unbounded > 0 &&
        !health_add(health, FINDING_WARNING, error,
                    "The clock offset of %s node%s (first node %u) cannot be known from this "
                    "traffic, which runs one way or not at all between there and node 0. Such a "
                    "clock is moved no more than it "
                    "must be, so flights to and from it may look far too short or too long.",
                    number_grouped(most->unbounded).text, number_plural(most->unbounded),
                    most->first_unbounded))
        return false;
    if (most->uncertainty == 0)
        return true;
    char drift[TEXT_SIZE] = "the traffic is too short or sparse to bound drift";
    if (fit->drift_margin > 0 && fit->drift_margin < 1e-3)
        snprintf(drift, sizeof drift, "drifts, by about %s ppm",
                 number_brief(fit->drift_margin * 1e6).text);
    return health_add(
        health, FINDING_NOTE, error,
        "Repaired clocks are uncertain by at most %s (node %u); %s. Events on "
        "different nodes that are closer than that may be shown out of order, unless "
        "a message ties them. The error is far smaller if the quickest messages take equally "
        "long each way.",
        nanos_brief(health->clocks[most->uncertainty].uncertainty).text, most->uncertainty, drift);
}

bool report_clocks_repaired(const ClockBounds *bounds, const FittedClocks *fit, const Nanos *delays,
                            uint64_t instances, TraceInfo *info, Error *error) {
    free(info->health.clocks);
    info->health.clocks = memory_new(info->rank_count, sizeof(ClockFit), error);
    if (!info->health.clocks)
        return false;
    ClockExtremes most = list_fits(bounds->streams, bounds, fit, delays, info->health.clocks);
    return report_repair(&info->health, instances, &most, error) &&
           report_uncertainty(&info->health, fit, &most, error);
}

bool report_clocks_kept(uint64_t instances, bool keep_clocks, TraceInfo *info, Error *error) {
    const char *reason = info->flags & TRACE_GUESSED_COMMS
                             ? ", since the communicator is only a guess"
                         : keep_clocks ? ""
                                       : ", as the nodes differ in their calls";
    return instances == 0 ||
           health_add(&info->health, FINDING_WARNING, error,
                      "%s collective%s to end on one node before another has entered. Clocks were "
                      "left as they are%s, so such nodes are shown out of step.",
                      number_grouped(instances).text, instances == 1 ? " seems" : "s seem", reason);
}
