/* When each node acts next: a binary heap. Ties keep the order in which they were added. */
#ifndef SEECUBE_GENERATE_AGENDA_H
#define SEECUBE_GENERATE_AGENDA_H

#include "base/nanos.h"

typedef struct {
    Nanos time;
    uint64_t order;
    uint32_t node;
} Appointment;

/* The caller provides `heap`, with room for all that will be pending at once. */
typedef struct {
    Appointment *heap;
    size_t count;
    uint64_t added;
} Agenda;

void agenda_add(Agenda *agenda, Nanos time, uint32_t node);

/* Takes the earliest. False if there is none. */
bool agenda_take(Agenda *agenda, Appointment *first);

#endif
