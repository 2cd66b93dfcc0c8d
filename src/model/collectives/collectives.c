#include "model/collectives/collectives.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "model/collectives/collective_schedule.h"

#include <stdlib.h>

enum {
    /* So many messages are always listed. A filter tests single messages, so with one it is more.
     */
    LISTED_MESSAGES = 1 << 19,
    LISTED_WITH_FILTER = 1 << 24,
    EVENTS_PER_LISTED_MESSAGE = 8,
    INSTANCES_PER_REPORT = 1 << 6,
    LATENCY_AS_BYTES = 4096, /* what a round costs besides its bytes */
};

/* A rank's part in the current instance. */
typedef struct {
    Nanos ready;      /* when it can start the current round */
    Nanos next_ready; /* the same for the round after */
    Nanos exit;
    uint64_t sent, received; /* in the round that is being weighed */
} RankProgress;

typedef struct {
    const Model *model;
    double nanos_per_byte;
    CollectiveCalls calls;
    Scheduler *scheduler;
    RankProgress *ranks;
    Scratch weights;  /* a double for each round of the current instance */
    Nanos last_entry; /* of its members */
    Scratch *messages;
    uint64_t per_sum; /* how many messages make one, on average; 1 if they are not summed */
    Map sums;         /* by source and destination: the position of an open sum, from 1 */
    uint64_t summed;  /* messages in those */
    bool has_sums;    /* of any kind, also the scheduler's */
} Expansion;

static size_t round_length(const Transfer *transfers, size_t count) {
    size_t length = 1;
    while (length < count && transfers[length].round == transfers->round)
        length++;
    return length;
}

/* A round takes as long as its busiest rank needs. */
static double weigh_round(Expansion *self, const Transfer *transfers, size_t count) {
    uint64_t most = 0;
    for (const Transfer *at = transfers; at < transfers + count; at++) {
        uint64_t sent = self->ranks[at->source].sent += at->bytes;
        uint64_t received = self->ranks[at->destination].received += at->bytes;
        most = GREATER(most, GREATER(sent, received));
    }
    for (const Transfer *at = transfers; at < transfers + count; at++)
        self->ranks[at->source].sent = self->ranks[at->destination].received = 0;
    return (double)most + LATENCY_AS_BYTES;
}

/* A message leaves when both ends are ready. It takes `share` of the time that both have left in
 * their calls, not counting a wait for the last member, and at least what the link needs if the
 * calls last that long. If they have no time in common, it goes in the sender's time alone. */
static TimeRange time_message(Expansion *self, const Transfer *transfer, double share) {
    RankProgress *from = &self->ranks[transfer->source], *to = &self->ranks[transfer->destination];
    Nanos start = GREATER(from->ready, to->ready), limit = LESSER(from->exit, to->exit);
    if (limit <= start) {
        limit = from->exit;
        start = LESSER(from->ready, limit);
    }
    Nanos working = self->last_entry < limit ? GREATER(start, self->last_entry) : start;
    double least = (double)transfer->bytes * self->nanos_per_byte;
    double length = GREATER((double)(limit - working) * share, least);
    Nanos room = GREATER(limit, to->exit) - start;
    Nanos end = start + (length < (double)room ? (Nanos)length : room);
    from->next_ready = GREATER(from->next_ready, end);
    to->next_ready = GREATER(to->next_ready, end);
    return (TimeRange){start, end};
}

/* A sum starts with its first message, and lasts as long as all of them together. */
static bool add_message(Expansion *self, ModelledMessage message, Error *error) {
    size_t count = self->messages->size / sizeof message;
    if (self->model->filter || self->model->cut) {
        Message whole = collectives_message(&message);
        if (whole.send < self->model->range.from || whole.send > self->model->range.to ||
            (self->per_sum > 1 && !model_accepts(self->model, &whole)))
            return true;
    }
    if (self->per_sum > 1) {
        uint64_t pair = (uint64_t)message.source << 32 | (uint32_t)message.destination;
        uint64_t *position = map_insert(&self->sums, pair, error);
        if (!position)
            return false;
        self->summed++;
        if (*position > 0) {
            ModelledMessage *sum = (ModelledMessage *)self->messages->bytes + (*position - 1);
            Nanos end = sum->end + (message.end - message.send);
            sum->end = LESSER(end, GREATER(sum->end, message.end));
            sum->bytes += message.bytes;
            return true;
        }
        *position = count + 1;
    }
    message.order = (uint32_t)count;
    return scratch_append(self->messages, &message, sizeof message, error);
}

