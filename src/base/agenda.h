/* An event queue: what is known ahead of its time, taken earliest first. */
#ifndef SEECUBE_BASE_AGENDA_H
#define SEECUBE_BASE_AGENDA_H

#include "base/nanos.h"
#include "base/scratch.h"

typedef struct {
    Nanos time;
    uint64_t detail; /* these three are the caller's */
    uint32_t subject, kind;
    uint32_t next; /* the agenda's: in its list, or 0 */
} Appointment;

enum { AGENDA_DIGIT_BITS = 6, AGENDA_DIGITS = 1 << AGENDA_DIGIT_BITS, AGENDA_PLACES = 11 };

typedef struct {
    Nanos earliest;
    uint32_t first; /* 0 if it is empty */
} AgendaList;

/* A radix heap: an appointment is listed under the highest digit in which its time differs from the
 * last one taken, so it moves only a few times however many there are. Zeroed, it is empty and
 * ready. */
typedef struct {
    Scratch items; /* from 1 */
    uint32_t free_item;
    Nanos last_time, next_time;
    uint32_t places; /* these two have a bit for each place or list that is not empty */
    uint64_t digits[AGENDA_PLACES];
    AgendaList lists[AGENDA_PLACES][AGENDA_DIGITS];
} Agenda;

/* Leaves it empty and ready. */
static inline void agenda_free(Agenda *agenda) {
    scratch_free(&agenda->items);
    *agenda = (Agenda){0};
}

/* For the calls below. An item is valid until the next call; NULL is failure. */
Appointment *agenda_add_item(Agenda *agenda, Nanos time, Error *error);
const Appointment *agenda_take_item(Agenda *agenda);

/* One that is earlier than the last one taken counts as due at the time of that. */
static inline bool agenda_add(Agenda *agenda, Appointment appointment, Error *error) {
    Appointment *item = agenda_add_item(agenda, appointment.time, error);
    if (!item)
        return false;
    item->detail = appointment.detail;
    item->subject = appointment.subject;
    item->kind = appointment.kind;
    return true;
}

/* NANOS_NEVER if it is empty. */
static inline Nanos agenda_next_time(const Agenda *agenda) {
    return agenda->places ? agenda->next_time : NANOS_NEVER;
}

/* The agenda is not empty. */
static inline Appointment agenda_take(Agenda *agenda) {
    return *agenda_take_item(agenda);
}

#endif
