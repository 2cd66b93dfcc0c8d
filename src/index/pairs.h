/* The index of pairs: for each pair of nodes with traffic, its sends and their running total of
 * bytes. It is built from the stream when first needed, by whichever thread asks first. */
#ifndef SEECUBE_INDEX_PAIRS_H
#define SEECUBE_INDEX_PAIRS_H

#include "index/index_parts.h"
#include "state/distribution.h"
#include "state/message.h"
#include "state/parameter.h"

/* The snapshots of a growing index share one, and each question extends it by the blocks that are
 * new. */
PairIndex *pair_index_new(bool growing, Error *error);
void pair_index_free(PairIndex *pairs);

/* One more owner, who frees it too. */
PairIndex *pair_index_share(PairIndex *pairs);

/* Whether a question has been answered from it. This never waits. */
bool pair_index_is_in_use(const PairIndex *pairs);

/* Zeroed, it is empty and ready. */
typedef struct {
    Pair *pairs;
    size_t count, capacity;
    Scratch guesses; /* by pair: where the last question found it */
} PairList;

void pair_list_free(PairList *list);

/* As index_pairs_are_ready and index_prepare_pairs. */
bool pairs_are_ready(const Index *index);
bool pairs_prepare(const Index *index, const Progress *progress, Error *error);

/* Lists the pairs with any send at or before `time`, sorted by sender and receiver. */
bool pairs_sample(const Index *index, Nanos time, Nanos window, PairList *list, Error *error);
bool pairs_distribution(const Index *index, ParameterId parameter, Distribution *distribution,
                        Error *error);

#endif
