/* Colours: blending, comparing, parsing and printing. A pixel of a canvas is one Rgb. */
#ifndef SEECUBE_COLOR_RGB_H
#define SEECUBE_COLOR_RGB_H

#include "base/error.h"
#include "text/number.h"

typedef uint32_t Rgb; /* 0x00RRGGBB, in sRGB */

/* `top` over `under`, with a `coverage` of 0 to 255. */
static inline Rgb rgb_blend(Rgb under, Rgb top, uint32_t coverage) {
    uint32_t weight = coverage + (coverage >> 7);
    uint32_t red_blue = (top & 0xff00ff) * weight + (under & 0xff00ff) * (256 - weight);
    uint32_t green = (top & 0xff00) * weight + (under & 0xff00) * (256 - weight);
    return ((red_blue & 0xff00ff00) | (green & 0xff0000)) >> 8;
}

/* The colour `share` (0 to 1) of the way from one to the other, in the perceptually uniform Oklab
 * space. */
Rgb rgb_mix(Rgb from, Rgb to, double share);

/* The distance in Oklab. From black to white is 1. */
double rgb_distance(Rgb one, Rgb other);

/* Near black or near white, whichever reads better on `background`. */
Rgb rgb_ink_on(Rgb background);

/* Accepts #rgb, #rrggbb or an X colour name. Anything else is a usage error. */
bool rgb_parse(Span text, Rgb *color, Error *error);
ShortText rgb_text(Rgb color);

#endif
