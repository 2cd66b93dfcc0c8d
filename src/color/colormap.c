#include "color/colormap.h"

#include "base/minmax.h"

#include <math.h>
#include <string.h>

/* A trace is calm if its peak is at most CALM_SHARE of `hot_from`. Its peak is then coloured at
 * CALM_POSITION of the ramp. */
#define CALM_POSITION 0.4
#define CALM_SHARE 0.25

/* An automatic logarithmic range covers this factor even if all values are equal. */
#define LEAST_RATIO 4.0

#define MOST_VALUE 1e30
#define LEAST_VALUE 1e-30

ColorMap colormap_plain(void) {
    return (ColorMap){
        .zero = 0x303030,
        .ramp = {{{0, 0x606060}, {1, 0xffffff}}, 2},
        .max_ratio = 1000,
        .below = RGB_UNSET,
        .above = RGB_UNSET,
        .cycle = {{0x808080, 0xc0c0c0, 0xffffff}, 3},
    };
}

static bool is_value(double value) {
    return value == 0 || (value >= LEAST_VALUE && value <= MOST_VALUE);
}

bool colormap_check(const ColorMap *map, Error *error) {
    const ValueRange *range = &map->range;
    if (map->ramp.count < 1 || map->ramp.count > COLORMAP_MOST_STOPS)
        return FAIL_USAGE(error, "a ramp has 1 to %d stops", COLORMAP_MOST_STOPS);
    for (size_t i = 0; i < map->ramp.count; i++) {
        double position = map->ramp.stops[i].position;
        if (!(position >= (i ? map->ramp.stops[i - 1].position : 0) && position <= 1))
            return FAIL_USAGE(error, "stops lie in order from 0%% to 100%%");
    }
    if (map->cycle.count < 1 || map->cycle.count > COLORMAP_MOST_CYCLE)
        return FAIL_USAGE(error, "a cycle has 1 to %d colours", COLORMAP_MOST_CYCLE);
    if ((range->fixed_low && !is_value(range->low)) ||
        (range->fixed_high && !is_value(range->high)) || !is_value(map->hot_from))
        return FAIL_USAGE(error, "a value is 0, or from 1e-30 to 1e30");
    if (range->fixed_high && range->high <= (range->fixed_low ? range->low : 0))
        return FAIL_USAGE(error, "a range must end above where it starts");
    if (!(map->max_ratio >= LEAST_RATIO && map->max_ratio <= MOST_VALUE))
        return FAIL_USAGE(error, "the ratio of the top of a range to its bottom is from 4 to 1e30");
    return true;
}

Rgb colormap_color_at(const ColorMap *map, double position) {
    const ColorStop *stop = map->ramp.stops, *last = stop + map->ramp.count - 1;
    while (stop < last && stop[1].position <= position)
        stop++;
    if (map->stepped || stop == last || position <= stop->position)
        return stop->color;
    double share = (position - stop->position) / (stop[1].position - stop->position);
    return rgb_mix(stop->color, stop[1].color, share);
}

size_t colormap_move_stop(ColorMap *map, size_t stop, double position) {
    ColorStop *stops = map->ramp.stops, moved = stops[stop];
    moved.position = position > 0 ? round(LESSER(position, 1) * 1e6) / 1e6 : 0;
    for (; stop > 0 && stops[stop - 1].position > moved.position; stop--)
        stops[stop] = stops[stop - 1];
    for (; stop + 1 < map->ramp.count && stops[stop + 1].position < moved.position; stop++)
        stops[stop] = stops[stop + 1];
    stops[stop] = moved;
    return stop;
}

bool colormap_add_stop(ColorMap *map, double position, Rgb color, size_t *stop) {
    if (map->ramp.count == COLORMAP_MOST_STOPS)
        return false;
    map->ramp.stops[map->ramp.count++].color = color;
    *stop = colormap_move_stop(map, map->ramp.count - 1, position);
    return true;
}

bool colormap_delete_stop(ColorMap *map, size_t stop) {
    Ramp *ramp = &map->ramp;
    if (ramp->count == 1 || stop >= ramp->count)
        return false;
    ramp->count--;
    memmove(&ramp->stops[stop], &ramp->stops[stop + 1], (ramp->count - stop) * sizeof(ColorStop));
    return true;
}

