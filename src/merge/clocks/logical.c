#include "merge/clocks/logical.h"

#include "base/memory.h"

#include <stdlib.h>

/* A delay loses one part in this many of the time that passes: a clock rate of 0.99999. */
enum { DELAY_DECAY = 100000 };

/* In smoothing, no interval grows by more than this share, unless a send holds the ramp down. */
#define RAMP_SLOPE 0.01

typedef struct {
    Nanos delay, delayed_at; /* the last delay, and its fitted time */
    uint32_t at;             /* the next record */
    uint32_t call;           /* of the calls that it is in, the first to end; or NOWHERE */
    uint32_t next;  /* the next stream that is ready, or that waits for the same instance */
    uint32_t visit; /* the last search for a cycle that came by */
    bool awaits_send;
} StreamCursor;

typedef struct {
    const PassRunner *runner;
    const Streams *streams;
    const Matches *matches;
    const FittedClocks *fit;
    Instances *instances;
    Undo *undo;
    Nanos *logical;
    StreamCursor *cursors;
    uint32_t ready, last_ready; /* a queue of streams */
    uint32_t records_done, searches;
} LogicalClock;

static void make_ready(LogicalClock *run, uint32_t stream) {
    run->cursors[stream].awaits_send = false;
    run->cursors[stream].next = NOWHERE;
    *(run->ready == NOWHERE ? &run->ready : &run->cursors[run->last_ready].next) = stream;
    run->last_ready = stream;
}

static void release_waiters(LogicalClock *run, Instance *instance) {
    while (instance->waiter != NOWHERE) {
        uint32_t stream = instance->waiter;
        instance->waiter = run->cursors[stream].next;
        make_ready(run, stream);
    }
}

static bool is_done(const LogicalClock *run, uint32_t record) {
    return run->cursors[run->streams->records[record].stream].at > record;
}

static void enter_call(LogicalClock *run, const InstanceCall *call) {
    const Instances *instances = run->instances;
    Instance *instance = &instances->items[call->instance];
    if (call->is_source)
        instance->last_entry = GREATER(instance->last_entry, run->logical[call->entry]);
    while (instance->missing != NOWHERE &&
           (!instances->calls[instance->missing].is_source ||
            is_done(run, instances->calls[instance->missing].entry)))
        instance->missing = instances->calls[instance->missing].next;
    if (instance->missing == NOWHERE)
        release_waiters(run, instance);
}

/* The instance that holds back a stream's next record, or NULL. */
static Instance *instance_to_leave(const LogicalClock *run, const StreamCursor *cursor) {
    const InstanceCall *call =
        cursor->call == NOWHERE ? NULL : &run->instances->calls[cursor->call];
    Instance *instance =
        call && call->exit == cursor->at ? &run->instances->items[call->instance] : NULL;
    return instance && instance->constrains ? instance : NULL;
}

/* Raises `*time` to what the stream's next record needs. False if the stream must wait. */
static bool satisfy_dependency(LogicalClock *run, uint32_t stream, Nanos *time) {
    StreamCursor *cursor = &run->cursors[stream];
    unsigned kind = run->streams->records[cursor->at].kind;
    if (kind == EVENT_RECV || kind == EVENT_ARRIVE) {
        uint32_t link = streams_link(run->streams, cursor->at);
        if (link == NOWHERE)
            return true;
        const MessageMatch *match = &run->matches->items[link];
        cursor->awaits_send = run->cursors[match->source].at <= match->send;
        if (!cursor->awaits_send && *time < run->logical[match->send])
            *time = bounded_sum(run->logical[match->send], run->fit->least_latency);
        return !cursor->awaits_send;
    }
    Instance *instance = instance_to_leave(run, cursor);
    if (!instance)
        return true;
    if (instance->missing != NOWHERE) {
        cursor->next = instance->waiter;
        instance->waiter = stream;
        return false;
    }
    *time = GREATER(*time, instance->last_entry);
    instance->first_exit = LESSER(instance->first_exit, *time);
    return true;
}

/* Each thread of a stream may be inside a call. They are listed in the order of their exits. */
static void open_call(InstanceCall *calls, StreamCursor *cursor, uint32_t number) {
    uint32_t *place = &cursor->call;
    while (*place != NOWHERE && calls[*place].exit < calls[number].exit)
        place = &calls[*place].next_open;
    calls[number].next_open = *place;
    *place = number;
}

