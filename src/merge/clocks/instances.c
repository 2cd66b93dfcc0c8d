#include "merge/clocks/instances.h"

#include "base/memory.h"
#include "model/collectives/collective_matcher.h"
#include "trace/collective.h"

#include <stdlib.h>

/* The instances on one communicator. */
typedef struct {
    uint32_t first, count;
    uint32_t last_call; /* the latest that was listed */
    bool concurrent;    /* a rank was in two calls at once, so the id stands for several */
} CommInstances;

/* The collective call that a thread made last. */
typedef struct {
    uint32_t call;  /* plus 1; 0 once the thread has had another state */
    uint32_t depth; /* of the regions that it has entered since */
} LastCall;

/* What the calls of an instance say. Zeroed, it has no calls. */
typedef struct {
    uint32_t size, first_stream;
    NameId name; /* by the merged number */
    Rank root;
    uint8_t kind; /* CollectiveKind */
    bool irregular, has_bytes;
    bool differs;    /* they contradict each other */
    bool is_checked; /* they agree, and so do those of all earlier instances on the communicator */
} CallAgreement;

/* What follows from their roles. */
typedef struct {
    Nanos shortest_call;
    uint32_t sources, roots;
} CallRoles;

typedef struct {
    PassRunner *runner;
    const TraceInfo *info;
    const NameId *merged_names;
    Streams *streams;
    Instances *instances;
    CollectiveMatcher matcher;
    CommInstances *comms; /* as in `info`, and one more for communicator 0 if that is not listed */
    LastCall *threads;    /* by thread */
    Scratch agreements, roles; /* by instance */
} InstanceFinder;

/* Of the call that is entered at a record. */
static CommInstances *comm_of(const InstanceFinder *self, uint32_t entry) {
    const TraceInfo *info = self->info;
    const Communicator *comm = trace_info_comm(info, streams_comm(self->streams, entry));
    return &self->comms[comm ? (size_t)(comm - info->comms) : info->comm_count];
}

/* A call ends at its thread's next state. But a state belongs to the whole rank, so while other
 * threads communicate this one may get none. The call then ends with its region. */
static void follow_call(const InstanceFinder *self, LastCall *thread, uint32_t at,
                        uint32_t last_state) {
    const EventRecord *records = self->streams->records;
    InstanceCall *call = &self->instances->calls[thread->call - 1];
    if (records[call->entry].stream != records[at].stream) {
        thread->call = 0;
    } else if (records[at].kind == EVENT_STATE) {
        if (call->exit == NOWHERE || last_state == call->entry)
            call->exit = at;
        thread->call = 0;
    } else if (records[at].kind == EVENT_ENTER) {
        thread->depth++;
    } else if (call->exit == NOWHERE && thread->depth-- == 0) {
        call->exit = at;
    }
}

/* Leaves the call's ordinal on its communicator in `instance`. */
static bool add_call(InstanceFinder *self, uint32_t at, Error *error) {
    Instances *instances = self->instances;
    const EventRecord *record = &self->streams->records[at];
    uint32_t ordinal, number = instances->call_count++;
    if (!collective_matcher_add(&self->matcher, streams_comm(self->streams, at),
                                (Rank)record->stream, &ordinal, error) ||
        !scratch_extend(&instances->call_store, sizeof(InstanceCall), error))
        return false;
    instances->calls = instances->call_store.bytes;
    CommInstances *comm = comm_of(self, at);
    comm->concurrent |= ordinal > 0 && instances->calls[comm->last_call].exit == NOWHERE;
    comm->last_call = number;
    comm->count = GREATER(comm->count, ordinal + 1);
    streams_set_link(self->streams, at, number);
    instances->calls[number] = (InstanceCall){.entry = at, .exit = NOWHERE, .instance = ordinal};
    self->threads[streams_details(self->streams, record)->thread] = (LastCall){number + 1};
    return true;
}

/* Calls on a communicator whose members are unknown are left out: its id may stand for several.
 * Communicator 0 need not be listed. */
static bool list_calls(InstanceFinder *self, Error *error) {
    const Streams *streams = self->streams;
    uint32_t last_state = NOWHERE, open_count = 0;
    for (uint32_t at = 0; at < streams->first_record[streams->rank_count]; at++) {
        const EventRecord *record = &streams->records[at];
        if (!runner_scan(self->runner, "Finding collectives", at, streams->record_count, error))
            return false;
        bool is_state = record->kind == EVENT_STATE;
        if (open_count > 0 &&
            (is_state || record->kind == EVENT_ENTER || record->kind == EVENT_LEAVE)) {
            LastCall *thread = &self->threads[streams_details(streams, record)->thread];
            if (thread->call) {
                follow_call(self, thread, at, last_state);
                open_count -= !thread->call;
            }
        }
        if (!is_state)
            continue;
        last_state = at;
        if (record->activity != ACTIVITY_COLLECTIVE ||
            collective_member_count(self->info, streams_comm(streams, at)) == 0)
            continue;
        if (!add_call(self, at, error))
            return false;
        open_count++;
    }
    return true;
}

