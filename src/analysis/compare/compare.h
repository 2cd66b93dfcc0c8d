/* The differences between two runs, or between two models of one. */
#ifndef SEECUBE_ANALYSIS_COMPARE_COMPARE_H
#define SEECUBE_ANALYSIS_COMPARE_COMPARE_H

#include "analysis/compare/words.h"

enum {
    COMPARE_FINDINGS, /* finding: the sentences */
    COMPARE_FIGURES,  /* figure, a, b, ratio (b over a) */
    COMPARE_CHANNELS, /* from, to, and for each side flight_time, bytes and peak; none unless the
                         networks are the same */
    COMPARE_MISSING,  /* kind, calls, time, share, bytes, side: traffic that no channel shows */
    COMPARE_TABLE_COUNT
};

/* Its tables point to its sentences, so it must not be moved or copied. */
typedef struct {
    char sentences[COMPARE_MOST_SENTENCES][COMPARE_SENTENCE_SIZE];
    size_t sentence_count;
    CompareCause cause;
    RunSpan spans[2];
    Table tables[COMPARE_TABLE_COUNT];
} Comparison;

/* `limit` bounds the rows of channels, unless it is 0. A failure leaves nothing to free. */
bool compare_analyse(const CompareSide sides[2], size_t limit, const Progress *progress,
                     Comparison *comparison, Error *error);
void compare_free(Comparison *comparison);

/* Whether a node's or a channel's number means the same in both. */
bool compare_same_network(const Index *one, const Index *other);

#endif
