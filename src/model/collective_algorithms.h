/* The textbook algorithms of collective operations, as rounds of messages among the members of a
 * communicator of any size. Members are numbered from the root. */
#ifndef SEECUBE_MODEL_COLLECTIVE_ALGORITHMS_H
#define SEECUBE_MODEL_COLLECTIVE_ALGORITHMS_H

#include "trace/collective.h"

uint32_t algorithm_rounds(CollectiveKind kind, uint32_t size);

/* At least the number of messages in all rounds. */
uint64_t algorithm_most_messages(CollectiveKind kind, uint32_t size);

/* Whether no member can finish before all have begun. */
bool algorithm_waits_for_all(CollectiveKind kind);

typedef struct {
    uint32_t to;
    uint32_t blocks; /* how many members' data it carries */
} Transfer;

/* What a member sends in a round. False if nothing. */
bool algorithm_transfer(CollectiveKind kind, uint32_t size, uint32_t round, uint32_t member,
                        Transfer *transfer);

#endif