static void combine_comms(void *result, const void *item) {
    CommInstances *comm = result;
    const CommInstances *other = item;
    comm->count = GREATER(comm->count, other->count);
    comm->concurrent |= other->concurrent;
}

/* Numbers the instances by communicator and then by ordinal. */
static bool number_instances(InstanceFinder *self, Error *error) {
    Instances *instances = self->instances;
    Group *group = self->runner->group;
    instances->total_calls = instances->call_count;
    if (!group_sum(group, &instances->total_calls, 1, error) ||
        !group_reduce(group, self->comms, self->info->comm_count + 1, sizeof(CommInstances),
                      combine_comms, error))
        return false;
    uint64_t count = 0;
    for (size_t i = 0; i <= self->info->comm_count; i++) {
        self->comms[i].first = (uint32_t)count;
        count += self->comms[i].count;
    }
    if (count >= NOWHERE)
        return FAIL(error, "the trace has more collective operations than the limit of 2^32");
    instances->count = (uint32_t)count;
    bool ok = scratch_resize(&instances->store, count * sizeof(Instance), error) &&
              scratch_resize(&self->agreements, count * sizeof(CallAgreement), error) &&
              scratch_resize(&self->roles, count * sizeof(CallRoles), error);
    instances->items = instances->store.bytes;
    return ok;
}

static void combine_agreements(void *result, const void *item) {
    CallAgreement *agreed = result;
    const CallAgreement *other = item;
    if (agreed->size == 0 || other->size == 0) {
        *agreed = other->size == 0 ? *agreed : *other;
        return;
    }
    if (agreed->root == RANK_NONE)
        agreed->root = other->root;
    agreed->differs |= other->differs || other->name != agreed->name ||
                       (other->root != RANK_NONE && other->root != agreed->root);
    agreed->has_bytes |= other->has_bytes;
    agreed->size += other->size;
}

/* Combines the calls' names, roots and sizes. */
static bool compare_calls(InstanceFinder *self, Error *error) {
    const Instances *instances = self->instances;
    CallAgreement *agreements = self->agreements.bytes;
    for (uint32_t i = 0; i < instances->call_count; i++) {
        InstanceCall *call = &instances->calls[i];
        const EventRecord *record = &self->streams->records[call->entry];
        NameId name = streams_name(self->streams, record);
        CallAgreement own = {1, record->stream, self->merged_names[name],
                             streams_peer(self->streams, record),
                             .has_bytes = streams_bytes(self->streams, call->entry) != 0};
        call->instance += comm_of(self, call->entry)->first;
        if (agreements[call->instance].size == 0) {
            Span text = span_of(names_text(self->info->names, name));
            own.kind = (uint8_t)collective_kind(text);
            own.irregular = collective_is_irregular(text);
        }
        combine_agreements(&agreements[call->instance], &own);
        if (!runner_scan_scattered(self->runner, "Finding collectives", i, instances->call_count,
                                   error))
            return false;
    }
    return group_reduce(self->runner->group, agreements, instances->count, sizeof *agreements,
                        combine_agreements, error);
}

/* After the first instance whose calls disagree, the ranks are out of step for good. */
static void check_comm(const InstanceFinder *self, const CommInstances *comm, uint32_t id) {
    CallAgreement *first = (CallAgreement *)self->agreements.bytes + comm->first;
    CallAgreement *agreed = first, *end = first + comm->count;
    uint32_t members = collective_member_count(self->info, id);
    for (; agreed < end && agreed->size <= members && !agreed->differs; agreed++)
        agreed->is_checked = true;
    for (uint32_t i = 0; i < comm->count; i++)
        self->instances->items[comm->first + i].doubtful =
            agreed < end || end[-1].size != first->size;
}

static bool has_roles(const CallAgreement *agreed) {
    return agreed->is_checked && agreed->kind != COLLECTIVE_UNKNOWN &&
           agreed->kind != COLLECTIVE_SCAN && agreed->size >= 2 &&
           (agreed->kind == COLLECTIVE_BARRIER || (agreed->has_bytes && !agreed->irregular));
}

static void assign_role(const Streams *streams, const CallAgreement *agreed, InstanceCall *call,
                        CallRoles *roles) {
    const EventRecord *entry = &streams->records[call->entry];
    bool from_root = agreed->kind == COLLECTIVE_BROADCAST || agreed->kind == COLLECTIVE_SCATTER;
    bool to_root = agreed->kind == COLLECTIVE_REDUCE || agreed->kind == COLLECTIVE_GATHER;
    bool root = (from_root || to_root) && (Rank)entry->stream == agreed->root;
    call->is_source = !from_root || root;
    call->is_dependent = (!to_root || root) && call->exit != NOWHERE;
    if (call->is_dependent)
        roles->shortest_call = LESSER(roles->shortest_call,
                                      bounded_sum(streams->records[call->exit].time, -entry->time));
    roles->sources += call->is_source;
    roles->roots += root;
}

