/* The rules that the merger and the live matcher both follow. */
#ifndef SEECUBE_MERGE_RULES_H
#define SEECUBE_MERGE_RULES_H

#include "base/minmax.h"
#include "trace/call_name.h"
#include "trace/names.h"
#include "trace/nesting.h"

/* Totals of bytes and of time stop at UINT64_MAX. */
static inline uint64_t saturated_sum(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

/* Between two ranks, messages that have no id are received in the order of their sends if they
 * have the same key. */
static inline uint64_t message_order_key(uint32_t comm, int32_t tag) {
    return (uint64_t)comm << 32 | (uint32_t)tag;
}

/* A state that names no activity is one of computing. */
static inline unsigned state_activity(const Event *state) {
    return GREATER((unsigned)state->activity, ACTIVITY_COMPUTE);
}

static inline bool names_a_call(const Names *names, NameId name) {
    return call_prefix_length(span_of(names_text(names, name))) > 0;
}

/* The region that a message is sent from: the innermost one, unless that is an MPI call. Tracers
 * record those as regions too, but the region around the call says more about the message. `calls`
 * has names_a_call for every name, or is NULL. */
static inline NameId sending_region(const RegionStack *stack, const Names *names,
                                    const bool *calls) {
    if (stack->depth == 0)
        return NAME_NONE;
    const OpenRegion *region = &stack->regions[stack->depth - 1];
    NameId name = region->enter.name;
    bool skips = stack->depth > 1 && (calls ? calls[name] : names_a_call(names, name));
    return skips ? region[-1].enter.name : name;
}

#endif
