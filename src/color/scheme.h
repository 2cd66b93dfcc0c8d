/* A colour scheme: a theme, a colour map for each type of value, and overrides that give single
 * parameters a map of their own. Schemes are built in or read from colour files. */
#ifndef SEECUBE_COLOR_SCHEME_H
#define SEECUBE_COLOR_SCHEME_H

#include "color/colormap.h"
#include "text/keyfile.h"

/* The colours of everything that is not data. */
typedef struct {
    Rgb background;
    Rgb panel; /* a surface just off the background */
    Rgb rule;  /* axes and borders */
    Rgb text;
    Rgb faint_text;
    Rgb accent; /* the selection and the time cursor */
} Theme;

/* The same colours by number, and their keys in a colour file. */
enum { THEME_COLOR_COUNT = sizeof(Theme) / sizeof(Rgb) };
extern const char *const theme_keys[THEME_COLOR_COUNT];
Rgb *theme_color(Theme *theme, size_t key);

typedef struct Scheme Scheme;

/* The schemes of colormaps/, which are built in. The first is the default. */
size_t scheme_builtin_count(void);
const char *scheme_builtin_name(size_t position);

/* Whether scheme_load takes the text for a path. */
bool scheme_is_path(const char *text);

/* Takes a built-in scheme's name or a file's path; NULL gives the default. The caller frees the
 * result. */
Scheme *scheme_load(const char *name_or_path, Error *error);
Scheme *scheme_copy(const Scheme *scheme, Error *error);
void scheme_free(Scheme *scheme);

const Theme *scheme_theme(const Scheme *scheme);
void scheme_set_theme(Scheme *scheme, const Theme *theme);

/* The scheme owns these maps, which are valid until it next changes. A parameter's map is its
 * override if it has one, and else its type's. */
const ColorMap *scheme_type_map(const Scheme *scheme, ValueType type);
const ColorMap *scheme_map(const Scheme *scheme, ParameterId parameter);
bool scheme_has_override(const Scheme *scheme, ParameterId parameter);

/* These copy the map, or refuse it as colormap_check does. An override keeps only what was made to
 * differ from its type's map (the ramp, the range and so on), and follows that map in the rest. */
bool scheme_set_type_map(Scheme *scheme, ValueType type, const ColorMap *map, Error *error);
bool scheme_set_override(Scheme *scheme, ParameterId parameter, const ColorMap *map, Error *error);
void scheme_drop_override(Scheme *scheme, ParameterId parameter);

/* Whether they have the same theme, maps and overrides. */
bool scheme_equal(const Scheme *one, const Scheme *other);

/* A stored hash that is equal for schemes that give the same colours. Caches of pictures use it. */
uint64_t scheme_fingerprint(const Scheme *scheme);

/* These store a scheme inside another file, such as the settings. scheme_write puts `prefix` before
 * each section's name, and all of its keys are in sections. To read it back, give each entry,
 * without the prefix, to scheme_apply on the default scheme, then call scheme_check. Both leave
 * only the cause in `error`. */
void scheme_write(const Scheme *scheme, const char *prefix, FILE *stream);
bool scheme_apply(Scheme *scheme, const KeyEntry *entry, Error *error);
bool scheme_check(Scheme *scheme, Error *error);

bool scheme_save(const Scheme *scheme, const char *path, Error *error);

#endif
