/* Fills an index of pairs: in two passes over a whole stream, or bit by bit from a growing one. */
#include "index/pair_index.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "index/format/stream.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCKS_PER_REPORT = 64,
    ITEMS_PER_REPORT = 1 << 14, /* sends or pairs */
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
    pair->sends[pair->count++] = (PairSend){change->time, before + change->departure.bytes};
}

/* The state of one build or extension. */
typedef struct {
    const Index *index;
    PairIndex *self;
    const Progress *progress;
    Error *error;
    Map numbers; /* by key, in building: first the pair's count of sends, and then its position */
    uint64_t next_block;
} PairBuild;

/* Each stage is a quarter of the progress. An extension stores sends as it counts them. */
typedef enum { STAGE_COUNT, STAGE_SORT, STAGE_STORE, STAGE_GATHER, STAGES } Stage;

static bool report(const PairBuild *job, Stage stage, uint64_t done, uint64_t total) {
    return progress_step(job->progress, stage == STAGE_SORT ? "Sorting pairs" : "Reading sends",
                         stage * total + done, STAGES * total, job->error);
}

typedef bool (*SendVisitor)(PairBuild *job, uint64_t key, const Change *change);

/* Visits each send between two nodes, from the job's next block on. */
static inline bool read_sends(PairBuild *job, Stage stage, SendVisitor take) {
    const Placement *placement = &job->index->model->placement;
    Stream stream = {.storage = &job->index->storage, .next_block = job->next_block};
    uint64_t blocks = storage_count(stream.storage, SERIES_BLOCKS);
    for (; job->next_block < blocks; job->next_block++) {
        if ((job->next_block % BLOCKS_PER_REPORT == 0 &&
             !report(job, stage, job->next_block, blocks)) ||
            stream_read_block(&stream, job->error) == NEXT_FAILED)
            return false;
        ChangeList starts;
        changes_select(stream.changes, stream.count, 1 << CHANGE_SEND, &starts);
        for (size_t i = 0; i < starts.count; i++) {
            uint32_t from = starts.changes[i]->departure.source;
            uint32_t to = starts.changes[i]->departure.destination;
            if (GREATER(from, to) < placement->rank_count &&
                !take(job, (uint64_t)pair_end(placement, from) << 32 | pair_end(placement, to),
                      starts.changes[i]))
                return false;
        }
    }
    return true;
}

