/* Shares a frame's room among its views, each according to its shape, and turns the user's drags
 * into new shares and a new order. Views with a time axis, if few, are strips of the full width, so
 * that their axes line up. Those listed before all other views go above them, and the rest below.
 * Lengths are in pixels, and a tile's box includes its caption. */
#ifndef SEECUBE_COMPOSE_TILING_H
#define SEECUBE_COMPOSE_TILING_H

#include "draw/geometry.h"
#include "views/view.h"

/* The tile of one of `count` views. Tiles are `space` apart, and rows half of that. */
Box tiling_place(const ViewSpec *views, size_t count, size_t view, Box room, int space);

/* The gap between two tiles of a row, or between two rows. */
typedef struct {
    bool vertical;
    size_t before, after; /* a view on either side */
    Box gap;
} TileDivider;

/* The divider within `reach` of a pixel, given the tile of each view. False if there is none. */
bool tiling_divider_at(const Box *tiles, size_t count, int x, int y, int reach,
                       TileDivider *divider);

/* Changes the views' sizes so that the divider moves by `distance`, or as far as leaves `least` for
 * the tiles on either side. `tiles` are those of `views` before the change. */
void tiling_move_divider(ViewSpec *views, const Box *tiles, size_t count, TileDivider divider,
                         int distance, int least);

/* Puts view `from` in the place of view `to`, and returns its new position. Afterwards the views
 * are listed in the order in which they are shown. */
size_t tiling_move_view(ViewSpec *views, size_t count, size_t from, size_t to);

/* The view that is shown after (1) or before (-1) this one, or this one if there is none. */
size_t tiling_neighbor(const ViewSpec *views, size_t count, size_t view, int direction);

#endif
