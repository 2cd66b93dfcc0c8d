#include "formats/demangle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* The library refuses longer symbols, as they could exhaust its stack. */
enum { LONGEST_SYMBOL = 1024 };

char *demangle(Span symbol, bool with_parameters) {
    if (symbol.length < 3 || symbol.length > LONGEST_SYMBOL || symbol.start[0] != '_')
        return NULL;
    char text[LONGEST_SYMBOL + 1];
    snprintf(text, sizeof text, "%.*s", (int)symbol.length, symbol.start);
    if (text[1] == 'Z')
        return cplus_demangle_v3(text, with_parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_ANSI);
    const char *middle = text[1] == '_' ? strstr(text + 2, "_MOD_") : NULL;
    char *name = middle ? malloc(symbol.length) : NULL;
    if (name)
        snprintf(name, symbol.length, "%.*s::%s", (int)(middle - text - 2), text + 2, middle + 5);
    return name;
}
