/* A colour map: how the values of one type or one parameter become colours. Numbers are coloured by
 * a ramp, which is a gradient through some stops, and categories by name. A map holds no pointers,
 * so an editor copies one from a scheme, changes it, and sets it back (color/scheme.h). */
#ifndef SEECUBE_COLOR_COLORMAP_H
#define SEECUBE_COLOR_COLORMAP_H

#include "color/rgb.h"
#include "index/index.h"

enum {
    COLORMAP_MOST_STOPS = 32,
    COLORMAP_MOST_CYCLE = 32,
    COLORMAP_MOST_CATEGORIES = 128,
    CATEGORY_NAME_SIZE = 124,
};

/* As `below` or `above`, this means the colour at that end of the ramp. */
#define RGB_UNSET UINT32_C(0xff000000)

typedef struct {
    double position; /* 0 to 1, in whole millionths */
    Rgb color;
} ColorStop;

/* At least one stop, sorted by position. Change it through the calls below. */
typedef struct {
    ColorStop stops[COLORMAP_MOST_STOPS];
    size_t count;
} Ramp;

/* In the type's unit (see ValueType). An end that is not fixed is automatic: it is taken from the
 * trace's values. */
typedef struct {
    bool fixed_low, fixed_high;
    double low, high;
} ValueRange;

typedef struct {
    Rgb colors[COLORMAP_MOST_CYCLE];
    size_t count; /* at least one */
} ColorCycle;

typedef struct {
    char name[CATEGORY_NAME_SIZE]; /* a name or a decimal number; a final * matches any ending */
    Rgb color;
} CategoryColor;

typedef struct {
    CategoryColor entries[COLORMAP_MOST_CATEGORIES];
    size_t count;
} CategoryColors;

typedef struct {
    Rgb zero; /* for 0, and for no category */

    /* For numbers. */
    Ramp ramp;
    bool stepped; /* a stop's colour holds up to the next stop */
    bool logarithmic;
    ValueRange range;
    double max_ratio; /* an automatic logarithmic range starts at most this factor under its peak */
    /* If a trace's peak is below this value, an automatic range leaves the top of the ramp unused,
     * so that a harmless trace does not look alarming. 0 turns that off. */
    double hot_from;
    bool calm_if_even; /* the same is done if the traffic is spread evenly: see color/evenness.h */
    Rgb below, above;  /* for values outside the range */

    /* For categories. */
    CategoryColors categories;
    ColorCycle cycle; /* given in turn to the categories that are not named */
} ColorMap;

/* A grey, linear map with an automatic range. */
ColorMap colormap_plain(void);

/* Fails with a usage error if the map is not valid. */
bool colormap_check(const ColorMap *map, Error *error);

/* The ramp's colour at a position, 0 to 1. */
Rgb colormap_color_at(const ColorMap *map, double position);

/* `*stop` receives the new stop's index. False if the ramp is full. */
bool colormap_add_stop(ColorMap *map, double position, Rgb color, size_t *stop);

/* Returns the stop's new index, since it may pass others. */
size_t colormap_move_stop(ColorMap *map, size_t stop, double position);

/* Returns false, and deletes nothing, if it is the only stop. */
bool colormap_delete_stop(ColorMap *map, size_t stop);

/* Copies a name as a map stores it. One that is too long is cut, and ends in a *. */
void category_name_store(Span name, char stored[CATEGORY_NAME_SIZE]);

/* Fails if the list is full. */
bool colormap_set_category(ColorMap *map, const char *name, Rgb color, Error *error);
void colormap_drop_category(ColorMap *map, const char *name);

/* Finds the entry with exactly this name, or else the longest pattern that matches it. False if
 * there is none. */
bool colormap_find_category(const ColorMap *map, const char *name, Rgb *color);

/* A range with both ends known: low < high, and low > 0 if it is logarithmic. */
typedef struct {
    double low, high;
    bool logarithmic;
} Scale;

/* `evenness` is from evenness_of, or 0 if it is not known. */
Scale colormap_scale(const ColorMap *map, const Distribution *distribution, double evenness);

/* `low` is at 0 and `high` at 1. Neither call clamps. */
double scale_position(const Scale *scale, double value);
double scale_value(const Scale *scale, double position);

/* A value as people write it: "4 KiB", "20 us", "1 MiB/s", "50%". A bare time is in seconds. The
 * text of value_exact parses back to the same value. */
bool value_parse(ValueType type, Span text, double *value, Error *error);
ShortText value_exact(ValueType type, double value);

#endif
