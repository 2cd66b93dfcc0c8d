#include "state/interpreter.h"

#include "base/bounds.h"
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
    *self = (Interpreter){model, regions, sink, context, .free_slot = NO_SLOT};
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
    scratch_free(&interpreter->agenda.items);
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

static bool end_change(Interpreter *self, Error *error) {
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

bool interpreter_add_message(Interpreter *interpreter, const Message *message, Error *error) {
    const Model *model = interpreter->model;
    uint32_t number, rank_count = model->placement.rank_count;
    if (!model_selects(model, message))
        return true;
    if (!advance(interpreter, message->send, error) || !take_slot(interpreter, &number, error))
        return false;
    bool inferred, modelled = message->id == MESSAGE_NONE;
    Nanos end = flight_end(message, model, &inferred);
    Nanos receive = modelled ? end : GREATER(message->receive, message->send);
    Departure departure = {
        .origin = modelled ? (uint64_t)message->region << 32 | message->comm : message->id,
        .bytes = message->bytes,
        .duration = end - message->send,
        .source = rank_number(message->source, rank_count),
        .destination = rank_number(message->destination, rank_count),
        .tag = message->tag,
        .modelled = modelled,
    };
    Slot *slot = &interpreter->slots[number];
    *slot = (Slot){message->send, departure.duration, .parts = 1, .delivers = receive == end};
    if (model->machine->store_and_forward)
        slot->parts = placement_hops(&model->placement, message->source, message->destination);
    Appointment later = {receive, message->bytes, departure.destination, CHANGE_RECEIVE};
    begin_change(interpreter, CHANGE_START, number)->departure = departure;
    return end_change(interpreter, error) && plan_next_part(interpreter, number, error) &&
           (receive == end || receive > NANOS_LIMIT ||
            agenda_add(&interpreter->agenda, later, error));
}

static bool change_region(Interpreter *self, uint32_t rank, const Event *event, Error *error) {
    uint32_t before = regions_shown(self->regions, rank).frame;
    if (!regions_apply(self->regions, rank, event, error))
        return false;
    RankRegion after = regions_shown(self->regions, rank);
    if (after.frame == before)
        return true;
    begin_change(self, CHANGE_REGION, rank)->region = after;
    return end_change(self, error);
}

static Activity activity_after(Activity before, const Event *event, bool last) {
    Activity after = event->kind == EVENT_STATE ? (Activity)event->activity
                     : before == ACTIVITY_NONE  ? ACTIVITY_COMPUTE
                                                : before;
    /* A rank that ends blocked stays so, and a deadlock shows. */
    bool blocked = after == ACTIVITY_SEND || after == ACTIVITY_WAIT || after == ACTIVITY_COLLECTIVE;
    return last && !blocked ? ACTIVITY_NONE : after;
}

bool interpreter_add_event(Interpreter *interpreter, const Event *event, bool last, Error *error) {
    uint32_t rank = rank_number(event->rank, interpreter->model->placement.rank_count);
    if (!advance(interpreter, event->time, error))
        return false;
    if ((event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE) &&
        !change_region(interpreter, rank, event, error))
        return false;
    uint8_t before = interpreter->activities[rank];
    uint8_t after = (uint8_t)activity_after((Activity)before, event, last);
    if (after == before)
        return true;
    interpreter->activities[rank] = after;
    Change *change = begin_change(interpreter, CHANGE_ACTIVITY, rank);
    change->activity.before = before;
    change->activity.after = after;
    return end_change(interpreter, error);
}

bool interpreter_finish(Interpreter *interpreter, Error *error) {
    return advance(interpreter, NANOS_LIMIT, error) &&
           (interpreter->change_count == 0 ||
            interpreter->sink(interpreter->context, interpreter->changes, interpreter->change_count,
                              error));
}
