#include "color/palette.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RAMP_STEPS = 512, TABLE_SIZE = 4096, SMALL_CODES = 256 };

/* Stops lie at whole millionths, so a value that was meant to be on one may fall just short. */
#define STOP_SLACK 6e-7

/* A shorter window than the default gives values above the trace's peak. */
#define HEADROOM 4

struct Palette {
    const Parameter *parameter;
    const Names *names;
    ColorMap map;
    bool categorical;

    Scale scale;
    double ceiling, least, peak;
    double origin, gain; /* position = (value, or its logarithm, - origin) * gain */
    Rgb below, above;
    Rgb ramp[RAMP_STEPS + 1];

    /* A positive double's bits rise about as its logarithm does, so they can index a table. */
    uint64_t low_bits;
    unsigned shift;
    Rgb by_bits[TABLE_SIZE];

    Map colors;             /* by code, for the categories that are named or listed */
    Rgb small[SMALL_CODES]; /* the colours of the lowest codes, for speed */
    size_t listed_count;
    double listed[DISTRIBUTION_CATEGORIES];
    ShortText listed_names[DISTRIBUTION_CATEGORIES];
};

/* Painters skip what has the idle colour, so nothing else may be exactly that. */
static Rgb not_idle(const Palette *palette, Rgb color) {
    return color == palette->map.zero ? color ^ 1 : color;
}

static double ramp_position(const Palette *palette, double value) {
    return ((palette->scale.logarithmic ? log(value) : value) - palette->origin) * palette->gain;
}

static Rgb smooth_color(const Palette *palette, double value) {
    double position = ramp_position(palette, value);
    return palette->ramp[position > 0 ? (int)(LESSER(position, 1) * RAMP_STEPS + 0.5) : 0];
}

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void tabulate_logarithms(Palette *palette) {
    palette->low_bits = bits_of(palette->scale.low);
    uint64_t length = bits_of(palette->scale.high) - palette->low_bits;
    while (length >> palette->shift >= TABLE_SIZE)
        palette->shift++;
    for (uint64_t i = 0; i <= length >> palette->shift; i++) {
        uint64_t middle = palette->low_bits + ((2 * i + 1) << palette->shift) / 2;
        double value = 0;
        memcpy(&value, &middle, sizeof value);
        palette->by_bits[i] = smooth_color(palette, value);
    }
}

static void build_ramp(Palette *palette, const Distribution *distribution, double evenness) {
    const ColorMap *map = &palette->map;
    Scale scale = palette->scale = colormap_scale(map, distribution, evenness);
    palette->least = distribution->least;
    palette->peak = distribution->most;
    bool calm = !map->range.fixed_high && distribution->most > scale.low;
    palette->ceiling = calm ? fmin(scale.high, HEADROOM * distribution->most) : scale.high;
    palette->origin = scale.logarithmic ? log(scale.low) : scale.low;
    palette->gain = 1 / (scale.logarithmic ? log(scale.high / scale.low) : scale.high - scale.low);
    for (int step = 0; step <= RAMP_STEPS; step++)
        palette->ramp[step] = not_idle(palette, colormap_color_at(map, (double)step / RAMP_STEPS));
    if (scale.logarithmic)
        tabulate_logarithms(palette);
    palette->below = map->below == RGB_UNSET ? palette->ramp[0] : not_idle(palette, map->below);
    palette->above = map->above == RGB_UNSET ? palette_color(palette, palette->ceiling)
                                             : not_idle(palette, map->above);
}

static int64_t code_of(double value) {
    return (int64_t)CLAMPED(value, -0x1p62, 0x1p62);
}

static Rgb cycle_color(const Palette *palette, uint64_t turn) {
    return palette->map.cycle.colors[turn % palette->map.cycle.count];
}

static Rgb category_color(const Palette *palette, int64_t code) {
    const uint64_t *color = map_find(&palette->colors, (uint64_t)code);
    return not_idle(palette, color ? (Rgb)*color : cycle_color(palette, (uint64_t)code));
}

static const char *category_name(const Palette *palette, int64_t code, ShortText *digits) {
    if (palette->parameter->id == PARAM_NODE_ACTIVITY && code >= 0 && code < ACTIVITY_COUNT)
        return activity_names[code];
    if (palette->parameter->id == PARAM_NODE_REGION)
        return palette->names ? names_text(palette->names, (NameId)code) : "";
    *number_put(digits->text, code) = '\0';
    return digits->text;
}

static bool color_by_name(Palette *palette, int64_t code, Error *error) {
    ShortText digits;
    Rgb color = 0;
    return !colormap_find_category(&palette->map, category_name(palette, code, &digits), &color) ||
           map_put(&palette->colors, (uint64_t)code, color, error);
}

static bool color_named_categories(Palette *palette, Error *error) {
    ParameterId id = palette->parameter->id;
    if (id == PARAM_NODE_ACTIVITY || id == PARAM_NODE_REGION) {
        uint32_t count = id == PARAM_NODE_ACTIVITY ? ACTIVITY_COUNT
                         : palette->names          ? names_count(palette->names)
                                                   : 0;
        for (uint32_t code = 1; code < count; code++)
            if (!color_by_name(palette, code, error))
                return false;
        return true;
    }
    for (size_t i = 0; i < palette->map.categories.count; i++) {
        const CategoryColor *entry = &palette->map.categories.entries[i];
        int64_t code = 0;
        if (number_parse_integer(span_of(entry->name), INT32_MIN, INT32_MAX, &code) &&
            !map_put(&palette->colors, (uint64_t)code, entry->color, error))
            return false;
    }
    return true;
}

