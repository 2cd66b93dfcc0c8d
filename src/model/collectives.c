#include "model/collectives.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "model/collective_algorithms.h"
#include "model/collective_matcher.h"

#include <stdlib.h>

enum { EVENTS_PER_REPORT = 1 << 15 };

typedef struct {
    Nanos entry, exit;
    uint64_t bytes;
    uint32_t comm, ordinal; /* these identify its instance */
    Rank rank, root;
    NameId name;
} RecordedCall;

typedef struct {
    uint64_t bytes;
    uint32_t blocks;
} Gathered;

/* One rank's part in the current instance. */
typedef struct {
    const RecordedCall *call;
    Nanos ready;              /* when it can start the next round */
    Nanos next_ready;         /* the same for the round after */
    uint64_t block;           /* bytes: its own share of the data */
    Gathered held, next_held; /* of a gather or an allgather, for the same two rounds */
} ModelledMember;

typedef struct {
    const TraceInfo *info;
    const Progress *progress;
    Scratch calls;      /* those that ended */
    RecordedCall *open; /* by rank; its entry is NANOS_NEVER outside a call */
    CollectiveMatcher matcher;
    uint64_t *latest;        /* by rank: the position of its call in the current instance */
    ModelledMember *members; /* from the root on */
    Scratch *messages;
    size_t done; /* calls */
} Expansion;

static bool take_state(Expansion *self, const Event *event, Error *error) {
    RecordedCall *open = &self->open[event->rank];
    open->exit = event->time;
    if (open->entry != NANOS_NEVER && !scratch_append(&self->calls, open, sizeof *open, error))
        return false;
    open->entry = NANOS_NEVER;
    if (event->activity != ACTIVITY_COLLECTIVE)
        return true;
    *open = (RecordedCall){event->time, 0,           event->bytes, event->comm,
                           0,           event->rank, event->peer,  event->name};
    return collective_matcher_add(&self->matcher, event->comm, event->rank, &open->ordinal, error);
}

static bool read_calls(Expansion *self, EventReader *events, Error *error) {
    for (uint32_t rank = 0; rank < self->info->rank_count; rank++)
        self->open[rank].entry = NANOS_NEVER;
    const Event *event;
    Next next;
    for (uint64_t i = 0; (next = event_reader_next(events, &event, error)) == NEXT_ITEM; i++)
        if ((i % EVENTS_PER_REPORT == 0 && !progress_step(self->progress, "Finding collectives", i,
                                                          self->info->event_count, error)) ||
            (event->kind == EVENT_STATE && event->rank >= 0 && !take_state(self, event, error)))
            return false;
    return next == NEXT_END;
}

static uint64_t instance_of(const RecordedCall *call) {
    return collective_instance_key(call->comm, call->ordinal);
}

static int compare_calls(const void *a, const void *b) {
    const RecordedCall *first = a, *second = b;
    int order = COMPARED(instance_of(first), instance_of(second));
    return order ? order : COMPARED(first->rank, second->rank);
}

static int compare_messages(const void *a, const void *b) {
    const ModelledMessage *first = a, *second = b;
    int order = COMPARED(first->send, second->send);
    return order ? order : COMPARED(first->order, second->order);
}

/* The root that the calls name. TAU names none, but has sizes only at the root of a gather or a
 * scatterv, so failing that it is the only member that has a size. */
static Rank find_root(const RecordedCall *calls, uint32_t size) {
    Rank sized = RANK_NONE;
    uint32_t sized_count = 0;
    for (uint32_t i = 0; i < size; i++) {
        if (calls[i].root >= 0)
            return calls[i].root;
        sized = calls[i].bytes > 0 ? calls[i].rank : sized;
        sized_count += calls[i].bytes > 0;
    }
    return sized_count == 1 ? sized : RANK_NONE;
}

/* Puts the calls in the communicator's order, starting at the root. False if one is missing, or the
 * members are unknown. */
