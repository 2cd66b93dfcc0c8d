/* The files that belong to a trace, whether or not this run has a reason to open them. */
#ifndef SEECUBE_FORMATS_INPUTS_PARTS_H
#define SEECUBE_FORMATS_INPUTS_PARTS_H

#include "formats/inputs/inputs.h"

/* Protects each input from being replaced, and the other parts of its trace: definitions, labels,
 * and everything in an OTF2 archive. See base/protected.h. */
void parts_protect(const Inputs *inputs);

#endif
