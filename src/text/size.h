/* Message sizes as people write them. */
#ifndef SEECUBE_TEXT_SIZE_H
#define SEECUBE_TEXT_SIZE_H

#include "base/error.h"
#include "base/span.h"

#define SIZE_UNITS "B; k, M, G, T or KiB, MiB, GiB, TiB (of 1024); kB, MB, GB, TB (of 1000)"

/* The bytes in a unit, in any letter case. No unit is one byte. 0 if it is unknown. */
int64_t size_of_unit(Span unit);

/* "512", "4k", "1.5 MiB", rounded to whole bytes. Anything else is a usage error. */
bool size_parse(Span text, int64_t *bytes, Error *error);

#endif