static void combine_roles(void *result, const void *item) {
    CallRoles *roles = result;
    const CallRoles *other = item;
    *roles = (CallRoles){LESSER(roles->shortest_call, other->shortest_call),
                         roles->sources + other->sources, roles->roots + other->roots};
}

/* Also links the calls of each instance. */
static bool assign_roles(InstanceFinder *self, Error *error) {
    const Instances *instances = self->instances;
    const CallAgreement *agreements = self->agreements.bytes;
    CallRoles *roles = self->roles.bytes;
    for (uint32_t i = 0; i < instances->count; i++) {
        instances->items[i].first = NOWHERE;
        roles[i].shortest_call = NANOS_LIMIT;
    }
    for (uint32_t i = instances->call_count; i-- > 0;) {
        InstanceCall *call = &instances->calls[i];
        Instance *instance = &instances->items[call->instance];
        if (has_roles(&agreements[call->instance]))
            assign_role(self->streams, &agreements[call->instance], call, &roles[call->instance]);
        instance->own_sources += call->is_source;
        call->next = instance->first;
        instance->first = i;
        if (!runner_scan_scattered(self->runner, "Finding collectives", instances->call_count - i,
                                   instances->call_count, error))
            return false;
    }
    if (!group_reduce(self->runner->group, roles, instances->count, sizeof *roles, combine_roles,
                      error))
        return false;
    for (uint32_t i = 0; i < instances->count; i++) {
        Instance *instance = &instances->items[i];
        const CallAgreement *agreed = &agreements[i];
        instance->anchor = roles[i].roots > 0 ? (uint32_t)agreed->root : agreed->first_stream;
        instance->sources = roles[i].sources;
        instance->shortest_call = roles[i].shortest_call;
        instance->constrains =
            has_roles(agreed) &&
            (roles[i].roots > 0 || !collective_has_root((CollectiveKind)agreed->kind));
    }
    return true;
}

bool instances_find(PassRunner *runner, const TraceInfo *info, const NameId *merged_names,
                    Streams *streams, Instances *instances, Error *error) {
    if (info->collective_count == 0)
        return true;
    InstanceFinder self = {runner,
                           info,
                           merged_names,
                           streams,
                           instances,
                           .comms = memory_new(info->comm_count + 1, sizeof(CommInstances), error),
                           .threads = memory_new(UINT16_MAX + 1, sizeof(LastCall), error)};
    bool ok = self.comms && self.threads && list_calls(&self, error) &&
              number_instances(&self, error) && compare_calls(&self, error);
    for (size_t i = 0; ok && i <= info->comm_count; i++)
        if (self.comms[i].count > 0 && !self.comms[i].concurrent)
            check_comm(&self, &self.comms[i], i < info->comm_count ? info->comms[i].id : 0);
    ok = ok && assign_roles(&self, error);
    map_free(&self.matcher);
    scratch_free(&self.agreements);
    scratch_free(&self.roles);
    free(self.threads);
    free(self.comms);
    return ok;
}

void instances_free(Instances *instances) {
    scratch_free(&instances->call_store);
    scratch_free(&instances->store);
}

typedef struct {
    Nanos last_entry, first_exit;
} CallExtremes;

static void combine_extremes(void *result, const void *item) {
    CallExtremes *extremes = result;
    const CallExtremes *other = item;
    *extremes = (CallExtremes){GREATER(extremes->last_entry, other->last_entry),
                               LESSER(extremes->first_exit, other->first_exit)};
}

static bool find_extremes(PassRunner *runner, const Instances *instances, RecordTimes times,
                          CallExtremes *extremes, Error *error) {
    for (uint32_t i = 0; i < instances->count; i++)
        extremes[i] = (CallExtremes){INT64_MIN, INT64_MAX};
    for (uint32_t i = 0; i < instances->call_count; i++) {
        const InstanceCall *call = &instances->calls[i];
        CallExtremes own = {call->is_source ? time_at(times, call->entry) : INT64_MIN,
                            call->is_dependent ? time_at(times, call->exit) : INT64_MAX};
        combine_extremes(&extremes[call->instance], &own);
        if (!runner_scan_scattered(runner, "Checking clocks", i, instances->call_count, error))
            return false;
    }
    return group_reduce(runner->group, extremes, instances->count, sizeof *extremes,
                        combine_extremes, error);
}

bool instances_check(PassRunner *runner, const Instances *instances, RecordTimes times,
                     EarlyInstances *early, Error *error) {
    Scratch store = {0};
    bool ok = scratch_resize(&store, instances->count * sizeof(CallExtremes), error) &&
              find_extremes(runner, instances, times, store.bytes, error);
    *early = (EarlyInstances){0};
    for (uint32_t i = 0; ok && i < instances->count; i++) {
        CallExtremes extremes = ((const CallExtremes *)store.bytes)[i];
        if (!instances->items[i].constrains || extremes.first_exit >= extremes.last_entry)
            continue;
        early->count++;
        early->doubtful += instances->items[i].doubtful;
        early->worst =
            GREATER(early->worst, bounded_sum(extremes.last_entry, -extremes.first_exit));
    }
    scratch_free(&store);
    return ok;
}
