#include "index/build/change_builder.h"

#include "base/event_queue.h"
#include "base/hints.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "state/message.h"

#include <stdlib.h>
#include <string.h>

#define NO_SLOT UINT32_MAX

/* A message that is under way. */
typedef struct {
    Nanos start, end;
    uint64_t sequence;   /* its place in the order of sends, from 1; 0 while the slot is free */
    uint64_t generation; /* a change that was planned in an earlier generation is void */
    uint32_t leg, legs;  /* those that have begun, and all */
    uint32_t next_free;
    ChangeKind next;
    bool by_hops;            /* each leg is a hop (store and forward), not a step of the curve */
    bool is_open;            /* its receive will be added when it happens */
    CarriedMessage message;  /* the points of its curve that are not in use hold anything */
    const RatePoint *points; /* the planner's, if the message's curve cannot hold them; or NULL */
} MessageSlot;

struct ChangeBuilder {
    const Model *model;
    const Planner *planner;
    RegionTree *regions;
    const RankRegion *shown;
    ChangeSink sink;
    void *context;
    Nanos now;
    RankStatus *ranks; /* the region tree's */
    EventQueue planned;
    MessageSlot *slots;
    size_t slot_count, slot_capacity;
    uint32_t free_slot;
    uint64_t sends;
    Volume *lost;
    size_t change_count;
    Change changes[BLOCK_CHANGES];
};

ChangeBuilder *change_builder_new(const Model *model, const Planner *planner, RegionTree *regions,
                                  ChangeSink sink, void *context, Error *error) {
    ChangeBuilder *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    *self = (ChangeBuilder){
        model, planner, regions, region_tree_shown(regions), sink, context, .free_slot = NO_SLOT};
    self->ranks = region_tree_ranks(regions);
    if ((self->lost = memory_new((size_t)model->placement.rank_count + 1, sizeof(Volume), error)))
        return self;
    free(self);
    return NULL;
}

Volume *change_builder_lost(ChangeBuilder *builder) {
    return builder->lost;
}

void change_builder_free(ChangeBuilder *self) {
    if (!self)
        return;
    free(self->slots);
    free(self->lost);
    event_queue_free(&self->planned);
    free(self);
}

/* The caller fills in what the kind adds, and then calls end_change. */
static Change *begin_change(ChangeBuilder *self, ChangeKind kind, uint32_t subject) {
    Change *change = &self->changes[self->change_count];
    change->time = self->now;
    change->kind = kind;
    change->subject = subject;
    return change;
}

INLINED bool end_change(ChangeBuilder *self, Error *error) {
    if (++self->change_count < BLOCK_CHANGES)
        return true;
    self->change_count = 0;
    return self->sink(self->context, self->changes, BLOCK_CHANGES, error);
}

/* Points count a message's bytes again on each hop, so the last leg ends at the next multiple. */
static Leg progress_on_points(const MessageSlot *slot, uint32_t legs) {
    uint64_t bytes = slot->message.departure.bytes;
    if (legs == slot->legs)
        return (Leg){slot->end - slot->start, (slot->points[legs - 2].bytes / bytes + 1) * bytes};
    return (Leg){slot->points[legs - 1].time - slot->start, slot->points[legs - 1].bytes};
}

static inline bool leg_ends_hop(const MessageSlot *slot) {
    return slot->by_hops ||
           (slot->points && slot->points[slot->leg - 1].bytes % slot->message.departure.bytes == 0);
}

/* The time from a flight's start to the end of its first `legs` legs, and their bytes. */
static inline Leg progress_after(const MessageSlot *slot, uint32_t legs) {
    if (UNLIKELY(slot->points != NULL) && legs > 0)
        return progress_on_points(slot, legs);
    if (legs == 0 || legs == slot->legs)
        return legs ? (Leg){slot->end - slot->start, slot->message.departure.bytes} : (Leg){0};
    if (slot->by_hops)
        return (Leg){time_after_hops(slot->end - slot->start, legs, slot->legs)};
    return (Leg){slot->message.curve.points[legs - 1].time - slot->start,
                 slot->message.curve.points[legs - 1].bytes};
}

