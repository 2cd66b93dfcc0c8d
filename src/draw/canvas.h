/* A buffer of pixels, and antialiased drawing on it. Pixel (x, y) is the square from (x, y) to
 * (x + 1, y + 1), with y going down. All drawing is clipped. `opacity` is 0 to 1. */
#ifndef SEECUBE_DRAW_CANVAS_H
#define SEECUBE_DRAW_CANVAS_H

#include "color/rgb.h"

enum { CANVAS_MOST_SIDE = 16384 };

typedef struct {
    int x, y, width, height;
} Box;

typedef struct {
    double x, y;
} Point;

typedef struct {
    Rgb *pixels;
    int width, height;
    size_t stride; /* pixels from one row to the next */
} Canvas;

/* Only a canvas from canvas_create owns its pixels. */
bool canvas_create(Canvas *canvas, int width, int height, Error *error);
void canvas_destroy(Canvas *canvas);

/* The same pixels, within `box`, with (0, 0) at its corner. The box is first cut to the canvas. */
Canvas canvas_part(const Canvas *canvas, Box box);

void canvas_copy(Canvas *canvas, int x, int y, const Canvas *source);

/* Moves all pixels right and down by so many, and fills what that lays bare. */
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

static inline bool box_holds(Box box, int x, int y) {
    return x >= box.x && y >= box.y && x - box.x < box.width && y - box.y < box.height;
}

#endif
