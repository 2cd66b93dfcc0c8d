/* Tells from the start of a file what kind of input it is, and in which format. */
#ifndef SEECUBE_FORMATS_INPUTS_CLASSIFY_H
#define SEECUBE_FORMATS_INPUTS_CLASSIFY_H

#include "formats/inputs/inputs.h"

/* Fills in an input that has its path. Several may be classified at once. */
bool classify_input(Input *input, Error *error);

/* The same where a description is given, which reads any file but an archive. */
bool classify_for_description(Input *input, Error *error);

#endif
