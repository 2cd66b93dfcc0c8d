#include "state/interpreter.h"

#include "base/bounds.h"
#include "base/hints.h"
#include "base/memory.h"
#include "state/agenda.h"
#include "state/flight_rules.h"
#include "state/stream.h"

#include <stdlib.h>

#define NO_SLOT UINT32_MAX

typedef struct {
    Nanos send, duration;
    uint32_t part, parts; /* with store and forward, one a hop */
    uint32_t next_free;
    bool delivers; /* its message is received as it ends */
} Slot;

struct Interpreter {
    const Model *model;
    Regions *regions;
    const RankRegion *shown;
    ChangeSink sink;
    void *context;
    Nanos now;
    uint8_t *activities; /* by rank */
    Agenda agenda;
    Slot *slots;
    size_t slot_count, slot_capacity;
    uint32_t free_slot;
    size_t change_count;
    Change changes[BLOCK_CHANGES];
};

Interpreter *interpreter_new(const Model *model, Regions *regions, ChangeSink sink, void *context,
                             Error *error) {
    Interpreter *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    *self =
        (Interpreter){model, regions, regions_shown(regions), sink, context, .free_slot = NO_SLOT};
    self->activities = memory_new((size_t)model->placement.rank_count + 1, 1, error);
    if (self->activities)
        return self;
    free(self);
    return NULL;
}

void interpreter_free(Interpreter *interpreter) {
    if (!interpreter)
        return;
    free(interpreter->activities);
    free(interpreter->slots);
    agenda_free(&interpreter->agenda);
    free(interpreter);
}

/* The caller fills in what the kind adds, and then calls end_change. */
static Change *begin_change(Interpreter *self, ChangeKind kind, uint32_t subject) {
    Change *change = &self->changes[self->change_count];
    change->time = self->now;
    change->kind = kind;
    change->subject = subject;
    return change;
}

INLINED bool end_change(Interpreter *self, Error *error) {
    if (++self->change_count < BLOCK_CHANGES)
        return true;
    self->change_count = 0;
    return self->sink(self->context, self->changes, BLOCK_CHANGES, error);
}

static bool plan_next_part(Interpreter *self, uint32_t number, Error *error) {
    Slot *slot = &self->slots[number];
    Appointment next = {.time = slot->send + slot->duration,
                        .subject = number,
                        .kind = slot->delivers ? CHANGE_DELIVER : CHANGE_END};
    if (++slot->part < slot->parts) {
        next.time = slot->send + nanos_scale(slot->duration, slot->part, slot->parts);
        next.kind = CHANGE_HOP;
    }
    return agenda_add(&self->agenda, next, error);
}

static bool keep_appointment(Interpreter *self, Error *error) {
    Appointment due = agenda_take(&self->agenda);
    self->now = due.time;
    begin_change(self, due.kind, due.subject)->received_bytes = due.bytes;
    if (due.kind == CHANGE_END || due.kind == CHANGE_DELIVER) {
        self->slots[due.subject].next_free = self->free_slot;
        self->free_slot = due.subject;
    }
    return end_change(self, error) &&
           (due.kind != CHANGE_HOP || plan_next_part(self, due.subject, error));
}

static inline bool advance(Interpreter *self, Nanos time, Error *error) {
    if (time < self->now || time > NANOS_LIMIT)
        return FAIL(error, "the merged trace is damaged: its times are out of order");
    while (agenda_next_time(&self->agenda) <= time)
        if (!keep_appointment(self, error))
            return false;
    self->now = time;
    return true;
}

static bool take_slot(Interpreter *self, uint32_t *number, Error *error) {
    if (self->free_slot != NO_SLOT) {
        *number = self->free_slot;
        self->free_slot = self->slots[*number].next_free;
        return true;
    }
    if (self->slot_count == NO_SLOT)
        return FAIL(error, "more than 2^32 messages are in flight at once");
    *number = (uint32_t)self->slot_count++;
    return ARRAY_RESERVE(self->slots, self->slot_capacity, self->slot_count, error);
}

static inline bool start_flight(Interpreter *self, const Message *message, Nanos duration,
                                uint32_t *number, Error *error) {
    uint32_t rank_count = self->model->placement.rank_count;
    if (!advance(self, message->send, error) || !take_slot(self, number, error))
        return false;
    bool modelled = message->id == MESSAGE_NONE;
    begin_change(self, CHANGE_START, *number)->departure = (Departure){
        .origin = modelled ? (uint64_t)message->region << 32 | message->comm : message->id,
        .bytes = message->bytes,
        .duration = duration,
        .source = rank_number(message->source, rank_count),
        .destination = rank_number(message->destination, rank_count),
        .tag = message->tag,
        .modelled = modelled,
    };
    return end_change(self, error);
}

