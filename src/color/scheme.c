#include "color/scheme.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/storage/output.h"
#include "color/builtin.h"
#include "color/fields.h"
#include "text/choice.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SCHEME_VERSION = 1 };

typedef struct {
    ColorMap *map; /* NULL if there is no override */
    FieldSet own;  /* the other fields are kept equal to the type's */
} Override;

/* Which keys were applied since the last scheme_check. */
typedef struct {
    MapParseState types[VALUE_TYPE_COUNT];
    MapParseState overrides[PARAMETER_COUNT];
    bool has_keys;
    bool has_colors; /* a `base` would now undo something */
} SchemeParseState;

struct Scheme {
    Theme theme;
    ColorMap types[VALUE_TYPE_COUNT];
    Override overrides[PARAMETER_COUNT];
    uint64_t fingerprint;
    SchemeParseState parsed;
};

const char *const theme_keys[THEME_COLOR_COUNT] = {"background", "panel",      "rule",
                                                   "text",       "faint-text", "accent"};

Rgb *theme_color(Theme *theme, size_t key) {
    Rgb *const colors[THEME_COLOR_COUNT] = {&theme->background, &theme->panel,      &theme->rule,
                                            &theme->text,       &theme->faint_text, &theme->accent};
    return colors[key];
}

static ValueType type_of(ParameterId parameter) {
    return parameter_get(parameter)->type;
}

/* Brings the overrides and the fingerprint up to date with a change. */
static void update_derived(Scheme *scheme) {
    uint64_t hash = 0, type_hashes[VALUE_TYPE_COUNT];
    for (size_t key = 0; key < THEME_COLOR_COUNT; key++)
        hash = map_mix(hash + 1 + *theme_color(&scheme->theme, key));
    for (ValueType type = 0; type < VALUE_TYPE_COUNT; type++)
        type_hashes[type] = fields_hash(&scheme->types[type], fields_of_type(type));
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        const Override *override = &scheme->overrides[id];
        ValueType type = type_of(id);
        if (override->map)
            fields_copy(override->map, &scheme->types[type], ~override->own);
        hash = map_mix(hash ^ (override->map ? fields_hash(override->map, fields_of_type(type))
                                             : type_hashes[type]));
    }
    scheme->fingerprint = hash;
}

static void free_overrides(Scheme *scheme) {
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        free(scheme->overrides[id].map);
        scheme->overrides[id] = (Override){0};
    }
}

static void make_plain(Scheme *scheme) {
    free_overrides(scheme);
    scheme->theme = (Theme){0x000000, 0x181818, 0x484848, 0xffffff, 0xa0a0a0, 0xffffff};
    for (ValueType type = 0; type < VALUE_TYPE_COUNT; type++)
        scheme->types[type] = colormap_plain();
}

/* The parameter's override, made equal to its type's map if it is new. */
static Override *open_override(Scheme *scheme, ParameterId parameter, Error *error) {
    Override *override = &scheme->overrides[parameter];
    if (!override->map) {
        override->map = memory_new(1, sizeof *override->map, error);
        if (!override->map)
            return NULL;
        *override->map = scheme->types[type_of(parameter)];
    }
    return override;
}

void scheme_free(Scheme *scheme) {
    if (scheme)
        free_overrides(scheme);
    free(scheme);
}

Scheme *scheme_copy(const Scheme *scheme, Error *error) {
    Scheme *copy = memory_new(1, sizeof *copy, error);
    if (!copy)
        return NULL;
    *copy = *scheme;
    memset(copy->overrides, 0, sizeof copy->overrides);
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        if (!scheme->overrides[id].map)
            continue;
        Override *override = open_override(copy, id, error);
        if (!override) {
            scheme_free(copy);
            return NULL;
        }
        *override->map = *scheme->overrides[id].map;
        override->own = scheme->overrides[id].own;
    }
    return copy;
}

const Theme *scheme_theme(const Scheme *scheme) {
    return &scheme->theme;
}

void scheme_set_theme(Scheme *scheme, const Theme *theme) {
    scheme->theme = *theme;
    update_derived(scheme);
}

const ColorMap *scheme_type_map(const Scheme *scheme, ValueType type) {
    return &scheme->types[type];
}

const ColorMap *scheme_map(const Scheme *scheme, ParameterId parameter) {
    const ColorMap *override = scheme->overrides[parameter].map;
    return override ? override : &scheme->types[type_of(parameter)];
}

bool scheme_has_override(const Scheme *scheme, ParameterId parameter) {
    return scheme->overrides[parameter].map != NULL;
}

