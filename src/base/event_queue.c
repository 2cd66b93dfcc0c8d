#include "base/event_queue.h"

#include "base/minmax.h"

static inline void link_item(EventQueue *queue, QueueEntry *item, uint32_t number) {
    uint64_t time = (uint64_t)item->time, differing = (time ^ (uint64_t)queue->last_time) | 1;
    unsigned place = (63 - (unsigned)__builtin_clzll(differing)) / EVENT_QUEUE_DIGIT_BITS;
    unsigned digit = (time >> place * EVENT_QUEUE_DIGIT_BITS) % EVENT_QUEUE_DIGITS;
    QueueBucket *list = &queue->lists[place][digit];
    /* All ones where the list is empty: a test would be mispredicted half of the time. */
    uint64_t earliest = (uint64_t)list->earliest | (0 - (uint64_t)(list->first == 0));
    item->next = list->first;
    *list = (QueueBucket){(Nanos)LESSER(earliest, time), number};
    queue->digits[place] |= UINT64_C(1) << digit;
    queue->places |= 1U << place;
}

static bool add_free_item(EventQueue *queue, Error *error) {
    size_t number = GREATER(queue->items.size / sizeof(QueueEntry), 1);
    if (number > UINT32_MAX)
        return FAIL(error, "more than 2^32 messages are under way at once");
    if (!scratch_resize(&queue->items, (number + 1) * sizeof(QueueEntry), error))
        return false;
    queue->free_item = (uint32_t)number;
    return true;
}

QueueEntry *event_queue_add_item(EventQueue *queue, Nanos time, Error *error) {
    if (!queue->free_item && !add_free_item(queue, error))
        return NULL;
    uint32_t number = queue->free_item;
    QueueEntry *item = (QueueEntry *)queue->items.bytes + number;
    queue->free_item = item->next;
    item->time = GREATER(time, queue->last_time);
    queue->next_time = LESSER(event_queue_next_time(queue), item->time);
    link_item(queue, item, number);
    return item;
}

static inline QueueBucket *first_list(EventQueue *queue) {
    int place = __builtin_ctz(queue->places);
    return &queue->lists[place][__builtin_ctzll(queue->digits[place])];
}

/* Empties the first list, and returns what was its first item. */
static inline uint32_t take_list(EventQueue *queue) {
    QueueBucket *list = first_list(queue);
    uint32_t first = list->first;
    uint64_t *digits = &queue->digits[__builtin_ctz(queue->places)];
    list->first = 0;
    *digits &= *digits - 1;
    queue->places &= queue->places - (*digits == 0);
    return first;
}

const QueueEntry *event_queue_take_item(EventQueue *queue) {
    QueueEntry *items = queue->items.bytes;
    queue->last_time = queue->next_time;
    /* Only a list of the lowest place is all of one time. Any other is spread over lower ones. */
    if (!(queue->places & 1) && items[first_list(queue)->first].next) {
        for (uint32_t number = take_list(queue), next; number; number = next) {
            next = items[number].next;
            link_item(queue, &items[number], number);
        }
    }
    QueueBucket *list = first_list(queue);
    uint32_t number = list->first;
    if (items[number].next)
        list->first = items[number].next;
    else
        take_list(queue);
    items[number].next = queue->free_item;
    queue->free_item = number;
    if (queue->places)
        queue->next_time = first_list(queue)->earliest;
    return &items[number];
}
