#include "color/fields.h"

#include "base/map.h"
#include "base/memory.h"
#include "text/choice.h"
#include "text/keyfile.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#define BIT(field) (1u << (field))
#define MEMBER(name) offsetof(ColorMap, name), sizeof((ColorMap *)0)->name

static const struct {
    const char *key;
    size_t offset, size;
    const char *former_key; /* in the files of release 0.1 */
} fields[MAP_FIELD_COUNT] = {
    [MAP_ZERO] = {"zero", MEMBER(zero)},
    [MAP_SCALE] = {"scale", MEMBER(logarithmic)},
    [MAP_RANGE] = {"range", MEMBER(range)},
    [MAP_MAX_RATIO] = {"max-ratio", MEMBER(max_ratio), "span"},
    [MAP_HOT_FROM] = {"hot-from", MEMBER(hot_from), "severe"},
    [MAP_CALM_IF_EVEN] = {"calm-if-even", MEMBER(calm_if_even)},
    [MAP_BLEND] = {"blend", MEMBER(stepped)},
    [MAP_STOP] = {"stop", MEMBER(ramp)},
    [MAP_BELOW] = {"below", MEMBER(below)},
    [MAP_ABOVE] = {"above", MEMBER(above)},
    [MAP_CYCLE] = {"cycle", MEMBER(cycle)},
    [MAP_CATEGORY] = {"category", MEMBER(categories)},
};

static const char *const scale_names[] = {"linear", "logarithmic"};
static const char *const blend_names[] = {"smooth", "stepped"};

FieldSet fields_of_type(ValueType type) {
    FieldSet categories = BIT(MAP_CYCLE) | BIT(MAP_CATEGORY);
    return type == TYPE_CATEGORY ? categories | BIT(MAP_ZERO)
                                 : (BIT(MAP_FIELD_COUNT) - 1) & ~categories;
}

void fields_copy(ColorMap *map, const ColorMap *source, FieldSet chosen) {
    for (MapField field = 0; field < MAP_FIELD_COUNT; field++)
        if (chosen & BIT(field))
            memmove((char *)map + fields[field].offset, (const char *)source + fields[field].offset,
                    fields[field].size);
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes, size, hash);
}

/* Only what is in use counts: not padding, nor the slots past a list's end. */
static uint64_t field_hash(const ColorMap *map, MapField field) {
    uint64_t hash = field;
    if (field == MAP_RANGE) {
        hash = hash_bytes(hash + 1, &map->range.low, map->range.fixed_low ? sizeof(double) : 0);
        return hash_bytes(hash + 1, &map->range.high, map->range.fixed_high ? sizeof(double) : 0);
    }
    if (field == MAP_STOP) {
        for (size_t i = 0; i < map->ramp.count; i++)
            hash = hash_bytes(hash ^ map->ramp.stops[i].color, &map->ramp.stops[i].position,
                              sizeof(double));
        return hash;
    }
    if (field == MAP_CYCLE)
        return hash_bytes(hash, map->cycle.colors, map->cycle.count * sizeof(Rgb));
    if (field == MAP_CATEGORY) {
        for (size_t i = 0; i < map->categories.count; i++) {
            const CategoryColor *entry = &map->categories.entries[i];
            hash += hash_bytes(map_mix(entry->color), entry->name, strlen(entry->name));
        }
        return hash;
    }
    return hash_bytes(hash, (const char *)map + fields[field].offset, fields[field].size);
}

uint64_t fields_hash(const ColorMap *map, FieldSet chosen) {
    uint64_t hash = 0;
    for (MapField field = 0; field < MAP_FIELD_COUNT; field++)
        if (chosen & BIT(field))
            hash = map_mix(hash ^ field_hash(map, field));
    return hash;
}

FieldSet fields_differing(const ColorMap *one, const ColorMap *other) {
    FieldSet differing = 0;
    for (MapField field = 0; field < MAP_FIELD_COUNT; field++)
        if (field_hash(one, field) != field_hash(other, field))
            differing |= BIT(field);
    return differing;
}

static bool is_automatic(Span text) {
    return span_is(text, "auto") || span_is(text, "automatic");
}

static bool parse_switch(Span text, const char *const names[2], const char *what, bool *second,
                         Error *error) {
    size_t chosen = 0;
    if (!span_choose(text, names, 2, what, &chosen, error))
        return false;
    *second = chosen == 1;
    return true;
}

static bool parse_range(ValueRange *range, ValueType type, Span text, Error *error) {
    *range = (ValueRange){0};
    if (is_automatic(text))
        return true;
    for (Span rest = text, word; span_next_word(&rest, &word);) {
        if (!span_is(word, "to"))
            continue;
        Span low = span_trim((Span){text.start, (size_t)(word.start - text.start)});
        Span high = span_trim(rest);
        range->fixed_low = !is_automatic(low);
        range->fixed_high = !is_automatic(high);
        return (!range->fixed_low || value_parse(type, low, &range->low, error)) &&
               (!range->fixed_high || value_parse(type, high, &range->high, error));
    }
    return FAIL(error, "a range is 'auto' or 'LOW to HIGH', not '%.*s'", SPAN_SHOWN(text));
}

