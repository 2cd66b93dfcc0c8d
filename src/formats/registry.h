/* The table of all trace formats, in the order in which they are offered a file. */
#ifndef SEECUBE_FORMATS_REGISTRY_H
#define SEECUBE_FORMATS_REGISTRY_H

#include "formats/format.h"

size_t format_count(void);
const TraceFormat *format_at(size_t position);

#endif