static bool order_members(Expansion *self, const RecordedCall *calls, uint32_t size,
                          CollectiveKind kind) {
    const Communicator *comm = trace_info_comm(self->info, calls->comm);
    if (size != collective_member_count(self->info, calls->comm))
        return false;
    Rank root = collective_has_root(kind) ? find_root(calls, size) : RANK_NONE;
    for (uint32_t i = 0; i < size; i++)
        self->latest[calls[i].rank] = i;
    uint32_t first = 0;
    for (uint32_t i = 0; i < size; i++)
        first = (comm ? comm->members[i] : calls[i].rank) == root ? i : first;
    for (uint32_t i = 0; i < size; i++) {
        Rank rank = comm ? comm->members[i] : calls[i].rank;
        if (rank < 0 || (uint32_t)rank >= self->info->rank_count || self->latest[rank] >= size ||
            calls[self->latest[rank]].rank != rank)
            return false;
        const RecordedCall *call = &calls[self->latest[rank]];
        self->members[(i + size - first) % size] = (ModelledMember){call, call->entry, call->entry};
    }
    return true;
}

/* The block of a member that records no size. The root of a scatter records the size of all blocks,
 * except in a regular scatter that names no root, as in TAU, where it records one block. */
static uint64_t root_block(const RecordedCall *root, CollectiveKind kind, bool irregular,
                           uint32_t size) {
    bool gives_all = kind == COLLECTIVE_SCATTER && (irregular || root->root >= 0);
    return gives_all ? root->bytes / size : root->bytes;
}

/* formats/mpi/collective_bytes.h says what a call's bytes are. In a v form that names its root,
 * a size of 0 is an empty block. In other operations with a root it was not recorded. */
static void find_blocks(Expansion *self, CollectiveKind kind, bool irregular, uint32_t size) {
    const RecordedCall *root = self->members[0].call;
    for (ModelledMember *member = self->members; member < self->members + size; member++) {
        const RecordedCall *call = member->call;
        member->block = call->bytes;
        if (kind == COLLECTIVE_BARRIER)
            member->block = 0;
        else if (kind == COLLECTIVE_ALLTOALL || kind == COLLECTIVE_REDUCE_SCATTER)
            member->block /= size;
        else if (call->bytes == 0 && collective_has_root(kind) && !(irregular && call->root >= 0))
            member->block = root_block(root, kind, irregular, size);
        member->held = member->next_held = (Gathered){member->block, 1};
    }
}

/* The bytes of a transfer, whose blocks the receiver of a gather or an allgather then holds. */
static uint64_t transfer_bytes(CollectiveKind kind, const ModelledMember *from, ModelledMember *to,
                               uint32_t blocks) {
    uint64_t bytes = 0;
    switch (kind) {
    case COLLECTIVE_BROADCAST:
        return to->block;
    case COLLECTIVE_SCATTER:
        for (uint32_t i = 0; i < blocks; i++)
            bytes += to[i].block;
        return bytes;
    case COLLECTIVE_GATHER:
    case COLLECTIVE_ALLGATHER:
        /* The result that goes back to a member beyond the power of two lacks its own block. */
        bytes = from->held.bytes - (blocks < from->held.blocks ? to->block : 0);
        to->next_held = (Gathered){to->next_held.bytes + bytes, to->next_held.blocks + blocks};
        return bytes;
    default:
        return from->block;
    }
}

/* A message leaves when both ends are ready, and takes its round's share of the time that both have
 * left in their calls. If they have no time in common, it uses the sender's time alone. */
static TimeRange time_message(ModelledMember *from, ModelledMember *to, uint32_t rounds_left) {
    Nanos start = GREATER(from->ready, to->ready);
    Nanos limit = LESSER(from->call->exit, to->call->exit);
    if (limit <= start) {
        limit = from->call->exit;
        start = LESSER(from->ready, limit);
    }
    Nanos end = start + (limit - start) / rounds_left;
    from->next_ready = GREATER(from->next_ready, end);
    to->next_ready = GREATER(to->next_ready, end);
    return (TimeRange){start, end};
}

