/* A palette turns one parameter's values into colours: it is a scheme's map, with the automatic
 * range and the categories filled in from a trace. */
#ifndef SEECUBE_COLOR_PALETTE_H
#define SEECUBE_COLOR_PALETTE_H

#include "color/scheme.h"
#include "index/index.h"

typedef struct Palette Palette;

/* `distribution` gives the automatic range and the categories. `names` is borrowed and must outlive
 * the palette; the other arguments need not. */
Palette *palette_new(const Scheme *scheme, ParameterId parameter, const Distribution *distribution,
                     const Names *names, Error *error);

/* The same for values of a known evenness (color/evenness.h). */
Palette *palette_new_even(const Scheme *scheme, ParameterId parameter,
                          const Distribution *distribution, double evenness, const Names *names,
                          Error *error);
void palette_free(Palette *palette);

/* A table look-up, quick enough for a million values a frame. */
Rgb palette_color(const Palette *palette, double value);

/* The colour of 0, or of no category. No other value looks like it. */
Rgb palette_idle_color(const Palette *palette);

/* Where a value lies on the ramp, 0 to 1. For a category, 0 if there is none and else 1. */
double palette_position(const Palette *palette, double value);

const Parameter *palette_parameter(const Palette *palette);

/* The map that it was made from, and for a number the range that it uses. */
const ColorMap *palette_map(const Palette *palette);
Scale palette_scale(const Palette *palette);

/* The highest value that gets a colour of the ramp. It is the end of the scale, unless the trace's
 * values stay far below that. */
double palette_ceiling(const Palette *palette);

/* The lowest value above 0 in the distribution, and the highest. For a windowed parameter these are
 * samples, so values can go further at some moments. */
double palette_least(const Palette *palette);
double palette_peak(const Palette *palette);

/* Whether a value is past the ceiling by enough to show in a legend's three digits. */
bool palette_is_passed(const Palette *palette, double value);

typedef struct {
    double value;
    const char *name; /* as colormap_set_category takes it; valid as long as the palette */
    Rgb color;
} Category;

/* The categories that occur in the trace. Regions are listed by frequency, and the others by
 * number. */
size_t palette_category_count(const Palette *palette);
Category palette_category(const Palette *palette, size_t position);

/* The palettes of one scheme on one index, each made when it is first asked for. */
typedef struct PaletteSet PaletteSet;

PaletteSet *palette_set_new(Error *error);
void palette_set_free(PaletteSet *set);

/* Call it before each frame. It borrows the scheme and the indexes. Palettes handed out before stay
 * valid unless the scheme or an index has changed. The second index is NULL unless two are
 * compared; both sides then have the same ranges, and give a region of one name the same colour. */
void palette_set_bind(PaletteSet *set, const Scheme *scheme, const Index *const sides[2],
                      size_t side);

/* Fits automatic ranges to values that are averaged over this window of time. 0 is the default
 * window. */
void palette_set_use_window(PaletteSet *set, Nanos window);

/* The set owns the palette. */
const Palette *palette_set_get(PaletteSet *set, ParameterId parameter, Error *error);

#endif
