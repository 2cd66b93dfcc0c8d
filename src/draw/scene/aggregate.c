#include "draw/scene/aggregate.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Boyer and Moore's vote: the majority if there is one, and else one of those present. */
static uint32_t majority(const uint32_t *member, const uint32_t *end, const double *values) {
    uint32_t best = *member, lead = 0;
    for (; member < end && lead <= end - member; member++) {
        if (isnan(values[*member]))
            continue;
        if (!lead)
            best = *member;
        lead = values[*member] == values[best] ? lead + 1 : lead - 1;
    }
    return best;
}

static inline void keep_greater(uint32_t *best, double *peak, uint32_t object, double value) {
    if (value > *peak || (value == *peak && object < *best)) {
        *best = object;
        *peak = value;
    }
}

uint32_t aggregate_shown(const Layer *layer, size_t shape, bool category, const double *values) {
    const uint32_t *member = layer->members + layer->first[shape];
    const uint32_t *end = layer->members + layer->first[shape + 1];
    if (category)
        return majority(member, end, values);
    uint32_t best = *member;
    double peak = values[best];
    for (member++; member < end; member++)
        keep_greater(&best, &peak, *member, values[*member]);
    return best;
}

bool reduction_prepare(Reduction *reduction, const Layer *layer, size_t object_count,
                       Error *error) {
    if (!ARRAY_RESERVE(reduction->shape_of, reduction->object_capacity, object_count, error) ||
        !ARRAY_RESERVE(reduction->shown, reduction->shown_capacity, layer->count, error) ||
        !ARRAY_RESERVE(reduction->peaks, reduction->peak_capacity, layer->count, error))
        return false;
    memset(reduction->shape_of, 0, object_count * sizeof *reduction->shape_of);
    for (uint32_t shape = 0; shape < layer->count; shape++)
        for (uint32_t i = layer->first[shape]; i < layer->first[shape + 1]; i++)
            reduction->shape_of[layer->members[i]] = shape + 1;
    return true;
}

void reduction_free(Reduction *reduction) {
    free(reduction->shape_of);
    free(reduction->shown);
    free(reduction->peaks);
    *reduction = (Reduction){0};
}

const uint32_t *reduction_run(Reduction *reduction, const Layer *layer, const double *values,
                              const uint32_t *busy, size_t busy_count) {
    for (size_t shape = 0; shape < layer->count; shape++) {
        reduction->shown[shape] = layer->members[layer->first[shape]];
        reduction->peaks[shape] = 0;
    }
    for (size_t i = 0; i < busy_count; i++) {
        uint32_t shape = reduction->shape_of[busy[i]];
        if (shape)
            keep_greater(&reduction->shown[shape - 1], &reduction->peaks[shape - 1], busy[i],
                         values[busy[i]]);
    }
    return reduction->shown;
}
