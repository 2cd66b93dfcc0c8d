/* An event queue for simulations: entries are added with a time, and taken earliest first. Entries
 * of one time come in no particular order. */
#ifndef SEECUBE_BASE_EVENT_QUEUE_H
#define SEECUBE_BASE_EVENT_QUEUE_H

#include "base/nanos.h"
#include "base/storage/scratch.h"

typedef struct {
    Nanos time;
    uint64_t detail; /* the queue only carries these three for the caller */
    uint32_t subject, kind;
    uint32_t next; /* private: the next item in its bucket, or 0 */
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

/* A radix heap: an entry is listed under the highest digit in which its time differs from the
 * last one taken, so it moves only a few times however many there are. Zeroed, it is empty and
 * ready. */
typedef struct {
    Scratch items; /* QueueEntry, numbered from 1 */
    uint32_t free_item;
    Nanos last_time, next_time;
    uint32_t places; /* these two have a bit for each place or list that is not empty */
    uint64_t digits[EVENT_QUEUE_PLACES];
    QueueBucket lists[EVENT_QUEUE_PLACES][EVENT_QUEUE_DIGITS];
} EventQueue;

/* Leaves it empty and ready. */
static inline void event_queue_free(EventQueue *queue) {
    scratch_free(&queue->items);
    *queue = (EventQueue){0};
}

/* Private to the inline functions below. An item is valid until the next call. NULL is failure. */
QueueEntry *event_queue_add_item(EventQueue *queue, Nanos time, Error *error);
const QueueEntry *event_queue_take_item(EventQueue *queue);

/* An entry that is earlier than the last one taken gets the time of that one. */
static inline bool event_queue_add(EventQueue *queue, QueueEntry entry, Error *error) {
    QueueEntry *item = event_queue_add_item(queue, entry.time, error);
    if (!item)
        return false;
    item->detail = entry.detail;
    item->subject = entry.subject;
    item->kind = entry.kind;
    return true;
}

/* NANOS_NEVER if it is empty. */
static inline Nanos event_queue_next_time(const EventQueue *queue) {
    return queue->places ? queue->next_time : NANOS_NEVER;
}

/* The queue must not be empty. */
static inline QueueEntry event_queue_take(EventQueue *queue) {
    return *event_queue_take_item(queue);
}

#endif
