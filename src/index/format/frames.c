#include "index/format/frames.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <string.h>

enum { PAGE_FRAMES = 128 };

bool frames_append(Scratch *frames, StackFrame frame, Error *error) {
    if (frames->size / sizeof frame > UINT32_MAX)
        return FAIL(error, "the trace has more than 2^32 different stacks of regions");
    return scratch_append(frames, &frame, sizeof frame, error);
}

bool frames_write(const Scratch *frames, StorageWriter *writer, Error *error) {
    const size_t page_size = PAGE_FRAMES * sizeof(StackFrame);
    for (size_t at = 0; at < frames->size; at += page_size) {
        size_t size = LESSER(page_size, frames->size - at);
        uint8_t *out = storage_begin_part(writer, size, error);
        if (!out)
            return false;
        memcpy(out, (const uint8_t *)frames->bytes + at, size);
        if (!storage_end_part(writer, out + size, SERIES_FRAMES, (StreamPlace){0}, error))
            return false;
    }
    return true;
}

bool frames_export(const Scratch *frames, const Scratch *carried, const Scratch *open, Scratch *out,
                   Error *error) {
    return parcel_put_bytes(out, frames->bytes, frames->size, error) &&
           parcel_put_bytes(out, carried->bytes, carried->size, error) &&
           parcel_put_bytes(out, open->bytes, open->size, error);
}

static uint64_t key_of(FrameLink link) {
    return (uint64_t)link.stack << 32 | link.depth;
}

uint32_t frame_joiner_base(const FrameJoiner *self) {
    return (uint32_t)(GREATER(self->frames.size / sizeof(StackFrame), 1) - 1);
}

bool frame_joiner_add(FrameJoiner *self, Parcel *exported, Error *error) {
    uint32_t base = frame_joiner_base(self);
    Parcel frames = parcel_take_bytes(exported);
    if (self->frames.size > 0)
        parcel_skip(&frames, sizeof(StackFrame));
    for (StackFrame frame; frames.size > 0;) {
        parcel_take(&frames, &frame, sizeof frame);
        frame.parent += frame.parent ? base : 0;
        if (!frames_append(&self->frames, frame, error))
            return false;
    }
    StackFrame *joined = self->frames.bytes;
    FrameLink link;
    for (Parcel carried = parcel_take_bytes(exported); carried.size > 0;) {
        parcel_take(&carried, &link, sizeof link);
        const uint64_t *earlier = map_find(&self->open, key_of(link));
        if (!earlier)
            return FAIL(error, "a segment of the index starts in a region that was never entered");
        joined[base + link.frame] = joined[*earlier];
    }
    for (Parcel open = parcel_take_bytes(exported); open.size > 0;) {
        parcel_take(&open, &link, sizeof link);
        if (!map_put(&self->open, key_of(link), base + link.frame, error))
            return false;
    }
    return true;
}

void frame_joiner_free(FrameJoiner *self) {
    scratch_free(&self->frames);
    map_free(&self->open);
}

static bool read_frame(const Storage *storage, uint32_t number, StackFrame *frame, Error *error) {
    StorageEntry entry;
    VarintReader page;
    size_t offset = number % PAGE_FRAMES * sizeof *frame;
    if (!storage_entry(storage, SERIES_FRAMES, number / PAGE_FRAMES, &entry, error) ||
        !storage_part(storage, &entry, &page, error))
        return false;
    if (offset + sizeof *frame > entry.size)
        return FAIL_DAMAGED(storage, error);
    memcpy(frame, page.at + offset, sizeof *frame);
    return frame->parent < number || FAIL_DAMAGED(storage, error);
}

bool frames_read_path(const Storage *storage, uint32_t frame, RegionPath *path, Error *error) {
    path->count = 0;
    for (StackFrame read; frame; frame = read.parent) {
        if (!read_frame(storage, frame, &read, error) ||
            !ARRAY_RESERVE(path->names, path->capacity, path->count + 1, error))
            return false;
        path->names[path->count++] = read.name;
    }
    for (size_t i = 0; i < path->count / 2; i++) {
        NameId inner = path->names[i];
        path->names[i] = path->names[path->count - 1 - i];
        path->names[path->count - 1 - i] = inner;
    }
    return true;
}
