/* Keeps outputs from overwriting the files of a trace, including those that are never opened. */
#ifndef SEECUBE_FORMATS_INPUTS_PARTS_H
#define SEECUBE_FORMATS_INPUTS_PARTS_H

#include "formats/inputs/inputs.h"

/* Protects each input from being replaced, and the other parts of its trace: definitions, labels,
 * and everything in an OTF2 archive. See base/protected.h. */
void parts_protect(const Inputs *inputs);

#endif
