/* Fills an index of pairs: in two passes over a whole stream, or bit by bit from a growing one. */
#include "index/pair_index.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "index/stream.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCKS_A_REPORT = 64,
    ITEMS_A_REPORT = 1 << 14, /* sends or pairs */
};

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

static void add_send(PairSends *pair, const Change *change) {
    uint64_t before = bytes_of_first(pair->sends, pair->count);
    pair->sends[pair->count++] = (Send){change->time, before + change->departure.bytes};
}

/* One call's building or extending. */
typedef struct {
    const Index *index;
    PairIndex *self;
    const Progress *progress;
    Error *error;
    Map numbers; /* by key, in building: first the pair's count of sends, and then its position */
    uint64_t next_block;
} Work;

/* Each counts as a quarter. An extension stores as it counts. */
typedef enum { STAGE_COUNT, STAGE_SORT, STAGE_STORE, STAGE_GATHER, STAGES } Stage;

static bool report(const Work *work, Stage stage, uint64_t done, uint64_t total) {
    return progress_step(work->progress, stage == STAGE_SORT ? "Sorting pairs" : "Reading sends",
                         stage * total + done, STAGES * total, work->error);
}

typedef bool (*SendTaker)(Work *work, uint64_t key, const Change *change);

/* Hands over each send between two nodes, from the work's next block on. */
static inline bool read_sends(Work *work, Stage stage, SendTaker take) {
    const Placement *placement = &work->index->model->placement;
    Stream stream = {.image = &work->index->image, .next_block = work->next_block};
    uint64_t blocks = image_count(stream.image, SERIES_BLOCKS);
    for (; work->next_block < blocks; work->next_block++) {
        if ((work->next_block % BLOCKS_A_REPORT == 0 &&
             !report(work, stage, work->next_block, blocks)) ||
            stream_read_block(&stream, work->error) == NEXT_FAILED)
            return false;
        ChangeList starts;
        changes_select(stream.changes, stream.count, 1 << CHANGE_SEND, &starts);
        for (size_t i = 0; i < starts.count; i++) {
            uint32_t from = starts.changes[i]->departure.source;
            uint32_t to = starts.changes[i]->departure.destination;
            if (GREATER(from, to) < placement->rank_count &&
                !take(work, (uint64_t)placement->node_of[from] << 32 | placement->node_of[to],
                      starts.changes[i]))
                return false;
        }
    }
    return true;
}

