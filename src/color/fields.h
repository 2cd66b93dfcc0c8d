/* The keys of a map in a colour file. Each is one field of a ColorMap, and an override either has
 * its own value for a field or follows the map of its type. */
#ifndef SEECUBE_COLOR_FIELDS_H
#define SEECUBE_COLOR_FIELDS_H

#include "color/colormap.h"

#include <stdio.h>

/* In the order of writing. */
typedef enum {
    MAP_ZERO,
    MAP_SCALE,
    MAP_RANGE,
    MAP_SPAN,
    MAP_SEVERE,
    MAP_BLEND,
    MAP_STOP,
    MAP_BELOW,
    MAP_ABOVE,
    MAP_CYCLE,
    MAP_CATEGORY,
    MAP_FIELD_COUNT
} MapField;

/* One bit a field. */
typedef unsigned FieldSet;

/* What a file has said of one map so far. Zeroed, nothing. */
typedef struct {
    FieldSet given;
    bool stops_by_value; /* they rest on the range and the scale, which must then stay */
} MapDraft;

/* The fields that mean something for a type. */
FieldSet fields_of_type(ValueType type);

FieldSet fields_differing(const ColorMap *one, const ColorMap *other);
uint64_t fields_hash(const ColorMap *map, FieldSet chosen);
void fields_copy(ColorMap *map, const ColorMap *source, FieldSet chosen);

/* The map is unchanged on failure. */
bool fields_parse(ColorMap *map, MapDraft *draft, ValueType type, const char *key,
                  const char *value, Error *error);
void fields_write(const ColorMap *map, ValueType type, FieldSet chosen, FILE *stream);

#endif