static inline bool plan_change(ChangeBuilder *self, uint32_t number, ChangeKind kind, Nanos time,
                               Error *error) {
    MessageSlot *slot = &self->slots[number];
    slot->next = kind;
    return time == NANOS_NEVER ||
           event_queue_add(&self->planned, (QueueEntry){time, slot->generation, number}, error);
}

static inline bool plan_end_of_leg(ChangeBuilder *self, uint32_t number, Error *error) {
    const MessageSlot *slot = &self->slots[number];
    ChangeKind kind = slot->leg < slot->legs ? leg_ends_hop(slot) ? CHANGE_HOP : CHANGE_RATE
                      : slot->message.receive <= slot->end                    ? CHANGE_DELIVER
                      : slot->message.receive != NANOS_NEVER || slot->is_open ? CHANGE_ARRIVE
                                                                              : CHANGE_END;
    return plan_change(self, number, kind, slot->start + progress_after(slot, slot->leg).duration,
                       error);
}

/* Makes the next change of a message now, and plans the one after. */
static inline bool step_message(ChangeBuilder *self, uint32_t number, Error *error) {
    MessageSlot *slot = &self->slots[number];
    Change *change = begin_change(self, slot->next, number);
    if (change_frees_slot(change)) {
        if (UNLIKELY(slot->next == CHANGE_END))
            volume_add_message(&self->lost[slot->message.departure.destination],
                               slot->message.departure.bytes);
        slot->sequence = 0;
        slot->next_free = self->free_slot;
        self->free_slot = number;
        return end_change(self, error);
    }
    if (slot->next == CHANGE_ARRIVE)
        return end_change(self, error) &&
               plan_change(self, number, CHANGE_RECEIVE, slot->message.receive, error);
    Leg before = progress_after(slot, slot->leg), after = progress_after(slot, slot->leg + 1);
    change->leg = (Leg){after.duration - before.duration,
                        slot->by_hops ? slot->message.departure.bytes : after.bytes - before.bytes};
    slot->leg++;
    return end_change(self, error) && plan_end_of_leg(self, number, error);
}

static bool make_planned_change(ChangeBuilder *self, Error *error) {
    QueueEntry due = event_queue_take(&self->planned);
    self->now = due.time;
    return due.detail != self->slots[due.subject].generation ||
           step_message(self, due.subject, error);
}

static inline bool advance(ChangeBuilder *self, Nanos time, Error *error) {
    if (time < self->now || time > NANOS_LIMIT)
        return FAIL(error, "the merged trace is damaged: its times are out of order");
    while (event_queue_next_time(&self->planned) <= time)
        if (!make_planned_change(self, error))
            return false;
    self->now = time;
    return true;
}

static bool take_slot(ChangeBuilder *self, uint32_t *number, Error *error) {
    if (self->free_slot != NO_SLOT) {
        *number = self->free_slot;
        self->free_slot = self->slots[*number].next_free;
        return true;
    }
    if (self->slot_count == NO_SLOT)
        return FAIL(error, "more than 2^32 messages are under way at once");
    *number = (uint32_t)self->slot_count++;
    if (!ARRAY_RESERVE(self->slots, self->slot_capacity, self->slot_count, error))
        return false;
    self->slots[*number].generation = 0;
    return true;
}

/* A flight moves hop by hop with store and forward, and else along its curve. */
static inline uint32_t count_legs(const Model *model, const CarriedMessage *message) {
    if (!model->machine->store_and_forward)
        return 1 + (uint32_t)message->curve.count;
    const Placement *placement = &model->placement;
    uint32_t hops =
        placement_hops(placement, rank_of_number(message->departure.source, placement->rank_count),
                       rank_of_number(message->departure.destination, placement->rank_count));
    return GREATER(hops, 1);
}

