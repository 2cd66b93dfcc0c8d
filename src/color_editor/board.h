/* The colour editor's main picture, called the board: a ramp with its stops over the histogram of
 * the trace's values, or a grid of swatches. This module draws it, and finds what is at a pixel.
 * The pointers in a Board are borrowed. */
#ifndef SEECUBE_COLOR_EDITOR_BOARD_H
#define SEECUBE_COLOR_EDITOR_BOARD_H

#include "color_editor/edit.h"
#include "draw/typeface.h"

enum { BOARD_COLUMNS = 4 }; /* of a grid */

typedef struct {
    const ColorEdit *edit;
    const Theme *theme; /* the editor's own, not that being edited */
    Typeface *typeface;
    double scale;      /* 1 gives text of 13 pixels */
    int width, height; /* in pixels */
    size_t first_row;  /* of a grid that is scrolled */
} Board;

/* It leaves the background to the caller. */
void board_draw(const Board *board, Canvas *canvas);

typedef struct {
    enum { HIT_NOTHING, HIT_SWATCH, HIT_RAMP } kind;
    size_t swatch;
} BoardHit;

BoardHit board_hit(const Board *board, int x, int y);

/* The middle of a swatch, which may be scrolled out of sight. */
Point board_swatch_centre(const Board *board, size_t swatch);

/* The position on the ramp, 0 to 1, that is nearest to `x`. It snaps to the axis's marks. */
double board_position(const Board *board, double x);

/* Scrolls a grid by some rows, or as little as brings the selected swatch into sight. */
void board_scroll(Board *board, int rows);
void board_reveal(Board *board);

#endif
