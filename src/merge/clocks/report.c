/* What clock repair did, for the health report. */
#include "merge/clocks/clocks.h"

#include <math.h>
#include <stdio.h>

enum { TEXT_SIZE = 512 };

/* The ranks whose clocks are furthest off, in each way. */
typedef struct {
    uint32_t offset, drift, uncertainty;
    uint32_t unbounded, first_unbounded;
    Nanos most_lifted;
} Extremes;

static ClockFit fit_of(const Clocks *clocks, uint32_t lane, Nanos start) {
    const Merger *merger = clocks->merger;
    const LaneClock *clock = &clocks->lanes[lane];
    if (merger->first_step[lane] == merger->first_step[lane + 1])
        return (ClockFit){.uncertainty = lane == 0 ? 0 : NANOS_NEVER};
    double drift = clock->excess / (1 - clock->excess);
    Nanos since_start = clocks->fitted[merger->first_step[clocks->clock_of[lane]]] - start;
    return (ClockFit){bounded_sum(-clock->shift, -(Nanos)(drift * (double)since_start)),
                      drift * 1e6, clock->uncertainty};
}

static Extremes list_fits(const Clocks *clocks, ClockFit *fits) {
    const Merger *merger = clocks->merger;
    Nanos start = NANOS_LIMIT;
    for (uint32_t lane = 0; lane < merger->lane_count; lane++)
        if (merger->first_step[lane] < merger->first_step[lane + 1])
            start = LESSER(start, clocks->fitted[merger->first_step[lane]]);
    Extremes most = {0};
    for (uint32_t rank = 0; rank < merger->info.rank_count; rank++) {
        const ClockFit *fit = &fits[rank];
        fits[rank] = fit_of(clocks, rank, start);
        if (llabs(fit->offset) > llabs(fits[most.offset].offset))
            most.offset = rank;
        if (fabs(fit->drift) > fabs(fits[most.drift].drift))
            most.drift = rank;
        if (fit->uncertainty != NANOS_NEVER &&
            fit->uncertainty > fits[most.uncertainty].uncertainty)
            most.uncertainty = rank;
        if (fit->uncertainty == NANOS_NEVER &&
            merger->first_step[rank] < merger->first_step[rank + 1] && most.unbounded++ == 0)
            most.first_unbounded = rank;
        most.most_lifted = GREATER(most.most_lifted, clocks->lanes[rank].most_lifted);
    }
    return most;
}

static bool report_repair(const Clocks *clocks, const Extremes *most, Error *error) {
    Health *health = &clocks->merger->info.health;
    uint64_t messages = health->reversed_before, meetings = clocks->backwards_meetings;
    char text[TEXT_SIZE] = "Clocks disagreed and were repaired: ";
    if (messages > 0 || meetings == 0)
        text_append(text, sizeof text, "%s message%s ran backwards%s",
                    number_grouped(messages).text, number_plural(messages),
                    meetings > 0 ? " and " : "");
    if (meetings > 0)
        text_append(text, sizeof text, "%s collective%s ended too early",
                    number_grouped(meetings).text, number_plural(meetings));
    Nanos offset = health->clocks[most->offset].offset;
    if (offset != 0)
        text_append(text, sizeof text, "; the largest offset from node 0 was %s (node %u)",
                    nanos_brief(offset).text, most->offset);
    double drift = health->clocks[most->drift].drift;
    if (fabs(drift) >= 0.05)
        text_append(text, sizeof text, "; the largest drift, %.1f ppm (node %u)", drift,
                    most->drift);
    if (most->most_lifted > 0)
        text_append(text, sizeof text, "; single events were then moved by up to %s",
                    nanos_brief(most->most_lifted).text);
    return health_add(health, FINDING_WARNING, error,
                      "%s. Times between nodes, and so the lengths of flights, are inferred.",
                      text);
}

static bool report_uncertainty(const Clocks *clocks, const Extremes *most, Error *error) {
    Health *health = &clocks->merger->info.health;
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
    if (clocks->drift_margin > 0 && clocks->drift_margin < 1e-3)
        snprintf(drift, sizeof drift, "drifts, by about %s ppm",
                 number_brief(clocks->drift_margin * 1e6).text);
    return health_add(
        health, FINDING_NOTE, error,
        "Repaired clocks are uncertain by at most %s (node %u); %s. Events on "
        "different nodes that are closer than that may be shown out of order, unless "
        "a message ties them. The error is far smaller if the quickest messages take equally "
        "long each way.",
        nanos_brief(health->clocks[most->uncertainty].uncertainty).text, most->uncertainty, drift);
}

bool clocks_report(const Clocks *clocks, Error *error) {
    TraceInfo *info = &clocks->merger->info;
    free(info->health.clocks);
    info->health.clocks = memory_new(info->rank_count, sizeof(ClockFit), error);
    if (!info->health.clocks)
        return false;
    Extremes most = list_fits(clocks, info->health.clocks);
    return report_repair(clocks, &most, error) && report_uncertainty(clocks, &most, error);
}
