/* A matrix with a cell for each of many channels or hosts. Where cells would be too small to see,
 * neighbours share one, which shows the hottest of them. Large cells are named. */
#ifndef SEECUBE_VIEWS_NETWORK_CELL_GRID_H
#define SEECUBE_VIEWS_NETWORK_CELL_GRID_H

#include "draw/scene/scene.h"

/* It starts zeroed, and serves for one matrix after another. */
typedef struct {
    uint32_t columns, rows;
    uint32_t *cells; /* row by row: the object + 1, or 0 for none */
    size_t capacity;
    bool aggregated; /* whether any matrix so far had shared cells */
} CellGrid;

/* Starts an empty matrix. Without memory it marks the scene as failed, and returns false. */
bool cell_grid_begin(CellGrid *grid, Scene *scene, uint32_t columns, uint32_t rows);
void cell_grid_free(CellGrid *grid);

static inline void cell_grid_set(CellGrid *grid, uint32_t column, uint32_t row, uint32_t object) {
    grid->cells[(size_t)row * grid->columns + column] = object + 1;
}

/* Adds the matrix to the scene. `bounds` is in layout coordinates. */
void cell_grid_draw(CellGrid *grid, Scene *scene, LayerId layer, Bounds bounds);

/* Says in scene->note what a cell is, and then `rest`. */
void cell_grid_explain(const CellGrid *grid, Scene *scene, const char *rest);

#endif