void category_name_store(Span name, char stored[CATEGORY_NAME_SIZE]) {
    if (utf8_clean(name, stored, CATEGORY_NAME_SIZE) < name.length)
        memcpy(stored + utf8_clean(name, stored, CATEGORY_NAME_SIZE - 1), "*", 2);
}

/* Fills in the entry for a name, and returns its index in the list, or the count if it is new. */
static size_t locate(const CategoryColors *list, const char *name, CategoryColor *entry) {
    *entry = (CategoryColor){0};
    category_name_store(span_trim(span_of(name)), entry->name);
    size_t place = 0;
    while (place < list->count && strcmp(list->entries[place].name, entry->name) != 0)
        place++;
    return place;
}

bool colormap_set_category(ColorMap *map, const char *name, Rgb color, Error *error) {
    CategoryColor entry;
    size_t place = locate(&map->categories, name, &entry);
    if (entry.name[0] == '\0')
        return FAIL_USAGE(error, "a category needs a name or a number");
    if (place == COLORMAP_MOST_CATEGORIES)
        return FAIL_USAGE(error, "a map names at most %d categories; NAME* stands for many",
                          COLORMAP_MOST_CATEGORIES);
    entry.color = color;
    map->categories.entries[place] = entry;
    map->categories.count = GREATER(map->categories.count, place + 1);
    return true;
}

void colormap_drop_category(ColorMap *map, const char *name) {
    CategoryColors *list = &map->categories;
    CategoryColor entry;
    size_t place = locate(list, name, &entry);
    if (place == list->count)
        return;
    list->count--;
    memmove(&list->entries[place], &list->entries[place + 1], (list->count - place) * sizeof entry);
}

bool colormap_find_category(const ColorMap *map, const char *name, Rgb *color) {
    size_t best = 0;
    for (size_t i = 0; i < map->categories.count; i++) {
        const CategoryColor *entry = &map->categories.entries[i];
        size_t length = strlen(entry->name);
        if (strcmp(entry->name, name) == 0) {
            *color = entry->color;
            return true;
        }
        if (length > best && entry->name[length - 1] == '*' &&
            strncmp(entry->name, name, length - 1) == 0) {
            *color = entry->color;
            best = length;
        }
    }
    return best > 0;
}

/* Where on the ramp the highest value of the trace belongs. It is never below CALM_POSITION, which
 * limits how far past the peak the legend ends. */
static double peak_position(const ColorMap *map, double peak) {
    if (peak >= map->hot_from)
        return 1;
    double calm = log(peak / map->hot_from) / log(CALM_SHARE);
    return 1 - (1 - CALM_POSITION) * LESSER(calm, 1);
}

/* For a trace that is not calm: the lowest start of the range at which calm values stay at or below
 * CALM_POSITION. */
static double least_low(const ColorMap *map, double peak) {
    double calm = map->hot_from * CALM_SHARE;
    if (map->range.fixed_high || peak <= calm * (1 + 1e-6))
        return 0;
    return calm * pow(calm / fmax(peak, map->hot_from), CALM_POSITION / (1 - CALM_POSITION));
}

Scale colormap_scale(const ColorMap *map, const Distribution *distribution, double evenness) {
    const ValueRange *range = &map->range;
    double peak = range->fixed_high ? range->high : distribution->most;
    Scale scale = {0, peak > 0 ? peak : 1, map->logarithmic};
    if (range->fixed_low && range->low > 0)
        scale.low = range->low;
    else if (map->logarithmic)
        scale.low = fmax(
            CLAMPED(distribution->least, scale.high / map->max_ratio, scale.high / LEAST_RATIO),
            least_low(map, scale.high));
    double position = fmin(peak_position(map, scale.high),
                           map->calm_if_even ? 1 - (1 - CALM_POSITION) * evenness : 1);
    if (scale.high <= scale.low)
        scale.high = scale.low * LEAST_RATIO;
    else if (!range->fixed_high && position < 1)
        scale.high = scale_value(&scale, 1 / position);
    return scale;
}

double scale_position(const Scale *scale, double value) {
    if (scale->logarithmic)
        return log(value / scale->low) / log(scale->high / scale->low);
    return (value - scale->low) / (scale->high - scale->low);
}

double scale_value(const Scale *scale, double position) {
    if (position == 1)
        return scale->high;
    if (scale->logarithmic)
        return scale->low * pow(scale->high / scale->low, position);
    return scale->low + (scale->high - scale->low) * position;
}
