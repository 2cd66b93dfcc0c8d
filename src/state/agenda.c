#include "state/agenda.h"

#include "base/bounds.h"

static void rise(Appointment *items, size_t hole, Appointment appointment) {
    for (; hole > 0 && items[(hole - 1) / 2].time > appointment.time; hole = (hole - 1) / 2)
        items[hole] = items[(hole - 1) / 2];
    items[hole] = appointment;
}

bool agenda_add(Agenda *agenda, Appointment appointment, Error *error) {
    size_t needed = (agenda->count + 1) * sizeof appointment;
    if (needed > agenda->items.size && !scratch_resize(&agenda->items, needed, error))
        return false;
    rise(agenda->items.bytes, agenda->count++, appointment);
    return true;
}

/* The hole sinks to the bottom with no test to mispredict, and the last item rises from there. */
Appointment agenda_take(Agenda *agenda) {
    Appointment *items = agenda->items.bytes, first = items[0];
    size_t count = --agenda->count, hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        __builtin_prefetch(&items[LESSER(4 * child + 3, count)]);
        __builtin_prefetch(&items[LESSER(4 * child + 7, count)]);
        child += (size_t)(items[child + 1].time < items[child].time) & (child + 1 < count);
        items[hole] = items[child];
        hole = child;
    }
    rise(items, hole, items[count]);
    return first;
}
