#include "state/pairs.h"

#include "base/memory.h"
#include "state/distribution.h"
#include "state/stream.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    SENDS_A_REPORT = 1 << 14,
    QUICK_BLOCKS = 256, /* pairs of so short a stream are indexed within a frame or two */
    PAIRS_AHEAD = 8,    /* whose sends are fetched into the cache */
};

typedef struct {
    Nanos time;
    uint64_t total_bytes; /* of its pair, with this send */
} Send;

typedef struct {
    uint64_t key; /* from << 32 | to */
    Send *sends;
    size_t count;
    size_t capacity;          /* 0 unless it owns its sends, as in a shared index */
    size_t gathered, expired; /* sends: those in the distributions, and those past the window */
} PairSends;

/* The sends of a pair that were before the time of the last question, and before its window. */
typedef struct {
    uint32_t count, expired;
} Guess;

struct PairIndex {
    pthread_mutex_t lock;
    atomic_bool built; /* this may be read without the lock */
    PairSends *pairs;  /* sorted */
    size_t count;
    Scratch sends; /* pair by pair, in time order */
    Distribution distributions[PARAMETER_COUNT - PARAM_PAIR_TOTAL_MESSAGES];
    Gathering values[PARAMETER_COUNT - PARAM_PAIR_TOTAL_MESSAGES];

    size_t sharers; /* owners besides the first */
    bool growing;
    size_t capacity;
    uint64_t blocks_read;
    Map numbers; /* by key: 1 + the pair's position */
};

PairIndex *pair_index_new(Error *error) {
    PairIndex *pairs = memory_new(1, sizeof *pairs, error);
    if (pairs && pthread_mutex_init(&pairs->lock, NULL) != 0) {
        error_set(error, ERROR_FAILURE, "cannot make a lock");
        free(pairs);
        return NULL;
    }
    return pairs;
}

void pair_index_free(PairIndex *pairs) {
    if (!pairs)
        return;
    pthread_mutex_lock(&pairs->lock);
    bool shared = pairs->sharers-- > 0;
    pthread_mutex_unlock(&pairs->lock);
    if (shared)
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
    pthread_mutex_lock(&pairs->lock);
    pairs->sharers++;
    pairs->growing = true;
    pthread_mutex_unlock(&pairs->lock);
    return pairs;
}

static uint64_t bytes_of_first(const Send *sends, uint64_t count) {
    return count ? sends[count - 1].total_bytes : 0;
}

static void add_send(PairSends *pair, const Change *change) {
    uint64_t before = bytes_of_first(pair->sends, pair->count);
    pair->sends[pair->count++] = (Send){change->time, before + change->departure.bytes};
}

/* The next send between two nodes. */
static Next next_send(Stream *stream, const Placement *placement, const Change **change,
                      uint64_t *key, Error *error) {
    Next next;
    while ((next = stream_next_start(stream, NANOS_NEVER, change, error)) == NEXT_ITEM) {
        uint32_t source = (*change)->departure.source, target = (*change)->departure.destination;
        if (source < placement->rank_count && target < placement->rank_count) {
            *key = (uint64_t)placement->node_of[source] << 32 | placement->node_of[target];
            break;
        }
    }
    return next;
}

/* The two passes over the stream and the one over the pairs each count as a third. */
static bool report(const Progress *progress, unsigned pass, uint64_t done, uint64_t total,
                   Error *error) {
    return progress_step(progress, "Reading sends", pass * total + done, 3 * total, error);
}

/* Counts each pair's sends in `numbers` or, once the pairs are laid out, stores the sends. */
static bool read_sends(const Index *index, Map *numbers, bool store, const Progress *progress,
                       Error *error) {
    Stream stream = {.image = &index->image};
    const Change *change;
    uint64_t key, blocks = image_count(&index->image, SERIES_BLOCKS), count = 0;
    Next next;
    while ((next = next_send(&stream, &index->model->placement, &change, &key, error)) ==
           NEXT_ITEM) {
        if (count++ % SENDS_A_REPORT == 0 &&
            !report(progress, store, stream.next_block, blocks, error))
            return false;
        uint64_t *number = map_insert(numbers, key, error);
        if (!number)
            return false;
        if (store)
            add_send(&index->pairs->pairs[*number], change);
        else
            ++*number;
    }
    return next == NEXT_END;
}

static int compare_pairs(const void *a, const void *b) {
    return COMPARED(((const PairSends *)a)->key, ((const PairSends *)b)->key);
}

/* Turns the counts in `numbers` into positions among the pairs. */
static bool lay_out(PairIndex *self, Map *numbers, Error *error) {
    free(self->pairs);
    self->count = 0;
    self->pairs = memory_new(numbers->count, sizeof *self->pairs, error);
    if (!self->pairs)
        return false;
    MapEntry entry;
    uint64_t total = 0;
    for (size_t position = 0; map_next(numbers, &position, &entry); total += entry.value)
        self->pairs[self->count++].key = entry.key;
    qsort(self->pairs, self->count, sizeof *self->pairs, compare_pairs);
    if (!scratch_resize(&self->sends, total * sizeof(Send), error))
        return false;
    Send *next = self->sends.bytes;
    for (size_t i = 0; i < self->count; i++) {
        uint64_t *number = map_find(numbers, self->pairs[i].key);
        self->pairs[i].sends = next;
        next += *number;
        *number = i;
    }
    return true;
}

