/* Draws antialiased UTF-8 text on a canvas, with no need for a display. Lengths are in pixels. A
 * typeface caches glyphs, so each belongs to one thread. Digits all have one width, so that a
 * running clock stands still. */
#ifndef SEECUBE_DRAW_TYPEFACE_H
#define SEECUBE_DRAW_TYPEFACE_H

#include "draw/canvas.h"

typedef struct Typeface Typeface;

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Align;

typedef struct {
    double size; /* pixels per em */
    Rgb color;
    Align align;
    bool bold;
    double most_width; /* longer text ends in an ellipsis; 0 for no limit */
} TextStyle;

Typeface *typeface_new(Error *error);
void typeface_free(Typeface *typeface);

double typeface_width(Typeface *typeface, const TextStyle *style, const char *text);

/* `at.y` is the middle of a capital letter's height. Returns the width drawn. */
double typeface_draw(Typeface *typeface, Canvas *canvas, Point at, const TextStyle *style,
                     const char *text);

/* Breaks the text between words at `most_width`, from `at` down. Returns the height used. */
double typeface_draw_wrapped(Typeface *typeface, Canvas *canvas, Point at, const TextStyle *style,
                             const char *text);

#endif