/* "what: colour", split at the last colon because a name may hold others. */
static bool parse_colored(Span text, const char *example, Span *what, Rgb *color, Error *error) {
    size_t after = text.length;
    while (after > 0 && text.start[after - 1] != ':')
        after--;
    if (after == 0)
        return FAIL(error, "'%.*s' has no colon; write it as in '%s'", SPAN_SHOWN(text), example);
    *what = span_trim((Span){text.start, after - 1});
    return rgb_parse((Span){text.start + after, text.length - after}, color, error);
}

static bool parse_position(const ColorMap *map, MapParseState *parsed, ValueType type, Span text,
                           double *position, Error *error) {
    if (text.length > 0 && text.start[text.length - 1] == '%')
        return value_parse(TYPE_FRACTION, text, position, error);
    const ValueRange *range = &map->range;
    double value = 0;
    if (!value_parse(type, text, &value, error))
        return false;
    if (!range->fixed_low || !range->fixed_high || (map->logarithmic && range->low == 0))
        return FAIL(error, "a stop at a value needs a fixed range before it (from above 0, if it "
                           "is logarithmic); or give a share of the ramp, such as 50%%");
    parsed->stops_by_value = true;
    *position = scale_position(&(Scale){range->low, range->high, map->logarithmic}, value);
    return true;
}

static bool parse_stop(ColorMap *map, MapParseState *parsed, ValueType type, Span text,
                       Error *error) {
    Span where;
    Rgb color = 0;
    double position = 0;
    if (!parse_colored(text, "stop = 50%: gold", &where, &color, error) ||
        !parse_position(map, parsed, type, where, &position, error))
        return false;
    if (!(position >= 0 && position <= 1))
        return FAIL(error, "a stop at %.*s lies outside the ramp", SPAN_SHOWN(where));
    if (!(parsed->given & BIT(MAP_STOP)))
        map->ramp.count = 0;
    size_t stop = 0;
    return colormap_add_stop(map, position, color, &stop) ||
           FAIL(error, "a ramp has at most %d stops", COLORMAP_MOST_STOPS);
}

static bool parse_cycle(ColorCycle *cycle, const MapParseState *parsed, Span text, Error *error) {
    if (!(parsed->given & BIT(MAP_CYCLE)))
        cycle->count = 0;
    for (Span item; span_next_field(&text, ',', &item);) {
        if (item.length == 0)
            continue;
        if (cycle->count == COLORMAP_MOST_CYCLE)
            return FAIL(error, "a cycle has at most %d colours", COLORMAP_MOST_CYCLE);
        if (!rgb_parse(item, &cycle->colors[cycle->count++], error))
            return false;
    }
    return true;
}

static bool parse_category(ColorMap *map, Span text, Error *error) {
    if (span_is(text, "none")) {
        map->categories.count = 0;
        return true;
    }
    Span name;
    Rgb color = 0;
    if (!parse_colored(text, "category = wait: gold", &name, &color, error))
        return false;
    char clean[2 * CATEGORY_NAME_SIZE];
    utf8_clean(name, clean, sizeof clean);
    return colormap_set_category(map, clean, color, error);
}

static bool parse_end_color(Span text, Rgb *color, Error *error) {
    *color = RGB_UNSET;
    return is_automatic(text) || rgb_parse(text, color, error);
}

static bool parse_field(ColorMap *map, MapParseState *parsed, ValueType type, MapField field,
                        Span text, Error *error) {
    switch (field) {
    case MAP_ZERO:
        return rgb_parse(text, &map->zero, error);
    case MAP_SCALE:
        return parse_switch(span_is(text, "log") ? span_of(scale_names[1]) : text, scale_names,
                            "scale", &map->logarithmic, error);
    case MAP_RANGE:
        return parse_range(&map->range, type, text, error);
    case MAP_MAX_RATIO:
        return value_parse(TYPE_COUNT, text, &map->max_ratio, error);
    case MAP_HOT_FROM:
        return value_parse(type, text, &map->hot_from, error);
    case MAP_CALM_IF_EVEN:
        return span_parse_flag(text, &map->calm_if_even, error);
    case MAP_BLEND:
        return parse_switch(text, blend_names, "blend", &map->stepped, error);
    case MAP_STOP:
        return parse_stop(map, parsed, type, text, error);
    case MAP_BELOW:
        return parse_end_color(text, &map->below, error);
    case MAP_ABOVE:
        return parse_end_color(text, &map->above, error);
    case MAP_CYCLE:
        return parse_cycle(&map->cycle, parsed, text, error);
    default:
        return parse_category(map, text, error);
    }
}