static int compare_keys(const void *a, const void *b) {
    return COMPARED(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Returns a map's keys in order, to be freed. It sorts by sender, so that it can be cancelled. */
static uint64_t *sorted_keys(const PairBuild *job, const Map *numbers) {
    size_t nodes = pair_end_count(&job->index->model->placement);
    size_t *ends = memory_new(nodes + 1, sizeof *ends, job->error);
    uint64_t *keys = ends ? memory_new(numbers->count, sizeof *keys, job->error) : NULL;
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
        ok = start / ITEMS_PER_REPORT == ends[node] / ITEMS_PER_REPORT ||
             report(job, STAGE_SORT, ends[node], numbers->count);
    }
    free(ends);
    if (!ok)
        free(keys);
    return ok ? keys : NULL;
}

/* Counts the pair's values just after each send up to `end`, which is where all peaks are. */
static void gather_pair(PairSends *pair, size_t end, Nanos window, ValueCounts *values) {
    const PairSend *sends = pair->sends;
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

static bool find_distributions(const PairBuild *job) {
    PairIndex *self = job->self;
    uint64_t nodes = pair_end_count(&job->index->model->placement);
    Nanos window = default_window_of(job->index->model, trace_info(job->index->trace)->growing);
    for (size_t i = 0, unreported = 0; i < self->count;) {
        PairSends *pair = &self->pairs[i];
        size_t taken = LESSER(pair->count - pair->gathered, ITEMS_PER_REPORT);
        gather_pair(pair, pair->gathered + taken, window, self->values);
        i += pair->gathered == pair->count;
        unreported += taken;
        if (unreported >= ITEMS_PER_REPORT && !report(job, STAGE_GATHER, i, self->count))
            return false;
        unreported %= ITEMS_PER_REPORT;
    }
    for (size_t i = 0; i < COUNT_OF(self->distributions); i++) {
        self->values[i].nonzero = self->count;
        self->values[i].samples = nodes * nodes;
        distribution_of_values(&self->values[i], &self->distributions[i]);
    }
    return true;
}

static bool count_send(PairBuild *job, uint64_t key, const Change *change) {
    (void)change;
    uint64_t *number = map_insert(&job->numbers, key, job->error);
    if (number)
        ++*number;
    return number != NULL;
}

static bool store_send(PairBuild *job, uint64_t key, const Change *change) {
    add_send(&job->self->pairs[*map_find(&job->numbers, key)], change);
    return true;
}

/* Reserves each pair's sends, and replaces its count in the job's `numbers` by its position. */
static bool lay_out(PairBuild *job, const uint64_t *keys) {
    PairIndex *self = job->self;
    uint64_t total = 0;
    MapEntry entry;
    for (size_t position = 0; map_next(&job->numbers, &position, &entry);)
        total += entry.value;
    free(self->pairs);
    self->count = job->numbers.count;
    self->pairs = memory_new(self->count, sizeof *self->pairs, job->error);
    if (!self->pairs || !scratch_resize(&self->sends, total * sizeof(PairSend), job->error))
        return false;
    PairSend *next = self->sends.bytes;
    for (size_t i = 0; i < self->count; i++) {
        if (i % ITEMS_PER_REPORT == 0 && !report(job, STAGE_SORT, 1, 1))
            return false;
        uint64_t *number = map_find(&job->numbers, keys[i]);
        self->pairs[i] = (PairSends){keys[i], next};
        next += *number;
        *number = i;
    }
    return true;
}

static bool build(PairBuild *job) {
    memset(job->self->values, 0, sizeof job->self->values); /* of a try that was cancelled */
    uint64_t *keys =
        read_sends(job, STAGE_COUNT, count_send) ? sorted_keys(job, &job->numbers) : NULL;
    bool laid_out = keys && lay_out(job, keys);
    free(keys);
    job->next_block = 0;
    return laid_out && read_sends(job, STAGE_STORE, store_send) && find_distributions(job);
}

static bool append_send(PairBuild *job, uint64_t key, const Change *change) {
    PairIndex *self = job->self;
    if (!ARRAY_RESERVE(self->pairs, self->capacity, self->count + 1, job->error))
        return false;
    uint64_t *number = map_insert(&self->numbers, key, job->error);
    if (!number)
        return false;
    if (*number == 0) {
        self->pairs[self->count++] = (PairSends){key};
        *number = self->count;
    }
    PairSends *pair = &self->pairs[*number - 1];
    if (!ARRAY_RESERVE(pair->sends, pair->capacity, pair->count + 1, job->error))
        return false;
    add_send(pair, change);
    return true;
}

static bool sort_in_new_pairs(const PairBuild *job) {
    PairIndex *self = job->self;
    if (self->sorted_count == self->count)
        return true;
    uint64_t *keys = sorted_keys(job, &self->numbers);
    PairSends *sorted = keys ? memory_new(self->count, sizeof *sorted, job->error) : NULL;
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

/* Adds the blocks that are new in this snapshot. */
static bool extend(PairBuild *job) {
    PairIndex *self = job->self;
    if (self->failure.kind != ERROR_NONE) {
        *job->error = self->failure;
        return false;
    }
    job->next_block = self->blocks_read;
    bool read = read_sends(job, STAGE_COUNT, append_send);
    self->blocks_read = job->next_block;
    if (!read && job->error->kind != ERROR_CANCELLED)
        self->failure = *job->error;
    return read && sort_in_new_pairs(job) && find_distributions(job);
}

bool pair_index_lock(const Index *index, const Progress *progress, Error *error) {
    PairIndex *self = index->pairs;
    pthread_mutex_lock(&self->lock);
    if (self->whole && self->blocks_ready >= storage_count(&index->storage, SERIES_BLOCKS))
        return true;
    PairBuild job = {index, self, progress, error};
    self->whole = self->growing ? extend(&job) : build(&job);
    if (self->whole)
        self->blocks_ready = job.next_block;
    map_free(&job.numbers);
    return self->whole;
}
