#include "model/collectives/collective_calls.h"

#include "base/memory.h"
#include "model/collectives/collective_matcher.h"
#include "trace/scan.h"

#include <stdlib.h>

enum { EVENTS_PER_RELEASE = 1 << 20, SIFTED_PER_REPORT = 1 << 15 };

/* Calls are numbered from 1 here, so that 0 is none. */
typedef struct {
    uint64_t current; /* the call that the rank is in */
    uint64_t started; /* a non-blocking call with no request, which the next wait completes */
    uint16_t thread;
    bool has_request, waits;
} CallsOfRank;

typedef struct {
    CollectiveCalls *out;
    CollectiveForm *forms; /* by NameId */
    CallsOfRank *ranks;
    CollectiveMatcher matcher;
    Map positions;      /* by communicator and rank, for the communicators in `placed` */
    Map placed;         /* a set */
    Map open;           /* by instance key: its position, from 1 */
    Map requests;       /* by rank and request: a call */
    Map started_before; /* by call with no request: the rank's one before it */
    uint64_t states;
    bool found_traffic;
} CallReader;

bool collective_has_traffic(const CollectiveInstance *instance) {
    CollectiveKind kind = instance->form.kind;
    if (instance->finished < instance->size || instance->is_mixed || instance->has_messages)
        return false;
    if (instance->is_alone || kind == COLLECTIVE_UNKNOWN)
        return instance->share_count > 0;
    bool exchanges = kind == COLLECTIVE_ALLGATHER || kind == COLLECTIVE_REDUCE_SCATTER ||
                     (kind == COLLECTIVE_ALLTOALL && instance->share_count == 0);
    return instance->size > 1 && (!exchanges || instance->size <= MOST_EXCHANGING_MEMBERS) &&
           (instance->has_bytes || instance->share_count > 0 || kind == COLLECTIVE_BARRIER);
}

/* A trace that names its library has every size, so there a size of 0 means no data. */
bool collective_is_accounted_for(const CollectiveCalls *calls, const CollectiveInstance *instance) {
    bool is_empty = calls->info->mpi && !instance->has_bytes && instance->share_count == 0;
    return collective_has_traffic(instance) || instance->has_messages || is_empty ||
           (instance->size == 1 && !instance->is_alone &&
            instance->form.kind != COLLECTIVE_UNKNOWN);
}

static CollectiveCall *call_at(const CallReader *self, uint64_t number) {
    return (CollectiveCall *)self->out->calls.bytes + (number - 1);
}

static CollectiveInstance *instance_of(const CallReader *self, uint64_t call) {
    return collective_instance_at(self->out, call_at(self, call)->instance);
}

static void finish_call(CallReader *self, uint64_t call, Nanos time) {
    CollectiveInstance *instance = instance_of(self, call);
    call_at(self, call)->exit = time;
    instance->finished++;
    self->found_traffic |= collective_has_traffic(instance);
}

/* The rank's position in the event's communicator, or UINT64_MAX. */
static bool find_position(CallReader *self, const Event *event, uint64_t *position, Error *error) {
    const Communicator *comm = trace_info_comm(self->out->info, event->comm);
    *position = event->comm == 0 ? (uint64_t)event->rank : UINT64_MAX;
    if (!comm)
        return true;
    uint64_t high = (uint64_t)comm->id << 32;
    if (!map_find(&self->placed, comm->id)) {
        for (uint32_t i = 0; i < comm->size; i++)
            if (!map_put(&self->positions, high | (uint32_t)comm->members[i], i, error))
                return false;
        if (!map_insert(&self->placed, comm->id, error))
            return false;
    }
    const uint64_t *found = map_find(&self->positions, high | (uint32_t)event->rank);
    *position = found ? *found : UINT64_MAX;
    return true;
}

/* Adds an instance with room for all its calls; `members` is 0 for a call alone. */
static bool add_instance(CallReader *self, const Event *event, uint32_t members, Error *error) {
    Scratch *calls = &self->out->calls;
    CollectiveInstance instance = {.first_call = calls->size / sizeof(CollectiveCall),
                                   .size = members ? members : 1,
                                   .comm = event->comm,
                                   .form = self->forms[event->name],
                                   .is_alone = members == 0};
    return scratch_resize(calls, calls->size + instance.size * sizeof(CollectiveCall), error) &&
           scratch_append(&self->out->instances, &instance, sizeof instance, error);
}