/* Wakes the streams that waited for the record that has just been given its time. */
static void wake_dependents(LogicalClock *run, StreamCursor *cursor, uint32_t at) {
    const Streams *streams = run->streams;
    const EventRecord *record = &streams->records[at];
    InstanceCall *calls = run->instances->calls;
    if (cursor->call != NOWHERE && calls[cursor->call].exit == at)
        cursor->call = calls[cursor->call].next_open;
    if (record->kind == EVENT_SEND) {
        const MessageMatch *match = &run->matches->items[streams_link(streams, at)];
        const StreamCursor *other = &run->cursors[match->destination];
        if (other->awaits_send &&
            (other->at == match->ends[END_ARRIVE] || other->at == match->ends[END_RECEIVE]))
            make_ready(run, match->destination);
    } else if (record->kind == EVENT_STATE && record->activity == ACTIVITY_COLLECTIVE) {
        uint32_t number = streams_link(streams, at);
        if (number == NOWHERE)
            return;
        if (calls[number].is_dependent)
            open_call(calls, cursor, number);
        enter_call(run, &calls[number]);
    }
}

static bool run_stream(LogicalClock *run, uint32_t stream, Error *error) {
    StreamCursor *cursor = &run->cursors[stream];
    while (cursor->at < run->streams->first_record[stream + 1]) {
        Nanos fitted = run->fit->times[cursor->at];
        Nanos delay =
            cursor->delay > 0 ? cursor->delay - (fitted - cursor->delayed_at) / DELAY_DECAY : 0;
        Nanos undelayed = bounded_sum(fitted, GREATER(delay, 0)), time = undelayed;
        if (!satisfy_dependency(run, stream, &time))
            return true;
        if (time > undelayed) {
            cursor->delay = time - fitted;
            cursor->delayed_at = fitted;
        }
        run->logical[cursor->at++] = time;
        wake_dependents(run, cursor, cursor->at - 1);
        if (!runner_tick(run->runner, CLOCK_STAGE, ++run->records_done, run->streams->record_count,
                         error))
            return false;
    }
    return true;
}

/* What a blocked stream waits for. */
typedef struct {
    uint32_t stream, record;
    Instance *instance; /* NULL for a message */
    bool suspect;
    Nanos
        distance; /* from where the other stream is stuck to `record`, on that stream's own clock */
} Dependency;

static Dependency dependency_of(const LogicalClock *run, uint32_t stream) {
    const Streams *streams = run->streams;
    const StreamCursor *cursor = &run->cursors[stream];
    Dependency need = {.stream = stream, .instance = instance_to_leave(run, cursor)};
    if (need.instance) {
        need.record = run->instances->calls[need.instance->missing].entry;
        need.suspect = need.instance->doubtful;
    } else {
        const MessageMatch *match = &run->matches->items[streams_link(streams, cursor->at)];
        need.record = match->send;
        need.suspect = match->suspect;
    }
    uint32_t stuck = run->cursors[streams->records[need.record].stream].at;
    need.distance = streams->records[need.record].time - streams->records[stuck].time;
    return need;
}

/* All streams are blocked, so following their dependencies from any of them leads into a cycle. The
 * one at fault is a suspect one, or else the one that reaches furthest into the other stream's
 * future. */
static void break_cycle(LogicalClock *run, uint32_t stream) {
    const EventRecord *records = run->streams->records;
    for (run->searches++; run->cursors[stream].visit != run->searches;
         stream = records[dependency_of(run, stream).record].stream)
        run->cursors[stream].visit = run->searches;
    Dependency worst = dependency_of(run, stream);
    for (Dependency need = worst; records[need.record].stream != stream;) {
        need = dependency_of(run, records[need.record].stream);
        if (need.suspect != worst.suspect ? need.suspect : need.distance > worst.distance)
            worst = need;
    }
    if (worst.instance) {
        worst.instance->constrains = false;
        tally_add(&run->undo->anomalies->tallies[0][ANOMALY_WRONG_COLLECTIVE], worst.record);
        run->undo->count++;
        release_waiters(run, worst.instance);
    } else {
        undo_end(run->undo, run->cursors[worst.stream].at);
        make_ready(run, worst.stream);
    }
}

