#include "state/pairs.h"

#include "base/memory.h"
#include "state/distribution.h"
#include "state/stream.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    Nanos time;
    uint64_t total_bytes; /* of its pair, with this send */
} Send;

typedef struct {
    uint64_t key; /* from << 32 | to */
    uint64_t first, count;
} PairSends;

struct PairIndex {
    pthread_mutex_t lock;
    bool built;
    PairSends *pairs; /* sorted */
    size_t count;
    Scratch sends; /* pair by pair, in time order */
    Distribution distributions[PARAMETER_COUNT - PARAM_PAIR_TOTAL_MESSAGES];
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
    pthread_mutex_destroy(&pairs->lock);
    scratch_free(&pairs->sends);
    free(pairs->pairs);
    free(pairs);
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

/* Counts each pair's sends in `numbers` or, once the pairs are laid out, stores the sends. */
static bool read_sends(const Index *index, Map *numbers, bool store, Error *error) {
    Stream stream = {.image = &index->image};
    const Change *change;
    uint64_t key;
    Next next;
    while ((next = next_send(&stream, &index->model->placement, &change, &key, error)) ==
           NEXT_ITEM) {
        uint64_t *number = map_insert(numbers, key, error);
        if (!number)
            return false;
        if (store) {
            PairSends *pair = &index->pairs->pairs[*number];
            Send *send = (Send *)index->pairs->sends.bytes + pair->first + pair->count;
            uint64_t before = pair->count++ ? send[-1].total_bytes : 0;
            *send = (Send){change->time, before + change->departure.bytes};
        } else {
            ++*number;
        }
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
    for (size_t position = 0; map_next(numbers, &position, &entry);)
        self->pairs[self->count++].key = entry.key;
    qsort(self->pairs, self->count, sizeof *self->pairs, compare_pairs);
    uint64_t total = 0;
    for (size_t i = 0; i < self->count; i++) {
        uint64_t *number = map_find(numbers, self->pairs[i].key);
        self->pairs[i].first = total;
        total += *number;
        *number = i;
    }
    return scratch_resize(&self->sends, total * sizeof(Send), error);
}

static const Send *sends_of(const PairIndex *self, const PairSends *pair) {
    return (const Send *)self->sends.bytes + pair->first;
}

static uint64_t bytes_of_first(const Send *sends, uint64_t count) {
    return count ? sends[count - 1].total_bytes : 0;
}

static double rate_of(uint64_t bytes, Nanos window) {
    return (double)bytes * (double)NANOS_PER_SECOND / (double)window;
}

/* Each value is taken as it stands just after a send, where all peaks are. */
static void gather_pair(const Send *sends, uint64_t count, Nanos window, Gathering values[3]) {
    for (uint64_t i = 0, expired = 0; i < count; i++) {
        while (expired < i && sends[expired].time <= sends[i].time - window)
            expired++;
        uint64_t recent = sends[i].total_bytes - bytes_of_first(sends, expired);
        gathering_add(&values[0], (double)(i + 1));
        if (sends[i].total_bytes)
            gathering_add(&values[1], (double)sends[i].total_bytes);
        if (recent)
            gathering_add(&values[2], rate_of(recent, window));
    }
}

static bool find_distributions(const Index *index, Error *error) {
    PairIndex *self = index->pairs;
    uint64_t nodes = index->model->placement.network.node_count;
    Gathering *values = memory_new(COUNT_OF(self->distributions), sizeof *values, error);
    if (!values)
        return false;
    for (size_t i = 0; i < self->count; i++)
        gather_pair(sends_of(self, &self->pairs[i]), self->pairs[i].count,
                    index_default_window(index), values);
    for (size_t i = 0; i < COUNT_OF(self->distributions); i++) {
        values[i].hits = self->count;
        values[i].looks = nodes * nodes;
        distribution_of_values(&values[i], &self->distributions[i]);
    }
    free(values);
    return true;
}

static bool ensure_built(const Index *index, Error *error) {
    PairIndex *self = index->pairs;
    pthread_mutex_lock(&self->lock);
    if (!self->built) {
        Map numbers = {0};
        self->built = read_sends(index, &numbers, false, error) && lay_out(self, &numbers, error) &&
                      read_sends(index, &numbers, true, error) && find_distributions(index, error);
        map_free(&numbers);
    }
    bool built = self->built;
    pthread_mutex_unlock(&self->lock);
    return built;
}

/* How many of the first `count` sends are at or before `time`. */
static uint64_t count_until(const Send *sends, uint64_t count, Nanos time) {
    uint64_t low = 0;
    while (low < count) {
        uint64_t middle = low + (count - low) / 2;
        if (sends[middle].time <= time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

bool pairs_sample(const Index *index, Nanos time, Nanos window, PairList *list, Error *error) {
    const PairIndex *self = index->pairs;
    if (!ensure_built(index, error) ||
        !ARRAY_RESERVE(list->pairs, list->capacity, self->count, error))
        return false;
    list->count = 0;
    for (size_t i = 0; i < self->count; i++) {
        const PairSends *pair = &self->pairs[i];
        const Send *sends = sends_of(self, pair);
        uint64_t count = count_until(sends, pair->count, time);
        if (count == 0)
            continue;
        uint64_t bytes = bytes_of_first(sends, count);
        uint64_t earlier = bytes_of_first(sends, count_until(sends, count, time - window));
        list->pairs[list->count++] = (Pair){(NodeId)(pair->key >> 32), (NodeId)pair->key, count,
                                            bytes, rate_of(bytes - earlier, window)};
    }
    return true;
}

bool pairs_distribution(const Index *index, ParameterId parameter, Distribution *distribution,
                        Error *error) {
    if (!ensure_built(index, error))
        return false;
    *distribution = index->pairs->distributions[parameter - PARAM_PAIR_TOTAL_MESSAGES];
    return true;
}

double pair_value(const Pair *pair, ParameterId parameter) {
    if (parameter == PARAM_PAIR_RATE)
        return pair->rate;
    return (double)(parameter == PARAM_PAIR_TOTAL_BYTES ? pair->total_bytes : pair->total_messages);
}
