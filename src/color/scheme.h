/* A colour scheme: a theme, a map for each of the six types, and overrides for parameters. */
#ifndef SEECUBE_COLOR_SCHEME_H
#define SEECUBE_COLOR_SCHEME_H

#include "base/keyfile.h"
#include "color/rgb.h"

/* The colours of everything that is not data. */
typedef struct {
    Rgb background;
    Rgb panel; /* a surface just off the background */
    Rgb rule;  /* axes and borders */
    Rgb text;
    Rgb faint_text;
    Rgb accent; /* the selection and the time cursor */
} Theme;

typedef struct Scheme Scheme;

/* The schemes of colormaps/, which are built in. The first is the default. */
size_t scheme_builtin_count(void);
const char *scheme_builtin_name(size_t position);

/* A built-in scheme's name or a file's path. NULL gives the default. */
Scheme *scheme_load(const char *name_or_path, Error *error);
Scheme *scheme_copy(const Scheme *scheme, Error *error);
void scheme_free(Scheme *scheme);

const Theme *scheme_theme(const Scheme *scheme);

/* Equal for schemes that give the same colours, for caches of pictures. Cheap. */
uint64_t scheme_fingerprint(const Scheme *scheme);

/* A scheme inside another file. scheme_write puts `prefix` before each section's name, and all of
 * its keys are in sections. To read it back, give each entry, without the prefix, to scheme_apply
 * on the default scheme, then call scheme_check. Both leave only the cause in `error`. */
void scheme_write(const Scheme *scheme, const char *prefix, FILE *stream);
bool scheme_apply(Scheme *scheme, const KeyEntry *entry, Error *error);
bool scheme_check(Scheme *scheme, Error *error);

bool scheme_save(const Scheme *scheme, const char *path, Error *error);

#endif