static bool find_field(ValueType type, const char *key, MapField *found, Error *error) {
    const char *keys[MAP_FIELD_COUNT];
    MapField allowed[MAP_FIELD_COUNT] = {0};
    size_t count = 0, chosen = 0;
    for (MapField field = 0; field < MAP_FIELD_COUNT; field++) {
        if (fields_of_type(type) & BIT(field)) {
            if (fields[field].former_key && span_is(span_of(key), fields[field].former_key))
                key = fields[field].key;
            keys[count] = fields[field].key;
            allowed[count++] = field;
        }
    }
    if (!span_choose(span_of(key), keys, count, "key", &chosen, error))
        return false;
    *found = allowed[chosen];
    return true;
}

bool fields_parse(ColorMap *map, MapParseState *parsed, ValueType type, const char *key,
                  const char *value, Error *error) {
    MapField field = MAP_ZERO;
    if (!find_field(type, key, &field, error))
        return false;
    if (parsed->stops_by_value && (field == MAP_RANGE || field == MAP_SCALE))
        return FAIL(error, "'%s' must come before the stops that are given as values", key);
    ColorMap changed = *map;
    if (!parse_field(&changed, parsed, type, field, span_trim(span_of(value)), error) ||
        !colormap_check(&changed, error))
        return false;
    *map = changed;
    parsed->given |= BIT(field);
    return true;
}

static void write_colored(FILE *stream, const char *key, const char *what, Rgb color) {
    char text[CATEGORY_NAME_SIZE + 16] = "";
    text_append(text, sizeof text, "%s: %s", what, rgb_text(color).text);
    keyfile_write(stream, key, text);
}

static void write_list(const ColorMap *map, MapField field, FILE *stream) {
    const char *key = fields[field].key;
    for (size_t i = 0; field == MAP_STOP && i < map->ramp.count; i++) {
        ShortText share = number_exact(round(map->ramp.stops[i].position * 1e6) / 1e4);
        text_append(share.text, sizeof share.text, "%%");
        write_colored(stream, key, share.text, map->ramp.stops[i].color);
    }
    for (size_t i = 0; field == MAP_CYCLE && i < map->cycle.count;) {
        char text[80] = "";
        do
            text_append(text, sizeof text, "%s%s", text[0] ? ", " : "",
                        rgb_text(map->cycle.colors[i]).text);
        while (++i < map->cycle.count && i % 8 != 0);
        keyfile_write(stream, key, text);
    }
    if (field == MAP_CATEGORY)
        keyfile_write(stream, key, "none");
    for (size_t i = 0; field == MAP_CATEGORY && i < map->categories.count; i++)
        write_colored(stream, key, map->categories.entries[i].name,
                      map->categories.entries[i].color);
}

static void write_range(const ValueRange *range, ValueType type, FILE *stream) {
    char text[2 * sizeof(ShortText) + 8] = "";
    text_append(text, sizeof text, "%s",
                range->fixed_low ? value_exact(type, range->low).text : "auto");
    if (range->fixed_low || range->fixed_high)
        text_append(text, sizeof text, " to %s",
                    range->fixed_high ? value_exact(type, range->high).text : "auto");
    keyfile_write(stream, fields[MAP_RANGE].key, text);
}

static void write_field(const ColorMap *map, ValueType type, MapField field, FILE *stream) {
    const char *key = fields[field].key;
    Rgb color = field == MAP_BELOW ? map->below : field == MAP_ABOVE ? map->above : map->zero;
    switch (field) {
    case MAP_ZERO:
    case MAP_BELOW:
    case MAP_ABOVE:
        keyfile_write(stream, key, color == RGB_UNSET ? "auto" : rgb_text(color).text);
        break;
    case MAP_SCALE:
        keyfile_write(stream, key, scale_names[map->logarithmic]);
        break;
    case MAP_RANGE:
        write_range(&map->range, type, stream);
        break;
    case MAP_MAX_RATIO:
        keyfile_write(stream, key, value_exact(TYPE_COUNT, map->max_ratio).text);
        break;
    case MAP_HOT_FROM:
        keyfile_write(stream, key, value_exact(type, map->hot_from).text);
        break;
    case MAP_CALM_IF_EVEN:
        keyfile_write(stream, key, map->calm_if_even ? "yes" : "no");
        break;
    case MAP_BLEND:
        keyfile_write(stream, key, blend_names[map->stepped]);
        break;
    default:
        write_list(map, field, stream);
    }
}

void fields_write(const ColorMap *map, ValueType type, FieldSet chosen, FILE *stream) {
    for (MapField field = 0; field < MAP_FIELD_COUNT; field++)
        if (chosen & BIT(field))
            write_field(map, type, field, stream);
}