static inline bool plan_flight(Interpreter *self, uint32_t number, const Message *message,
                               TimeRange time, bool delivers, Error *error) {
    const Model *model = self->model;
    Slot *slot = &self->slots[number];
    *slot = (Slot){time.from, time.to - time.from, .parts = 1, .delivers = delivers};
    if (model->machine->store_and_forward)
        slot->parts = placement_hops(&model->placement, message->source, message->destination);
    return plan_next_part(self, number, error);
}

bool interpreter_add_receive(Interpreter *interpreter, const Message *message, Nanos time,
                             Error *error) {
    uint32_t rank = rank_number(message->destination, interpreter->model->placement.rank_count);
    return agenda_add(&interpreter->agenda,
                      (Appointment){time, message->bytes, rank, CHANGE_RECEIVE}, error);
}

bool interpreter_add_message(Interpreter *interpreter, const Message *message, Error *error) {
    if (!model_selects(interpreter->model, message))
        return true;
    uint32_t number;
    bool inferred;
    Nanos end = flight_end(message, interpreter->model, &inferred);
    Nanos receive = message->id == MESSAGE_NONE ? end : GREATER(message->receive, message->send);
    return start_flight(interpreter, message, end - message->send, &number, error) &&
           plan_flight(interpreter, number, message, (TimeRange){message->send, end},
                       receive == end, error) &&
           (receive == end || receive > NANOS_LIMIT ||
            interpreter_add_receive(interpreter, message, receive, error));
}

bool interpreter_open_flight(Interpreter *interpreter, const Message *message, uint32_t *slot,
                             Error *error) {
    return start_flight(interpreter, message, 0, slot, error);
}

bool interpreter_close_flight(Interpreter *interpreter, uint32_t slot, const Message *message,
                              Nanos time, Error *error) {
    return plan_flight(interpreter, slot, message, (TimeRange){time, time}, false, error);
}

INLINED bool change_region(Interpreter *self, uint32_t rank, const Event *event, Error *error) {
    uint32_t before = self->shown[rank].frame;
    if (!regions_apply(self->regions, rank, event, error))
        return false;
    RankRegion after = self->shown[rank];
    if (after.frame == before)
        return true;
    begin_change(self, CHANGE_REGION, rank)->region = after;
    return end_change(self, error);
}

INLINED bool change_activity(Interpreter *self, uint32_t rank, uint8_t after, Error *error) {
    uint8_t before = self->activities[rank];
    if (after == before)
        return true;
    self->activities[rank] = after;
    Change *change = begin_change(self, CHANGE_ACTIVITY, rank);
    change->activity.before = before;
    change->activity.after = after;
    return end_change(self, error);
}

INLINED bool add_event(Interpreter *self, const Event *event, uint32_t rank, bool last,
                       Error *error) {
    unsigned kind = event->kind;
    if ((event->time != self->now || agenda_next_time(&self->agenda) <= event->time) &&
        !advance(self, event->time, error))
        return false;
    if ((kind == EVENT_ENTER || kind == EVENT_LEAVE) && !change_region(self, rank, event, error))
        return false;
    if (kind != EVENT_STATE && self->activities[rank] != ACTIVITY_NONE && !last)
        return true;
    Activity after =
        kind == EVENT_STATE ? event->activity : GREATER(self->activities[rank], ACTIVITY_COMPUTE);
    /* A rank that ends blocked stays so, and a deadlock shows. */
    if (RARELY(last) && !activity_blocks(after))
        after = ACTIVITY_NONE;
    return change_activity(self, rank, (uint8_t)after, error);
}

bool interpreter_add_event(Interpreter *interpreter, const Event *event, Error *error) {
    uint32_t rank = rank_number(event->rank, interpreter->model->placement.rank_count);
    return add_event(interpreter, event, rank, false, error);
}

bool interpreter_add_run(Interpreter *interpreter, EventRun run, MessageReader *messages,
                         Error *error) {
    uint32_t rank_count = interpreter->model->placement.rank_count;
    uint64_t number = run.first;
    for (const Event *event = run.events, *end = event + run.count; event < end; event++) {
        uint32_t rank = rank_number(event->rank, rank_count);
        if (!add_event(interpreter, event, rank, run.ends[rank] == ++number, error))
            return false;
        if (event->kind != EVENT_SEND)
            continue;
        const Message *message = message_reader_get(messages, event->id, error);
        if (!message || !interpreter_add_message(interpreter, message, error))
            return false;
    }
    return true;
}

bool interpreter_flush(Interpreter *interpreter, Nanos time, Error *error) {
    if (!advance(interpreter, time, error))
        return false;
    size_t count = interpreter->change_count;
    interpreter->change_count = 0;
    return count == 0 ||
           interpreter->sink(interpreter->context, interpreter->changes, count, error);
}

bool interpreter_finish(Interpreter *interpreter, Error *error) {
    return interpreter_flush(interpreter, NANOS_LIMIT, error);
}
