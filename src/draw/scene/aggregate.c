#include "draw/scene/aggregate.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Boyer and Moore's vote: the majority if there is one, and else one of those present. */
static uint32_t majority(const uint32_t *member, const uint32_t *end, const double *values) {
    uint32_t leader = *member, lead = 0;
    for (; member < end && lead <= end - member; member++) {
        if (isnan(values[*member]))
            continue;
        if (!lead)
            leader = *member;
        lead = values[*member] == values[leader] ? lead + 1 : lead - 1;
    }
    return leader;
}

static inline void challenge(uint32_t *leader, double *peak, uint32_t object, double value) {
    if (value > *peak || (value == *peak && object < *leader)) {
        *leader = object;
        *peak = value;
    }
}

uint32_t crowd_leader(const Layer *layer, size_t shape, bool category, const double *values) {
    const uint32_t *member = layer->members + layer->first[shape];
    const uint32_t *end = layer->members + layer->first[shape + 1];
    if (category)
        return majority(member, end, values);
    uint32_t leader = *member;
    double peak = values[leader];
    for (member++; member < end; member++)
        challenge(&leader, &peak, *member, values[*member]);
    return leader;
}

bool poll_prepare(Poll *poll, const Layer *layer, size_t object_count, Error *error) {
    if (!ARRAY_RESERVE(poll->crowd_of, poll->object_capacity, object_count, error) ||
        !ARRAY_RESERVE(poll->leaders, poll->leader_capacity, layer->count, error) ||
        !ARRAY_RESERVE(poll->peaks, poll->peak_capacity, layer->count, error))
        return false;
    memset(poll->crowd_of, 0, object_count * sizeof *poll->crowd_of);
    for (uint32_t shape = 0; shape < layer->count; shape++)
        for (uint32_t i = layer->first[shape]; i < layer->first[shape + 1]; i++)
            poll->crowd_of[layer->members[i]] = shape + 1;
    return true;
}

void poll_free(Poll *poll) {
    free(poll->crowd_of);
    free(poll->leaders);
    free(poll->peaks);
    *poll = (Poll){0};
}

const uint32_t *poll_leaders(Poll *poll, const Layer *layer, const double *values,
                             const uint32_t *busy, size_t busy_count) {
    for (size_t shape = 0; shape < layer->count; shape++) {
        poll->leaders[shape] = layer->members[layer->first[shape]];
        poll->peaks[shape] = 0;
    }
    for (size_t i = 0; i < busy_count; i++) {
        uint32_t crowd = poll->crowd_of[busy[i]];
        if (crowd)
            challenge(&poll->leaders[crowd - 1], &poll->peaks[crowd - 1], busy[i], values[busy[i]]);
    }
    return poll->leaders;
}
