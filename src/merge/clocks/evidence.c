#include "merge/clocks/evidence.h"

#include "merge/rules.h"

/* How many records before a receive are searched for the wait that it ends. */
enum { WAIT_REACH = 8 };

enum { LOOK_AHEAD = 16, JOB_RECORDS = 1 << 16 };

/* Whether the middle point lies on or above the line between the other two. */
static bool is_inside(const ClockPoint *left, const ClockPoint *middle, const ClockPoint *right) {
    double x1 = (double)(middle->before - left->before);
    double y1 = (double)(middle->after - left->after) - x1;
    double x2 = (double)(right->before - left->before);
    double y2 = (double)(right->after - left->after) - x2;
    return y1 * x2 >= y2 * x1;
}

bool hull_extend(Scratch *store, uint32_t *size, const ClockPoint *point, Error *error) {
    size_t start = store->size / sizeof *point - *size;
    if (store->size + sizeof *point > store->capacity &&
        !scratch_extend(store, sizeof *point, error))
        return false;
    ClockPoint *hull = (ClockPoint *)store->bytes + start;
    uint32_t kept = *size;
    while (kept > 0 && hull[kept - 1].after >= point->after)
        kept--;
    if (kept == 0 || hull[kept - 1].before != point->before) {
        while (kept > 1 && is_inside(&hull[kept - 2], &hull[kept - 1], point))
            kept--;
        hull[kept++] = *point;
    }
    *size = kept;
    store->size = (start + kept) * sizeof *point;
    return true;
}

static Nanos time_awaited(const Streams *streams, uint32_t at, uint32_t source) {
    const EventRecord *end = &streams->records[at];
    if (end->kind == EVENT_ARRIVE)
        return NANOS_LIMIT;
    uint32_t reach = LESSER(at - streams->first_record[end->stream], WAIT_REACH);
    for (const EventRecord *record = end; record > end - reach;) {
        if ((--record)->kind != EVENT_STATE)
            continue;
        bool awaited = record->activity == ACTIVITY_WAIT &&
                       streams_peer(streams, record) == streams_rank(streams, source);
        return awaited ? bounded_sum(end->time, -record->time) : 0;
    }
    return 0;
}

typedef struct {
    _Alignas(64) Scratch points;
    Scratch pairs;
} FoundHulls;

typedef struct {
    PassRunner *runner;
    const Matches *matches;
    ClockEvidence *evidence;
    FoundHulls found[PARALLEL_MOST_WORKERS];
} HullFinder;

/* Until this call, a point's `record` is its match. */
static void describe_point(const Streams *streams, const Matches *matches, ClockPoint *point) {
    const MessageMatch *match = &matches->items[point->record];
    uint32_t end = match_first_end(match);
    point->awaited = time_awaited(streams, end, match->source);
    if (streams->records[end].kind == EVENT_ARRIVE)
        point->arrived = saturated_sum(matches->headers[point->record].bytes, 1);
    point->record = match->send;
}

/* Takes the matches of one pair of streams, from `*next` on. */
static bool find_hull(const HullFinder *self, FoundHulls *found, uint32_t *next, Error *error) {
    const Streams *streams = self->runner->streams;
    const Matches *matches = self->matches;
    PairTraffic pair = {matches->items[*next].source, matches->items[*next].destination};
    uint32_t size = 0, i = *next, last = matches->first[pair.to + 1];
    for (; i < last && matches->items[i].source == pair.from; i++) {
        uint32_t end = match_first_end(&matches->items[i]);
        pair.suspect |= matches->items[i].suspect;
        if (i + LOOK_AHEAD < last && match_first_end(&matches->items[i + LOOK_AHEAD]) != NOWHERE)
            __builtin_prefetch(&streams->records[match_first_end(&matches->items[i + LOOK_AHEAD])]);
        if (!runner_scan_scattered(self->runner, CLOCK_STAGE, i, matches->count, error))
            return false;
        if (end == NOWHERE || pair.from == pair.to)
            continue;
        ClockPoint point = {matches->send_times[i], streams->records[end].time, .from = pair.from,
                            .to = pair.to, .record = i};
        pair.samples++;
        if (!hull_extend(&found->points, &size, &point, error))
            return false;
    }
    *next = i;
    for (size_t count = found->points.size / sizeof(ClockPoint); size > 0; size--)
        describe_point(streams, matches, (ClockPoint *)found->points.bytes + count - size);
    return scratch_append(&found->pairs, &pair, sizeof pair, error);
}

