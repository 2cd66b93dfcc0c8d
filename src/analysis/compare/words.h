/* Describes a comparison in sentences. */
#ifndef SEECUBE_ANALYSIS_COMPARE_WORDS_H
#define SEECUBE_ANALYSIS_COMPARE_WORDS_H

#include "analysis/compare/cause.h"

enum { COMPARE_MOST_SENTENCES = 10, COMPARE_SENTENCE_SIZE = 1024 };

/* Writes into zeroed `sentences`, and returns how many. `cause` and `explained` are from
 * compare_find_cause. `differing_pairs` counts the pairs of ranks whose bytes differ between the
 * sides. */
size_t compare_write_sentences(const Measures *slow, const Measures *fast, CompareCause cause,
                               double explained, uint64_t differing_pairs,
                               char sentences[][COMPARE_SENTENCE_SIZE]);

/* Appends "b takes 3.4 times as long as a", or the like. It reads no events. */
void compare_headline(const CompareSide sides[2], char *text, size_t size);

#endif
