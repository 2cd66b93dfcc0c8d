/* A sampler's pairs of nodes, looked up in the index of pairs. */
#include "query/sampler.h"

#include "index/pair_index.h"
#include "query/sampler_parts.h"

enum { PAIRS_AHEAD = 8 }; /* how far ahead the sends of pairs are prefetched */

/* How many of a pair's sends were before the time of the last query, and before its window. */
typedef struct {
    uint32_t count, expired;
} Guess;

/* How many of the sends are at or before `time`. Any guess will do, and a good one is quick. */
static inline size_t count_until(const PairSend *sends, size_t count, Nanos time, size_t guess) {
    size_t low = LESSER(guess, count), high = low;
    for (size_t step = 1; low > 0 && sends[low - 1].time > time; step *= 2) {
        high = low - 1;
        low -= LESSER(step, low);
    }
    for (size_t step = 1; high < count && sends[high].time <= time; step *= 2) {
        low = high + 1;
        high = LESSER(high + step, count);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sends[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool sample(const PairIndex *self, Nanos time, Nanos window, PairList *list, Error *error) {
    if (!ARRAY_RESERVE(list->pairs, list->capacity, self->count, error) ||
        !scratch_resize(&list->guesses, self->count * sizeof(Guess), error))
        return false;
    Guess *guesses = list->guesses.bytes;
    size_t listed = 0;
    for (size_t i = 0; i < self->count; i++) {
        size_t ahead = LESSER(i + PAIRS_AHEAD, self->count - 1);
        __builtin_prefetch(self->pairs[ahead].sends +
                           LESSER(guesses[ahead].count, self->pairs[ahead].count));
        const PairSends *pair = &self->pairs[i];
        const PairSend *sends = pair->sends;
        size_t count = count_until(sends, pair->count, time, guesses[i].count);
        size_t expired = count_until(sends, count, time - window, guesses[i].expired);
        guesses[i] = (Guess){(uint32_t)count, (uint32_t)expired};
        if (count > 0)
            list->pairs[listed++] = pair_after(pair, count, expired, window);
    }
    list->count = listed;
    return true;
}

bool sampler_pairs(Sampler *sampler, const Pair **pairs, size_t *count, Error *error) {
    const Index *index = sampler->index;
    if (sampler->pairs_seek != sampler->seek) {
        bool ok =
            pair_index_lock(index, NULL, error) &&
            sample(index->pairs, sampler->now.cursor.time, sampler->window, &sampler->pairs, error);
        pair_index_unlock(index);
        if (!ok)
            return false;
    }
    sampler->pairs_seek = sampler->seek;
    *pairs = sampler->pairs.pairs;
    *count = sampler->pairs.count;
    return true;
}

double pair_value(const Pair *pair, ParameterId parameter) {
    return pair_real(pair, parameter);
}

Value pair_exact_value(const Pair *pair, ParameterId parameter) {
    uint64_t whole = parameter_get(parameter)->windowed ? 0 : pair_amount(pair, parameter);
    return (Value){pair_real(pair, parameter), (int64_t)LESSER(whole, (uint64_t)INT64_MAX)};
}
