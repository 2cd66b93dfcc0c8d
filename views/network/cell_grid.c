#include "views/network/cell_grid.h"

#include "base/memory.h"
#include "views/network/glyphs.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_CELL 2.0   /* pixels */
#define LEAST_SPACED 3.5 /* smaller cells have no space between them */

bool cell_grid_begin(CellGrid *grid, Scene *scene, uint32_t columns, uint32_t rows) {
    size_t count = (size_t)columns * rows;
    if (!ARRAY_RESERVE(grid->cells, grid->capacity, count + 1, scene->error)) {
        scene->failed = true;
        return false;
    }
    memset(grid->cells, 0, count * sizeof *grid->cells);
    grid->columns = columns;
    grid->rows = rows;
    return true;
}

void cell_grid_free(CellGrid *grid) {
    free(grid->cells);
}

/* The columns or the rows of a matrix. */
typedef struct {
    double start, pitch; /* in pixels */
    uint32_t count;
    uint32_t step;       /* so many share a cell */
    uint32_t first, end; /* those in sight */
} CellAxis;

static CellAxis cell_axis(double start, double end, uint32_t count, int visible) {
    CellAxis axis = {start, fmax(end - start, 1) / count, count};
    axis.step = (uint32_t)CLAMPED(ceil(LEAST_CELL / axis.pitch), 1, count);
    axis.first = (uint32_t)CLAMPED(-start / axis.pitch, 0, count) / axis.step * axis.step;
    axis.end = (uint32_t)CLAMPED(ceil((visible - start) / axis.pitch), 0, count);
    return axis;
}

static void cell_edges(const CellAxis *axis, uint32_t at, double space, double *from, double *to) {
    *from = round(axis->start + at * axis->pitch);
    *to = round(axis->start + LESSER(at + axis->step, axis->count) * axis->pitch) - space;
    *to = fmax(*to, *from + 1);
}

static void name_channel(Scene *scene, ChannelId channel, Bounds cell) {
    const Network *network = scene->request.network;
    double size = 9.5 * scene->request.scale, width = cell.right - cell.left;
    if (scene->request.labels == LABELS_NONE || scene->request.camera.zoom == 1 ||
        width < 3 * size || cell.bottom - cell.top < 3.6 * size)
        return;
    VertexName from = network_name(network, network_channel_from(network, channel));
    VertexName to = network_name(network, network_channel_to(network, channel));
    if (fmax(glyph_text_ems(from.text), glyph_text_ems(to.text) + 1.2) * size > width)
        return;
    Point at = {(cell.left + cell.right) / 2, (cell.top + cell.bottom) / 2 - 0.7 * size};
    scene_caption(scene, at, size, ALIGN_CENTRE, true, "%s", from.text);
    at.y += 1.4 * size;
    scene_caption(scene, at, size, ALIGN_CENTRE, true, "→ %s", to.text);
}

static void draw_cell(const CellGrid *grid, Scene *scene, LayerId layer, Box members, Bounds cell) {
    const uint32_t *row = grid->cells + (size_t)members.y * grid->columns + members.x;
    bool alone = members.width == 1 && members.height == 1 && *row;
    if (alone && layer == LAYER_NODES) {
        glyph_host(scene, *row - 1, cell);
        return;
    }
    if (alone)
        name_channel(scene, *row - 1, cell);
    for (int y = 0; y < members.height; y++)
        for (int x = 0; x < members.width; x++)
            if (row[(size_t)y * grid->columns + (size_t)x])
                scene_add_member(scene, layer, row[(size_t)y * grid->columns + (size_t)x] - 1);
    Figure figure = figure_of_bounds(cell, 0);
    figure.flags |= FIGURE_FAINT;
    scene_add_aggregate(scene, layer, figure);
}

void cell_grid_draw(CellGrid *grid, Scene *scene, LayerId layer, Bounds bounds) {
    if (!grid->columns || !grid->rows)
        return;
    bounds = glyph_place(scene, bounds);
    CellAxis across = cell_axis(bounds.left, bounds.right, grid->columns, scene->request.width);
    CellAxis down = cell_axis(bounds.top, bounds.bottom, grid->rows, scene->request.height);
    double size = fmin(across.pitch * across.step, down.pitch * down.step);
    double space = size < LEAST_SPACED ? 0 : size < 24 ? 1 : 2;
    grid->aggregated |= layer == LAYER_CHANNELS && (across.step > 1 || down.step > 1);
    for (uint32_t row = down.first; row < down.end; row += down.step)
        for (uint32_t column = across.first; column < across.end; column += across.step) {
            Bounds cell;
            cell_edges(&across, column, space, &cell.left, &cell.right);
            cell_edges(&down, row, space, &cell.top, &cell.bottom);
            Box members = {(int)column, (int)row, (int)LESSER(across.step, grid->columns - column),
                           (int)LESSER(down.step, grid->rows - row)};
            draw_cell(grid, scene, layer, members, cell);
        }
}

void cell_grid_explain(const CellGrid *grid, Scene *scene, const char *rest) {
    text_append(scene->note, sizeof scene->note, "a cell is %s%s",
                grid->aggregated ? "the hottest of a few channels" : "a channel", rest);
}
