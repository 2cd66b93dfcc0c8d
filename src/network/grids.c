#include "network/grids.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/cycles.h"
#include "network/topologies/cartesian.h"

#include <stdlib.h>

/* Half of the address bits, and the cycles of the subcube that they span. */
typedef struct {
    uint32_t first_dimension;
    CubeCycles cycles;
} Half;

/* Puts partners side by side, taking the pairs in the Gray-code order of their first nodes. */
static void order_matching(const CubeCycles *cycles, NodeId *order) {
    for (uint32_t position = 0; position < cycles->length; position++) {
        NodeId node = gray_encode(position), partner = cycles->partner[node];
        if (gray_decode(partner) > position) {
            *order++ = node;
            *order++ = partner;
        }
    }
}

/* A half yields its cycles, then its matching if it has one, then axes with no links. */
static bool build_axis(const Half *half, uint32_t number, GridAxis *axis, Error *error) {
    const CubeCycles *cycles = &half->cycles;
    uint32_t length = axis->length = cycles->length;
    axis->bits = memory_new(length, sizeof *axis->bits, error);
    axis->gap = memory_new(length, sizeof *axis->gap, error);
    if (!axis->bits || !axis->gap)
        return false;

    bool is_cycle = number < cycles->count;
    bool is_matching = number == cycles->count && cycles->partner;
    if (is_matching)
        order_matching(cycles, axis->bits);
    else
        for (uint32_t i = 0; i < length; i++)
            axis->bits[i] = is_cycle ? cycles->nodes[number * length + i] : gray_encode(i);

    for (uint32_t i = 0; i < length; i++)
        axis->bits[i] <<= half->first_dimension;
    for (uint32_t i = 0; i < length; i++) {
        bool owns_link = is_cycle || (is_matching && i % 2 == 0);
        NodeId changed = axis->bits[i] ^ axis->bits[(i + 1) % length];
        axis->gap[i] = owns_link ? __builtin_ctz(changed) : GAP_EMPTY;
    }
    return true;
}

bool grids_build(uint32_t dimensions, CubeGrids *grids, Error *error) {
    *grids = (CubeGrids){0};
    if (!hypercube_check(dimensions, error))
        return false;
    grids->count = GREATER((dimensions + 3) / 4, 1U);
    Half low = {.first_dimension = 0}, high = {.first_dimension = (dimensions + 1) / 2};
    bool ok = cycles_build(high.first_dimension, &low.cycles, error) &&
              cycles_build(dimensions / 2, &high.cycles, error);
    for (uint32_t g = 0; ok && g < grids->count; g++)
        ok = build_axis(&low, g, &grids->grid[g].columns, error) &&
             build_axis(&high, g, &grids->grid[g].rows, error);
    cycles_free(&low.cycles);
    cycles_free(&high.cycles);
    if (!ok)
        grids_free(grids);
    return ok;
}

void grids_free(CubeGrids *grids) {
    if (!grids)
        return;
    for (uint32_t g = 0; g < grids->count; g++) {
        Grid *grid = &grids->grid[g];
        free(grid->columns.bits);
        free(grid->columns.gap);
        free(grid->rows.bits);
        free(grid->rows.gap);
    }
    *grids = (CubeGrids){0};
}
