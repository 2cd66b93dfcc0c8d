#include "index/build/region_tree.h"

#include "base/hints.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>
#include <string.h>

enum {
    RECENT_BITS = 10,
    MOST_REMEMBERED = 1 << 20, /* frames in `frame_of`; forgotten ones are made anew */
};

struct RegionTree {
    Scratch frames;  /* frame 0 is the empty stack */
    Map frame_of;    /* by parent << 32 | name */
    Nesting nesting; /* an open region's note is its frame, or 0 until this segment needs one */
    Scratch carried; /* a FrameLink for each frame of a region that an earlier segment entered */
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
    scratch_free(&regions->carried);
    map_free(&regions->frame_of);
    free(regions->shown);
    free(regions->ranks);
    storage_writer_free(&regions->checkpoints);
    nesting_free(&regions->nesting);
    free(regions);
}

static bool add_frame(RegionTree *regions, StackFrame frame, uint32_t *number, Error *error) {
    *number = (uint32_t)(regions->frames.size / sizeof frame);
    return frames_append(&regions->frames, frame, error);
}

NOT_INLINED bool add_carried_frame(RegionTree *regions, const RegionStack *stack, size_t depth,
                                   Error *error) {
    FrameLink link = {(uint32_t)(stack - regions->nesting.stacks), (uint32_t)depth};
    if (!add_frame(regions, (StackFrame){0}, &link.frame, error))
        return false;
    stack->regions[depth].note = link.frame;
    return scratch_append(&regions->carried, &link, sizeof link, error);
}

/* Makes sure that the innermost of a stack's first `depth` regions has a frame. */
static inline bool need_frame(RegionTree *regions, const RegionStack *stack, size_t depth,
                              Error *error) {
    return depth == 0 || stack->regions[depth - 1].note ||
           add_carried_frame(regions, stack, depth - 1, error);
}

NOT_INLINED bool find_or_add_frame(RegionTree *regions, StackFrame frame, MapEntry *recent,
                                   Error *error) {
    uint64_t key = (uint64_t)frame.parent << 32 | frame.name;
    if (regions->frame_of.count >= MOST_REMEMBERED)
        map_clear(&regions->frame_of);
    uint64_t *known = map_insert(&regions->frame_of, key, error);
    if (!known)
        return false;
    uint32_t number = (uint32_t)*known;
    if (number == 0 && !add_frame(regions, frame, &number, error))
        return false;
    *known = number;
    *recent = (MapEntry){key, *known};
    return true;
}

/* Gives a frame to each of the stack's regions from depth `from` up. */
static inline bool assign_frames(RegionTree *regions, RegionStack *stack, size_t from,
                                 Error *error) {
    if (from < stack->depth && !need_frame(regions, stack, from, error))
        return false;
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

/* `stack` may be NULL. */
static inline bool show_stack(RegionTree *regions, uint32_t rank, const RegionStack *stack,
                              Error *error) {
    regions->shown[rank] = (RankRegion){0};
    if (!stack || stack->depth == 0)
        return true;
    if (!need_frame(regions, stack, stack->depth, error))
        return false;
    const OpenRegion *top = &stack->regions[stack->depth - 1];
    regions->shown[rank] = (RankRegion){top->note, top->enter.name};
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
    if (shown && shown->depth > 0)
        source_line_follow(&regions->ranks[rank].source, &shown->regions[shown->depth - 1].enter);
    return show_stack(regions, rank, shown, error);
}

RankStatus *region_tree_ranks(RegionTree *regions) {
    return regions->ranks;
}

RankCheckpoint region_tree_state(RegionTree *regions, uint64_t position, Nanos time) {
    return (RankCheckpoint){position, time, regions->ranks, &regions->nesting};
}

bool region_tree_save(RegionTree *regions, uint64_t position, Nanos time, Error *error) {
    RankCheckpoint state = region_tree_state(regions, position, time);
    StorageWriter *writer = &regions->checkpoints;
    uint8_t *out =
        storage_begin_part(writer, rank_checkpoint_most_bytes(&state, regions->rank_count), error);
    return out && storage_end_part(writer, rank_checkpoint_put(out, &state, regions->rank_count),
                                   SERIES_RANK_CHECKPOINTS, (StreamPlace){time}, error);
}

const RankRegion *region_tree_shown(const RegionTree *regions) {
    return regions->shown;
}

bool region_tree_write_checkpoints(RegionTree *regions, StorageWriter *writer, Error *error) {
    return storage_move_parts(writer, &regions->checkpoints, error);
}

const Scratch *region_tree_frames(const RegionTree *regions) {
    return &regions->frames;
}

bool region_tree_begin_segment(RegionTree *regions, Error *error) {
    for (uint32_t rank = 0; rank <= regions->rank_count; rank++)
        if (!show_stack(regions, rank,
                        nesting_shown(&regions->nesting, regions->ranks[rank].stacks), error))
            return false;
    return true;
}

/* The regions that have frames are always the innermost ones of their stack. */
static bool list_open_frames(RegionTree *regions, Scratch *links, Error *error) {
    for (uint32_t number = 0; number < regions->nesting.count; number++) {
        RegionStack *stack = &regions->nesting.stacks[number];
        for (size_t depth = stack->depth; depth-- > 0 && stack->regions[depth].note;) {
            FrameLink link = {number, (uint32_t)depth, stack->regions[depth].note};
            stack->regions[depth].note = 0;
            if (!scratch_append(links, &link, sizeof link, error))
                return false;
        }
    }
    return true;
}

bool region_tree_end_segment(RegionTree *regions, Scratch *out, Error *error) {
    Scratch open = {0};
    bool ok = list_open_frames(regions, &open, error) &&
              frames_export(&regions->frames, &regions->carried, &open, out, error);
    scratch_free(&open);
    regions->frames.size = sizeof(StackFrame);
    regions->carried.size = 0;
    map_clear(&regions->frame_of);
    memset(regions->recent, 0, sizeof regions->recent);
    return ok;
}
