/* What every view draws on. Pixel (x, y) is the square from (x, y) to (x + 1, y + 1), with y going
 * down. All drawing is antialiased and clipped. `opacity` is 0 to 1.
 *
 * A canvas is a buffer of pixels, or else a vector canvas, which records a Drawing for SVG and PDF.
 * A buffer may be magnified: it then stores 2, 4 or more pixels a side for each that its callers
 * see, and holds the same picture, only sharper. So only src/draw/ touches the stored pixels. */
#ifndef SEECUBE_DRAW_CANVAS_H
#define SEECUBE_DRAW_CANVAS_H

#include "draw/vector/drawing.h"

enum { CANVAS_MOST_SIDE = 16384 };

typedef struct {
    Rgb *pixels;
    int width, height;
    size_t stride;     /* stored pixels from one row to the next */
    int doublings;     /* of a magnified canvas: each pixel is stored as 2^doublings a side */
    Drawing *drawing;  /* of a vector canvas, which has no pixels */
    PixelPoint corner; /* where a vector canvas lies in its drawing */
} Canvas;

/* A canvas that is created owns its pixels, and must be destroyed. */
bool canvas_create(Canvas *canvas, int width, int height, Error *error);
bool canvas_create_vector(Canvas *canvas, int width, int height, Error *error);
void canvas_destroy(Canvas *canvas);

/* Gives a zeroed or created canvas the size and the kind of `model`. The picture is lost. */
bool canvas_match(Canvas *canvas, const Canvas *model, Error *error);

/* These two borrow the pixels. The first magnifies a plain buffer, and leaves out the rows and
 * columns at its end that do not make a whole pixel. The second gives the stored pixels. */
static inline Canvas canvas_magnified(const Canvas *canvas, int doublings) {
    return (Canvas){canvas->pixels, canvas->width >> doublings, canvas->height >> doublings,
                    canvas->stride, doublings};
}

static inline Canvas canvas_stored(const Canvas *canvas) {
    return (Canvas){canvas->pixels, canvas->width << canvas->doublings,
                    canvas->height << canvas->doublings, canvas->stride};
}

/* Stored pixels a side for each pixel. */
static inline int canvas_magnification(const Canvas *canvas) {
    return 1 << canvas->doublings;
}

static inline DrawingArea canvas_area(const Canvas *canvas) {
    return (DrawingArea){canvas->drawing,
                         {canvas->corner.x, canvas->corner.y, canvas->width, canvas->height}};
}

/* A canvas that borrows the pixels within `box`, with (0, 0) at its corner. The box is first
 * clipped to the canvas. */
Canvas canvas_part(const Canvas *canvas, Box box);

/* Both must be of one kind. */
void canvas_copy(Canvas *canvas, int x, int y, const Canvas *source);

/* Moves all pixels of a plain buffer right and down, and fills the area that is uncovered. */
void canvas_slide(Canvas *canvas, int right, int down, Rgb fill);

void canvas_clear(Canvas *canvas, Rgb color);
void canvas_fill_box(Canvas *canvas, Box box, Rgb color, double opacity);
void canvas_outline_box(Canvas *canvas, Box box, int thickness, Rgb color, double opacity);
void canvas_fill_rounded(Canvas *canvas, Point corner, Point opposite, double radius, Rgb color,
                         double opacity);
void canvas_fill_disc(Canvas *canvas, Point centre, double radius, Rgb color, double opacity);
/* Of at most 64 corners. */
void canvas_fill_convex(Canvas *canvas, const Point *corners, size_t count, Rgb color,
                        double opacity);
void canvas_line(Canvas *canvas, Point from, Point to, double width, Rgb color, double opacity);
void canvas_ring(Canvas *canvas, Point centre, double radius, double thickness, Rgb color,
                 double opacity);

/* A disc that fades from `opacity` in its middle to nothing at its edge. */
void canvas_glow(Canvas *canvas, Point centre, double radius, Rgb color, double opacity);

/* These two take an array with an entry for each column of the box. The first gives each column its
 * own colour, and the second fills each from the bottom up to its own height in pixels. Use them
 * for a ramp or a stacked chart: a viewer of vector files shows seams between separate boxes. */
void canvas_fill_stripes(Canvas *canvas, Box box, const Rgb *colors);
void canvas_fill_levels(Canvas *canvas, Box box, const float *heights, Rgb color);

/* A row of stored pixels. */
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
