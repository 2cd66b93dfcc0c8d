/* Numbers the messages in the time order of their sends. It merges the sends of all ranks, and so
 * of all processes. */
#ifndef SEECUBE_MERGE_PASSES_NUMBER_H
#define SEECUBE_MERGE_PASSES_NUMBER_H

#include "merge/passes/outcomes.h"

/* Gives each outcome its id, counted from `first`. `send_counts` is from sends_list. The matches'
 * `items` are used as working room, and then freed. */
bool number_messages(PassRunner *runner, const uint32_t *send_counts, MessageId first,
                     Matches *matches, const Outcomes *outcomes, Error *error);

#endif
