#include "predict/collective_steps.h"

#include "base/memory.h"
#include "model/collectives/collective_schedule.h"

#include <stdlib.h>

enum {
    /* So many messages are always listed. Past that, those of large collectives are summed. */
    LISTED_MESSAGES = 1 << 22,
    LISTED_PER_EVENT = 4,
    MOST_MESSAGES = 1 << 29,
};

typedef struct {
    const RecordedRun *run;
    Program *program;
    CollectiveCalls calls;
    Scheduler *scheduler;
    CollectivePart *parts;
    const CollectiveCall **call_of; /* by rank: its call of the current instance, or NULL */
} PartMaker;

/* The slot of a member that never called is zeroed. */
static bool was_called(const CollectiveInstance *instance, const CollectiveCall *call) {
    return call->exit > 0 || instance->finished == instance->size;
}

static bool append_to(PartMaker *self, Rank rank, StepKind kind, uint32_t subject, Error *error) {
    const CollectiveCall *call = self->call_of[rank];
    return !call ||
           program_append(self->program, &self->parts[call->number].steps, kind, subject, error);
}

/* A large message waits for its receiver, unless its sender had left before that one entered. */
static bool start_transfer(PartMaker *self, const Transfer *transfer, Error *error) {
    const CollectiveCall *from = self->call_of[transfer->source];
    const CollectiveCall *to = self->call_of[transfer->destination];
    bool is_large = transfer->bytes >= GREATER(self->program->protocol.rendezvous_bytes, 1);
    bool held = is_large && to && from->exit >= to->entry;
    Message message = {
        .source = transfer->source, .destination = transfer->destination, .bytes = transfer->bytes};
    self->parts[from->number].sends++;
    self->parts[from->number].bytes += (float)transfer->bytes;
    uint32_t number;
    return program_add_message(self->program, &message,
                               held ? MESSAGE_NEEDS_POST
                               : to ? 0
                                    : MESSAGE_BLOCKS_SENDER,
                               &number, error) &&
           (!held || append_to(self, transfer->destination, STEP_POST, number, error)) &&
           append_to(self, transfer->source, STEP_SEND, number, error);
}

/* Each member starts all its sends and receives of the round, and then waits for them. */
static bool add_round(PartMaker *self, const Transfer *transfers, size_t count, Error *error) {
    uint32_t number = (uint32_t)program_message_count(self->program);
    for (size_t i = 0; i < count; i++)
        if (!start_transfer(self, &transfers[i], error))
            return false;
    for (const Transfer *at = transfers; at < transfers + count; at++, number++)
        if (!append_to(self, at->destination, STEP_AWAIT_MESSAGE, number, error) ||
            (program_message(self->program, number)->flags &&
             !append_to(self, at->source, STEP_AWAIT_SENT, number, error)))
            return false;
    return true;
}

static bool add_messages(PartMaker *self, const CollectiveInstance *instance, Error *error) {
    const CollectiveCall *calls = collective_members(&self->calls, instance);
    const Transfer *transfers;
    size_t count;
    double bytes_before = self->program->bytes;
    bool ok = scheduler_list(self->scheduler, instance, &transfers, &count, error);
    for (uint32_t i = 0; i < instance->size; i++)
        self->call_of[calls[i].rank] = &calls[i];
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && transfers[end].round == transfers[first].round)
            end++;
        ok = add_round(self, transfers + first, end - first, error);
    }
    for (uint32_t i = 0; i < instance->size; i++)
        self->call_of[calls[i].rank] = NULL;
    const AlgorithmChoice *choice = &self->run->model->algorithms;
    if (choice->library == LIBRARY_GENERIC && !choice->named[instance->form.kind] &&
        instance->share_count == 0)
        self->program->gaps.guessed_bytes += self->program->bytes - bytes_before;
    return ok;
}

