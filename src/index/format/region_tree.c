#include "index/format/region_tree.h"

#include "base/hints.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAGE_FRAMES = 128,
    RECENT_BITS = 10,
    MOST_REMEMBERED = 1 << 20, /* frames in `frame_of`; forgotten ones are made anew */
};

typedef struct {
    uint32_t parent; /* always a lower frame */
    NameId name;
} StackFrame;

struct RegionTree {
    Scratch frames;  /* frame 0 is the empty stack */
    Map frame_of;    /* by parent << 32 | name */
    Nesting nesting; /* the note of each open region is its frame */
    uint32_t rank_count;
    RankStatus *ranks;
    StorageWriter checkpoints;
    RankRegion *shown;                 /* by rank */
    MapEntry recent[1 << RECENT_BITS]; /* a cache of `frame_of` */
};

RegionTree *region_tree_new(uint32_t rank_count, Error *error) {
    RegionTree *regions = memory_new(1, sizeof *regions, error);
    if (!regions)
        return NULL;
    regions->rank_count = rank_count;
    regions->ranks = memory_new((size_t)rank_count + 1, sizeof *regions->ranks, error);
    regions->shown = memory_new((size_t)rank_count + 1, sizeof *regions->shown, error);
    if (regions->ranks && regions->shown &&
        scratch_resize(&regions->frames, sizeof(StackFrame), error))
        return regions;
    region_tree_free(regions);
    return NULL;
}

void region_tree_free(RegionTree *regions) {
    if (!regions)
        return;
    scratch_free(&regions->frames);
    map_free(&regions->frame_of);
    free(regions->shown);
    free(regions->ranks);
    storage_writer_free(&regions->checkpoints);
    nesting_free(&regions->nesting);
    free(regions);
}

NOT_INLINED bool find_or_add_frame(RegionTree *regions, StackFrame frame, MapEntry *recent,
                                   Error *error) {
    uint64_t key = (uint64_t)frame.parent << 32 | frame.name;
    if (regions->frame_of.count >= MOST_REMEMBERED)
        map_clear(&regions->frame_of);
    uint64_t *known = map_insert(&regions->frame_of, key, error);
    if (!known)
        return false;
    if (*known == 0) {
        *known = regions->frames.size / sizeof frame;
        if (*known > UINT32_MAX)
            return FAIL(error, "the trace has more than 2^32 different stacks of regions");
        if (!scratch_append(&regions->frames, &frame, sizeof frame, error))
            return false;
    }
    *recent = (MapEntry){key, *known};
    return true;
}

/* Gives a frame to each of the stack's regions from depth `from` up. */
static inline bool assign_frames(RegionTree *regions, RegionStack *stack, size_t from,
                                 Error *error) {
    for (size_t i = from; i < stack->depth; i++) {
        StackFrame frame = {i > 0 ? stack->regions[i - 1].note : 0, stack->regions[i].enter.name};
        MapEntry *recent = &regions->recent[(frame.parent * 37 + frame.name) % (1 << RECENT_BITS)];
        if ((recent->key != ((uint64_t)frame.parent << 32 | frame.name) || recent->value == 0) &&
            !find_or_add_frame(regions, frame, recent, error))
            return false;
        stack->regions[i].note = (uint32_t)recent->value;
    }
    return true;
}

bool region_tree_apply(RegionTree *regions, uint32_t rank, const Event *event, Error *error) {
    RegionStack *stack = nesting_stack(&regions->nesting, regions->ranks[rank].stacks);
    bool only_thread = stack && stack->thread == event->thread && !stack->next;
    if (!only_thread &&
        !(stack = nesting_stack_of(&regions->nesting, &regions->ranks[rank].stacks, event, error)))
        return false;
    size_t unchanged = stack->depth;
    if (event->kind == EVENT_LEAVE) {
        OpenRegion *left = region_stack_find(stack, event->name);
        if (!left)
            return true;
        unchanged = (size_t)(left - stack->regions);
        region_stack_leave(stack, left, event->time);
    } else if (!region_stack_enter(stack, event, error)) {
        return false;
    }
    if (!assign_frames(regions, stack, unchanged, error))
        return false;
    const RegionStack *shown =
        only_thread ? stack : nesting_shown(&regions->nesting, regions->ranks[rank].stacks);
    const OpenRegion *top = shown && shown->depth ? &shown->regions[shown->depth - 1] : NULL;
    regions->shown[rank] = top ? (RankRegion){top->note, top->enter.name} : (RankRegion){0};
    if (top)
        source_line_follow(&regions->ranks[rank].source, &top->enter);
    return true;
}

RankStatus *region_tree_ranks(RegionTree *regions) {
    return regions->ranks;
}

bool region_tree_save(RegionTree *regions, uint64_t position, Nanos time, uint64_t *items,
                      Error *error) {
    RankCheckpoint checkpoint = {position, time, regions->ranks, &regions->nesting};
    *items = rank_checkpoint_items(&checkpoint, regions->rank_count);
    bool ok = rank_checkpoint_write(&regions->checkpoints, &checkpoint, regions->rank_count, error);
    scratch_release(&regions->checkpoints.bytes);
    return ok;
}

const RankRegion *region_tree_shown(const RegionTree *regions) {
    return regions->shown;
}

bool region_tree_write(const RegionTree *regions, StorageWriter *writer, Error *error) {
    const size_t page_size = PAGE_FRAMES * sizeof(StackFrame);
    for (size_t at = 0; at < regions->frames.size; at += page_size) {
        size_t size = LESSER(page_size, regions->frames.size - at);
        uint8_t *out = storage_begin_part(writer, size, error);
        if (!out)
            return false;
        memcpy(out, (const uint8_t *)regions->frames.bytes + at, size);
        if (!storage_end_part(writer, out + size, SERIES_FRAMES, (StreamPlace){0}, error))
            return false;
    }
    return storage_copy_series(writer, &regions->checkpoints, SERIES_RANK_CHECKPOINTS, error);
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

bool region_tree_read_path(const Storage *storage, uint32_t frame, RegionPath *path, Error *error) {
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
