/* For the composer: one view's place in a frame, with what it keeps from one frame to the next. */
#ifndef SEECUBE_COMPOSE_TILE_H
#define SEECUBE_COMPOSE_TILE_H

#include "compose/frame.h"
#include "draw/scene/painter.h"

/* What all parts of one frame are drawn with. All borrowed. */
typedef struct {
    const Frame *frame;
    const Index *index;
    uint64_t source; /* changes with either side's index, as the colours do */
    const Theme *theme;
    PaletteSet *palettes;
    Typeface *typeface;
    double scale; /* of text and lines: 1 gives text of 13 pixels */
} FrameContext;

/* Zeroed, it is ready. */
typedef struct {
    Box caption, box; /* in the frame: the line above the drawing, and the drawing */
    const ViewKind *kind;

    void *chart_memory;

    Scene scene;
    Painter *painter;
    uint64_t key; /* of what the scene and the idle picture came from; 0 if there are none */
} Tile;

void tile_release(Tile *tile);

/* Renews the scene, and the tile's part of the frame's still picture, if they are out of date. */
bool tile_prepare(Tile *tile, const FrameContext *studio, const ViewSpec *spec, Canvas *still,
                  Error *error);

/* Draws the view and its caption on a frame that holds a copy of the still picture. */
bool tile_paint(Tile *tile, const FrameContext *studio, const ViewSpec *spec, Canvas *canvas,
                Error *error);

/* These take a pixel of the frame. */
Pick tile_pick(const Tile *tile, const FrameContext *studio, const ViewSpec *spec, int x, int y);
Camera tile_zoomed(const Tile *tile, const ViewSpec *spec, double factor, int x, int y);

Camera tile_closed_in(const Tile *tile, const ViewSpec *spec, const Target *selection,
                      double factor);
Camera tile_panned(const Tile *tile, const ViewSpec *spec, int dx, int dy);
Camera tile_centred(const Tile *tile, const FrameContext *studio, const ViewSpec *spec,
                    NodeId node);

/* Adds bytes to the key of a cached picture. */
uint64_t key_with(uint64_t key, const void *bytes, size_t size);

#endif
