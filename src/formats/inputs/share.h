/* Deals out the files of a trace among the processes that read it together. */
#ifndef SEECUBE_FORMATS_INPUTS_SHARE_H
#define SEECUBE_FORMATS_INPUTS_SHARE_H

#include "formats/inputs/inputs.h"

/* Sets each input's `reader`. Each process gets a run of the traces, with about an equal share of
 * their bytes, and the leader gets all that is not a trace. It fails unless all processes have
 * found the same files. */
bool inputs_share(Inputs *inputs, Group *group, Error *error);

#endif
