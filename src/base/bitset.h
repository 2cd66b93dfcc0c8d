/* A set of small numbers, which can be iterated in rising order. */
#ifndef SEECUBE_BASE_BITSET_H
#define SEECUBE_BASE_BITSET_H

#include "base/memory.h"

/* Release `words` with free(). */
typedef struct {
    uint64_t *words;
    size_t word_count;
} Bitset;

/* Makes an empty set for the numbers below `limit`. */
static inline bool bitset_init(Bitset *set, size_t limit, Error *error) {
    set->words = memory_new(limit / 64 + 1, sizeof *set->words, error);
    set->word_count = set->words ? limit / 64 + 1 : 0;
    return set->words != NULL;
}

static inline void bitset_add(Bitset *set, uint32_t number) {
    set->words[number / 64] |= UINT64_C(1) << (number % 64);
}

static inline void bitset_remove(Bitset *set, uint32_t number) {
    set->words[number / 64] &= ~(UINT64_C(1) << (number % 64));
}

static inline bool bitset_has(const Bitset *set, uint32_t number) {
    return number / 64 < set->word_count && (set->words[number / 64] >> (number % 64) & 1);
}

/* Both sets must have the same limit. Words that stay the same are not written, so their pages stay
 * free. */
static inline void bitset_copy(Bitset *copy, const Bitset *set) {
    for (size_t i = 0; i < set->word_count; i++)
        if (copy->words[i] != set->words[i])
            copy->words[i] = set->words[i];
}

static inline uint64_t bitset_count(const Bitset *set) {
    uint64_t count = 0;
    for (size_t i = 0; i < set->word_count; i++)
        count += set->words[i] ? (uint64_t)__builtin_popcountll(set->words[i]) : 0;
    return count;
}

/* Words that are 0 are not written, so their pages stay free. */
static inline void bitset_clear(Bitset *set) {
    for (size_t i = 0; i < set->word_count; i++)
        if (set->words[i])
            set->words[i] = 0;
}

typedef struct {
    const Bitset *set;
    size_t next_word;
    uint64_t rest; /* the unvisited bits of the word before `next_word` */
} BitsetIterator;

/* Start with {set}. The number just visited may be removed. */
static inline bool bitset_next(BitsetIterator *walk, uint32_t *number) {
    while (!walk->rest) {
        if (walk->next_word == walk->set->word_count)
            return false;
        walk->rest = walk->set->words[walk->next_word++];
    }
    *number = (uint32_t)(walk->next_word - 1) * 64 + (uint32_t)__builtin_ctzll(walk->rest);
    walk->rest &= walk->rest - 1;
    return true;
}

enum { BITSET_BATCH = 64 };

/* The next numbers together, for a caller who prefetches. Returns how many; 0 at the end. */
static inline size_t bitset_next_batch(BitsetIterator *walk, uint32_t numbers[BITSET_BATCH]) {
    size_t count = 0;
    while (count < BITSET_BATCH && bitset_next(walk, &numbers[count]))
        count++;
    return count;
}

#endif
