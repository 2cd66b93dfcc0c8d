/* A buffer of pixels, and antialiased drawing on it. Pixel (x, y) is the square from (x, y) to (x +
 * 1, y + 1), with y going down. All drawing is clipped. `opacity` is 0 to 1. */
#ifndef SEECUBE_DRAW_CANVAS_H
#define SEECUBE_DRAW_CANVAS_H

#include "color/rgb.h"
#include "draw/geometry.h"

enum { CANVAS_MOST_SIDE = 16384 };

typedef struct {
    Rgb *pixels;
    int width, height;
    size_t stride; /* pixels from one row to the next */
} Canvas;

/* A canvas that is created owns its pixels, and must be destroyed. */
bool canvas_create(Canvas *canvas, int width, int height, Error *error);
void canvas_destroy(Canvas *canvas);

/* Gives a zeroed or created canvas this size. If the size changes, the picture is lost. */
bool canvas_resize(Canvas *canvas, int width, int height, Error *error);

/* A canvas that borrows the pixels within `box`, with (0, 0) at its corner. The box is first
 * clipped to the canvas. */
Canvas canvas_part(const Canvas *canvas, Box box);

void canvas_copy(Canvas *canvas, int x, int y, const Canvas *source);

/* Moves all pixels right and down by these amounts, and fills the area that is uncovered. */
void canvas_slide(Canvas *canvas, int right, int down, Rgb fill);

void canvas_clear(Canvas *canvas, Rgb color);
void canvas_fill_box(Canvas *canvas, Box box, Rgb color, double opacity);
void canvas_outline_box(Canvas *canvas, Box box, int thickness, Rgb color, double opacity);
void canvas_fill_rounded(Canvas *canvas, Point corner, Point opposite, double radius, Rgb color,
                         double opacity);
void canvas_fill_disc(Canvas *canvas, Point centre, double radius, Rgb color, double opacity);
void canvas_fill_convex(Canvas *canvas, const Point *corners, size_t count, Rgb color,
                        double opacity);
void canvas_line(Canvas *canvas, Point from, Point to, double width, Rgb color, double opacity);

static inline Rgb *canvas_row(const Canvas *canvas, int y) {
    return canvas->pixels + (size_t)y * canvas->stride;
}

/* Blends a colour over `count` pixels in a row, with a `coverage` of 0 to 255. It does not clip. */
static inline void blend_run(Rgb *pixels, int count, Rgb color, uint32_t coverage) {
    if (count == 1)
        *pixels = rgb_blend(*pixels, color, coverage);
    else if (coverage == 255)
        for (int x = 0; x < count; x++)
            pixels[x] = color;
    else
        for (int x = 0; x < count; x++)
            pixels[x] = rgb_blend(pixels[x], color, coverage);
}

#endif
