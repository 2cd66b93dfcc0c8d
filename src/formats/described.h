/* Reads a trace by its description. */
#ifndef SEECUBE_FORMATS_DESCRIBED_H
#define SEECUBE_FORMATS_DESCRIBED_H

#include "formats/description.h"

bool described_read(const Description *description, Intake *intake, const char *path, Error *error);

#endif