/* Returns the points if the curve cannot hold them. Such a message is never carried over a cut. */
static inline RatePoints take_curve(const Model *model, CarriedMessage *message, RatePoints curve) {
    message->curve.count = 0;
    if (curve.count > MOST_RATE_CHANGES || model->machine->store_and_forward)
        return curve;
    for (uint32_t i = 0; i < curve.count; i++)
        message->curve.points[message->curve.count++] = curve.points[i];
    return (RatePoints){0};
}

static inline void begin_flight(const ChangeBuilder *self, MessageSlot *slot, Nanos start,
                                Nanos end, RatePoints long_curve) {
    slot->start = start;
    slot->end = end;
    slot->leg = 0;
    slot->points = long_curve.count > 0 ? long_curve.points : NULL;
    slot->legs = slot->points ? 1 + long_curve.count : count_legs(self->model, &slot->message);
    slot->by_hops = self->model->machine->store_and_forward && !slot->points;
}

/* Returns what take_curve does. */
static inline RatePoints describe(const Model *model, const Planner *planner, const TraceInfo *info,
                                  const Message *message, CarriedMessage *out) {
    FlightPlan plan = planner_flight(planner, info, message);
    bool modelled = message->id == MESSAGE_NONE, planned = plan.start != NANOS_NEVER;
    uint32_t rank_count = model->placement.rank_count;
    out->send = message->send;
    out->receive = modelled ? plan.end : message->receive;
    out->departure = (Departure){
        .origin = modelled ? (uint64_t)message->region << 32 | message->comm : message->id,
        .bytes = message->bytes,
        .held = planned ? plan.start - message->send : 0,
        .duration = plan.end - plan.start,
        .source = rank_number(message->source, rank_count),
        .destination = rank_number(message->destination, rank_count),
        .tag = message->tag,
        .basis = (uint8_t)plan.basis,
        .modelled = modelled,
        .open = !planned,
    };
    RatePoints long_curve = take_curve(model, out, plan.curve);
    out->departure.launched =
        plan.start == message->send && long_curve.count == 0 && count_legs(model, out) == 1;
    return long_curve;
}

/* Sends the message that has been put in a slot. */
static inline bool depart(ChangeBuilder *self, uint32_t number, RatePoints long_curve, bool is_open,
                          Error *error) {
    MessageSlot *slot = &self->slots[number];
    const Departure *departure = &slot->message.departure;
    Nanos start = departure->open ? NANOS_NEVER : slot->message.send + departure->held;
    begin_flight(self, slot, start, start + departure->duration, long_curve);
    slot->sequence = ++self->sends;
    slot->is_open = is_open;
    slot->leg = departure->launched;
    begin_change(self, CHANGE_SEND, number)->departure = *departure;
    return end_change(self, error) &&
           (departure->launched ? plan_end_of_leg(self, number, error)
                                : plan_change(self, number, CHANGE_LAUNCH, start, error));
}

static inline bool send_message(ChangeBuilder *self, const TraceInfo *info, const Message *message,
                                bool is_open, uint32_t *number, Error *error) {
    if (!advance(self, message->send, error) || !take_slot(self, number, error))
        return false;
    RatePoints long_curve =
        describe(self->model, self->planner, info, message, &self->slots[*number].message);
    return depart(self, *number, long_curve, is_open, error);
}

static void clear_unused_points(RateCurve *curve) {
    memset(curve->points + curve->count, 0,
           (MOST_RATE_CHANGES - curve->count) * sizeof *curve->points);
}

CarriedMessage carried_message_of(const Model *model, const Planner *planner, const TraceInfo *info,
                                  const Message *message) {
    CarriedMessage carried;
    describe(model, planner, info, message, &carried);
    clear_unused_points(&carried.curve);
    return carried;
}

Nanos carried_message_end(const CarriedMessage *message) {
    Nanos end = message->send + message->departure.held + message->departure.duration;
    return message->receive == NANOS_NEVER ? end : GREATER(end, message->receive);
}

