/* For the composer: a tile is one view's rectangle in a frame, with that view's caches. */
#ifndef SEECUBE_COMPOSE_TILE_H
#define SEECUBE_COMPOSE_TILE_H

#include "compose/context.h"
#include "draw/scene/painter.h"
#include "query/dimension_order.h"

/* It starts zeroed, and owns the chart memory, the scene and the painter. */
typedef struct Tile {
    Box caption, box; /* in the frame: the line above the drawing, and the drawing */
    const ViewKind *kind;

    void *chart_memory;

    Scene scene;
    Painter *painter;
    double *rank_values; /* by the scene's rank cell */
    size_t rank_capacity;
    uint8_t dimension_order[DIMENSION_ORDER_MOST];
    uint64_t order_source; /* the context's source when that was found, or 0 */
    uint64_t key; /* a hash of the inputs of the scene and its idle picture; 0 if there are none */
} Tile;

void tile_release(Tile *tile);

/* The caption and the drawing together. */
static inline Box tile_whole_box(const Tile *tile) {
    Box box = tile->caption;
    box.height += tile->box.height;
    return box;
}

/* Whether the tile holds this kind of view. */
static inline bool tile_shows(const Tile *tile, const ViewSpec *spec) {
    return spec->automatic && spec->kind->network ? tile->kind && tile->kind->network
                                                  : tile->kind == spec->kind;
}

/* Rebuilds the scene, and the tile's part of the frame's static layer, if they are out of date. */
bool tile_prepare(Tile *tile, const FrameContext *context, const ViewSpec *spec,
                  Canvas *static_layer, Error *error);

/* Draws the view and its caption on a frame that holds a copy of the static layer. */
bool tile_paint(Tile *tile, const FrameContext *context, const ViewSpec *spec, Canvas *canvas,
                Error *error);

/* Takes a pixel of the frame. */
Pick tile_pick(const Tile *tile, const FrameContext *context, const ViewSpec *spec, int x, int y);

#endif
