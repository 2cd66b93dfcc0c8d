#include "base/event_queue.h"

#include "base/minmax.h"

static inline void enter(EventQueue *agenda, QueueEntry *item, uint32_t number) {
    uint64_t time = (uint64_t)item->time, differing = (time ^ (uint64_t)agenda->last_time) | 1;
    unsigned place = (63 - (unsigned)__builtin_clzll(differing)) / EVENT_QUEUE_DIGIT_BITS;
    unsigned digit = (time >> place * EVENT_QUEUE_DIGIT_BITS) % EVENT_QUEUE_DIGITS;
    QueueBucket *list = &agenda->lists[place][digit];
    /* All ones where the list is empty: a test would be mispredicted half of the time. */
    uint64_t earliest = (uint64_t)list->earliest | (0 - (uint64_t)(list->first == 0));
    item->next = list->first;
    *list = (QueueBucket){(Nanos)LESSER(earliest, time), number};
    agenda->digits[place] |= UINT64_C(1) << digit;
    agenda->places |= 1U << place;
}

static bool add_free_item(EventQueue *agenda, Error *error) {
    size_t number = GREATER(agenda->items.size / sizeof(QueueEntry), 1);
    if (number > UINT32_MAX)
        return FAIL(error, "more than 2^32 messages are under way at once");
    if (!scratch_resize(&agenda->items, (number + 1) * sizeof(QueueEntry), error))
        return false;
    agenda->free_item = (uint32_t)number;
    return true;
}

QueueEntry *event_queue_add_item(EventQueue *agenda, Nanos time, Error *error) {
    if (!agenda->free_item && !add_free_item(agenda, error))
        return NULL;
    uint32_t number = agenda->free_item;
    QueueEntry *item = (QueueEntry *)agenda->items.bytes + number;
    agenda->free_item = item->next;
    item->time = GREATER(time, agenda->last_time);
    agenda->next_time = LESSER(event_queue_next_time(agenda), item->time);
    enter(agenda, item, number);
    return item;
}

static inline QueueBucket *first_list(EventQueue *agenda) {
    int place = __builtin_ctz(agenda->places);
    return &agenda->lists[place][__builtin_ctzll(agenda->digits[place])];
}

/* Empties the first list, and returns what was its first item. */
static inline uint32_t take_list(EventQueue *agenda) {
    QueueBucket *list = first_list(agenda);
    uint32_t first = list->first;
    uint64_t *digits = &agenda->digits[__builtin_ctz(agenda->places)];
    list->first = 0;
    *digits &= *digits - 1;
    agenda->places &= agenda->places - (*digits == 0);
    return first;
}

const QueueEntry *event_queue_take_item(EventQueue *agenda) {
    QueueEntry *items = agenda->items.bytes;
    agenda->last_time = agenda->next_time;
    /* Only a list of the lowest place is all of one time. Any other is spread over lower ones. */
    if (!(agenda->places & 1) && items[first_list(agenda)->first].next) {
        for (uint32_t number = take_list(agenda), next; number; number = next) {
            next = items[number].next;
            enter(agenda, &items[number], number);
        }
    }
    QueueBucket *list = first_list(agenda);
    uint32_t number = list->first;
    if (items[number].next)
        list->first = items[number].next;
    else
        take_list(agenda);
    items[number].next = agenda->free_item;
    agenda->free_item = number;
    if (agenda->places)
        agenda->next_time = first_list(agenda)->earliest;
    return &items[number];
}