static bool find_hulls(void *context, size_t job, size_t worker, Error *error) {
    HullFinder *self = context;
    const Streams *streams = self->runner->streams;
    const uint32_t *first = self->matches->first;
    FoundHulls *found = &self->found[worker];
    found->points.size = found->pairs.size = 0;
    uint32_t next = first[streams_starting_from(streams, job * JOB_RECORDS)];
    for (uint32_t end = first[streams_starting_from(streams, (job + 1) * JOB_RECORDS)]; next < end;)
        if (!find_hull(self, found, &next, error))
            return false;
    return true;
}

static bool keep_hulls(void *context, size_t job, size_t worker, Error *error) {
    (void)job;
    const HullFinder *self = context;
    const FoundHulls *found = &self->found[worker];
    return scratch_append(&self->evidence->point_store, found->points.bytes, found->points.size,
                          error) &&
           scratch_append(&self->evidence->pair_store, found->pairs.bytes, found->pairs.size,
                          error);
}

static bool list_hulls(PassRunner *runner, const Matches *matches, ClockEvidence *evidence,
                       Error *error) {
    HullFinder finder = {runner, matches, evidence};
    bool ok = parallel_run_ordered(runner->streams->record_count / JOB_RECORDS + 1, runner->workers,
                                   find_hulls, keep_hulls, &finder, error);
    for (size_t worker = 0; worker < PARALLEL_MOST_WORKERS; worker++) {
        scratch_free(&finder.found[worker].points);
        scratch_free(&finder.found[worker].pairs);
    }
    return ok;
}

static bool list_calls(PassRunner *runner, const Instances *instances, Scratch *store,
                       Error *error) {
    const EventRecord *records = runner->streams->records;
    for (uint32_t i = 0; i < instances->call_count; i++) {
        const InstanceCall *call = &instances->calls[i];
        TimedCall timed = {records[call->entry].time,
                           call->is_dependent ? records[call->exit].time : 0,
                           records[call->entry].stream,
                           call->entry,
                           call->instance,
                           NOWHERE,
                           call->is_source,
                           call->is_dependent};
        if ((instances->items[call->instance].constrains &&
             !scratch_append(store, &timed, sizeof timed, error)) ||
            !runner_scan_scattered(runner, CLOCK_STAGE, i, instances->call_count, error))
            return false;
    }
    return true;
}

static bool link_calls(const Instances *instances, ClockEvidence *evidence, Error *error) {
    size_t count = evidence->call_store.size / sizeof(TimedCall);
    if (2 * count + evidence->point_count >= NOWHERE)
        return FAIL(error, "the trace has too many collective calls to repair its clocks: the "
                           "limit is about 2 billion; merge it with --clock none");
    if (!scratch_resize(&evidence->instance_store, instances->count * sizeof(TimedInstance), error))
        return false;
    evidence->calls = evidence->call_store.bytes;
    evidence->call_count = (uint32_t)count;
    evidence->instances = evidence->instance_store.bytes;
    for (uint32_t i = 0; i < instances->count; i++)
        evidence->instances[i] = (TimedInstance){NOWHERE, NOWHERE};
    for (uint32_t i = evidence->call_count; i-- > 0;) {
        TimedCall *call = &evidence->calls[i];
        TimedInstance *instance = &evidence->instances[call->instance];
        call->next = instance->first;
        instance->first = i;
        if (call->stream == instances->items[call->instance].anchor)
            instance->anchor = i;
    }
    return true;
}

bool clock_evidence_gather(PassRunner *runner, const Matches *matches, const Instances *instances,
                           ClockEvidence *evidence, Error *error) {
    Group *group = runner->group;
    EarlyInstances early;
    clock_evidence_free(evidence);
    if (!list_hulls(runner, matches, evidence, error) ||
        !list_calls(runner, instances, &evidence->call_store, error) ||
        !instances_check(runner, instances, (RecordTimes){runner->streams}, &early, error) ||
        !group_gather(group, &evidence->point_store, error) ||
        !group_gather(group, &evidence->pair_store, error) ||
        !group_gather(group, &evidence->call_store, error))
        return false;
    evidence->worst_instance = early.worst;
    evidence->points = evidence->point_store.bytes;
    evidence->point_count = evidence->point_store.size / sizeof(ClockPoint);
    evidence->pairs = evidence->pair_store.bytes;
    evidence->pair_count = evidence->pair_store.size / sizeof(PairTraffic);
    return !group_leads(group) || link_calls(instances, evidence, error);
}

void clock_evidence_free(ClockEvidence *evidence) {
    scratch_free(&evidence->point_store);
    scratch_free(&evidence->pair_store);
    scratch_free(&evidence->call_store);
    scratch_free(&evidence->instance_store);
    *evidence = (ClockEvidence){0};
}
