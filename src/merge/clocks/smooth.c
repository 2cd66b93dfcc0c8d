#include "merge/clocks/smooth.h"

/* No interval grows by more than this share, unless a send holds the ramp down. */
#define RAMP_SLOPE 0.01

typedef struct {
    PassRunner *runner;
    const FittedClocks *fit;
    const Instances *instances;
    const Nanos *logical;
    Streams *streams;
    Nanos *ended;       /* by match: the logical time of its first end */
    Nanos *first_exits; /* by instance, negated */
    Nanos *delays;
} Smoothing;

/* The latest time that a record may be given. The records that bound it can only move later. */
static Nanos latest_time(const Smoothing *self, uint32_t at) {
    const Streams *streams = self->streams;
    const EventRecord *record = &streams->records[at];
    if (record->kind == EVENT_SEND) {
        Nanos end = self->ended[streams_link(streams, at)];
        return end == NANOS_NEVER ? NANOS_LIMIT : end - self->fit->least_latency;
    }
    if (record->activity != ACTIVITY_COLLECTIVE || streams_link(streams, at) == NOWHERE)
        return NANOS_LIMIT;
    const InstanceCall *call = &self->instances->calls[streams_link(streams, at)];
    return call->is_source ? -self->first_exits[call->instance] : NANOS_LIMIT;
}

static bool smooth_stream(void *context, uint32_t stream, size_t worker, Error *error) {
    (void)worker;
    const Smoothing *self = context;
    Streams *streams = self->streams;
    StreamClock clock = self->fit->clocks[stream];
    const Nanos *logical = self->logical;
    uint32_t first = streams->first_record[stream], end = streams->first_record[stream + 1];
    double ramp = 0;
    Nanos next = NANOS_LIMIT, most_moved = 0;
    for (uint32_t at = end; at-- > first;) {
        Nanos time = logical[at], fitted = clock_correct(&clock, streams->records[at].time);
        if (ramp >= 1) {
            Nanos latest = latest_time(self, at), wanted = bounded_sum(time, (Nanos)ramp);
            time = GREATER(time, LESSER(LESSER(wanted, latest), next));
            ramp = time < wanted ? (double)(time - logical[at]) : ramp;
        }
        streams->records[at].time = next = time;
        most_moved = GREATER(most_moved, time - fitted);
        if (at > first) {
            Nanos passed = fitted - clock_correct(&clock, streams->records[at - 1].time);
            Nanos delay = logical[at] - logical[at - 1] - passed;
            ramp += (double)GREATER(delay, 0) - RAMP_SLOPE * (double)passed;
            ramp = CLAMPED(ramp, 0, 4e18);
        }
        if (!runner_scan(self->runner, CLOCK_STAGE, first + (end - at), streams->record_count,
                         error))
            return false;
    }
    self->delays[stream] = most_moved;
    return true;
}

bool smooth_delays(PassRunner *runner, const FittedClocks *fit, const Instances *instances,
                   const Nanos *logical, Streams *streams, Matches *matches, Nanos *delays,
                   Error *error) {
    Scratch exits = {0};
    if (!scratch_resize(&exits, instances->count * sizeof(Nanos), error))
        return false;
    Smoothing self = {runner,      fit,   instances, logical, streams, matches->send_times,
                      exits.bytes, delays};
    for (uint32_t i = 0; i < instances->count; i++)
        self.first_exits[i] = -instances->items[i].first_exit;
    bool ok =
        group_greatest(runner->group, self.first_exits, instances->count, error) &&
        times_of_first_ends(runner, (RecordTimes){streams, matches}, logical, self.ended, error) &&
        runner_each_stream(runner, smooth_stream, &self, error) &&
        group_greatest(runner->group, delays, streams->count, error);
    scratch_free(&exits);
    return ok;
}
