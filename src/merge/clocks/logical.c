#include "merge/clocks/logical.h"

#include "base/memory.h"

#include <stdlib.h>

/* A delay loses one part in this many of the time that passes: a clock rate of 0.99999. */
enum { DELAY_DECAY = 100000 };

/* A process that could go on exchanges its news after so many records all the same. */
enum { ROUND_RECORDS = 1 << 18 };

#define NOT_YET_SENT INT64_MIN

typedef struct {
    Nanos delay, delayed_at; /* the last delay, and its fitted time */
    uint32_t at;             /* the next record */
    uint32_t call;           /* of the calls that it is in, the first to end; or NOWHERE */
    uint32_t next;  /* the next stream that is ready, or that waits for the same instance */
    uint32_t visit; /* the last search for a cycle that came by */
    bool awaits_send;
} StreamCursor;

/* A parcel has this, and then notices. */
typedef struct {
    uint32_t is_busy;    /* it has notices for some process, or a stream that is ready */
    uint32_t unfinished; /* its first stream that is, or NOWHERE */
} RoundStatus;

/* A send has its time, or all of a process's sources have entered an instance. */
typedef struct {
    Nanos time;
    uint32_t subject; /* the send's destination, or the instance plus the number of streams */
    uint32_t number;  /* of the message among the process's to there, or how many sources */
} LogicalNotice;