static bool add_round(Expansion *self, uint32_t comm, const Transfer *transfers, size_t count,
                      double share, Error *error) {
    for (const Transfer *at = transfers; at < transfers + count; at++) {
        TimeRange time = time_message(self, at, share);
        ModelledMessage message = {time.from,  time.to,         at->bytes,
                                   at->source, at->destination, comm};
        if (!add_message(self, message, error))
            return false;
    }
    for (const Transfer *at = transfers; at < transfers + count; at++) {
        self->ranks[at->source].ready = self->ranks[at->source].next_ready;
        self->ranks[at->destination].ready = self->ranks[at->destination].next_ready;
    }
    return true;
}

/* A peer whose own call is not known is taken to be there for as long as the sender is. */
static void enter_ranks(Expansion *self, const CollectiveInstance *instance,
                        const Transfer *transfers, size_t count) {
    const CollectiveCall *calls = collective_members(&self->calls, instance);
    for (size_t i = 0; instance->share_count > 0 && i < count; i++)
        self->ranks[transfers[i].destination] = (RankProgress){0, 0, calls->exit};
    self->last_entry = 0;
    for (const CollectiveCall *call = calls; call < calls + instance->size; call++) {
        self->ranks[call->rank] = (RankProgress){call->entry, call->entry, call->exit};
        self->last_entry = GREATER(self->last_entry, call->entry);
    }
}

static bool expand_instance(Expansion *self, const CollectiveInstance *instance, Error *error) {
    const Transfer *transfers;
    size_t count;
    if (!scheduler_list(self->scheduler, instance, &transfers, &count, error))
        return false;
    enter_ranks(self, instance, transfers, count);
    double left = 0;
    self->weights.size = 0;
    for (size_t i = 0, length; i < count; i += length) {
        length = round_length(transfers + i, count - i);
        double weight = weigh_round(self, transfers + i, length);
        left += weight;
        if (!scratch_append(&self->weights, &weight, sizeof weight, error))
            return false;
    }
    const double *weight = self->weights.bytes;
    for (size_t i = 0, length; i < count; i += length, left -= *weight++) {
        length = round_length(transfers + i, count - i);
        if (!add_round(self, instance->comm, transfers + i, length, *weight / left, error))
            return false;
    }
    if (self->summed > 0 && self->summed / self->per_sum >= self->sums.count) {
        map_clear(&self->sums);
        self->summed = 0;
    }
    return true;
}

static bool is_wanted(const Expansion *self, const CollectiveInstance *instance) {
    if (!collective_has_traffic(instance))
        return false;
    const CollectiveCall *calls = collective_members(&self->calls, instance);
    bool has_begun = false, goes_on = false;
    for (uint32_t i = 0; i < instance->size && !(has_begun && goes_on); i++) {
        has_begun |= calls[i].entry <= self->model->range.to;
        goes_on |= calls[i].exit >= self->model->range.from;
    }
    return has_begun && goes_on;
}

/* Makes the scheduler, and finds by how much its messages pass the number that are listed. */
static bool plan_sums(Expansion *self, const Placement *sum_on, Error *error) {
    scheduler_free(self->scheduler);
    self->scheduler = scheduler_new(&self->calls, &self->model->algorithms, sum_on, error);
    uint64_t total = 0, listed = self->model->filter ? LISTED_WITH_FILTER : LISTED_MESSAGES;
    listed = GREATER(listed, self->calls.info->event_count / EVENTS_PER_LISTED_MESSAGE);
    for (size_t i = 0; self->scheduler && i < collective_instance_count(&self->calls); i++)
        if (is_wanted(self, collective_instance_at(&self->calls, i)))
            total += scheduler_estimate(self->scheduler, collective_instance_at(&self->calls, i));
    self->per_sum = total / listed + 1;
    self->has_sums = sum_on != NULL;
    return self->scheduler != NULL;
}