static bool add_round(Expansion *self, CollectiveKind kind, uint32_t size, uint32_t round,
                      Error *error) {
    uint32_t rounds_left = algorithm_rounds(kind, size) - round;
    for (uint32_t i = 0; i < size; i++) {
        Transfer transfer;
        if (!algorithm_transfer(kind, size, round, i, &transfer))
            continue;
        ModelledMember *from = &self->members[i], *to = &self->members[transfer.to];
        TimeRange time = time_message(from, to, rounds_left);
        ModelledMessage message = {
            .send = time.from,
            .end = time.to,
            .bytes = transfer_bytes(kind, from, to, transfer.blocks),
            .source = from->call->rank,
            .destination = to->call->rank,
            .comm = from->call->comm,
            .order = (uint32_t)(self->messages->size / sizeof message),
        };
        if (!scratch_append(self->messages, &message, sizeof message, error))
            return false;
    }
    for (ModelledMember *member = self->members; member < self->members + size; member++) {
        member->ready = member->next_ready;
        member->held = member->next_held;
    }
    return progress_step(self->progress, "Modelling collectives", self->done,
                         self->calls.size / sizeof(RecordedCall), error);
}

static Span name_of(const Expansion *self, const RecordedCall *call) {
    return span_of(names_text(self->info->names, call->name));
}

static bool expand_instance(Expansion *self, const RecordedCall *calls, uint32_t size,
                            Error *error) {
    CollectiveKind kind = collective_kind(name_of(self, calls));
    if (!order_members(self, calls, size, kind))
        return true;
    find_blocks(self, kind, collective_is_irregular(name_of(self, calls)), size);
    Nanos last_entry = 0;
    for (uint32_t i = 0; i < size; i++)
        last_entry = GREATER(last_entry, calls[i].entry);
    /* The time spent waiting for the last member to enter is not traffic. */
    for (uint32_t i = 0; i < size && algorithm_waits_for_all(kind); i++)
        if (last_entry < self->members[i].call->exit)
            self->members[i].ready = self->members[i].next_ready = last_entry;
    for (uint32_t round = 0; round < algorithm_rounds(kind, size); round++)
        if (!add_round(self, kind, size, round, error))
            return false;
    return true;
}

static uint32_t instance_size(const RecordedCall *calls, size_t count) {
    uint32_t size = 1;
    while (size < count && instance_of(&calls[size]) == instance_of(calls))
        size++;
    return size;
}

static bool expand_all(Expansion *self, Error *error) {
    RecordedCall *calls = self->calls.bytes;
    size_t count = self->calls.size / sizeof *calls;
    if (count == 0)
        return true;
    qsort(calls, count, sizeof *calls, compare_calls);
    uint64_t most = 0;
    for (size_t i = 0, size; i < count; i += size) {
        size = instance_size(calls + i, count - i);
        most += algorithm_most_messages(collective_kind(name_of(self, &calls[i])), (uint32_t)size);
        if (most > MODELLED_MOST_MESSAGES)
            return FAIL(error, "modelling the collectives would pass the limit of %s messages",
                        number_grouped(MODELLED_MOST_MESSAGES).text);
    }
    for (uint32_t size; self->done < count; self->done += size) {
        size = instance_size(calls + self->done, count - self->done);
        if (!expand_instance(self, calls + self->done, size, error))
            return false;
    }
    if (self->messages->size)
        qsort(self->messages->bytes, self->messages->size / sizeof(ModelledMessage),
              sizeof(ModelledMessage), compare_messages);
    return true;
}

bool collectives_expand(const Trace *trace, const Progress *progress, Scratch *messages,
                        Error *error) {
    const TraceInfo *info = trace_info(trace);
    EventReader *events = event_reader_new(trace, error);
    Expansion self = {
        .info = info,
        .progress = progress,
        .open = memory_new(info->rank_count, sizeof *self.open, error),
        .latest = memory_new(info->rank_count, sizeof *self.latest, error),
        .members = memory_new(info->rank_count, sizeof *self.members, error),
        .messages = messages,
    };
    bool expanded = events && self.open && self.latest && self.members &&
                    read_calls(&self, events, error) && expand_all(&self, error);
    event_reader_free(events);
    scratch_free(&self.calls);
    map_free(&self.matcher);
    free(self.open);
    free(self.latest);
    free(self.members);
    return expanded;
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

bool collectives_model(const Trace *trace, const Model *model, double bandwidth,
                       const Progress *progress, Scratch *messages, Error *error) {
    (void)model, (void)bandwidth;
    return collectives_expand(trace, progress, messages, error);
}

bool collectives_settle(const Trace *trace, const Progress *progress, Model *model, Error *error) {
    (void)progress, (void)error;
    model->model_collectives &= trace_info(trace)->collective_count > 0;
    model->key = model_key(model);
    return true;
}
