#include "merge/clocks/instances.h"

#include "base/memory.h"
#include "model/collective_matcher.h"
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
    InstanceCall *call; /* NULL once the thread has had another state */
    uint32_t depth;     /* of the regions that it has entered since */
} ThreadCall;

typedef struct {
    const TraceInfo *info;
    Streams *streams;
    Instances *instances;
    CollectiveMatcher matcher;
    CommInstances *comms; /* as in `info`, and one more for communicator 0 if that is not listed */
    ThreadCall *threads;  /* by thread */
} InstanceFinder;

/* Of the call that is entered at a record. */
static CommInstances *comm_of(const InstanceFinder *self, uint32_t entry) {
    const TraceInfo *info = self->info;
    const Communicator *comm = trace_info_comm(info, streams_envelope(self->streams, entry)->comm);
    return &self->comms[comm ? (size_t)(comm - info->comms) : info->comm_count];
}

/* A call ends at its thread's next state. But a state belongs to the whole rank, so while other
 * threads communicate this one may get none. The call then ends with its region. */
static void follow_call(ThreadCall *thread, const EventRecord *records, uint32_t at,
                        uint32_t last_state) {
    InstanceCall *call = thread->call;
    if (records[call->entry].stream != records[at].stream) {
        thread->call = NULL;
    } else if (records[at].kind == EVENT_STATE) {
        if (call->exit == NOWHERE || last_state == call->entry)
            call->exit = at;
        thread->call = NULL;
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
    if (!collective_matcher_add(&self->matcher, streams_envelope(self->streams, at)->comm,
                                (Rank)record->stream, &ordinal, error))
        return false;
    CommInstances *comm = comm_of(self, at);
    comm->concurrent |= ordinal > 0 && instances->calls[comm->last_call].exit == NOWHERE;
    comm->last_call = number;
    comm->count = GREATER(comm->count, ordinal + 1);
    streams_set_link(self->streams, at, number);
    instances->calls[number] = (InstanceCall){.entry = at, .exit = NOWHERE, .instance = ordinal};
    self->threads[streams_extra(self->streams, record).thread] =
        (ThreadCall){&instances->calls[number]};
    return true;
}

/* Calls on a communicator whose members are unknown are left out: its id may stand for several.
 * Communicator 0 need not be listed. */
static bool list_calls(InstanceFinder *self, PassRunner *runner, Error *error) {
    const Streams *streams = self->streams;
    uint32_t last_state = NOWHERE, open_count = 0;
    for (uint32_t at = 0; at < streams->first_record[streams->rank_count]; at++) {
        const EventRecord *record = &streams->records[at];
        if (!runner_scan(runner, "Finding collectives", at, streams->record_count, error))
            return false;
        bool is_state = record->kind == EVENT_STATE;
        if (open_count > 0 &&
            (is_state || record->kind == EVENT_ENTER || record->kind == EVENT_LEAVE)) {
            ThreadCall *thread = &self->threads[streams_extra(streams, record).thread];
            if (thread->call) {
                follow_call(thread, streams->records, at, last_state);
                open_count -= !thread->call;
            }
        }
        if (!is_state)
            continue;
        last_state = at;
        if (record->activity != ACTIVITY_COLLECTIVE ||
            collective_member_count(self->info, streams_envelope(streams, at)->comm) == 0)
            continue;
        if (!add_call(self, at, error))
            return false;
        open_count++;
    }
    return true;
}

/* Numbers the instances by communicator and then by ordinal, and links the calls of each. */
static bool link_calls(const InstanceFinder *self, Error *error) {
    Instances *instances = self->instances;
    for (size_t i = 0; i <= self->info->comm_count; i++) {
        self->comms[i].first = instances->count;
        instances->count += self->comms[i].count;
    }
    if (!scratch_resize(&instances->store, instances->count * sizeof(Instance), error))
        return false;
    instances->items = instances->store.bytes;
    for (uint32_t i = instances->call_count; i-- > 0;) {
        InstanceCall *call = &instances->calls[i];
        call->instance += comm_of(self, call->entry)->first;
        Instance *instance = &instances->items[call->instance];
        call->next = instance->size++ > 0 ? instance->first : NOWHERE;
        instance->first = instance->anchor = i;
    }
    return true;
}

/* Combines the calls' names, roots and sizes. False if they contradict each other. */
static bool agree_on(const Streams *streams, const Instances *instances, const Instance *instance,
                     Envelope *agreed) {
    *agreed = *streams_envelope(streams, instances->calls[instance->first].entry);
    for (uint32_t i = instance->first; i != NOWHERE; i = instances->calls[i].next) {
        const Envelope *own = streams_envelope(streams, instances->calls[i].entry);
        if (agreed->peer == RANK_NONE)
            agreed->peer = own->peer;
        if (own->name != agreed->name || (own->peer != RANK_NONE && own->peer != agreed->peer))
            return false;
        agreed->bytes |= own->bytes;
    }
    return true;
}

static void assign_roles(const TraceInfo *info, const Streams *streams, Instances *instances,
                         Instance *instance, const Envelope *agreed) {
    Span name = span_of(names_text(info->names, agreed->name));
    CollectiveKind kind = collective_kind(name);
    if (kind == COLLECTIVE_UNKNOWN || kind == COLLECTIVE_SCAN || instance->size < 2 ||
        (kind != COLLECTIVE_BARRIER && (agreed->bytes == 0 || collective_is_irregular(name))))
        return;
    bool from_root = kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_SCATTER;
    bool to_root = kind == COLLECTIVE_REDUCE || kind == COLLECTIVE_GATHER;
    instance->constrains = !from_root && !to_root;
    instance->shortest_call = NANOS_LIMIT;
    for (uint32_t i = instance->first; i != NOWHERE; i = instances->calls[i].next) {
        InstanceCall *call = &instances->calls[i];
        bool root =
            (from_root || to_root) && (Rank)streams->records[call->entry].stream == agreed->peer;
        call->is_source = !from_root || root;
        call->is_dependent = (!to_root || root) && call->exit != NOWHERE;
        if (call->is_dependent)
            instance->shortest_call =
                LESSER(instance->shortest_call, bounded_sum(streams->records[call->exit].time,
                                                            -streams->records[call->entry].time));
        instance->anchor = root ? i : instance->anchor;
        instance->constrains |= root;
    }
}

/* After the first instance whose calls disagree, the ranks are out of step for good. */
static void check_comm(const InstanceFinder *self, const CommInstances *comm) {
    Instance *first = self->instances->items + comm->first, *end = first + comm->count;
    uint32_t id = streams_envelope(self->streams, self->instances->calls[first->first].entry)->comm;
    uint32_t members = collective_member_count(self->info, id);
    Instance *instance = first;
    for (Envelope agreed; instance < end && instance->size <= members &&
                          agree_on(self->streams, self->instances, instance, &agreed);
         instance++)
        assign_roles(self->info, self->streams, self->instances, instance, &agreed);
    bool doubtful = instance < end || end[-1].size != first->size;
    for (instance = first; instance < end; instance++)
        instance->doubtful = doubtful;
}

bool instances_find(PassRunner *runner, const TraceInfo *info, Streams *streams,
                    Instances *instances, Error *error) {
    if (info->collective_count == 0)
        return true;
    InstanceFinder self = {info, streams, instances,
                           .comms = memory_new(info->comm_count + 1, sizeof(CommInstances), error),
                           .threads = memory_new(UINT16_MAX + 1, sizeof(ThreadCall), error)};
    bool ok = self.comms && self.threads &&
              scratch_resize(&instances->call_store, info->collective_count * sizeof(InstanceCall),
                             error);
    instances->calls = instances->call_store.bytes;
    ok = ok && list_calls(&self, runner, error) && link_calls(&self, error);
    for (size_t i = 0; ok && i <= info->comm_count; i++)
        if (self.comms[i].count > 0 && !self.comms[i].concurrent)
            check_comm(&self, &self.comms[i]);
    map_free(&self.matcher);
    free(self.threads);
    free(self.comms);
    return ok;
}

void instances_free(Instances *instances) {
    scratch_free(&instances->call_store);
    scratch_free(&instances->store);
}

Nanos instance_violation(const Instances *instances, const Instance *instance, RecordTimes times) {
    Nanos last_entry = INT64_MIN, first_exit = INT64_MAX;
    for (uint32_t i = instance->first; instance->constrains && i != NOWHERE;
         i = instances->calls[i].next) {
        const InstanceCall *call = &instances->calls[i];
        if (call->is_source)
            last_entry = GREATER(last_entry, time_at(times, call->entry));
        if (call->is_dependent)
            first_exit = LESSER(first_exit, time_at(times, call->exit));
    }
    return first_exit < last_entry ? bounded_sum(last_entry, -first_exit) : 0;
}
