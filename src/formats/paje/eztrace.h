/* The special rules for Paje files that EZTrace 1 wrote. */
#ifndef SEECUBE_FORMATS_PAJE_EZTRACE_H
#define SEECUBE_FORMATS_PAJE_EZTRACE_H

#include "formats/paje/syntax.h"

/* Whether only EZTrace defines such a type or value. */
bool eztrace_defines(const PajeRecord *definition);

/* Reads a link's value, "src=0, dest=1, len=640, tag=1f". What it lacks is left as it is. */
void eztrace_read_link(Span value, int64_t *size, int32_t *tag);

#endif
