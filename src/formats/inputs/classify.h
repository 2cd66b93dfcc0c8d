/* Decides what kind of input each file is, and in which format. */
#ifndef SEECUBE_FORMATS_INPUTS_CLASSIFY_H
#define SEECUBE_FORMATS_INPUTS_CLASSIFY_H

#include "formats/inputs/inputs.h"

/* Fills in an input that has its path, from the start of the file. It is thread-safe. */
bool classify_input(Input *input, Error *error);

/* The same where a description is given, which reads any file but an archive. */
bool classify_for_description(Input *input, Error *error);

/* Turns into INPUT_COPY each trace that equals another byte for byte, once decompressed. Two nodes'
 * files may be equal too, so the name must also be that of a copy. */
bool classify_copies(Inputs *inputs, const Progress *progress, Error *error);

#endif
