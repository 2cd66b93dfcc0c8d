/* Builds an excerpt from the stored index of the whole trace. Flights depend on neither the range
 * nor the filter, so it only has to choose among the stored changes. */
#include "base/map.h"
#include "index/build/index_writer.h"
#include "index/format/checkpoint.h"

#include <stdlib.h>

enum { BLOCKS_PER_REPORT = 1 << 7 };

typedef struct {
    const Model *model;
    const Storage *whole;
    MessageReader *messages;
    IndexWriter *writer;
    Stream stream;
    Cursor start; /* only its activities are kept up to the start of the range */

    /* Slots are numbered anew, so that they stay as few as the excerpt's messages. */
    Map slots; /* by the stored slot of a selected message */
    uint32_t *free_slots;
    size_t free_count, free_capacity;
    uint64_t unlanded; /* selected messages that are held or in flight */

    size_t count;
    Change changes[BLOCK_CHANGES];
} Excerpt;

/* The writer gives no cause if a change does not fit its state. */
static bool flush(Excerpt *self, Error *error) {
    Error cause = {0};
    size_t count = self->count;
    self->count = 0;
    if (index_writer_add(self->writer, self->changes, count, &cause))
        return true;
    *error = cause;
    return cause.kind == ERROR_NONE && FAIL_DAMAGED(self->whole, error);
}

static bool add(Excerpt *self, const Change *change, uint32_t subject, Error *error) {
    self->changes[self->count] = *change;
    self->changes[self->count].subject = subject;
    return ++self->count < BLOCK_CHANGES || flush(self, error);
}

static bool load_checkpoint(Excerpt *self, Nanos time, Error *error) {
    StorageEntry entry;
    if (!storage_find(self->whole, SERIES_CHECKPOINTS, time, &entry, error))
        return false;
    stream_go_to(&self->stream, entry.place.block);
    self->start.most_slots =
        LESSER(storage_count(self->whole, SERIES_BLOCKS) * BLOCK_CHANGES, UINT32_MAX);
    return entry.size == 0 || checkpoint_load(self->whole, &entry, &self->start, error);
}

/* Puts each rank in the activity that it has when the range starts. */
static bool begin_range(Excerpt *self, Error *error) {
    Nanos from = self->model->range.from;
    if (!load_checkpoint(self, from - 1, error))
        return false;
    const Change *change;
    Next next;
    while ((next = stream_next(&self->stream, from - 1, &change, error)) == NEXT_ITEM)
        if (change->kind == CHANGE_ACTIVITY)
            self->start.activities[change->subject] = change->activity.after;
    for (uint32_t rank = 0; next == NEXT_END && rank <= self->model->placement.rank_count; rank++) {
        Change begin = {from, CHANGE_ACTIVITY, .activity.after = self->start.activities[rank]};
        if (begin.activity.after != ACTIVITY_NONE && !add(self, &begin, rank, error))
            return false;
    }
    return next == NEXT_END;
}

static bool take_send(Excerpt *self, const Change *send, Error *error) {
    if (self->model->filter) {
        Message modelled = departure_modelled_message(&send->departure, send->time,
                                                      self->model->placement.rank_count);
        const Message *message =
            send->departure.modelled
                ? &modelled
                : message_reader_get(self->messages, send->departure.origin, error);
        if (!message || !model_selects_flight(self->model, message, send->departure.duration))
            return message != NULL;
    }
    uint32_t slot =
        self->free_count > 0 ? self->free_slots[--self->free_count] : (uint32_t)self->slots.count;
    self->unlanded++;
    return map_put(&self->slots, send->subject, slot, error) && add(self, send, slot, error);
}

static bool take_change(Excerpt *self, const Change *change, Error *error) {
    bool in_range = change->time <= self->model->range.to;
    if (change->kind == CHANGE_ACTIVITY)
        return !in_range || add(self, change, change->subject, error);
    if (change->kind == CHANGE_SEND)
        return !in_range || take_send(self, change, error);
    const uint64_t *known =
        change->kind == CHANGE_REGION ? NULL : map_find(&self->slots, change->subject);
    if (!known)
        return true;
    uint32_t slot = (uint32_t)*known;
    if (change->kind == CHANGE_MOVE) {
        map_remove(&self->slots, change->subject, NULL);
        return map_put(&self->slots, change->new_slot, slot, error);
    }
    self->unlanded -= change_ends_flight(change);
    if (change_frees_slot(change)) {
        map_remove(&self->slots, change->subject, NULL);
        if (!ARRAY_RESERVE(self->free_slots, self->free_capacity, self->free_count + 1, error))
            return false;
        self->free_slots[self->free_count++] = slot;
    }
    return add(self, change, slot, error);
}

static bool take_range(Excerpt *self, const Progress *progress, Error *error) {
    TimeRange range = self->model->range;
    const Change *change;
    Next next;
    while ((next = stream_next(&self->stream, self->unlanded > 0 ? NANOS_NEVER : range.to, &change,
                               error)) == NEXT_ITEM)
        if ((self->stream.position == 1 && self->stream.next_block % BLOCKS_PER_REPORT == 0 &&
             !progress_step(progress, "Indexing", (uint64_t)(change->time - range.from),
                            (uint64_t)(range.to - range.from), error)) ||
            !take_change(self, change, error))
            return false;
    return next == NEXT_END && flush(self, error);
}

bool index_build_excerpt(const Trace *trace, const Model *model, const Storage *whole,
                         const Progress *progress, Scratch *storage, Error *error) {
    StorageWriter out = {0};
    Excerpt self = {
        model, whole, message_reader_new(trace, error),
        index_writer_new(trace_info(trace), model, &whole->header.flights, &out, NULL, error),
        .stream.storage = whole};
    RegionTree *regions = region_tree_new(0, error);
    bool ok = self.messages && self.writer && regions &&
              cursor_init(&self.start, trace_info(trace), model, error) &&
              begin_range(&self, error) && take_range(&self, progress, error) &&
              index_writer_finish(self.writer, regions, error);
    *storage = storage_take_bytes(&out);
    storage_writer_free(&out);
    region_tree_free(regions);
    cursor_free(&self.start);
    index_writer_free(self.writer);
    message_reader_free(self.messages);
    map_free(&self.slots);
    free(self.free_slots);
    return ok;
}
