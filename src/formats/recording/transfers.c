#include "formats/recording/transfers.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>

/* An id is the origin's rank, and below it the number of the transfer there. */
enum { COUNT_BITS = 43 };

static bool add_remote_end(const Transfers *self, const Event *start, EventKind kind, Nanos time,
                           Error *error) {
    Event end = {time,
                 start->bytes,
                 start->id,
                 .rank = start->peer,
                 .peer = start->rank,
                 .comm = start->comm,
                 .thread = THREAD_REMOTE,
                 .kind = kind & 15,
                 .flags = EVENT_HAS_ID};
    return reader_add_event(self->reader, &end, 0, error);
}

bool transfers_start(Transfers *transfers, Event start, Error *error) {
    if (!ARRAY_RESERVE(transfers->items, transfers->capacity, transfers->count + 1, error) ||
        (start.request && !map_put(&transfers->positions, start.request, transfers->count, error)))
        return false;
    start.id = (uint64_t)start.rank << COUNT_BITS | transfers->started++;
    start.tag = 0;
    transfers->items[transfers->count++] = (OpenTransfer){start, true};
    transfers->open_count++;
    if (start.kind == EVENT_SEND) {
        start.flags |= EVENT_HAS_ID;
        return reader_add_event(transfers->reader, &start, 0, error);
    }
    if (!add_remote_end(transfers, &start, EVENT_SEND, start.time, error))
        return false;
    start.id = start.bytes = 0;
    return !start.request || reader_add_event(transfers->reader, &start, 0, error);
}

static bool finish(Transfers *self, OpenTransfer *transfer, const DecodedRecord *record,
                   Error *error) {
    const Event *start = &transfer->start;
    transfer->is_open = false;
    self->open_count--;
    map_remove(&self->positions, start->request, NULL);
    Event end = {GREATER(record->time, start->time),
                 .request = start->request,
                 .rank = start->rank,
                 .peer = RANK_NONE,
                 .thread = record->thread,
                 .kind = EVENT_SENT,
                 .flags = start->flags};
    if (start->kind == EVENT_SEND)
        return add_remote_end(self, start, EVENT_RECV, end.time, error) &&
               (!start->request || reader_add_event(self->reader, &end, 0, error));
    end.kind = EVENT_RECV;
    end.peer = start->peer;
    end.comm = start->comm;
    end.bytes = start->bytes;
    end.id = start->id;
    end.flags |= EVENT_HAS_ID;
    return reader_add_event(self->reader, &end, 0, error);
}

/* Takes the completed transfers out of the list, once they are most of it. */
static void compact(Transfers *self) {
    if (2 * self->open_count > self->count)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (!self->items[i].is_open)
            continue;
        uint64_t *position = map_find(&self->positions, self->items[i].start.request);
        if (position)
            *position = kept;
        self->items[kept++] = self->items[i];
    }
    self->count = kept;
}

bool transfers_finish_request(Transfers *transfers, const DecodedRecord *record, bool *found,
                              Error *error) {
    const uint64_t *position = map_find(&transfers->positions, record->request);
    *found = position != NULL;
    if (!position)
        return true;
    bool ok = finish(transfers, &transfers->items[*position], record, error);
    compact(transfers);
    return ok;
}

bool transfers_finish_many(Transfers *transfers, const DecodedRecord *record, Error *error) {
    int64_t peer = record->numbers[NUMBER_PEER];
    for (size_t i = 0; i < transfers->count; i++) {
        OpenTransfer *transfer = &transfers->items[i];
        bool is_named = record->type != RECORD_DONE || (transfer->start.comm == record->comm &&
                                                        (peer < 0 || transfer->start.peer == peer));
        if (transfer->is_open && is_named && !finish(transfers, transfer, record, error))
            return false;
    }
    compact(transfers);
    return true;
}

void transfers_free(Transfers *transfers) {
    free(transfers->items);
    map_free(&transfers->positions);
}
