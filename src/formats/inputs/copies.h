/* Finds the inputs that are copies of others, byte for byte once decompressed. */
#ifndef SEECUBE_FORMATS_INPUTS_COPIES_H
#define SEECUBE_FORMATS_INPUTS_COPIES_H

#include "formats/inputs/inputs.h"

/* Turns such traces into INPUT_COPY. Two nodes' files may be alike too, so the name must also be
 * that of a copy. */
bool copies_mark(Inputs *inputs, const Progress *progress, Error *error);

#endif
