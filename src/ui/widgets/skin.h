/* The look of the controls: their colours, their size, and the resources that make Motif flat.
 * Lengths in the window's code are in units, which are pixels at 96 dpi with normal text. */
#ifndef SEECUBE_UI_WIDGETS_SKIN_H
#define SEECUBE_UI_WIDGETS_SKIN_H

#define _CONST_X_STRING /* Xt then takes names as const */
#include <Xm/Xm.h>

#include "color/scheme.h"
#include "draw/typeface.h"

typedef struct {
    Theme theme;     /* the default scheme's: the controls stay dark around any picture */
    Rgb control;     /* the face of a button */
    Rgb control_hot; /* the same under the pointer */
    Rgb warning;
    double density; /* of the screen: 1 at 96 dpi */
    double scale;   /* pixels a unit */
    Typeface *typeface;
    Display *display;
    XrmDatabase user_resources; /* a copy of those found at the start, which win over ours */
} Skin;

/* It must stay where it is until skin_close. */
bool skin_open(Skin *skin, Display *display, Error *error);
void skin_close(Skin *skin);

/* Sizes the widgets that are made from now on for a text scale. Returns whether that changed. */
bool skin_set_text_scale(Skin *skin, double text_scale);

const Skin *skin_of(Widget widget);

int skin_pixels(const Skin *skin, double units);

/* The style of ordinary text that we draw ourselves. */
TextStyle skin_text(const Skin *skin, Rgb color);

/* The pixel value of a colour on the default visual. */
unsigned long skin_pixel(const Skin *skin, Rgb color);

#endif
