#include "trace/nesting.h"

#include "base/map.h"

#include <stdlib.h>

void nesting_free(Nesting *nesting) {
    for (size_t i = 0; i < nesting->count; i++)
        free(nesting->stacks[i].regions);
    free(nesting->stacks);
    *nesting = (Nesting){0};
}

/* The tree is a treap: a parent has a higher priority than its children. */
static uint64_t priority_of(uint16_t thread) {
    return map_mix(thread + UINT64_C(1));
}

/* Puts a new stack into the tree at `link`, by splitting the subtree that it displaces. */
static void insert(const Nesting *nesting, uint32_t *link, uint32_t number) {
    RegionStack *added = nesting_stack(nesting, number), *at;
    while ((at = nesting_stack(nesting, *link)) &&
           priority_of(at->thread) > priority_of(added->thread))
        link = at->thread < added->thread ? &at->higher : &at->lower;
    uint32_t *lower = &added->lower, *higher = &added->higher;
    for (uint32_t rest = *link; (at = nesting_stack(nesting, rest));) {
        if (at->thread < added->thread) {
            *lower = rest;
            rest = *(lower = &at->higher);
        } else {
            *higher = rest;
            rest = *(higher = &at->lower);
        }
    }
    *lower = *higher = 0;
    *link = number;
}

RegionStack *nesting_stack_of(Nesting *nesting, uint32_t *first, const Event *event, Error *error) {
    if (*first && nesting->stacks[*first - 1].thread == event->thread)
        return &nesting->stacks[*first - 1];
    if (!ARRAY_RESERVE(nesting->stacks, nesting->capacity, nesting->count + 1, error))
        return NULL;
    uint32_t root = *first ? nesting->stacks[*first - 1].root : 0, *link = first;
    for (RegionStack *at = nesting_stack(nesting, root); at;) {
        at->may_be_open = true;
        if (at->thread == event->thread)
            return at;
        link = at->thread < event->thread ? &at->next : link;
        at = nesting_stack(nesting, at->thread < event->thread ? at->higher : at->lower);
    }
    RegionStack *added = &nesting->stacks[nesting->count++];
    *added = (RegionStack){event->rank, event->thread, *link, .may_be_open = true};
    *link = (uint32_t)nesting->count;
    insert(nesting, &root, *link);
    nesting->stacks[*first - 1].root = root;
    return added;
}

/* Marks the subtrees that it finds empty, so that the next search passes over them. */
static const RegionStack *lowest_open(const Nesting *nesting, uint32_t number) {
    RegionStack *stack = nesting_stack(nesting, number);
    if (!stack || !stack->may_be_open)
        return NULL;
    const RegionStack *found = lowest_open(nesting, stack->lower);
    if (!found)
        found = stack->depth > 0 ? stack : lowest_open(nesting, stack->higher);
    stack->may_be_open = found != NULL;
    return found;
}

const RegionStack *nesting_shown(Nesting *nesting, uint32_t first) {
    const RegionStack *stack = nesting_stack(nesting, first);
    if (!stack || stack->depth > 0)
        return stack;
    return stack->next ? lowest_open(nesting, stack->root) : NULL;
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