static int compare_messages(const void *a, const void *b) {
    const ModelledMessage *first = a, *second = b;
    int order = COMPARED(first->send, second->send);
    return order ? order : COMPARED(first->order, second->order);
}

static bool expand_all(Expansion *self, const Progress *progress, Error *error) {
    if (!plan_sums(self, NULL, error) ||
        (self->per_sum > 1 && !plan_sums(self, &self->model->placement, error)))
        return false;
    size_t count = collective_instance_count(&self->calls);
    for (size_t i = 0; i < count; i++) {
        const CollectiveInstance *instance = collective_instance_at(&self->calls, i);
        if (((i % INSTANCES_PER_REPORT == 0 || instance->size > LEAST_SUMMED_MEMBERS) &&
             !progress_step(progress, "Modelling collectives", i, count, error)) ||
            (is_wanted(self, instance) && !expand_instance(self, instance, error)))
            return false;
    }
    if (self->messages->size)
        qsort(self->messages->bytes, self->messages->size / sizeof(ModelledMessage),
              sizeof(ModelledMessage), compare_messages);
    return true;
}

static uint8_t *find_accounted_for(const CollectiveCalls *calls, Error *error) {
    uint8_t *bits = memory_new(accounted_bits_size(calls->info), 1, error);
    for (size_t i = 0; bits && i < collective_instance_count(calls); i++) {
        const CollectiveInstance *instance = collective_instance_at(calls, i);
        const CollectiveCall *first = collective_members(calls, instance);
        bool accounted = collective_is_accounted_for(calls, instance);
        /* The slot of a member that never called is zeroed, and so has no exit. */
        for (const CollectiveCall *call = first; accounted && call < first + instance->size; call++)
            if (call->exit > 0 && call->number < calls->info->collective_count)
                bits[call->number / 8] |= (uint8_t)(1U << call->number % 8);
    }
    return bits;
}

bool collectives_model(const Trace *trace, const Scratch *sifted, const Model *model,
                       double bandwidth, const Progress *progress, ModelledCollectives *result,
                       Error *error) {
    Expansion self = {
        .model = model,
        .nanos_per_byte = bandwidth > 0 ? 1e9 / bandwidth : 0,
        .ranks = memory_new(trace_info(trace)->rank_count, sizeof *self.ranks, error),
        .messages = &result->messages,
    };
    bool ok = self.ranks &&
              (sifted ? collective_calls_of_sifted(trace_info(trace), sifted, progress, &self.calls,
                                                   error)
                      : collective_calls_read(trace, false, progress, &self.calls, error)) &&
              expand_all(&self, progress, error) &&
              (result->accounted_for = find_accounted_for(&self.calls, error));
    result->summed = self.has_sums;
    scheduler_free(self.scheduler);
    collective_calls_free(&self.calls);
    scratch_free(&self.weights);
    map_free(&self.sums);
    free(self.ranks);
    return ok;
}

bool collectives_settle(const Trace *trace, const Progress *progress, Model *model, Error *error) {
    if (!model->model_collectives)
        return true;
    CollectiveCalls calls;
    bool ok = collective_calls_read(trace, true, progress, &calls, error), any = false;
    for (size_t i = 0; !any && i < collective_instance_count(&calls); i++)
        any = collective_has_traffic(collective_instance_at(&calls, i));
    collective_calls_free(&calls);
    model->model_collectives = any;
    model->key = model_key(model);
    return ok;
}

uint8_t *collectives_accounted_for(const Trace *trace, const Progress *progress, Error *error) {
    CollectiveCalls calls;
    uint8_t *bits = collective_calls_read(trace, false, progress, &calls, error)
                        ? find_accounted_for(&calls, error)
                        : NULL;
    collective_calls_free(&calls);
    return bits;
}

Message collectives_message(const ModelledMessage *modelled) {
    return (Message){
        .id = MESSAGE_NONE,
        .source = modelled->source,
        .destination = modelled->destination,
        .tag = MODELLED_TAG,
        .comm = modelled->comm,
        .bytes = modelled->bytes,
        .send = modelled->send,
        .arrive = NANOS_NEVER,
        .receive = modelled->end,
    };
}
