/* A colour map: how the values of one type or one parameter become colours. It is a plain value,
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

/* For `below` and `above`: the colour at that end of the ramp. */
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

/* In the type's unit (see ValueType). An end that is not fixed follows the trace. */
typedef struct {
    bool fixed_low, fixed_high;
    double low, high;
} ValueRange;

typedef struct {
    Rgb colors[COLORMAP_MOST_CYCLE];
    size_t count; /* at least one */
} ColorCycle;

typedef struct {
    char name[CATEGORY_NAME_SIZE]; /* a tag or a dimension in decimal; a last * matches any end */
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
    double span;   /* an automatic logarithmic range starts at most this factor under its peak */
    double severe; /* with a lower peak, an automatic range leaves the ramp's top unused; or 0 */
    Rgb below, above;

    /* For categories. */
    CategoryColors categories;
    ColorCycle cycle; /* dealt out to the categories that are not named */
} ColorMap;

/* Grey, linear and automatic. */
ColorMap colormap_plain(void);

/* Whether a scheme can take it. A usage error that says what is wrong otherwise. */
bool colormap_check(const ColorMap *map, Error *error);

/* The ramp's colour at a position, 0 to 1. */
Rgb colormap_color_at(const ColorMap *map, double position);

/* `*stop` is the new stop's place. False if the ramp is full. */
bool colormap_add_stop(ColorMap *map, double position, Rgb color, size_t *stop);

/* Returns the stop's new place, since it may pass others. */
size_t colormap_move_stop(ColorMap *map, size_t stop, double position);

/* False for the only stop. */
bool colormap_delete_stop(ColorMap *map, size_t stop);

/* A name too long to store is kept as its start and a *. It fails if the list is full. */
bool colormap_set_category(ColorMap *map, const char *name, Rgb color, Error *error);
void colormap_drop_category(ColorMap *map, const char *name);

/* The colour given to exactly this name, else to its longest start. False if there is none. */
bool colormap_find_category(const ColorMap *map, const char *name, Rgb *color);

/* A range with both ends settled: low < high, and low > 0 if it is logarithmic. */
typedef struct {
    double low, high;
    bool logarithmic;
} Scale;

Scale colormap_scale(const ColorMap *map, const Distribution *distribution);

/* `low` is at 0 and `high` at 1. Neither call clamps. */
double scale_position(const Scale *scale, double value);
double scale_value(const Scale *scale, double position);

/* A value as people write it: "4 KiB", "20 us", "1 MiB/s", "50%". A bare time is in seconds.
 * The text reads back exactly. */
bool value_parse(ValueType type, Span text, double *value, Error *error);
ShortText value_exact(ValueType type, double value);

#endif