static int compare_keys(const void *a, const void *b) {
    return COMPARED(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The keys of a map in order, to be freed. Each sender's are sorted apart, so that it can stop. */
static uint64_t *sorted_keys(const Work *work, const Map *numbers) {
    size_t nodes = work->index->model->placement.network.node_count;
    size_t *ends = memory_new(nodes + 1, sizeof *ends, work->error);
    uint64_t *keys = ends ? memory_new(numbers->count, sizeof *keys, work->error) : NULL;
    bool ok = keys != NULL;
    MapEntry entry;
    for (size_t position = 0; ok && map_next(numbers, &position, &entry);)
        ends[(entry.key >> 32) + 1]++;
    for (size_t node = 1; ok && node < nodes; node++)
        ends[node] += ends[node - 1];
    for (size_t position = 0; ok && map_next(numbers, &position, &entry);)
        keys[ends[entry.key >> 32]++] = entry.key;
    for (size_t node = 0, start = 0; ok && node < nodes; start = ends[node++]) {
        qsort(keys + start, ends[node] - start, sizeof *keys, compare_keys);
        ok = start / ITEMS_A_REPORT == ends[node] / ITEMS_A_REPORT ||
             report(work, STAGE_SORT, ends[node], numbers->count);
    }
    free(ends);
    if (!ok)
        free(keys);
    return ok ? keys : NULL;
}

/* Takes in the pair's sends up to `end`, each value as it stands just after one, where all peaks
 * are. */
static void gather_pair(PairSends *pair, size_t end, Nanos window, ValueCounts *values) {
    const Send *sends = pair->sends;
    size_t expired = pair->expired;
    for (size_t i = pair->gathered; i < end; i++) {
        while (expired < i && sends[expired].time <= sends[i].time - window)
            expired++;
        Pair after = pair_after(pair, i + 1, expired, window);
#pragma GCC unroll 16
        for (ParameterId id = (ParameterId)FIRST_PAIR_PARAMETER; id < PARAMETER_COUNT; id++)
            if (pair_real(&after, id) > 0)
                value_counts_add(&values[id - FIRST_PAIR_PARAMETER], pair_real(&after, id));
    }
    pair->gathered = end;
    pair->expired = expired;
}

static bool find_distributions(const Work *work) {
    PairIndex *self = work->self;
    uint64_t nodes = work->index->model->placement.network.node_count;
    Nanos window = default_window_of(work->index->model, trace_info(work->index->trace)->growing);
    for (size_t i = 0, unreported = 0; i < self->count;) {
        PairSends *pair = &self->pairs[i];
        size_t taken = LESSER(pair->count - pair->gathered, ITEMS_A_REPORT);
        gather_pair(pair, pair->gathered + taken, window, self->values);
        i += pair->gathered == pair->count;
        unreported += taken;
        if (unreported >= ITEMS_A_REPORT && !report(work, STAGE_GATHER, i, self->count))
            return false;
        unreported %= ITEMS_A_REPORT;
    }
    for (size_t i = 0; i < COUNT_OF(self->distributions); i++) {
        self->values[i].hits = self->count;
        self->values[i].looks = nodes * nodes;
        distribution_of_values(&self->values[i], &self->distributions[i]);
    }
    return true;
}

static bool count_send(Work *work, uint64_t key, const Change *change) {
    (void)change;
    uint64_t *number = map_insert(&work->numbers, key, work->error);
    if (number)
        ++*number;
    return number != NULL;
}

static bool store_send(Work *work, uint64_t key, const Change *change) {
    add_send(&work->self->pairs[*map_find(&work->numbers, key)], change);
    return true;
}

/* Gives each pair its room, and turns its count in the work's numbers into its position. */
static bool lay_out(Work *work, const uint64_t *keys) {
    PairIndex *self = work->self;
    uint64_t total = 0;
    MapEntry entry;
    for (size_t position = 0; map_next(&work->numbers, &position, &entry);)
        total += entry.value;
    free(self->pairs);
    self->count = work->numbers.count;
    self->pairs = memory_new(self->count, sizeof *self->pairs, work->error);
    if (!self->pairs || !scratch_resize(&self->sends, total * sizeof(Send), work->error))
        return false;
    Send *next = self->sends.bytes;
    for (size_t i = 0; i < self->count; i++) {
        if (i % ITEMS_A_REPORT == 0 && !report(work, STAGE_SORT, 1, 1))
            return false;
        uint64_t *number = map_find(&work->numbers, keys[i]);
        self->pairs[i] = (PairSends){keys[i], next};
        next += *number;
        *number = i;
    }
    return true;
}

static bool build(Work *work) {
    memset(work->self->values, 0, sizeof work->self->values); /* of a try that was cancelled */
    uint64_t *keys =
        read_sends(work, STAGE_COUNT, count_send) ? sorted_keys(work, &work->numbers) : NULL;
    bool laid_out = keys && lay_out(work, keys);
    free(keys);
    work->next_block = 0;
    return laid_out && read_sends(work, STAGE_STORE, store_send) && find_distributions(work);
}

static bool append_send(Work *work, uint64_t key, const Change *change) {
    PairIndex *self = work->self;
    if (!ARRAY_RESERVE(self->pairs, self->capacity, self->count + 1, work->error))
        return false;
    uint64_t *number = map_insert(&self->numbers, key, work->error);
    if (!number)
        return false;
    if (*number == 0) {
        self->pairs[self->count++] = (PairSends){key};
        *number = self->count;
    }
    PairSends *pair = &self->pairs[*number - 1];
    if (!ARRAY_RESERVE(pair->sends, pair->capacity, pair->count + 1, work->error))
        return false;
    add_send(pair, change);
    return true;
}

static bool sort_in_new_pairs(const Work *work) {
    PairIndex *self = work->self;
    if (self->sorted_count == self->count)
        return true;
    uint64_t *keys = sorted_keys(work, &self->numbers);
    PairSends *sorted = keys ? memory_new(self->count, sizeof *sorted, work->error) : NULL;
    for (size_t i = 0; sorted && i < self->count; i++) {
        uint64_t *number = map_find(&self->numbers, keys[i]);
        sorted[i] = self->pairs[*number - 1];
        *number = i + 1;
    }
    free(keys);
    if (!sorted)
        return false;
    free(self->pairs);
    self->pairs = sorted;
    self->sorted_count = self->capacity = self->count;
    return true;
}

/* Takes in the blocks that this snapshot has and the ones asked before did not. */
static bool extend(Work *work) {
    PairIndex *self = work->self;
    if (self->failure.kind != ERROR_NONE) {
        *work->error = self->failure;
        return false;
    }
    work->next_block = self->blocks_read;
    bool read = read_sends(work, STAGE_COUNT, append_send);
    self->blocks_read = work->next_block;
    if (!read && work->error->kind != ERROR_CANCELLED)
        self->failure = *work->error;
    return read && sort_in_new_pairs(work) && find_distributions(work);
}

bool pair_index_lock(const Index *index, const Progress *progress, Error *error) {
    PairIndex *self = index->pairs;
    pthread_mutex_lock(&self->lock);
    if (self->whole && self->blocks_ready >= image_count(&index->image, SERIES_BLOCKS))
        return true;
    Work work = {index, self, progress, error};
    self->whole = self->growing ? extend(&work) : build(&work);
    if (self->whole)
        self->blocks_ready = work.next_block;
    map_free(&work.numbers);
    return self->whole;
}
