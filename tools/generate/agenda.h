/* When each node acts next: a binary heap. Ties keep the order in which they were added. */
#ifndef SEECUBE_GENERATE_AGENDA_H
#define SEECUBE_GENERATE_AGENDA_H

#include "base/nanos.h"

typedef struct {
    Nanos time;
    uint64_t order;
    uint32_t node;
} QueueEntry;

/* The caller provides `heap`, with room for all that will be pending at once. */
typedef struct {
    QueueEntry *heap;
    size_t count;
    uint64_t added;
} EventQueue;

void event_queue_add(EventQueue *agenda, Nanos time, uint32_t node);

/* Takes the earliest. False if there is none. */
bool event_queue_take(EventQueue *agenda, QueueEntry *first);

#endif
