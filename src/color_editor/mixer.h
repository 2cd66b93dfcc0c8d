/* The values of the editor's six sliders: hue, saturation, value, red, green and blue. Hue and
 * saturation are stored, because they cannot be recovered from grey or black. */
#ifndef SEECUBE_COLOR_EDITOR_MIXER_H
#define SEECUBE_COLOR_EDITOR_MIXER_H

#include "color/rgb.h"

typedef enum {
    MIX_HUE,
    MIX_SATURATION,
    MIX_VALUE,
    MIX_RED,
    MIX_GREEN,
    MIX_BLUE,
    MIX_PART_COUNT
} MixPart;

/* Zeroed, it is black. */
typedef struct {
    Rgb color;
    double hsv[3]; /* each 0 to 1 */
} Mixer;

void mixer_set_color(Mixer *mixer, Rgb color);

/* A part runs from 0 to this: 360 degrees, 100 percent or 255 levels. */
int mixer_most(MixPart part);
int mixer_part(const Mixer *mixer, MixPart part);

/* The mixer with one part changed. `amount` is clamped. */
Mixer mixer_with(const Mixer *mixer, MixPart part, double amount);

#endif
