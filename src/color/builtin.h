/* The files of colormaps/, as embed.sh writes them into the program. Private to src/color. */
#ifndef SEECUBE_COLOR_BUILTIN_H
#define SEECUBE_COLOR_BUILTIN_H

#include <stddef.h>

typedef struct {
    const char *name;
    const unsigned char *text;
    size_t size;
} BuiltinScheme;

extern const BuiltinScheme builtin_schemes[];
extern const size_t builtin_scheme_count;

#endif
