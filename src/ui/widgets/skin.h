/* The skin: the controls' colours and size, and the X resources that make Motif look flat. Lengths
 * in the window's code are in "units". A unit is one pixel at 96 dpi and the normal text size. */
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
    double scale;   /* pixels per unit */
    Typeface *typeface;
    Display *display;
    XrmDatabase user_resources; /* a copy of those found at the start, which win over ours */
} Skin;

/* The Skin must not move in memory until skin_close. */
bool skin_open(Skin *skin, Display *display, Error *error);
void skin_close(Skin *skin);

/* Sets the size of widgets created from now on. Returns whether that size changed. */
bool skin_set_text_scale(Skin *skin, double text_scale);

const Skin *skin_of(Widget widget);

int skin_pixels(const Skin *skin, double units);

/* The style of ordinary text that we draw ourselves. */
TextStyle skin_text(const Skin *skin, Rgb color);

/* The pixel value of a colour on the default visual. */
unsigned long skin_pixel(const Skin *skin, Rgb color);

#endif
