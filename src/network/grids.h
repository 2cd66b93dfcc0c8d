/* A hypercube as max(1, ceil(d / 4)) toroidal grids. Each grid holds every node once, and each
 * link of the cube is in exactly one gap of one grid. */
#ifndef SEECUBE_NETWORK_GRIDS_H
#define SEECUBE_NETWORK_GRIDS_H

#include "network/network.h"

enum { GRIDS_MOST = (NETWORK_MOST_DIMENSIONS + 3) / 4, GAP_EMPTY = -1 };

/* Gap i lies between positions i and (i + 1) % length, so the last is the wrap-around. The nodes on
 * either side of an empty gap may still be neighbours in the cube, with their link drawn in another
 * grid, so each gap records whether it owns a link. If the subcube of the high bits runs out of
 * links first, the last grid has none between its rows. */
typedef struct {
    uint32_t length;
    NodeId *bits; /* by position: this axis's bits of the node number; 0 at position 0 */
    int32_t *gap; /* by gap: the dimension of the links that it owns, or GAP_EMPTY */
} GridAxis;

/* The node at column x of row y is columns.bits[x] | rows.bits[y]. */
typedef struct {
    GridAxis columns, rows;
} Grid;

typedef struct {
    uint32_t count;
    Grid grid[GRIDS_MOST];
} CubeGrids;

bool grids_build(uint32_t dimensions, CubeGrids *grids, Error *error);
void grids_free(CubeGrids *grids);

#endif
