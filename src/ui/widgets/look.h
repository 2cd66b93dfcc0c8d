/* The look of the controls: their colours, their size, and the resources that make Motif flat.
 * Lengths in the window's code are in units, which are pixels at 96 dpi with normal text. */
#ifndef SEECUBE_UI_WIDGETS_LOOK_H
#define SEECUBE_UI_WIDGETS_LOOK_H

#define _CONST_X_STRING /* Xt then takes names as const */
#include <Xm/Xm.h>

#include "color/scheme.h"
#include "draw/typeface.h"

typedef struct {
    Theme theme;     /* the default scheme's: the controls stay dark around any picture */
    Rgb control;     /* the face of a button */
    Rgb control_lit; /* the same under the pointer */
    Rgb warning;
    double density; /* of the screen: 1 at 96 dpi */
    double scale;   /* pixels a unit */
    Typeface *typeface;
    Display *display;
    XrmDatabase user_resources; /* a copy of those found at the start, which win over ours */
} Look;

/* It must stay where it is until look_close. */
bool look_open(Look *look, Display *display, Error *error);
void look_close(Look *look);

/* Sizes the widgets that are made from now on for a text scale. Returns whether that changed. */
bool look_set_text_scale(Look *look, double text_scale);

const Look *look_of(Widget widget);

int look_pixels(const Look *look, double units);

/* The style of ordinary text that we draw ourselves. */
TextStyle look_text(const Look *look, Rgb color);

/* The pixel value of a colour on the default visual. */
unsigned long look_pixel(const Look *look, Rgb color);

#endif