/* Gives the position of the call's instance from 1, or 0 if the trace has too few calls left to
 * complete one. That bounds the memory where most members never call. */
static bool find_instance(CallReader *self, const Event *event, uint64_t *found, Error *error) {
    const TraceInfo *info = self->out->info;
    uint32_t ordinal, members = collective_member_count(info, event->comm);
    if (!collective_matcher_add(&self->matcher, event->comm, event->rank, &ordinal, error))
        return false;
    uint64_t key = collective_instance_key(event->comm, ordinal);
    const uint64_t *known = map_find(&self->open, key);
    *found = known ? *known : 0;
    if (known || self->out->calls.size / sizeof(CollectiveCall) > 2 * info->collective_count)
        return true;
    *found = collective_instance_count(self->out) + 1;
    return add_instance(self, event, members, error) && map_put(&self->open, key, *found, error);
}

static bool begin_call(CallReader *self, const Event *event, Error *error) {
    uint64_t position, found = collective_instance_count(self->out) + 1, number = self->states++;
    if (!find_position(self, event, &position, error) ||
        !(position == UINT64_MAX ? add_instance(self, event, 0, error)
                                 : find_instance(self, event, &found, error)))
        return false;
    if (found == 0)
        return true;
    CollectiveInstance *instance = collective_instance_at(self->out, found - 1);
    CollectiveForm form = self->forms[event->name];
    instance->is_mixed |= form.kind != instance->form.kind;
    instance->has_bytes |= event->bytes > 0;
    CallsOfRank *rank = &self->ranks[event->rank];
    rank->current = instance->first_call + (instance->is_alone ? 0 : position) + 1;
    rank->thread = event->thread;
    rank->has_request = false;
    *call_at(self, rank->current) = (CollectiveCall){
        event->time, NANOS_NEVER, event->bytes, number, 0, found - 1, event->rank, event->peer};
    return true;
}

static bool end_state(CallReader *self, CallsOfRank *rank, Nanos time, Error *error) {
    uint64_t call = rank->current;
    rank->current = 0;
    while (rank->waits && rank->started) {
        finish_call(self, rank->started, time);
        map_remove(&self->started_before, rank->started, &rank->started);
    }
    if (call == 0 || rank->has_request)
        return true;
    if (!instance_of(self, call)->form.nonblocking) {
        finish_call(self, call, time);
        return true;
    }
    uint64_t before = rank->started;
    rank->started = call;
    return map_put(&self->started_before, call, before, error);
}

static bool add_share(CallReader *self, uint64_t number, const Event *event, Error *error) {
    CollectiveCall *call = call_at(self, number);
    CollectiveShare share = {event->bytes, call->last_share, event->peer};
    call->last_share = self->out->shares.size / sizeof share + 1;
    instance_of(self, number)->share_count++;
    return scratch_append(&self->out->shares, &share, sizeof share, error);
}

static uint64_t request_key(const CallReader *self, const Event *event) {
    return event->request * self->out->info->rank_count + (uint32_t)event->rank;
}

static bool take_event(CallReader *self, const Event *event, Error *error) {
    CallsOfRank *rank = &self->ranks[event->rank];
    bool has_request = (event->flags & EVENT_HAS_REQUEST) && event->id == MESSAGE_NONE;
    uint64_t call;
    switch (event->kind) {
    case EVENT_STATE:
        if (!end_state(self, rank, event->time, error))
            return false;
        rank->waits = event->activity == ACTIVITY_WAIT;
        return event->activity != ACTIVITY_COLLECTIVE || begin_call(self, event, error);
    case EVENT_SHARE:
        return !rank->current || event->peer < 0 || add_share(self, rank->current, event, error);
    case EVENT_SEND:
        /* Our collector, which names the library, never sees the messages inside a call. */
        if (rank->current && event->thread == rank->thread && !self->out->info->mpi)
            instance_of(self, rank->current)->has_messages = true;
        return true;
    case EVENT_POST:
        if (!has_request || !rank->current || rank->has_request ||
            !instance_of(self, rank->current)->form.nonblocking)
            return true;
        rank->has_request = true;
        return map_put(&self->requests, request_key(self, event), rank->current, error);
    case EVENT_SENT:
        if (has_request && map_remove(&self->requests, request_key(self, event), &call))
            finish_call(self, call, event->time);
        return true;
    default:
        return true;
    }
}