bool change_builder_add_message(ChangeBuilder *self, const TraceInfo *info, const Message *message,
                                Error *error) {
    uint32_t slot;
    return !planner_selects(self->planner, info, message) ||
           send_message(self, info, message, false, &slot, error);
}

bool change_builder_open_message(ChangeBuilder *self, const TraceInfo *info, const Message *message,
                                 uint32_t *slot, Error *error) {
    return send_message(self, info, message, true, slot, error);
}

bool change_builder_replan_message(ChangeBuilder *self, const TraceInfo *info,
                                   const Message *message, uint32_t slot, Error *error) {
    if (self->slots[slot].start != NANOS_NEVER)
        return true;
    FlightPlan plan = planner_flight(self->planner, info, message);
    if (plan.start < self->now)
        plan = (FlightPlan){self->now, GREATER(plan.end, self->now)};
    begin_flight(self, &self->slots[slot], plan.start, plan.end,
                 take_curve(self->model, &self->slots[slot].message, plan.curve));
    return plan_change(self, slot, CHANGE_LAUNCH, plan.start, error);
}

bool change_builder_close_message(ChangeBuilder *self, uint32_t slot, const Event *event,
                                  Error *error) {
    MessageSlot *own = &self->slots[slot];
    if (!advance(self, event->time, error))
        return false;
    if (own->start == NANOS_NEVER)
        own->start = own->end = event->time;
    for (; own->next != CHANGE_RECEIVE; own->generation++)
        if (!step_message(self, slot, error))
            return false;
    return event->kind == EVENT_ARRIVE || step_message(self, slot, error);
}

INLINED bool change_region(ChangeBuilder *self, uint32_t rank, const Event *event, Error *error) {
    uint32_t before = self->shown[rank].frame;
    if (!region_tree_apply(self->regions, rank, event, error))
        return false;
    RankRegion after = self->shown[rank];
    if (after.frame == before)
        return true;
    begin_change(self, CHANGE_REGION, rank)->region = after;
    return end_change(self, error);
}

INLINED bool change_activity(ChangeBuilder *self, uint32_t rank, uint8_t after, Error *error) {
    uint8_t before = self->ranks[rank].activity;
    if (after == before)
        return true;
    self->ranks[rank].activity = after;
    Change *change = begin_change(self, CHANGE_ACTIVITY, rank);
    change->activity.before = before;
    change->activity.after = after;
    return end_change(self, error);
}

INLINED bool add_event(ChangeBuilder *self, const Event *event, uint32_t rank, bool last,
                       Error *error) {
    unsigned kind = event->kind;
    if ((event->time != self->now || event_queue_next_time(&self->planned) <= event->time) &&
        !advance(self, event->time, error))
        return false;
    if ((kind == EVENT_ENTER || kind == EVENT_LEAVE) && !change_region(self, rank, event, error))
        return false;
    self->ranks[rank].latest = event->time;
    if (kind != EVENT_STATE && self->ranks[rank].activity != ACTIVITY_NONE && !last)
        return true;
    self->ranks[rank].since = kind == EVENT_STATE ? event->time : self->ranks[rank].since;
    self->ranks[rank].collectives += kind == EVENT_STATE && event->activity == ACTIVITY_COLLECTIVE;
    Activity after = kind == EVENT_STATE ? event->activity
                                         : GREATER(self->ranks[rank].activity, ACTIVITY_COMPUTE);
    /* A rank that ends blocked stays so, and a deadlock shows. */
    if (UNLIKELY(last) && !activity_blocks(after))
        after = ACTIVITY_NONE;
    return change_activity(self, rank, (uint8_t)after, error);
}

bool change_builder_add_event(ChangeBuilder *self, const Event *event, Error *error) {
    uint32_t rank = rank_number(event->rank, self->model->placement.rank_count);
    return add_event(self, event, rank, false, error);
}

