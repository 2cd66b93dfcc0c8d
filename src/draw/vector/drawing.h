/* A drawing is the list of shapes and texts that a vector canvas records, in the order of painting.
 * svg.h and pdf.h write it to a file. Lengths are in the canvas's pixels, with y going down. */
#ifndef SEECUBE_DRAW_VECTOR_DRAWING_H
#define SEECUBE_DRAW_VECTOR_DRAWING_H

#include "color/rgb.h"
#include "draw/geometry.h"

typedef enum {
    ITEM_RECTANGLE, /* `size` is the radius of its corners */
    ITEM_POLYGON,   /* its corners are `count` points from `first` on */
    ITEM_RING,      /* `size` is its thickness, and `bounds` holds its outer edge */
    ITEM_GLOW,      /* a disc that fades outwards as glow_strength says */
    ITEM_TEXT,      /* the text at `first`; `size` is its em, and bounds.bottom its baseline */
    ITEM_IMAGE,     /* the pixels from `first` on, row by row, one for each pixel of `bounds` */
} ItemKind;

typedef struct {
    ItemKind kind;
    Rgb color;
    double opacity;
    Bounds bounds;
    double size;
    size_t first, count;
    double anchor; /* of text: 0 if it is aligned at its left end, 0.5 centred, 1 at its right */
    bool bold;
    bool clipped; /* only what lies in `clip` shows */
    Box clip;
} DrawingItem;

/* It starts zeroed. The calls that add cannot fail: a lack of memory sets `failed`. */
typedef struct Drawing {
    DrawingItem *items;
    size_t count, capacity;
    Point *points;
    size_t point_count, point_capacity;
    char *text; /* terminated, valid UTF-8 with no control characters */
    size_t text_size, text_capacity;
    uint32_t *pixels; /* 0xAARRGGBB, with the colours multiplied by the opacity */
    size_t pixel_count, pixel_capacity;
    bool failed;
} Drawing;

/* Where a canvas lies in a drawing. What is added is moved by its corner, and cut to it. */
typedef struct {
    Drawing *drawing;
    Box box;
} DrawingArea;

void drawing_free(Drawing *drawing);
void drawing_empty(Drawing *drawing);

/* Adds a rectangle, a ring or a glow. */
void drawing_add(DrawingArea area, DrawingItem item);
void drawing_add_polygon(DrawingArea area, const Point *corners, size_t count, Rgb color,
                         double opacity);
void drawing_add_text(DrawingArea area, DrawingItem item, Span text);

/* Adds what another drawing has in `source`, with the corner of that box at `corner`. */
void drawing_copy(DrawingArea area, PixelPoint corner, DrawingArea source);

/* Call it before writing. It turns each long series of rectangles, which is a chart too dense for
 * shapes, into one image, and reports an earlier lack of memory. */
bool drawing_finish(Drawing *drawing, Error *error);

/* A glow's share of its full opacity, where `square` is the square of the share of its radius. */
static inline double glow_strength(double square) {
    return (1 - square) * (1 - square) * (1 - square);
}

enum { GLOW_STOPS = 8 }; /* the steps of a gradient that follows glow_strength */

/* The sheet that a drawing is written on. */
typedef struct {
    int width, height; /* in the drawing's pixels */
    double points;     /* the size of one of them, at 72 points an inch */
    bool on_paper;     /* that size was chosen; otherwise it stands for pixels of a screen */
    const char *title;
} Page;

#endif
