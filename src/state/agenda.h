/* Changes that are known ahead of their time, taken earliest first. */
#ifndef SEECUBE_STATE_AGENDA_H
#define SEECUBE_STATE_AGENDA_H

#include "base/scratch.h"
#include "state/change.h"

typedef struct {
    Nanos time;
    uint64_t bytes; /* of a receive */
    uint32_t subject;
    ChangeKind kind;
} Appointment;

/* A heap. Zeroed, it is empty and ready; release `items` with scratch_free. */
typedef struct {
    Scratch items;
    size_t count;
} Agenda;

bool agenda_add(Agenda *agenda, Appointment appointment, Error *error);

/* NANOS_NEVER if it is empty. */
static inline Nanos agenda_next_time(const Agenda *agenda) {
    return agenda->count ? ((const Appointment *)agenda->items.bytes)->time : NANOS_NEVER;
}

/* The agenda is not empty. */
Appointment agenda_take(Agenda *agenda);

#endif
