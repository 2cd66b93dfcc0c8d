/* The controlled logical clock, backwards. A lift would stretch one interval by all its size, so it
 * is spread as a ramp over the time before it, never taking a send past its receive. */
#include "merge/clocks/clocks.h"

/* No interval grows by more than this share, unless a send holds the ramp down. */
#define RAMP_SLOPE 0.01

/* The latest time that a step may be given. Those that bound it can only move later. */
static Nanos latest_time(const Clocks *clocks, uint32_t at) {
    const Merger *merger = clocks->merger;
    const Step *step = &merger->steps[at];
    if (step->kind == EVENT_SEND) {
        uint32_t end = match_first_end(&merger->matches[merger_link(merger, at)]);
        return end == NOWHERE ? NANOS_LIMIT : clocks->logical[end] - clocks->least_latency;
    }
    if (step->activity != ACTIVITY_COLLECTIVE || merger_link(merger, at) == NOWHERE)
        return NANOS_LIMIT;
    const Call *call = &clocks->calls[merger_link(merger, at)];
    return call->gives ? clocks->meetings[call->meeting].first_exit : NANOS_LIMIT;
}

static bool smooth_lane(void *context, uint32_t lane, size_t worker, Error *error) {
    (void)worker;
    const Clocks *clocks = context;
    const Merger *merger = clocks->merger;
    const Nanos *fitted = clocks->fitted, *logical = clocks->logical;
    uint32_t first = merger->first_step[lane], end = merger->first_step[lane + 1];
    double ramp = 0;
    Nanos next = NANOS_LIMIT, most_moved = 0;
    for (uint32_t at = end; at-- > first;) {
        Nanos time = logical[at];
        if (ramp >= 1) {
            Nanos latest = latest_time(clocks, at), wanted = bounded_sum(time, (Nanos)ramp);
            time = GREATER(time, LESSER(LESSER(wanted, latest), next));
            ramp = time < wanted ? (double)(time - logical[at]) : ramp;
        }
        merger->steps[at].time = next = time;
        most_moved = GREATER(most_moved, time - fitted[at]);
        if (at > first) {
            Nanos passed = fitted[at] - fitted[at - 1];
            Nanos lift = logical[at] - logical[at - 1] - passed;
            ramp += (double)GREATER(lift, 0) - RAMP_SLOPE * (double)passed;
            ramp = CLAMPED(ramp, 0, 4e18);
        }
        if (!merger_tick(merger, CLOCK_STAGE, first + (end - at), merger->step_count, error))
            return false;
    }
    LaneClock *clock = &clocks->lanes[lane];
    if (clock->uncertainty != NANOS_NEVER)
        clock->uncertainty = bounded_sum(clock->uncertainty, most_moved);
    clock->most_lifted = most_moved;
    return true;
}

bool clocks_smooth(Clocks *clocks, Error *error) {
    return merger_each_lane(clocks->merger, smooth_lane, clocks, error);
}