static int compare_values(const void *one, const void *other) {
    return COMPARED(*(const double *)one, *(const double *)other);
}

/* Tags and regions get the colours of the cycle in the order of the list, so that they differ if a
 * trace has only a few. A category with a named colour still uses up its place, so that naming one
 * does not recolour the others. Activities and dimensions index the cycle by number, and so look
 * the same in every trace. */
static bool list_categories(Palette *palette, const Distribution *distribution, Error *error) {
    ParameterId id = palette->parameter->id;
    for (uint32_t i = 0; i < distribution->category_count; i++) {
        double value = distribution->categories[i];
        if (!isnan(value) && (id != PARAM_NODE_ACTIVITY || value != ACTIVITY_NONE))
            palette->listed[palette->listed_count++] = value;
    }
    if (id != PARAM_NODE_REGION)
        qsort(palette->listed, palette->listed_count, sizeof(double), compare_values);
    bool in_turn = id == PARAM_NODE_REGION || id == PARAM_CHANNEL_TAG;
    for (size_t i = 0; i < palette->listed_count; i++) {
        int64_t code = code_of(palette->listed[i]);
        category_name(palette, code, &palette->listed_names[i]);
        if (!color_by_name(palette, code, error))
            return false;
        if (in_turn && !map_find(&palette->colors, (uint64_t)code) &&
            !map_put(&palette->colors, (uint64_t)code, cycle_color(palette, i), error))
            return false;
    }
    return true;
}

static bool build_categories(Palette *palette, const Distribution *distribution, Error *error) {
    if (!color_named_categories(palette, error) || !list_categories(palette, distribution, error))
        return false;
    for (int code = 0; code < SMALL_CODES; code++)
        palette->small[code] = category_color(palette, code);
    if (palette->parameter->id == PARAM_NODE_ACTIVITY)
        palette->small[ACTIVITY_NONE] = palette->map.zero;
    palette->scale = (Scale){0, 1, false};
    return true;
}

Palette *palette_new(const Scheme *scheme, ParameterId parameter, const Distribution *distribution,
                     const Names *names, Error *error) {
    return palette_new_even(scheme, parameter, distribution, 0, names, error);
}

Palette *palette_new_even(const Scheme *scheme, ParameterId parameter,
                          const Distribution *distribution, double evenness, const Names *names,
                          Error *error) {
    Palette *palette = memory_new(1, sizeof *palette, error);
    if (!palette)
        return NULL;
    palette->parameter = parameter_get(parameter);
    palette->names = names;
    palette->map = *scheme_map(scheme, parameter);
    palette->categorical = palette->parameter->type == TYPE_CATEGORY;
    if (!palette->categorical) {
        build_ramp(palette, distribution, evenness);
    } else if (!build_categories(palette, distribution, error)) {
        palette_free(palette);
        return NULL;
    }
    return palette;
}

void palette_free(Palette *palette) {
    if (palette)
        map_free(&palette->colors);
    free(palette);
}

Rgb palette_color(const Palette *palette, double value) {
    if (palette->categorical) {
        if (value >= 0 && value < SMALL_CODES)
            return palette->small[(int)value];
        return isnan(value) ? palette->map.zero : category_color(palette, code_of(value));
    }
    if (!(value > 0))
        return palette->map.zero;
    if (value < palette->scale.low)
        return palette->below;
    if (value > palette->ceiling)
        return palette->above;
    if (palette->map.stepped)
        return not_idle(
            palette, colormap_color_at(&palette->map, ramp_position(palette, value) + STOP_SLACK));
    if (palette->scale.logarithmic)
        return palette->by_bits[(bits_of(value) - palette->low_bits) >> palette->shift];
    return smooth_color(palette, value);
}

Rgb palette_idle_color(const Palette *palette) {
    return palette->map.zero;
}

double palette_position(const Palette *palette, double value) {
    if (palette->categorical)
        return palette_color(palette, value) != palette->map.zero;
    if (!(value > palette->scale.low))
        return 0;
    value = LESSER(value, palette->ceiling);
    return value == palette->scale.high ? 1 : ramp_position(palette, value);
}

const Parameter *palette_parameter(const Palette *palette) {
    return palette->parameter;
}

const ColorMap *palette_map(const Palette *palette) {
    return &palette->map;
}

Scale palette_scale(const Palette *palette) {
    return palette->scale;
}

double palette_ceiling(const Palette *palette) {
    return palette->ceiling;
}

double palette_least(const Palette *palette) {
    return palette->least;
}

double palette_peak(const Palette *palette) {
    return palette->peak;
}

bool palette_is_passed(const Palette *palette, double value) {
    return !palette->categorical && value > 1.005 * palette->ceiling;
}

size_t palette_category_count(const Palette *palette) {
    return palette->listed_count;
}

Category palette_category(const Palette *palette, size_t position) {
    double value = palette->listed[position];
    ShortText digits;
    const char *name = category_name(palette, code_of(value), &digits);
    return (Category){value, name == digits.text ? palette->listed_names[position].text : name,
                      palette_color(palette, value)};
}
