#include "query/index_cursor.h"

#include "index/format/checkpoint.h"
#include "index/index_parts.h"

#include <math.h>
#include <stdlib.h>

bool index_cursor_init(IndexCursor *self, const Index *index, Error *error) {
    self->index = index;
    self->stream.storage = &index->storage;
    self->last_change = INT64_MIN;
    self->rewind_point = NULL;
    stream_go_to(&self->stream, 0);
    if (!cursor_init(&self->cursor, trace_info(index->trace), index->model, error))
        return false;
    self->cursor.most_slots =
        LESSER(storage_count(&index->storage, SERIES_BLOCKS) * BLOCK_CHANGES, UINT32_MAX);
    return true;
}

static void drop_rewind_point(IndexCursor *self) {
    if (self->rewind_point)
        cursor_free(&self->rewind_point->cursor);
    free(self->rewind_point);
    self->rewind_point = NULL;
}

void index_cursor_release(IndexCursor *self) {
    drop_rewind_point(self);
    cursor_free(&self->cursor);
}

bool index_cursor_check(const IndexCursor *self, Applied applied, Error *error) {
    if (applied == APPLY_IMPOSSIBLE)
        storage_set_damaged(self->stream.storage, error);
    return applied == APPLIED;
}

static bool load(IndexCursor *self, const StorageEntry *checkpoint, Error *error) {
    Nanos time = checkpoint->place.time;
    cursor_reset(&self->cursor);
    stream_go_to(&self->stream, checkpoint->place.block);
    self->last_change = checkpoint->size ? time : INT64_MIN;
    return checkpoint->size == 0 ||
           checkpoint_load(self->stream.storage, checkpoint, &self->cursor, error);
}

static bool copy(IndexCursor *self, const IndexCursor *original, Error *error) {
    self->stream = original->stream;
    self->last_change = original->last_change;
    return cursor_copy(&self->cursor, &original->cursor, error);
}

static bool apply_until(IndexCursor *self, Nanos time, Error *error) {
    const Change *changes;
    size_t count;
    Next next;
    while ((next = stream_next_run(&self->stream, time, &changes, &count, error)) == NEXT_ITEM) {
        if (!index_cursor_check(self, cursor_apply(&self->cursor, changes, count, error), error))
            return false;
        self->last_change = changes[count - 1].time;
    }
    return next == NEXT_END;
}

static bool replay_until(IndexCursor *self, Nanos time, Error *error) {
    self->cursor.may_defer = true;
    bool ok = apply_until(self, time, error);
    self->cursor.may_defer = false;
    cursor_settle(&self->cursor, NULL, NULL);
    return ok;
}

/* Changes cannot be undone, so each step back replays from somewhere earlier. With n such steps
 * between there and `time`, a copy made about sqrt(2n) steps before it saves the most. */
static bool save_rewind_point(IndexCursor *self, Nanos time, double step, Error *error) {
    double distance = (double)time - (double)GREATER(self->last_change, 0);
    if (step <= 0 || distance < 2 * step)
        return true;
    if (!replay_until(self, time - (Nanos)sqrt(2 * step * distance), error))
        return false;
    return (self->rewind_point ||
            ((self->rewind_point = memory_new(1, sizeof *self->rewind_point, error)) &&
             index_cursor_init(self->rewind_point, self->index, error))) &&
           copy(self->rewind_point, self, error);
}

/* Picks the cheapest start: where the cursor is, a nearer cursor, or a checkpoint. */
static bool start_near(IndexCursor *self, Nanos time, const IndexCursor *other, Error *error) {
    StorageEntry start;
    if (!storage_find(self->stream.storage, SERIES_CHECKPOINTS, time, &start, error))
        return false;
    const IndexCursor *const copies[] = {self->rewind_point, other}, *nearest = NULL;
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        if (copies[i] && copies[i]->last_change <= time &&
            copies[i]->stream.next_block > start.place.block) {
            nearest = copies[i];
            start.place.block = nearest->stream.next_block;
        }
    if (time >= self->last_change && !stream_should_skip(&self->stream, &start))
        return true;
    if (nearest && nearest == self->rewind_point)
        return copy(self, nearest, error);
    return (nearest ? copy(self, nearest, error) : load(self, &start, error)) &&
           save_rewind_point(self, time, (double)self->cursor.time - (double)time, error);
}

bool index_cursor_seek(IndexCursor *self, Nanos time, const IndexCursor *other, Error *error) {
    bool arrived = start_near(self, time, other, error) && replay_until(self, time, error);
    self->cursor.time = time;
    if (!arrived) {
        self->last_change = NANOS_NEVER;
        drop_rewind_point(self);
    }
    return arrived;
}