bool logical_run(const PassRunner *runner, const FittedClocks *fit, Instances *instances,
                 Undo *undo, Nanos *logical, Error *error) {
    const Streams *streams = undo->streams;
    LogicalClock run = {
        runner,    streams, undo->matches, fit,
        instances, undo,    logical,       memory_new(streams->count, sizeof(StreamCursor), error),
        NOWHERE};
    if (!run.cursors)
        return false;
    for (uint32_t i = 0; i < instances->count; i++) {
        Instance *instance = &instances->items[i];
        instance->missing = instance->first;
        instance->waiter = NOWHERE;
        instance->last_entry = -NANOS_LIMIT;
        instance->first_exit = NANOS_LIMIT;
    }
    for (uint32_t stream = 0; stream < streams->count; stream++) {
        run.cursors[stream] = (StreamCursor){.at = streams->first_record[stream], .call = NOWHERE};
        make_ready(&run, stream);
    }
    bool ok = true;
    for (uint32_t unfinished = 0; ok && run.records_done < streams->record_count;) {
        while (run.cursors[unfinished].at == streams->first_record[unfinished + 1])
            unfinished++;
        if (run.ready == NOWHERE)
            break_cycle(&run, unfinished);
        uint32_t stream = run.ready;
        run.ready = run.cursors[stream].next;
        ok = run_stream(&run, stream, error);
    }
    free(run.cursors);
    return ok;
}

typedef struct {
    const PassRunner *runner;
    const Matches *matches;
    const Instances *instances;
    const Nanos *logical;
    Streams *streams;
    FittedClocks *fit;
} Smoothing;

/* The latest time that a record may be given. The records that bound it can only move later. */
static Nanos latest_time(const Smoothing *self, uint32_t at) {
    const Streams *streams = self->streams;
    const EventRecord *record = &streams->records[at];
    if (record->kind == EVENT_SEND) {
        uint32_t end = match_first_end(&self->matches->items[streams_link(streams, at)]);
        return end == NOWHERE ? NANOS_LIMIT : self->logical[end] - self->fit->least_latency;
    }
    if (record->activity != ACTIVITY_COLLECTIVE || streams_link(streams, at) == NOWHERE)
        return NANOS_LIMIT;
    const InstanceCall *call = &self->instances->calls[streams_link(streams, at)];
    return call->is_source ? self->instances->items[call->instance].first_exit : NANOS_LIMIT;
}

static bool smooth_stream(void *context, uint32_t stream, size_t worker, Error *error) {
    (void)worker;
    const Smoothing *self = context;
    Streams *streams = self->streams;
    FittedClocks *fit = self->fit;
    const Nanos *fitted = fit->times, *logical = self->logical;
    uint32_t first = streams->first_record[stream], end = streams->first_record[stream + 1];
    double ramp = 0;
    Nanos next = NANOS_LIMIT, most_moved = 0;
    for (uint32_t at = end; at-- > first;) {
        Nanos time = logical[at];
        if (ramp >= 1) {
            Nanos latest = latest_time(self, at), wanted = bounded_sum(time, (Nanos)ramp);
            time = GREATER(time, LESSER(LESSER(wanted, latest), next));
            ramp = time < wanted ? (double)(time - logical[at]) : ramp;
        }
        streams->records[at].time = next = time;
        most_moved = GREATER(most_moved, time - fitted[at]);
        if (at > first) {
            Nanos passed = fitted[at] - fitted[at - 1];
            Nanos delay = logical[at] - logical[at - 1] - passed;
            ramp += (double)GREATER(delay, 0) - RAMP_SLOPE * (double)passed;
            ramp = CLAMPED(ramp, 0, 4e18);
        }
        if (!runner_tick(self->runner, CLOCK_STAGE, first + (end - at), streams->record_count,
                         error))
            return false;
    }
    StreamClock *clock = &fit->clocks[stream];
    if (clock->uncertainty != NANOS_NEVER)
        clock->uncertainty = bounded_sum(clock->uncertainty, most_moved);
    clock->most_delayed = most_moved;
    return true;
}

bool logical_smooth(const PassRunner *runner, const Matches *matches, const Instances *instances,
                    const Nanos *logical, Streams *streams, FittedClocks *fit, Error *error) {
    Smoothing self = {runner, matches, instances, logical, streams, fit};
    return runner_each_stream(runner, smooth_stream, &self, error);
}