bool scheme_set_type_map(Scheme *scheme, ValueType type, const ColorMap *map, Error *error) {
    if (!colormap_check(map, error))
        return false;
    fields_copy(&scheme->types[type], map, fields_of_type(type));
    update_derived(scheme);
    return true;
}

bool scheme_set_override(Scheme *scheme, ParameterId parameter, const ColorMap *map, Error *error) {
    Override *override =
        colormap_check(map, error) ? open_override(scheme, parameter, error) : NULL;
    if (!override)
        return false;
    override->own |= fields_differing(override->map, map) & fields_of_type(type_of(parameter));
    fields_copy(override->map, map, override->own);
    update_derived(scheme);
    return true;
}

void scheme_drop_override(Scheme *scheme, ParameterId parameter) {
    free(scheme->overrides[parameter].map);
    scheme->overrides[parameter] = (Override){0};
    update_derived(scheme);
}

uint64_t scheme_fingerprint(const Scheme *scheme) {
    return scheme->fingerprint;
}

bool scheme_equal(const Scheme *one, const Scheme *other) {
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++)
        if (scheme_has_override(one, id) != scheme_has_override(other, id))
            return false;
    for (ValueType type = 0; type < VALUE_TYPE_COUNT; type++)
        if (fields_differing(&one->types[type], &other->types[type]))
            return false;
    return one->fingerprint == other->fingerprint;
}

size_t scheme_builtin_count(void) {
    return builtin_scheme_count;
}

const char *scheme_builtin_name(size_t position) {
    return builtin_schemes[position].name;
}

static const BuiltinScheme *find_builtin(Span name) {
    if (span_is(name, "gray"))
        name = span_of("grey");
    for (size_t i = 0; i < builtin_scheme_count; i++)
        if (span_is(name, builtin_schemes[i].name))
            return &builtin_schemes[i];
    return NULL;
}

bool scheme_is_path(const char *text) {
    return text[0] && !find_builtin(span_of(text));
}

static void list_builtins(Error *error) {
    for (size_t i = 0; i < builtin_scheme_count; i++)
        text_append(error->text, sizeof error->text, "%s%s",
                    i ? ", " : "; the built-in schemes are ", builtin_schemes[i].name);
}

static bool apply_entry(void *context, const KeyEntry *entry, Error *error) {
    Scheme *scheme = context;
    bool applied = scheme_apply(scheme, entry, error);
    scheme->parsed.has_keys |= entry->key != NULL;
    return applied;
}

/* Applies a whole file, and closes it. */
static bool apply_file(Scheme *scheme, LineReader *lines, Error *error) {
    bool done = lines && keyfile_read(lines, apply_entry, scheme, error);
    if (done && !scheme->parsed.has_keys)
        done = FAIL_AT(error, lines_path(lines), 0, "the file holds no colours");
    lines_close(lines);
    return done;
}

static bool apply_builtin(Scheme *scheme, const BuiltinScheme *builtin, Error *error) {
    LineReader *lines = lines_open_memory(builtin->name, builtin->text, builtin->size, error);
    return apply_file(scheme, lines, error) && scheme_check(scheme, error);
}

static bool apply_base(Scheme *scheme, Span name, Error *error) {
    if (scheme->parsed.has_colors)
        return FAIL(error, "'base' must come before all colours");
    const BuiltinScheme *builtin = find_builtin(name);
    if (!builtin && !span_is(name, "none")) {
        error_set(error, ERROR_FAILURE, "unknown base '%.*s'", SPAN_SHOWN(name));
        list_builtins(error);
        return false;
    }
    make_plain(scheme);
    return !builtin || apply_builtin(scheme, builtin, error);
}

static bool apply_heading(Scheme *scheme, const KeyEntry *entry, Error *error) {
    if (!entry->key)
        return true;
    if (strcmp(entry->key, "version") == 0)
        return keyfile_check_version(entry->value, SCHEME_VERSION, "colour file", error);
    if (strcmp(entry->key, "base") == 0)
        return apply_base(scheme, span_of(entry->value), error);
    return FAIL(error,
                "unknown key '%s'; only version and base come before a section such as "
                "[theme], [count] or [channel.load]",
                entry->key);
}

static bool apply_theme(Scheme *scheme, const KeyEntry *entry, Error *error) {
    size_t key = 0;
    return !entry->key ||
           (span_choose(span_of(entry->key), theme_keys, THEME_COLOR_COUNT, "key", &key, error) &&
            rgb_parse(span_of(entry->value), theme_color(&scheme->theme, key), error));
}

