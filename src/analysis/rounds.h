/* The rounds of an algorithm, found from the causal depth of its messages, the modelled ones of
 * collectives included. doc/presenting.md has the rule. */
#ifndef SEECUBE_ANALYSIS_ROUNDS_H
#define SEECUBE_ANALYSIS_ROUNDS_H

#include "index/index.h"

typedef struct {
    Nanos start;  /* of its first flight */
    Nanos moment; /* that shows it best: all its flights have begun, and the last is under way */
    uint64_t messages;
} Round;

typedef struct {
    Scratch list; /* a Round for each; none is empty */
} Rounds;

/* The first call on an index reads its whole trace. The result belongs to the index. NULL on
 * failure. */
const Rounds *rounds_of(const Index *index, const Progress *progress, Error *error);

/* NULL until rounds_of has succeeded. */
const Rounds *rounds_if_found(const Index *index);

static inline size_t rounds_count(const Rounds *rounds) {
    return rounds->list.size / sizeof(Round);
}

/* Rounds are numbered from 1. */
static inline const Round *rounds_get(const Rounds *rounds, size_t number) {
    return (const Round *)rounds->list.bytes + (number - 1);
}

/* The first round whose moment is after `time` or, for a negative `direction`, the last whose
 * moment is before it. 0 if there is none. */
size_t rounds_next(const Rounds *rounds, Nanos time, int direction);

#endif
