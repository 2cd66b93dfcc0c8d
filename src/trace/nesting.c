#include "trace/nesting.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

void nesting_free(Nesting *nesting) {
    for (size_t i = 0; i < nesting->count; i++)
        free(nesting->stacks[i].regions);
    free(nesting->stacks);
    *nesting = (Nesting){0};
}

RegionStack *nesting_stack_of(Nesting *nesting, uint32_t *first, const Event *event, Error *error) {
    if (!ARRAY_RESERVE(nesting->stacks, nesting->capacity, nesting->count + 1, error))
        return NULL;
    uint32_t *link = first;
    while (*link && nesting->stacks[*link - 1].thread < event->thread)
        link = &nesting->stacks[*link - 1].next;
    if (!*link || nesting->stacks[*link - 1].thread != event->thread) {
        nesting->stacks[nesting->count++] = (RegionStack){event->rank, event->thread, *link};
        *link = (uint32_t)nesting->count;
    }
    return nesting_stack(nesting, *link);
}

const RegionStack *nesting_shown(const Nesting *nesting, uint32_t first) {
    const RegionStack *stack = nesting_stack(nesting, first);
    while (stack && stack->depth == 0)
        stack = nesting_stack(nesting, stack->next);
    return stack;
}

bool region_stack_enter(RegionStack *stack, const Event *enter, Error *error) {
    if (!ARRAY_RESERVE(stack->regions, stack->capacity, stack->depth + 1, error))
        return false;
    stack->regions[stack->depth++] = (OpenRegion){*enter, NAME_NONE};
    stack->changed = enter->time;
    return true;
}

OpenRegion *region_stack_find(const RegionStack *stack, NameId left) {
    for (size_t passed = 0; passed < stack->depth && passed <= NESTING_REACH; passed++) {
        OpenRegion *region = &stack->regions[stack->depth - 1 - passed];
        if (left == NAME_NONE || left == region->enter.name)
            return region;
    }
    return NULL;
}

void region_stack_leave(RegionStack *stack, OpenRegion *region, Nanos time) {
    size_t inner = (size_t)(stack->regions + --stack->depth - region);
    if (inner > 0)
        memmove(region, region + 1, inner * sizeof *region);
    stack->changed = time;
}

bool nesting_apply(Nesting *nesting, uint32_t *first, const Event *event, Event *left,
                   Error *error) {
    RegionStack *stack = nesting_stack_of(nesting, first, event, error);
    if (!stack)
        return false;
    OpenRegion *region = event->kind == EVENT_LEAVE ? region_stack_find(stack, event->name) : NULL;
    if (left)
        *left = region ? region->enter : (Event){0};
    if (region)
        region_stack_leave(stack, region, event->time);
    return event->kind != EVENT_ENTER || region_stack_enter(stack, event, error);
}
