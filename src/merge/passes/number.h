/* Numbers the messages in the time order of their sends. It merges the sends of all ranks, and so
 * of all processes. */
#ifndef SEECUBE_MERGE_PASSES_NUMBER_H
#define SEECUBE_MERGE_PASSES_NUMBER_H

#include "merge/matches.h"

/* Points `*ids` to an id for each match, counted from `first`. They take the place of the matches'
 * `headers`. `send_counts` is from sends_list. */
bool number_messages(PassRunner *runner, const uint32_t *send_counts, MessageId first,
                     Matches *matches, const MessageId **ids, Error *error);

#endif
