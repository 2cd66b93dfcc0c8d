/* The table of all trace formats, in the order in which they are offered a file. */
#ifndef SEECUBE_FORMATS_READER_H
#define SEECUBE_FORMATS_READER_H

#include "formats/format.h"

size_t reader_count(void);
const TraceFormat *reader_at(size_t position);

#endif