/* A member that left before the last one entered does not wait for it now. */
static bool add_synchronization(PartMaker *self, const CollectiveInstance *instance, Error *error) {
    const CollectiveCall *calls = collective_members(&self->calls, instance);
    Nanos last_entry = 0;
    for (uint32_t i = 0; i < instance->size; i++)
        last_entry = GREATER(last_entry, calls[i].entry);
    uint32_t signal;
    bool ok = program_add_signal(self->program, instance->size, &signal, error);
    for (const CollectiveCall *call = calls; ok && call < calls + instance->size; call++) {
        CollectivePart *part = &self->parts[call->number];
        bool waits =
            call->exit > last_entry || (call->exit == last_entry && call->entry < last_entry);
        part->own_time = call->exit - (waits ? last_entry : call->entry);
        ok = program_append(self->program, &part->steps, STEP_SIGNAL, signal, error) &&
             (!waits ||
              program_append(self->program, &part->steps, STEP_AWAIT_SIGNAL, signal, error));
    }
    return ok;
}

static bool is_modelled(const PartMaker *self, const CollectiveInstance *instance) {
    return self->run->model->wants_collectives && collective_has_traffic(instance);
}

static bool add_instance(PartMaker *self, const CollectiveInstance *instance, Error *error) {
    const CollectiveCall *calls = collective_members(&self->calls, instance);
    PartKind kind = instance->has_messages                ? PART_IN_TRACE
                    : instance->finished < instance->size ? PART_UNKNOWN
                    : is_modelled(self, instance)         ? PART_MODELLED
                                                          : PART_SYNCHRONIZES;
    bool lacks_traffic =
        kind != PART_MODELLED && instance->form.kind != COLLECTIVE_BARRIER &&
        (collective_has_traffic(instance) || !collective_is_accounted_for(&self->calls, instance));
    uint32_t entered = 0;
    for (uint32_t i = 0; i < instance->size; i++)
        entered += was_called(instance, &calls[i]);
    for (const CollectiveCall *call = calls; call < calls + instance->size; call++)
        if (was_called(instance, call))
            self->parts[call->number] =
                (CollectivePart){.exit = call->exit,
                                 .kind = (uint8_t)kind,
                                 .nonblocking = instance->form.nonblocking,
                                 .lacks_traffic = lacks_traffic,
                                 .all_entered = entered == instance->size && !instance->is_mixed};
    return kind == PART_MODELLED       ? add_messages(self, instance, error)
           : kind == PART_SYNCHRONIZES ? add_synchronization(self, instance, error)
                                       : true;
}

/* Makes the scheduler, and counts about how many messages it will give. */
static bool schedule(PartMaker *self, const Placement *sum_on, uint64_t *total, Error *error) {
    scheduler_free(self->scheduler);
    self->scheduler = scheduler_new(&self->calls, &self->run->model->algorithms, sum_on, error);
    *total = 0;
    for (size_t i = 0; self->scheduler && i < collective_instance_count(&self->calls); i++)
        if (is_modelled(self, collective_instance_at(&self->calls, i)))
            *total += scheduler_estimate(self->scheduler, collective_instance_at(&self->calls, i));
    return self->scheduler != NULL;
}

static bool choose_scheduler(PartMaker *self, Error *error) {
    uint64_t listed, summed;
    if (!schedule(self, NULL, &listed, error))
        return false;
    if (listed <= GREATER(LISTED_MESSAGES, self->calls.info->event_count * LISTED_PER_EVENT))
        return true;
    if (!schedule(self, &self->run->model->placement, &summed, error))
        return false;
    self->program->gaps.has_summed = summed < listed;
    return summed <= MOST_MESSAGES ||
           FAIL(error,
                "its collectives have more than 2^29 messages; merge a part of the run first");
}

bool collective_steps_make(const RecordedRun *run, Program *program, Scratch *parts, Error *error) {
    const TraceInfo *info = trace_info(run->trace);
    PartMaker self = {run, program,
                      .call_of = memory_new(info->rank_count, sizeof(CollectiveCall *), error)};
    bool ok = self.call_of &&
              scratch_resize(parts, info->collective_count * sizeof(CollectivePart), error) &&
              collective_calls_read(run->trace, false, run->progress, &self.calls, error) &&
              choose_scheduler(&self, error);
    self.parts = parts->bytes;
    size_t count = collective_instance_count(&self.calls);
    for (size_t i = 0; ok && i < count; i++)
        ok = progress_step(run->progress, "Modelling collectives", i, count, error) &&
             add_instance(&self, collective_instance_at(&self.calls, i), error);
    scheduler_free(self.scheduler);
    collective_calls_free(&self.calls);
    free(self.call_of);
    return ok;
}
