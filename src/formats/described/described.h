/* Reads a trace by its description. */
#ifndef SEECUBE_FORMATS_DESCRIBED_DESCRIBED_H
#define SEECUBE_FORMATS_DESCRIBED_DESCRIBED_H

#include "formats/described/description.h"

bool described_read(const Description *description, ReaderContext *reader, const char *path,
                    Error *error);

#endif
