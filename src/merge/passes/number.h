/* Numbers the messages in the time order of their sends. It needs the sends of all ranks. */
#ifndef SEECUBE_MERGE_PASSES_NUMBER_H
#define SEECUBE_MERGE_PASSES_NUMBER_H

#include "merge/passes/sends.h"

/* Fills `ids` with a uint32_t by match. `retimed` says that times have changed since sends_list;
 * those in `sends` are then brought up to date. */
bool number_messages(PassRunner *runner, const Streams *streams, bool retimed, Sends *sends,
                     Scratch *ids, Error *error);

#endif