static double rate_of(uint64_t bytes, Nanos window) {
    return (double)bytes * (double)NANOS_PER_SECOND / (double)window;
}

/* Each value is taken as it stands just after a send, where all peaks are. */
static void gather_pair(PairSends *pair, Nanos window, Gathering values[3]) {
    const Send *sends = pair->sends;
    size_t expired = pair->expired;
    for (size_t i = pair->gathered; i < pair->count; i++) {
        while (expired < i && sends[expired].time <= sends[i].time - window)
            expired++;
        uint64_t recent = sends[i].total_bytes - bytes_of_first(sends, expired);
        gathering_add(&values[0], (double)(i + 1));
        if (sends[i].total_bytes)
            gathering_add(&values[1], (double)sends[i].total_bytes);
        if (recent)
            gathering_add(&values[2], rate_of(recent, window));
    }
    pair->gathered = pair->count;
    pair->expired = expired;
}

static bool find_distributions(const Index *index, const Progress *progress, Error *error) {
    PairIndex *self = index->pairs;
    uint64_t nodes = index->model->placement.network.node_count;
    for (size_t i = 0, unreported = 0; i < self->count; i++) {
        gather_pair(&self->pairs[i], index_default_window(index), self->values);
        unreported += self->pairs[i].count;
        if (unreported >= SENDS_A_REPORT && !report(progress, 2, i, self->count, error))
            return false;
        unreported %= SENDS_A_REPORT;
    }
    for (size_t i = 0; i < COUNT_OF(self->distributions); i++) {
        self->values[i].hits = self->count;
        self->values[i].looks = nodes * nodes;
        distribution_of_values(&self->values[i], &self->distributions[i]);
    }
    return true;
}

static bool build(const Index *index, const Progress *progress, Error *error) {
    PairIndex *self = index->pairs;
    Map numbers = {0};
    memset(self->values, 0, sizeof self->values); /* an earlier try may have been cancelled */
    bool built = read_sends(index, &numbers, false, progress, error) &&
                 lay_out(self, &numbers, error) &&
                 read_sends(index, &numbers, true, progress, error) &&
                 find_distributions(index, progress, error);
    map_free(&numbers);
    self->built = built;
    return built;
}

static bool append_send(PairIndex *self, uint64_t key, const Change *change, Error *error) {
    if (!ARRAY_RESERVE(self->pairs, self->capacity, self->count + 1, error))
        return false;
    uint64_t *number = map_insert(&self->numbers, key, error);
    if (!number)
        return false;
    if (*number == 0) {
        self->pairs[self->count++] = (PairSends){key};
        *number = self->count;
    }
    PairSends *pair = &self->pairs[*number - 1];
    if (!ARRAY_RESERVE(pair->sends, pair->capacity, pair->count + 1, error))
        return false;
    add_send(pair, change);
    return true;
}

/* Takes in the blocks that this snapshot has and the ones asked before did not. */
static bool extend(const Index *index, Error *error) {
    PairIndex *self = index->pairs;
    uint64_t blocks = image_count(&index->image, SERIES_BLOCKS), key;
    if (self->blocks_read >= blocks)
        return true;
    Stream stream = {.image = &index->image, .next_block = self->blocks_read};
    self->blocks_read = blocks;
    size_t known = self->count;
    const Change *change;
    Next next;
    while ((next = next_send(&stream, &index->model->placement, &change, &key, error)) == NEXT_ITEM)
        if (!append_send(self, key, change, error))
            return false;
    if (self->count > known) {
        qsort(self->pairs, self->count, sizeof *self->pairs, compare_pairs);
        for (size_t i = 0; i < self->count; i++)
            *map_find(&self->numbers, self->pairs[i].key) = i + 1;
    }
    return find_distributions(index, NULL, error) && next == NEXT_END;
}

/* It leaves the lock held, also after a failure. */
static bool lock_and_build(const Index *index, const Progress *progress, Error *error) {
    PairIndex *self = index->pairs;
    pthread_mutex_lock(&self->lock);
    return self->growing ? extend(index, error) : self->built || build(index, progress, error);
}

bool index_prepare_pairs(const Index *index, const Progress *progress, Error *error) {
    bool ok = lock_and_build(index, progress, error);
    pthread_mutex_unlock(&index->pairs->lock);
    return ok;
}

bool index_pairs_are_ready(const Index *index) {
    return index->pairs->built || trace_info(index->trace)->growing ||
           image_count(&index->image, SERIES_BLOCKS) <= QUICK_BLOCKS;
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
        if (count == 0)
            continue;
        uint64_t bytes = bytes_of_first(sends, count),
                 recent = bytes - bytes_of_first(sends, expired);
        list->pairs[listed++] = (Pair){(NodeId)(pair->key >> 32), (NodeId)pair->key, count, bytes,
                                       recent ? rate_of(recent, window) : 0};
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
    *distribution = index->pairs->distributions[parameter - PARAM_PAIR_TOTAL_MESSAGES];
    pthread_mutex_unlock(&index->pairs->lock);
    return ok;
}

void pair_list_free(PairList *list) {
    free(list->pairs);
    scratch_free(&list->guesses);
}

double pair_value(const Pair *pair, ParameterId parameter) {
    if (parameter == PARAM_PAIR_RATE)
        return pair->rate;
    return (double)(parameter == PARAM_PAIR_TOTAL_BYTES ? pair->total_bytes : pair->total_messages);
}