typedef struct {
    PassRunner *runner;
    const Streams *streams;
    const Matches *matches;
    const FittedClocks *fit;
    Instances *instances;
    Undo *undo;
    Nanos *logical;
    Nanos *sent; /* by match: the logical time of its send */
    StreamCursor *cursors;
    uint32_t ready, last_ready; /* a queue of streams */
    uint32_t records_done, unfinished, searches;
    Mailbox mailbox;
    bool has_notices;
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

static bool notify(LogicalClock *run, uint32_t process, LogicalNotice notice, Error *error) {
    run->has_notices = true;
    return scratch_append(&run->mailbox.out[process], &notice, sizeof notice, error);
}

static void count_entries(LogicalClock *run, Instance *instance, uint32_t count, Nanos time) {
    instance->last_entry = GREATER(instance->last_entry, time);
    if ((instance->missing -= count) == 0)
        release_waiters(run, instance);
}

static bool enter_as_source(LogicalClock *run, const InstanceCall *call, Error *error) {
    const Group *group = run->runner->group;
    Instance *instance = &run->instances->items[call->instance];
    count_entries(run, instance, 1, run->logical[call->entry]);
    if (--instance->own_missing > 0)
        return true;
    LogicalNotice notice = {instance->last_entry, run->streams->count + call->instance,
                            instance->own_sources};
    for (uint32_t other = 0; other < group->size; other++)
        if (other != group->self && !notify(run, other, notice, error))
            return false;
    return true;
}

/* For a match to an own stream. */
static void note_send(LogicalClock *run, uint32_t number, Nanos time) {
    const MessageMatch *match = &run->matches->items[number];
    const StreamCursor *other = &run->cursors[match->destination];
    run->sent[number] = time;
    if (other->awaits_send &&
        (other->at == match->ends[END_ARRIVE] || other->at == match->ends[END_RECEIVE]))
        make_ready(run, match->destination);
}

static bool send_message(LogicalClock *run, uint32_t at, Error *error) {
    uint32_t number = streams_link(run->streams, at);
    uint32_t destination = run->matches->items[number].destination;
    if (streams_own(run->streams, destination)) {
        note_send(run, number, run->logical[at]);
        return true;
    }
    LogicalNotice notice = {run->logical[at], destination,
                            number - run->matches->first[destination]};
    return notify(run, run->streams->owners[destination], notice, error);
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
        cursor->awaits_send = run->sent[link] == NOT_YET_SENT;
        if (*time < run->sent[link])
            *time = bounded_sum(run->sent[link], run->fit->least_latency);
        return !cursor->awaits_send;
    }
    Instance *instance = instance_to_leave(run, cursor);
    if (!instance)
        return true;
    if (instance->missing > 0) {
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
static bool wake_dependents(LogicalClock *run, StreamCursor *cursor, uint32_t at, Error *error) {
    const EventRecord *record = &run->streams->records[at];
    InstanceCall *calls = run->instances->calls;
    if (cursor->call != NOWHERE && calls[cursor->call].exit == at)
        cursor->call = calls[cursor->call].next_open;
    if (record->kind == EVENT_SEND)
        return send_message(run, at, error);
    uint32_t number =
        record->activity == ACTIVITY_COLLECTIVE ? streams_link(run->streams, at) : NOWHERE;
    if (number == NOWHERE)
        return true;
    if (calls[number].is_dependent)
        open_call(calls, cursor, number);
    return !calls[number].is_source || enter_as_source(run, &calls[number], error);
}

static bool run_stream(LogicalClock *run, uint32_t stream, Error *error) {
    const Streams *streams = run->streams;
    StreamCursor *cursor = &run->cursors[stream];
    StreamClock clock = run->fit->clocks[stream];
    while (cursor->at < streams->first_record[stream + 1]) {
        Nanos fitted = clock_correct(&clock, streams->records[cursor->at].time);
        Nanos delay =
            cursor->delay > 0 ? cursor->delay - (fitted - cursor->delayed_at) / DELAY_DECAY : 0;
        Nanos undelayed = bounded_sum(fitted, GREATER(delay, 0)), time = undelayed;
        if (!satisfy_dependency(run, stream, &time))
            return true;
        if (time > undelayed) {
            cursor->delay = time - fitted;
            cursor->delayed_at = fitted;
        }
        /* Rounding may put the fitted times of a run of months out of order. */
        if (cursor->at > streams->first_record[stream])
            time = GREATER(time, run->logical[cursor->at - 1]);
        run->logical[cursor->at++] = time;
        if (++run->records_done % RUNNER_TICK == 0)
            runner_release_across(run->runner, RUNNER_TICK);
        if (!wake_dependents(run, cursor, cursor->at - 1, error) ||
            !runner_tick(run->runner, CLOCK_STAGE, run->records_done, streams->record_count, error))
            return false;
    }
    return true;
}

/* What a blocked stream waits for. All processes know it. */
typedef struct {
    uint32_t stream;
    uint32_t other, record; /* the stream that it waits for, and the record there */
    uint32_t instance;      /* NOWHERE for a message */
    bool suspect;
    Nanos
        distance; /* from where the other stream is stuck to `record`, on that stream's own clock */
} Dependency;

static void keep_first_source(void *result, const void *item) {
    if (((Dependency *)result)->other == NOWHERE)
        *(Dependency *)result = *(const Dependency *)item;
}

static bool find_missing_source(const LogicalClock *run, Dependency *need, Error *error) {
    const InstanceCall *calls = run->instances->calls;
    for (uint32_t i = run->instances->items[need->instance].first;
         i != NOWHERE && need->other == NOWHERE; i = calls[i].next) {
        uint32_t stream = run->streams->records[calls[i].entry].stream;
        if (calls[i].is_source && run->cursors[stream].at <= calls[i].entry) {
            need->other = stream;
            need->record = calls[i].entry;
        }
    }
    return group_reduce(run->runner->group, need, 1, sizeof *need, keep_first_source, error);
}

static Dependency own_dependency(const LogicalClock *run, uint32_t stream) {
    const StreamCursor *cursor = &run->cursors[stream];
    const Instance *instance = instance_to_leave(run, cursor);
    if (instance)
        return (Dependency){stream, NOWHERE, NOWHERE, (uint32_t)(instance - run->instances->items),
                            instance->doubtful};
    const MessageMatch *match = &run->matches->items[streams_link(run->streams, cursor->at)];
    return (Dependency){stream, match->source, match->send, NOWHERE, match->suspect};
}

static bool find_dependency(const LogicalClock *run, uint32_t stream, Dependency *need,
                            Error *error) {
    const Streams *streams = run->streams;
    Group *group = run->runner->group;
    if (streams_own(streams, stream))
        *need = own_dependency(run, stream);
    if (!group_broadcast(group, streams->owners[stream], need, sizeof *need, error) ||
        (need->instance != NOWHERE && !find_missing_source(run, need, error)))
        return false;
    if (streams_own(streams, need->other))
        need->distance = streams->records[need->record].time -
                         streams->records[run->cursors[need->other].at].time;
    return group_broadcast(group, streams->owners[need->other], &need->distance,
                           sizeof need->distance, error);
}

static bool undo_dependency(LogicalClock *run, const Dependency *need, Error *error) {
    const Streams *streams = run->streams;
    if (need->instance == NOWHERE) {
        if (streams_own(streams, need->stream)) {
            undo_end(run->undo, run->cursors[need->stream].at);
            make_ready(run, need->stream);
        }
        return undo_share(run->undo, streams->owners[need->stream], error);
    }
    run->instances->items[need->instance].constrains = false;
    if (streams_own(streams, need->other))
        tally_add(&run->undo->anomalies->tallies[0][ANOMALY_WRONG_COLLECTIVE], need->record);
    run->undo->count++;
    release_waiters(run, &run->instances->items[need->instance]);
    return true;
}

/* All streams are blocked, so following their dependencies from any of them leads into a cycle. The
 * one at fault is a suspect one, or else the one that reaches furthest into the other stream's
 * future. */
static bool break_cycle(LogicalClock *run, uint32_t stream, Error *error) {
    Dependency need = {0}, worst = {0};
    for (run->searches++; run->cursors[stream].visit != run->searches; stream = need.other) {
        run->cursors[stream].visit = run->searches;
        if (!find_dependency(run, stream, &need, error))
            return false;
    }
    if (!find_dependency(run, stream, &worst, error))
        return false;
    for (need = worst; need.other != stream;) {
        if (!find_dependency(run, need.other, &need, error))
            return false;
        if (need.suspect != worst.suspect ? need.suspect : need.distance > worst.distance)
            worst = need;
    }
    return undo_dependency(run, &worst, error);
}

static void take_notices(LogicalClock *run, uint32_t process, Parcel parcel) {
    while (parcel.size > 0) {
        const LogicalNotice *notice = parcel_skip(&parcel, sizeof *notice);
        if (notice->subject >= run->streams->count) {
            count_entries(run, &run->instances->items[notice->subject - run->streams->count],
                          notice->number, notice->time);
            continue;
        }
        MatchRange range =
            matches_from_process(run->matches, run->runner, notice->subject, process);
        note_send(run, range.first + notice->number, notice->time);
    }
}

/* Runs streams and exchanges the news. `*all` gets the status of all processes together. */
static bool run_round(LogicalClock *run, RoundStatus *all, Error *error) {
    const Streams *streams = run->streams;
    Mailbox *mailbox = &run->mailbox;
    uint32_t processes = mailbox->group->size, start = run->records_done;
    run->has_notices = false;
    for (uint32_t other = 0; other < processes; other++)
        if (!scratch_resize(&mailbox->out[other], sizeof(RoundStatus), error))
            return false;
    while (run->ready != NOWHERE && run->records_done - start < ROUND_RECORDS) {
        uint32_t stream = run->ready;
        run->ready = run->cursors[stream].next;
        if (!run_stream(run, stream, error))
            return false;
    }
    while (run->unfinished < streams->own_end &&
           run->cursors[run->unfinished].at == streams->first_record[run->unfinished + 1])
        run->unfinished++;
    for (uint32_t other = 0; other < processes; other++)
        *(RoundStatus *)mailbox->out[other].bytes =
            (RoundStatus){run->has_notices || run->ready != NOWHERE,
                          run->unfinished < streams->own_end ? run->unfinished : NOWHERE};
    if (!mailbox_exchange(mailbox, error))
        return false;
    *all = (RoundStatus){false, NOWHERE};
    for (uint32_t other = 0; other < processes; other++) {
        const RoundStatus *status = parcel_skip(&mailbox->in[other], sizeof *status);
        *all = (RoundStatus){all->is_busy | status->is_busy,
                             LESSER(all->unfinished, status->unfinished)};
        take_notices(run, other, mailbox->in[other]);
    }
    return true;
}

static bool start_run(LogicalClock *run, Error *error) {
    const Streams *streams = run->streams;
    for (uint32_t i = 0; i < run->instances->count; i++) {
        Instance *instance = &run->instances->items[i];
        instance->missing = instance->sources;
        instance->own_missing = instance->own_sources;
        instance->waiter = NOWHERE;
        instance->last_entry = -NANOS_LIMIT;
        instance->first_exit = NANOS_LIMIT;
    }
    for (uint32_t stream = streams->own_first; stream < streams->own_end; stream++) {
        run->cursors[stream] = (StreamCursor){.at = streams->first_record[stream], .call = NOWHERE};
        make_ready(run, stream);
    }
    for (uint32_t i = 0; i < run->matches->count; i++) {
        run->sent[i] = NOT_YET_SENT;
        if (!runner_scan(run->runner, CLOCK_STAGE, i, run->matches->count, error))
            return false;
    }
    return true;
}

bool logical_run(const FittedClocks *fit, Instances *instances, Undo *undo, Nanos *logical,
                 Error *error) {
    const Streams *streams = undo->streams;
    LogicalClock run = {undo->runner,
                        streams,
                        undo->matches,
                        fit,
                        instances,
                        undo,
                        logical,
                        undo->matches->send_times,
                        memory_new(streams->count, sizeof(StreamCursor), error),
                        NOWHERE,
                        .unfinished = streams->own_first};
    bool ok = run.cursors && mailbox_init(&run.mailbox, run.runner->group, error) &&
              start_run(&run, error);
    for (RoundStatus status = {0}; ok && status.unfinished != NOWHERE;)
        ok = run_round(&run, &status, error) && (status.is_busy || status.unfinished == NOWHERE ||
                                                 break_cycle(&run, status.unfinished, error));
    mailbox_free(&run.mailbox);
    free(run.cursors);
    return ok;
}
