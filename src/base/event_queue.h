/* An event queue: what is known ahead of its time, taken earliest first. */
#ifndef SEECUBE_BASE_EVENT_QUEUE_H
#define SEECUBE_BASE_EVENT_QUEUE_H

#include "base/nanos.h"
#include "base/scratch.h"

typedef struct {
    Nanos time;
    uint64_t detail; /* these three are the caller's */
    uint32_t subject, kind;
    uint32_t next; /* the agenda's: in its list, or 0 */
} QueueEntry;

enum {
    EVENT_QUEUE_DIGIT_BITS = 6,
    EVENT_QUEUE_DIGITS = 1 << EVENT_QUEUE_DIGIT_BITS,
    EVENT_QUEUE_PLACES = 11
};

typedef struct {
    Nanos earliest;
    uint32_t first; /* 0 if it is empty */
} QueueBucket;

/* A radix heap: an appointment is listed under the highest digit in which its time differs from the
 * last one taken, so it moves only a few times however many there are. Zeroed, it is empty and
 * ready. */
typedef struct {
    Scratch items; /* from 1 */
    uint32_t free_item;
    Nanos last_time, next_time;
    uint32_t places; /* these two have a bit for each place or list that is not empty */
    uint64_t digits[EVENT_QUEUE_PLACES];
    QueueBucket lists[EVENT_QUEUE_PLACES][EVENT_QUEUE_DIGITS];
} EventQueue;

/* Leaves it empty and ready. */
static inline void event_queue_free(EventQueue *agenda) {
    scratch_free(&agenda->items);
    *agenda = (EventQueue){0};
}

/* For the calls below. An item is valid until the next call; NULL is failure. */
QueueEntry *event_queue_add_item(EventQueue *agenda, Nanos time, Error *error);
const QueueEntry *event_queue_take_item(EventQueue *agenda);

/* One that is earlier than the last one taken counts as due at the time of that. */
static inline bool event_queue_add(EventQueue *agenda, QueueEntry appointment, Error *error) {
    QueueEntry *item = event_queue_add_item(agenda, appointment.time, error);
    if (!item)
        return false;
    item->detail = appointment.detail;
    item->subject = appointment.subject;
    item->kind = appointment.kind;
    return true;
}

/* NANOS_NEVER if it is empty. */
static inline Nanos event_queue_next_time(const EventQueue *agenda) {
    return agenda->places ? agenda->next_time : NANOS_NEVER;
}

/* The agenda is not empty. */
static inline QueueEntry event_queue_take(EventQueue *agenda) {
    return *event_queue_take_item(agenda);
}

#endif
