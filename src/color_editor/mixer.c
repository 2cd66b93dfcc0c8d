#include "color_editor/mixer.h"

#include "base/minmax.h"

#include <math.h>

static unsigned shift_of(MixPart part) {
    return 8 * (unsigned)(MIX_BLUE - part);
}

static double level_of(Rgb color, MixPart part) {
    return color >> shift_of(part) & 0xff;
}

void mixer_set_color(Mixer *mixer, Rgb color) {
    if (color == mixer->color)
        return;
    double red = level_of(color, MIX_RED), green = level_of(color, MIX_GREEN);
    double blue = level_of(color, MIX_BLUE);
    double most = fmax(red, fmax(green, blue)), chroma = most - fmin(red, fmin(green, blue));
    mixer->color = color;
    mixer->hsv[MIX_VALUE] = most / 255;
    if (most > 0)
        mixer->hsv[MIX_SATURATION] = chroma / most;
    if (chroma == 0)
        return;
    double sixths = most == red     ? (green - blue) / chroma + 6
                    : most == green ? (blue - red) / chroma + 2
                                    : (red - green) / chroma + 4;
    mixer->hsv[MIX_HUE] = fmod(sixths, 6) / 6;
}

/* `own_hue` is where this primary is strongest, in sixths of the circle. */
static Rgb primary_level(const double hsv[3], double own_hue) {
    double away = fabs(remainder(hsv[MIX_HUE] * 6 - own_hue, 6));
    double missing = CLAMPED(away - 1, 0, 1);
    return (Rgb)lround(255 * hsv[MIX_VALUE] * (1 - hsv[MIX_SATURATION] * missing));
}

int mixer_most(MixPart part) {
    return part == MIX_HUE ? 360 : part < MIX_RED ? 100 : 255;
}

int mixer_part(const Mixer *mixer, MixPart part) {
    return (int)lround(part < MIX_RED ? mixer->hsv[part] * mixer_most(part)
                                      : level_of(mixer->color, part));
}

Mixer mixer_with(const Mixer *mixer, MixPart part, double amount) {
    Mixer result = *mixer;
    amount = CLAMPED(amount, 0, mixer_most(part));
    if (part < MIX_RED) {
        result.hsv[part] = amount / mixer_most(part);
        result.color = primary_level(result.hsv, 0) << 16 | primary_level(result.hsv, 2) << 8 |
                       primary_level(result.hsv, 4);
    } else {
        Rgb others = mixer->color & ~((Rgb)0xff << shift_of(part));
        mixer_set_color(&result, others | (Rgb)lround(amount) << shift_of(part));
    }
    return result;
}
