/* Turns the symbols that compilers make into the names that programmers wrote. */
#ifndef SEECUBE_FORMATS_DEMANGLE_H
#define SEECUBE_FORMATS_DEMANGLE_H

#include "base/span.h"

/* For C++, and for the procedures of gfortran's modules. The caller frees the result, which is NULL
 * if the symbol is neither. */
char *demangle(Span symbol, bool with_parameters);

#endif
