#include "index/pairs.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "index/pairs_build.h"

#include <stdlib.h>

enum {
    QUICK_BLOCKS = 256, /* so many are indexed within a frame or two */
    PAIRS_AHEAD = 8,    /* whose sends are fetched into the cache */
};

/* The sends of a pair that were before the time of the last question, and before its window. */
typedef struct {
    uint32_t count, expired;
} Guess;

PairIndex *pair_index_new(bool growing, Error *error) {
    PairIndex *pairs = memory_new(1, sizeof *pairs, error);
    if (pairs)
        *pairs = (PairIndex){growing, 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    return pairs;
}

void pair_index_free(PairIndex *pairs) {
    if (!pairs || --pairs->owners > 0)
        return;
    pthread_mutex_destroy(&pairs->lock);
    for (size_t i = 0; pairs->growing && i < pairs->count; i++)
        free(pairs->pairs[i].sends);
    map_free(&pairs->numbers);
    scratch_free(&pairs->sends);
    free(pairs->pairs);
    free(pairs);
}

PairIndex *pair_index_share(PairIndex *pairs) {
    pairs->owners++;
    return pairs;
}

bool pair_index_is_in_use(const PairIndex *pairs) {
    return pairs->blocks_ready > 0;
}

/* It leaves the lock held, also after a failure. */
static bool lock_and_build(const Index *index, const Progress *progress, Error *error) {
    pthread_mutex_lock(&index->pairs->lock);
    return pair_index_complete(index, progress, error);
}

bool pairs_prepare(const Index *index, const Progress *progress, Error *error) {
    bool ok = lock_and_build(index, progress, error);
    pthread_mutex_unlock(&index->pairs->lock);
    return ok;
}

bool pairs_are_ready(const Index *index) {
    return image_count(&index->image, SERIES_BLOCKS) <= index->pairs->blocks_ready + QUICK_BLOCKS;
}

/* How many of the sends are at or before `time`. Any guess will do, and a good one is quick. */
static inline size_t count_until(const Send *sends, size_t count, Nanos time, size_t guess) {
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
        const Send *sends = pair->sends;
        size_t count = count_until(sends, pair->count, time, guesses[i].count);
        size_t expired = count_until(sends, count, time - window, guesses[i].expired);
        guesses[i] = (Guess){(uint32_t)count, (uint32_t)expired};
        if (count > 0)
            list->pairs[listed++] = pair_after(pair, count, expired, window);
    }
    list->count = listed;
    return true;
}

bool pairs_sample(const Index *index, Nanos time, Nanos window, PairList *list, Error *error) {
    bool ok = lock_and_build(index, NULL, error) && sample(index->pairs, time, window, list, error);
    pthread_mutex_unlock(&index->pairs->lock);
    return ok;
}

bool pairs_distribution(const Index *index, ParameterId parameter, Distribution *distribution,
                        Error *error) {
    bool ok = lock_and_build(index, NULL, error);
    *distribution = index->pairs->distributions[parameter - FIRST_PAIR_PARAMETER];
    pthread_mutex_unlock(&index->pairs->lock);
    return ok;
}

void pair_list_free(PairList *list) {
    free(list->pairs);
    scratch_free(&list->guesses);
}
