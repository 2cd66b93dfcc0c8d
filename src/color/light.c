#include "color/light.h"

#include "base/minmax.h"
#include "color/fields.h"

#include <math.h>

#define WHITE UINT32_C(0xffffff)

/* Lightness, from 0 for black to 1 for white. */
#define PALEST 0.84 /* that a thin line can have on white */
#define PALEST_ACCENT 0.66
#define COOLEST_STOP 0.76 /* the ends of a ramp that is turned over */
#define HOTTEST_STOP 0.36

/* In Oklab. A colour this near the background was chosen to stay in the background. */
#define SUBDUED_DISTANCE 0.25

/* The maps that the built-in schemes have in the same place as the user's. */
typedef struct {
    const ColorMap *dark, *light;
    Rgb background; /* the user's */
} Counterparts;

static double lightness_of(Rgb color) {
    double red = pow((color >> 16 & 0xff) / 255.0, 2.2), blue = pow((color & 0xff) / 255.0, 2.2);
    return cbrt(0.2126 * red + 0.7152 * pow((color >> 8 & 0xff) / 255.0, 2.2) + 0.0722 * blue);
}

/* Of the same hue. */
static Rgb with_lightness(Rgb color, double wanted) {
    double has = lightness_of(color);
    return wanted < has ? rgb_mix(0, color, wanted / has)
                        : rgb_mix(color, WHITE, (wanted - has) / fmax(1 - has, 1e-6));
}

static Rgb no_paler_than(Rgb color, double lightness) {
    return lightness_of(color) > lightness ? with_lightness(color, lightness) : color;
}

static Rgb visible_on_white(Rgb color) {
    return color == RGB_UNSET ? color : no_paler_than(color, PALEST);
}

static Rgb lightened(Rgb color, Rgb dark, Rgb light, const Counterparts *known) {
    return color == dark || rgb_distance(color, known->background) < SUBDUED_DISTANCE
               ? light
               : visible_on_white(color);
}

/* A stop may have been moved, so the default ramp is searched for its colour. */
static bool lighten_default_stop(Rgb *color, const Counterparts *known) {
    enum { STEPS = 200 };
    double nearest = 0.012, position = -1;
    for (int step = 0; step <= STEPS; step++) {
        double distance =
            rgb_distance(*color, colormap_color_at(known->dark, (double)step / STEPS));
        if (distance < nearest) {
            nearest = distance;
            position = (double)step / STEPS;
        }
    }
    if (position >= 0)
        *color = colormap_color_at(known->light, position);
    return position >= 0;
}

/* A ramp that rises to nearly white shows its highest values faintest on paper. */
static bool rises_to_white(const Ramp *ramp) {
    for (size_t i = 1; i < ramp->count; i++)
        if (lightness_of(ramp->stops[i].color) < lightness_of(ramp->stops[i - 1].color))
            return false;
    return lightness_of(ramp->stops[ramp->count - 1].color) > PALEST &&
           lightness_of(ramp->stops[0].color) < PALEST;
}

static void lighten_ramp(Ramp *ramp, const Counterparts *known) {
    Rgb last = ramp->stops[ramp->count - 1].color;
    double least = lightness_of(ramp->stops[0].color), most = lightness_of(last);
    bool turned = rises_to_white(ramp) && !lighten_default_stop(&last, known);
    for (size_t i = 0; i < ramp->count; i++) {
        Rgb *color = &ramp->stops[i].color;
        if (turned) {
            double share = (lightness_of(*color) - least) / (most - least);
            *color = with_lightness(*color, COOLEST_STOP + share * (HOTTEST_STOP - COOLEST_STOP));
        } else if (!lighten_default_stop(color, known)) {
            *color = visible_on_white(*color);
        }
    }
}

static void lighten_categories(CategoryColors *categories, const Counterparts *known) {
    for (size_t i = 0; i < categories->count; i++) {
        CategoryColor *entry = &categories->entries[i];
        Rgb dark = 0, light = 0;
        entry->color = colormap_find_category(known->dark, entry->name, &dark) &&
                               colormap_find_category(known->light, entry->name, &light)
                           ? lightened(entry->color, dark, light, known)
                           : visible_on_white(entry->color);
    }
}

static ColorMap lightened_map(const ColorMap *own, const Counterparts *known) {
    ColorMap map = *own;
    FieldSet changed = fields_differing(own, known->dark);
    map.zero = lightened(map.zero, known->dark->zero, known->light->zero, known);
    map.below = visible_on_white(map.below);
    map.above = visible_on_white(map.above);
    lighten_categories(&map.categories, known);
    for (size_t i = 0; i < map.cycle.count; i++)
        map.cycle.colors[i] = visible_on_white(map.cycle.colors[i]);
    if (changed & (1U << MAP_STOP | 1U << MAP_BLEND))
        lighten_ramp(&map.ramp, known);
    else
        map.ramp = known->light->ramp;
    FieldSet colors = 1U << MAP_CYCLE | 1U << MAP_CATEGORY | 1U << MAP_BELOW | 1U << MAP_ABOVE;
    fields_copy(&map, known->light, colors & ~changed);
    return map;
}

static bool lighten(Scheme *result, const Scheme *own, const Scheme *dark, const Scheme *light,
                    Error *error) {
    Rgb background = scheme_theme(own)->background;
    Theme theme = *scheme_theme(light);
    if (scheme_theme(own)->accent != scheme_theme(dark)->accent)
        theme.accent = no_paler_than(scheme_theme(own)->accent, PALEST_ACCENT);
    scheme_set_theme(result, &theme);
    for (ValueType type = 0; type < VALUE_TYPE_COUNT; type++) {
        Counterparts known = {scheme_type_map(dark, type), scheme_type_map(light, type),
                              background};
        ColorMap map = lightened_map(scheme_type_map(own, type), &known);
        if (!scheme_set_type_map(result, type, &map, error))
            return false;
    }
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        if (!scheme_has_override(own, id) && !scheme_has_override(light, id))
            continue;
        Counterparts known = {scheme_map(dark, id), scheme_map(light, id), background};
        ColorMap map = lightened_map(scheme_map(own, id), &known);
        if (!scheme_set_override(result, id, &map, error))
            return false;
    }
    return true;
}

Scheme *scheme_lightened(const Scheme *scheme, Error *error) {
    Scheme *result = scheme_copy(scheme, error);
    if (!result || lightness_of(scheme_theme(scheme)->background) > PALEST)
        return result;
    Scheme *dark = scheme_load(NULL, error), *light = dark ? scheme_load("light", error) : NULL;
    if (!light || !lighten(result, scheme, dark, light, error)) {
        scheme_free(result);
        result = NULL;
    }
    scheme_free(dark);
    scheme_free(light);
    return result;
}
