#include "index/regions.h"

#include "base/hints.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "trace/nesting.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAGE_FRAMES = 128,
    RECENT_BITS = 10,
    MOST_REMEMBERED = 1 << 20, /* frames that can be found again; others are made anew */
};

typedef struct {
    uint32_t parent; /* always a lower frame */
    NameId name;
} Frame;

/* A rank's threads are a list, lowest first. */
typedef struct {
    uint32_t thread, top, next;
} ThreadStack;

struct Regions {
    Scratch frames;      /* frame 0 is the empty stack */
    Map frame_of;        /* by parent << 32 | name */
    uint32_t *first;     /* by rank: its first stack, or 0 */
    ThreadStack *stacks; /* from 1 */
    size_t count, capacity;
    RankRegion *shown;                 /* by rank */
    MapEntry recent[1 << RECENT_BITS]; /* of `frame_of` */
};

Regions *regions_new(uint32_t rank_count, Error *error) {
    Regions *regions = memory_new(1, sizeof *regions, error);
    if (!regions)
        return NULL;
    regions->count = 1;
    regions->first = memory_new((size_t)rank_count + 1, sizeof *regions->first, error);
    regions->shown = memory_new((size_t)rank_count + 1, sizeof *regions->shown, error);
    if (regions->first && regions->shown && scratch_resize(&regions->frames, sizeof(Frame), error))
        return regions;
    regions_free(regions);
    return NULL;
}

void regions_free(Regions *regions) {
    if (!regions)
        return;
    scratch_free(&regions->frames);
    map_free(&regions->frame_of);
    free(regions->shown);
    free(regions->first);
    free(regions->stacks);
    free(regions);
}

static Frame frame_at(const Regions *regions, uint32_t frame) {
    return ((const Frame *)regions->frames.bytes)[frame];
}

static MapEntry *recent_frame(Regions *regions, uint32_t top, NameId name) {
    return &regions->recent[(top * 37 + name) % (1 << RECENT_BITS)];
}

static bool push(Regions *regions, uint32_t *top, NameId name, Error *error) {
    if (regions->frame_of.count >= MOST_REMEMBERED)
        map_clear(&regions->frame_of);
    uint64_t *known = map_insert(&regions->frame_of, (uint64_t)*top << 32 | name, error);
    if (!known)
        return false;
    if (*known == 0) {
        *known = regions->frames.size / sizeof(Frame);
        if (*known > UINT32_MAX)
            return FAIL(error, "the trace has more than 2^32 different stacks of regions");
        if (!scratch_append(&regions->frames, &(Frame){*top, name}, sizeof(Frame), error))
            return false;
    }
    *recent_frame(regions, *top, name) = (MapEntry){(uint64_t)*top << 32 | name, *known};
    *top = (uint32_t)*known;
    return true;
}

static bool leave(Regions *regions, uint32_t *top, NameId name, Error *error) {
    NameId above[NESTING_REACH];
    size_t count = 0;
    uint32_t frame = *top;
    while (frame && name != NAME_NONE && frame_at(regions, frame).name != name) {
        if (count == NESTING_REACH)
            return true;
        above[count++] = frame_at(regions, frame).name;
        frame = frame_at(regions, frame).parent;
    }
    if (!frame)
        return true;
    *top = frame_at(regions, frame).parent;
    while (count > 0)
        if (!push(regions, top, above[--count], error))
            return false;
    return true;
}

static RankRegion find_shown(const Regions *regions, uint32_t rank) {
    for (uint32_t i = regions->first[rank]; i; i = regions->stacks[i].next) {
        uint32_t top = regions->stacks[i].top;
        if (top)
            return (RankRegion){top, frame_at(regions, top).name};
    }
    return (RankRegion){0, NAME_NONE};
}

SELDOM bool apply_any(Regions *regions, uint32_t rank, const Event *event, Error *error) {
    if (!ARRAY_RESERVE(regions->stacks, regions->capacity, regions->count + 1, error))
        return false;
    uint32_t *link = &regions->first[rank];
    while (*link && regions->stacks[*link].thread < event->thread)
        link = &regions->stacks[*link].next;
    if (!*link || regions->stacks[*link].thread != event->thread) {
        regions->stacks[regions->count] = (ThreadStack){event->thread, 0, *link};
        *link = (uint32_t)regions->count++;
    }
    uint32_t *top = &regions->stacks[*link].top;
    bool ok = event->kind == EVENT_ENTER ? push(regions, top, event->name, error)
                                         : leave(regions, top, event->name, error);
    regions->shown[rank] = find_shown(regions, rank);
    return ok;
}

/* As a rule, a rank's one thread enters a region as it did a moment ago, or leaves its innermost.
 */
bool regions_apply(Regions *regions, uint32_t rank, const Event *event, Error *error) {
    uint32_t number = regions->first[rank];
    ThreadStack *stack = number ? &regions->stacks[number] : NULL;
    if (!stack || stack->thread != event->thread || stack->next)
        return apply_any(regions, rank, event, error);
    uint32_t top = stack->top;
    if (event->kind == EVENT_ENTER) {
        MapEntry recent = *recent_frame(regions, top, event->name);
        if (recent.key != ((uint64_t)top << 32 | event->name) || recent.value == 0)
            return apply_any(regions, rank, event, error);
        top = (uint32_t)recent.value;
    } else {
        if (frame_at(regions, top).name != event->name)
            return apply_any(regions, rank, event, error);
        top = frame_at(regions, top).parent;
    }
    stack->top = top;
    regions->shown[rank] = (RankRegion){top, frame_at(regions, top).name};
    return true;
}

const RankRegion *regions_shown(const Regions *regions) {
    return regions->shown;
}

bool regions_write(const Regions *regions, ImageWriter *writer, Error *error) {
    const size_t page_size = PAGE_FRAMES * sizeof(Frame);
    for (size_t at = 0; at < regions->frames.size; at += page_size) {
        size_t size = LESSER(page_size, regions->frames.size - at);
        uint8_t *out = image_begin_part(writer, size, error);
        if (!out)
            return false;
        memcpy(out, (const uint8_t *)regions->frames.bytes + at, size);
        if (!image_end_part(writer, out + size, SERIES_FRAMES, (StreamPlace){0}, error))
            return false;
    }
    return true;
}

static bool read_frame(const Image *image, uint32_t number, Frame *frame, Error *error) {
    ImageEntry entry;
    VarintReader page;
    size_t offset = number % PAGE_FRAMES * sizeof *frame;
    if (!image_entry(image, SERIES_FRAMES, number / PAGE_FRAMES, &entry, error) ||
        !image_part(image, &entry, &page, error))
        return false;
    if (offset + sizeof *frame > entry.size)
        return FAIL_DAMAGED(image, error);
    memcpy(frame, page.at + offset, sizeof *frame);
    return frame->parent < number || FAIL_DAMAGED(image, error);
}

bool regions_read_path(const Image *image, uint32_t frame, RegionPath *path, Error *error) {
    path->count = 0;
    for (Frame read; frame; frame = read.parent) {
        if (!read_frame(image, frame, &read, error) ||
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
