#include "tools/generate/agenda.h"

static bool comes_before(const QueueEntry *a, const QueueEntry *b) {
    return (a->time < b->time) | ((a->time == b->time) & (a->order < b->order));
}

static void sift_up(EventQueue *agenda, size_t hole, QueueEntry item) {
    for (; hole > 0 && comes_before(&item, &agenda->heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        agenda->heap[hole] = agenda->heap[(hole - 1) / 2];
    agenda->heap[hole] = item;
}

void event_queue_add(EventQueue *agenda, Nanos time, uint32_t node) {
    sift_up(agenda, agenda->count++, (QueueEntry){time, agenda->added++, node});
}

/* The last item is nearly always late, so the hole sinks to a leaf before that is placed. */
bool event_queue_take(EventQueue *agenda, QueueEntry *first) {
    if (agenda->count == 0)
        return false;
    QueueEntry *heap = agenda->heap;
    *first = heap[0];
    size_t count = --agenda->count, hole = 0;
    for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
        if (child + 1 < count)
            child += comes_before(&heap[child + 1], &heap[child]);
        heap[hole] = heap[child];
    }
    sift_up(agenda, hole, heap[count]);
    return true;
}