static bool take_any_event(CallReader *self, const Event *event, Error *error) {
    if (event->rank >= 0)
        return take_event(self, event, error);
    self->states += event->kind == EVENT_STATE && event->activity == ACTIVITY_COLLECTIVE;
    return true;
}

static bool reader_init(CallReader *self, CollectiveCalls *calls, Error *error) {
    const TraceInfo *info = calls->info;
    *self = (CallReader){calls, memory_new(names_count(info->names), sizeof *self->forms, error),
                         memory_new(info->rank_count, sizeof *self->ranks, error)};
    for (NameId name = 0; self->forms && name < names_count(info->names); name++)
        self->forms[name] = collective_form(span_of(names_text(info->names, name)));
    return self->forms && self->ranks;
}

static void reader_free(CallReader *self) {
    Map *maps[] = {&self->matcher, &self->positions, &self->placed,
                   &self->open,    &self->requests,  &self->started_before};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    free(self->forms);
    free(self->ranks);
}

bool collective_calls_read(const Trace *trace, bool stop_at_first, const Progress *progress,
                           CollectiveCalls *calls, Error *error) {
    *calls = (CollectiveCalls){.info = trace_info(trace)};
    if (calls->info->collective_count == 0)
        return true;
    CallReader self;
    bool ok = reader_init(&self, calls, error);
    Scan scan = {trace, progress, "Finding collectives"};
    for (const Event *event; ok && !(stop_at_first && self.found_traffic) &&
                             (event = scan_next(&scan, NANOS_NEVER, error));) {
        ok = take_any_event(&self, event, error);
        if (scan.position % EVENTS_PER_RELEASE == 0)
            trace_release(trace);
    }
    reader_free(&self);
    return scan_end(&scan) && ok;
}

bool collective_calls_of_sifted(const TraceInfo *info, const Scratch *events,
                                const Progress *progress, CollectiveCalls *calls, Error *error) {
    *calls = (CollectiveCalls){.info = info};
    CallReader self;
    bool ok = reader_init(&self, calls, error);
    size_t count = events->size / sizeof(Event);
    for (size_t i = 0; ok && i < count; i++) {
        ok = take_any_event(&self, (const Event *)events->bytes + i, error) &&
             (i % SIFTED_PER_REPORT != 0 ||
              progress_step(progress, "Finding collectives", i, count, error));
        if (i % SIFTED_PER_REPORT == 0)
            scratch_release(events);
    }
    reader_free(&self);
    return ok;
}

bool collective_sieve_suits(const TraceInfo *info) {
    for (NameId name = 0; name < names_count(info->names); name++)
        if (collective_form(span_of(names_text(info->names, name))).nonblocking)
            return false;
    return true;
}

bool collective_sieve_init(CollectiveSieve *sieve, const TraceInfo *info, Error *error) {
    *sieve = (CollectiveSieve){info->rank_count,
                               memory_new((size_t)info->rank_count + 1, sizeof(bool), error)};
    return sieve->is_outside != NULL;
}

bool collective_sieve_add(CollectiveSieve *sieve, const Event *events, size_t count, Error *error) {
    for (const Event *event = events; event < events + count; event++) {
        bool *is_outside = &sieve->is_outside[rank_number(event->rank, sieve->rank_count)];
        if (*is_outside && event->activity != ACTIVITY_COLLECTIVE)
            continue;
        if (event->kind == EVENT_STATE)
            *is_outside = event->activity != ACTIVITY_COLLECTIVE;
        else if (event->kind != EVENT_SHARE && event->kind != EVENT_SEND)
            continue;
        if (!scratch_append(&sieve->events, event, sizeof *event, error))
            return false;
    }
    return true;
}

void collective_sieve_free(CollectiveSieve *sieve) {
    free(sieve->is_outside);
    scratch_free(&sieve->events);
    sieve->is_outside = NULL;
}

void collective_calls_free(CollectiveCalls *calls) {
    scratch_free(&calls->instances);
    scratch_free(&calls->calls);
    scratch_free(&calls->shares);
}
