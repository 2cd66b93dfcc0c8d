/* How regions nest. Each thread of a rank has a stack of them. A leave closes the innermost region
 * of its name on its thread, and no other; with no name it closes the innermost of all. */
#ifndef SEECUBE_TRACE_NESTING_H
#define SEECUBE_TRACE_NESTING_H

#include "base/memory.h"
#include "trace/event.h"

#include <string.h>

/* How many open regions a leave searches past for its own. If it finds none it is ignored, so
 * stray leaves cannot take quadratic time. */
enum { NESTING_REACH = 256 };

typedef struct {
    Event enter;
    NameId note; /* for the stack's user; NAME_NONE at first */
} OpenRegion;

typedef struct {
    Rank rank;
    uint16_t thread;
    uint32_t next;       /* the number of the stack of the rank's next higher thread, or 0 */
    Nanos changed;       /* when a region was last entered or left */
    OpenRegion *regions; /* outermost first */
    size_t depth, capacity;

    /* Private: a rank's stacks also form a search tree by thread. */
    uint32_t root; /* kept in the rank's first stack */
    uint32_t lower, higher;
    bool may_be_open; /* if false, the stacks in its subtree are empty, the rank's first aside */
} RegionStack;

/* The stacks of any ranks, numbered from 1. For each rank the caller keeps `first`, the number of
 * its lowest thread's stack, which starts as 0. Zeroed, it is empty and ready. */
typedef struct {
    RegionStack *stacks;
    size_t count, capacity;
} Nesting;

void nesting_free(Nesting *nesting);

/* NULL for 0. Pointers to stacks are valid until the next nesting_stack_of. */
static inline RegionStack *nesting_stack(const Nesting *nesting, uint32_t number) {
    return number ? &nesting->stacks[number - 1] : NULL;
}

/* The stack of the event's thread, which is made if need be. */
RegionStack *nesting_stack_of(Nesting *nesting, uint32_t *first, const Event *event, Error *error);

/* The stack that is shown for a rank: that of its lowest thread that is in any region, or NULL.
 * After this call, get a stack from nesting_stack_of again before entering a region on it. Both
 * take logarithmic time in the rank's threads. */
const RegionStack *nesting_shown(Nesting *nesting, uint32_t first);

/* Applies an enter or a leave. `*left`, unless `left` is NULL, gets the enter that it closes, and
 * has another kind if there is none. */
bool nesting_apply(Nesting *nesting, uint32_t *first, const Event *event, Event *left,
                   Error *error);

/* The same in steps, for callers that must see the stack between them. The first sets only the name
 * and time of the region's `enter`, and returns NULL on failure. */
static inline OpenRegion *region_stack_open(RegionStack *stack, NameId name, Nanos time,
                                            Error *error) {
    if (!ARRAY_RESERVE(stack->regions, stack->capacity, stack->depth + 1, error))
        return NULL;
    OpenRegion *region = &stack->regions[stack->depth++];
    region->enter.name = name;
    region->enter.time = stack->changed = time;
    region->note = NAME_NONE;
    return region;
}

static inline bool region_stack_enter(RegionStack *stack, const Event *enter, Error *error) {
    OpenRegion *region = region_stack_open(stack, enter->name, enter->time, error);
    if (region)
        region->enter = *enter;
    return region != NULL;
}

/* NULL if none is closed. */
static inline OpenRegion *region_stack_find(const RegionStack *stack, NameId left) {
    for (size_t passed = 0; passed < stack->depth && passed <= NESTING_REACH; passed++) {
        OpenRegion *region = &stack->regions[stack->depth - 1 - passed];
        if (left == NAME_NONE || left == region->enter.name)
            return region;
    }
    return NULL;
}

static inline void region_stack_leave(RegionStack *stack, OpenRegion *region, Nanos time) {
    size_t inner = (size_t)(stack->regions + --stack->depth - region);
    if (inner > 0)
        memmove(region, region + 1, inner * sizeof *region);
    stack->changed = time;
}

#endif