static bool apply_override(Scheme *scheme, const KeyEntry *entry, Error *error) {
    const Parameter *parameter = parameter_find(span_of(entry->section), error);
    Override *override = parameter ? open_override(scheme, parameter->id, error) : NULL;
    if (!override || !entry->key)
        return override != NULL;
    MapParseState *parsed = &scheme->parsed.overrides[parameter->id];
    fields_copy(override->map, &scheme->types[parameter->type], ~override->own);
    if (!fields_parse(override->map, parsed, parameter->type, entry->key, entry->value, error))
        return false;
    override->own |= parsed->given;
    return true;
}

bool scheme_apply(Scheme *scheme, const KeyEntry *entry, Error *error) {
    Span section = span_of(entry->section);
    if (section.length == 0 || span_is(section, "scheme"))
        return apply_heading(scheme, entry, error);
    scheme->parsed.has_colors = true;
    if (span_is(section, "theme"))
        return apply_theme(scheme, entry, error);
    for (ValueType type = 0; type < VALUE_TYPE_COUNT; type++)
        if (span_is(section, value_type_names[type]))
            return !entry->key || fields_parse(&scheme->types[type], &scheme->parsed.types[type],
                                               type, entry->key, entry->value, error);
    if (strchr(entry->section, '.'))
        return apply_override(scheme, entry, error);
    error_set(error, ERROR_FAILURE, "unknown section [%.*s]; choose from theme",
              SPAN_SHOWN(section));
    for (ValueType type = 0; type < VALUE_TYPE_COUNT; type++)
        text_append(error->text, sizeof error->text, ", %s", value_type_names[type]);
    text_append(error->text, sizeof error->text, ", or a parameter such as channel.load");
    return false;
}

bool scheme_check(Scheme *scheme, Error *error) {
    scheme->parsed = (SchemeParseState){0};
    update_derived(scheme);
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++)
        if (!colormap_check(scheme_map(scheme, id), error))
            return false;
    return true;
}

Scheme *scheme_load(const char *name_or_path, Error *error) {
    bool named = name_or_path && name_or_path[0];
    const BuiltinScheme *builtin = named ? find_builtin(span_of(name_or_path)) : builtin_schemes;
    if (!builtin && !strpbrk(name_or_path, "/.") && access(name_or_path, F_OK) != 0) {
        error_set(error, ERROR_USAGE, "no colour scheme or file is named '%s'", name_or_path);
        list_builtins(error);
        return NULL;
    }
    Scheme *scheme = memory_new(1, sizeof *scheme, error);
    if (!scheme)
        return NULL;
    make_plain(scheme);
    if (apply_builtin(scheme, builtin ? builtin : builtin_schemes, error) &&
        (builtin || (apply_file(scheme, lines_open(name_or_path, error), error) &&
                     scheme_check(scheme, error)))) {
        if (!builtin)
            protected_add_as(name_or_path, FILE_KIND_COLORS);
        return scheme;
    }
    scheme_free(scheme);
    return NULL;
}

void scheme_write(const Scheme *scheme, const char *prefix, FILE *stream) {
    fprintf(stream, "[%sscheme]\nversion = %d\nbase = none\n", prefix, SCHEME_VERSION);
    fprintf(stream, "\n[%stheme]\n", prefix);
    Theme theme = scheme->theme;
    for (size_t key = 0; key < THEME_COLOR_COUNT; key++)
        keyfile_write(stream, theme_keys[key], rgb_text(*theme_color(&theme, key)).text);
    for (ValueType type = 0; type < VALUE_TYPE_COUNT; type++) {
        fprintf(stream, "\n[%s%s]\n", prefix, value_type_names[type]);
        fields_write(&scheme->types[type], type, fields_of_type(type), stream);
    }
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        const Override *override = &scheme->overrides[id];
        if (!override->map)
            continue;
        fprintf(stream, "\n[%s%s]\n", prefix, parameter_get(id)->name);
        fields_write(override->map, type_of(id), override->own, stream);
    }
}

bool scheme_save(const Scheme *scheme, const char *path, Error *error) {
    Output *output = output_open_as(path, FILE_KIND_COLORS, error);
    if (!output)
        return false;
    fputs("# A Seecube colour scheme. Use it with --colors FILE.\n\n", output_stream(output));
    scheme_write(scheme, "", output_stream(output));
    return output_commit(output, error);
}