bool change_builder_add_run(ChangeBuilder *self, EventRun run, MessageReader *messages,
                            Error *error) {
    uint32_t rank_count = self->model->placement.rank_count;
    uint64_t number = run.first;
    for (const Event *event = run.events, *end = event + run.count; event < end; event++) {
        uint32_t rank = rank_number(event->rank, rank_count);
        if (!add_event(self, event, rank, run.ends[rank] == ++number, error))
            return false;
        if (event->kind != EVENT_SEND)
            continue;
        const Message *message = message_reader_get(messages, event->id, error);
        if (!message || !change_builder_add_message(self, run.info, message, error))
            return false;
    }
    return true;
}

bool change_builder_flush(ChangeBuilder *self, Nanos time, Error *error) {
    if (!advance(self, time, error))
        return false;
    size_t count = self->change_count;
    self->change_count = 0;
    return count == 0 || self->sink(self->context, self->changes, count, error);
}

static bool resume_rank(ChangeBuilder *self, uint32_t rank, Error *error) {
    uint8_t activity = self->ranks[rank].activity;
    self->ranks[rank].activity = ACTIVITY_NONE;
    if (!change_activity(self, rank, activity, error))
        return false;
    if (self->shown[rank].frame == 0)
        return true;
    begin_change(self, CHANGE_REGION, rank)->region = self->shown[rank];
    return end_change(self, error);
}

bool change_builder_resume(ChangeBuilder *self, Nanos time, Parcel carried, Error *error) {
    event_queue_free(&self->planned);
    self->now = 0;
    self->slot_count = 0;
    self->free_slot = NO_SLOT;
    for (CarriedMessage message; carried.size > 0;) {
        uint32_t number;
        parcel_take(&carried, &message, sizeof message);
        if (!advance(self, message.send, error) || !take_slot(self, &number, error))
            return false;
        self->slots[number].message = message;
        if (!depart(self, number, (RatePoints){0}, false, error))
            return false;
    }
    bool ok = advance(self, time, error) && region_tree_begin_segment(self->regions, error);
    for (uint32_t rank = 0; ok && rank <= self->model->placement.rank_count; rank++)
        ok = resume_rank(self, rank, error);
    return ok && change_builder_flush(self, time, error);
}

static bool move_slot(ChangeBuilder *self, MapEntry *message, uint32_t slot, Error *error) {
    begin_change(self, CHANGE_MOVE, (uint32_t)message->value)->new_slot = slot;
    message->value = slot;
    return end_change(self, error);
}

/* Moves each message to the slot of its position. Those that are in the way go aside first. */
static bool renumber_slots(ChangeBuilder *self, MapEntry *messages, uint32_t count, Error *error) {
    uint32_t spare = (uint32_t)self->slot_count;
    for (uint32_t i = 0; i < count; i++)
        if (messages[i].value < i && !move_slot(self, &messages[i], spare++, error))
            return false;
    for (uint32_t i = 0; i < count; i++)
        if (messages[i].value != i && !move_slot(self, &messages[i], i, error))
            return false;
    return true;
}

static int compare_sequences(const void *one, const void *other) {
    return COMPARED(((const MapEntry *)one)->key, ((const MapEntry *)other)->key);
}

bool change_builder_end_segment(ChangeBuilder *self, Nanos time, Scratch *carried, Error *error) {
    if (!advance(self, time, error))
        return false;
    MapEntry *messages = memory_new(self->slot_count, sizeof *messages, error); /* sequence, slot */
    if (!messages)
        return false;
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < self->slot_count; slot++)
        if (self->slots[slot].sequence)
            messages[count++] = (MapEntry){self->slots[slot].sequence, slot};
    qsort(messages, count, sizeof *messages, compare_sequences);
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        CarriedMessage *message = &self->slots[messages[i].value].message;
        clear_unused_points(&message->curve);
        ok = scratch_append(carried, message, sizeof *message, error);
    }
    ok = ok && renumber_slots(self, messages, count, error) &&
         change_builder_flush(self, time, error);
    free(messages);
    return ok;
}
