/* Parses, writes, copies and compares a ColorMap field by field. Each field is one key in a colour
 * file. A parameter's override sets some fields, and takes the rest from the map of its type. */
#ifndef SEECUBE_COLOR_FIELDS_H
#define SEECUBE_COLOR_FIELDS_H

#include "color/colormap.h"

#include <stdio.h>

/* In the order in which they are written to a file. */
typedef enum {
    MAP_ZERO,
    MAP_SCALE,
    MAP_RANGE,
    MAP_MAX_RATIO,
    MAP_HOT_FROM,
    MAP_CALM_IF_EVEN,
    MAP_BLEND,
    MAP_STOP,
    MAP_BELOW,
    MAP_ABOVE,
    MAP_CYCLE,
    MAP_CATEGORY,
    MAP_FIELD_COUNT
} MapField;

/* Bit n stands for MapField n. */
typedef unsigned FieldSet;

/* Which keys of one map a file has given so far. It starts zeroed. */
typedef struct {
    FieldSet given;
    bool stops_by_value; /* these depend on the range and scale, which may then not change */
} MapParseState;

/* The fields that mean something for a type. */
FieldSet fields_of_type(ValueType type);

FieldSet fields_differing(const ColorMap *one, const ColorMap *other);
uint64_t fields_hash(const ColorMap *map, FieldSet chosen);
void fields_copy(ColorMap *map, const ColorMap *source, FieldSet chosen);

/* The map is unchanged on failure. */
bool fields_parse(ColorMap *map, MapParseState *parsed, ValueType type, const char *key,
                  const char *value, Error *error);
void fields_write(const ColorMap *map, ValueType type, FieldSet chosen, FILE *stream);

#endif
