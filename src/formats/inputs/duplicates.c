#include "formats/inputs/duplicates.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "formats/filename.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef enum { GROUP_SENDS, GROUP_RECEIVES, GROUP_OTHERS, GROUP_COUNT } EventGroup;

static const char *const group_names[GROUP_COUNT] = {"sends", "receives", "events"};

/* A summary of one group of one thread's events in one file. */
typedef struct {
    uint64_t key; /* rank, thread and group */
    uint32_t source;
    uint64_t count;
    uint64_t sum;        /* of the events' hashes, which leave out the time */
    uint64_t first_hash; /* the least among the events at `first` */
    Nanos first, last;
} EventSummary;

typedef struct {
    EventSummary *items;
    size_t count, capacity;
    uint32_t source;       /* the one that the worker is reading */
    Map places;            /* key -> 1 + the position of its first summary in that source */
    uint64_t *name_hashes; /* by name: that of its text, or 0 until it is needed */
    size_t name_count, name_capacity;
    char padding[64]; /* keeps workers off each other's cache lines */
} EventSummaries;

struct Duplicates {
    EventSink own;
    const EventSink *next;
    const Inputs *inputs;
    ReadMetadata *metadata;
    EventSummaries workers[PARALLEL_MOST_WORKERS];
};

/* Summing up */

static uint64_t thread_key(const Event *event) {
    return ((uint64_t)(uint32_t)event->rank << 16 | event->thread) << 2;
}

static Rank rank_of(const EventSummary *summary) {
    return (Rank)(uint32_t)(summary->key >> 18);
}

static EventGroup group_of(const EventSummary *summary) {
    return (EventGroup)(summary->key & 3);
}

/* A thread's summaries, one for each group. NULL on failure. */
static EventSummary *find_summaries(EventSummaries *all, uint64_t key, Error *error) {
    uint64_t *place = map_insert(&all->places, key, error);
    if (!place ||
        (!*place && !ARRAY_RESERVE(all->items, all->capacity, all->count + GROUP_COUNT, error)))
        return NULL;
    if (!*place) {
        *place = all->count + 1;
        for (uint64_t group = 0; group < GROUP_COUNT; group++)
            all->items[all->count++] =
                (EventSummary){key | group, all->source, .first = INT64_MAX, .last = INT64_MIN};
    }
    return &all->items[*place - 1];
}

static inline void add_event(EventSummary *summary, Nanos time, uint64_t hash) {
    summary->count++;
    summary->sum += hash;
    summary->last = GREATER(summary->last, time);
    if (time < summary->first || (time == summary->first && hash < summary->first_hash)) {
        summary->first = time;
        summary->first_hash = hash;
    }
}

static inline uint64_t message_hash(const Event *event) {
    return map_mix(((uint64_t)(uint32_t)event->peer << 32 | (uint32_t)event->tag) +
                   event->bytes * UINT64_C(0xd1342543de82ef95));
}

/* A name's number differs from process to process, so its text is hashed. */
static bool hash_name(const Duplicates *duplicates, EventSummaries *all, NameId name,
                      Error *error) {
    if (!ARRAY_RESERVE(all->name_hashes, all->name_capacity, (size_t)name + 1, error))
        return false;
    while (all->name_count <= name)
        all->name_hashes[all->name_count++] = 0;
    const char *text = metadata_name(duplicates->metadata, name);
    all->name_hashes[name] = XXH3_64bits(text, strlen(text)) | 1;
    return true;
}

static bool put(void *context, size_t worker, uint32_t source, const Event *events, size_t count,
                Error *error) {
    Duplicates *duplicates = context;
    EventSummaries *all = &duplicates->workers[worker];
    if (all->source != source)
        map_free(&all->places);
    all->source = source;
    EventSummary *groups = NULL;
    for (const Event *event = events; event < events + count; event++) {
        if (event->thread == THREAD_REMOTE)
            continue;
        uint64_t key = thread_key(event);
        if ((!groups || groups->key != key) && !(groups = find_summaries(all, key, error)))
            return false;
        if (event->kind == EVENT_SEND || event->kind == EVENT_RECV)
            add_event(&groups[event->kind == EVENT_SEND ? GROUP_SENDS : GROUP_RECEIVES],
                      event->time, message_hash(event));
        if (event->kind < EVENT_STATE)
            continue;
        if ((event->name >= all->name_count || all->name_hashes[event->name] == 0) &&
            !hash_name(duplicates, all, event->name, error))
            return false;
        add_event(&groups[GROUP_OTHERS], event->time,
                  map_mix(all->name_hashes[event->name] +
                          ((uint64_t)event->kind << 4 | event->activity)));
    }
    return duplicates->next->put(duplicates->next->context, worker, source, events, count, error);
}

Duplicates *duplicates_new(const Inputs *inputs, const EventSink *sink, ReadMetadata *metadata,
                           Error *error) {
    Duplicates *duplicates = memory_new(1, sizeof *duplicates, error);
    if (duplicates)
        *duplicates = (Duplicates){{put, duplicates}, sink, inputs, metadata};
    return duplicates;
}

void duplicates_free(Duplicates *duplicates) {
    for (size_t i = 0; duplicates && i < PARALLEL_MOST_WORKERS; i++) {
        free(duplicates->workers[i].items);
        free(duplicates->workers[i].name_hashes);
        map_free(&duplicates->workers[i].places);
    }
    free(duplicates);
}

const EventSink *duplicates_sink(const Duplicates *duplicates) {
    return &duplicates->own;
}

/* Comparing */

/* Moves the summaries that are not empty to the first worker's array. */
static bool gather(Duplicates *duplicates, Error *error) {
    EventSummaries *all = duplicates->workers;
    size_t total = 0, kept = 0;
    for (size_t i = 0; i < PARALLEL_MOST_WORKERS; i++)
        total += all[i].count;
    if (!ARRAY_RESERVE(all->items, all->capacity, total + 1, error))
        return false;
    for (size_t i = 0; i < PARALLEL_MOST_WORKERS; i++)
        for (size_t j = 0; j < all[i].count; j++)
            if (all[i].items[j].count > 0)
                all->items[kept++] = all[i].items[j];
    all->count = kept;
    return true;
}

/* Adds those of the other processes to the leader's. */
static bool gather_from_group(EventSummaries *all, Group *group, Error *error) {
    Scratch others = {0};
    bool ok = (group_leads(group) ||
               scratch_append(&others, all->items, all->count * sizeof *all->items, error)) &&
              group_gather(group, &others, error);
    size_t count = group_leads(group) ? others.size / sizeof *all->items : 0;
    ok = ok && ARRAY_RESERVE(all->items, all->capacity, all->count + count + 1, error) &&
         scratch_read(&others, 0, all->items + all->count, count * sizeof *all->items, error);
    all->count += ok ? count : 0;
    scratch_free(&others);
    return ok;
}

static int compare_starts(const void *left, const void *right) {
    const EventSummary *a = left, *b = right;
    if (a->key != b->key)
        return COMPARED(a->key, b->key);
    if (a->first != b->first)
        return COMPARED(a->first, b->first);
    return a->first_hash != b->first_hash ? COMPARED(a->first_hash, b->first_hash)
                                          : COMPARED(a->source, b->source);
}

static uint64_t duration_of(const EventSummary *summary) {
    return (uint64_t)summary->last - (uint64_t)summary->first;
}

/* Compares everything except the start time, which a dump moves to 0. */
static int compare_contents(const EventSummary *a, const EventSummary *b) {
    if (a->key != b->key)
        return COMPARED(a->key, b->key);
    if (a->count != b->count)
        return COMPARED(a->count, b->count);
    return a->sum != b->sum ? COMPARED(a->sum, b->sum) : COMPARED(duration_of(a), duration_of(b));
}

static int compare_contents_and_sources(const void *left, const void *right) {
    const EventSummary *a = left, *b = right;
    int order = compare_contents(a, b);
    return order ? order : COMPARED(a->source, b->source);
}

/* A copy starts with the same message as its original, even if one of them is cut short. A file
 * that lies within one tick of the clock may just be an earlier part. */
static bool start_alike(const EventSummary *a, const EventSummary *b) {
    if (a->key != b->key || a->first != b->first || a->first_hash != b->first_hash)
        return false;
    if (group_of(a) == GROUP_OTHERS)
        return a->count > 1 && compare_contents(a, b) == 0;
    return compare_contents(a, b) == 0 || (duration_of(a) > 0 && duration_of(b) > 0);
}

/* Whether two files have the same events at other times. A run that repeats itself exactly does
 * that too, but its parts are numbered. One message is too little to go by, except between a
 * node's own file and a file of many. */
static bool is_shifted_copy(const Inputs *inputs, const bool *has_many_ranks, const EventSummary *a,
                            const EventSummary *b) {
    if (compare_contents(a, b) != 0 ||
        filename_same_series(inputs->items[a->source].name, inputs->items[b->source].name))
        return false;
    return duration_of(a) > 0 ||
           (group_of(a) != GROUP_OTHERS && has_many_ranks[a->source] != has_many_ranks[b->source]);
}

static ShortText node_name(const EventSummary *summary) {
    ShortText name = {"the host"};
    if (rank_of(summary) != RANK_FRONT_END)
        snprintf(name.text, sizeof name.text, "node %" PRId32, rank_of(summary));
    return name;
}

static bool refuse(const Inputs *inputs, const EventSummary *a, const EventSummary *b,
                   Error *error) {
    return FAIL(error,
                "%s and %s hold the same %s of %s, which would count twice. One is a copy or a "
                "dump: move it away, or name only the files to read",
                inputs->items[LESSER(a->source, b->source)].path,
                inputs->items[GREATER(a->source, b->source)].path, group_names[group_of(a)],
                node_name(a).text);
}

static bool check_shifted_copies(const Inputs *inputs, EventSummaries *all, Error *error) {
    bool *has_many_ranks = memory_new(inputs->count, sizeof *has_many_ranks, error);
    const EventSummary **latest =
        has_many_ranks ? memory_new(inputs->count, sizeof(void *), error) : NULL;
    bool ok = latest != NULL;
    qsort(all->items, all->count, sizeof(EventSummary), compare_contents_and_sources);
    for (const EventSummary *at = all->items; ok && at < all->items + all->count; at++) {
        has_many_ranks[at->source] |=
            latest[at->source] && rank_of(latest[at->source]) != rank_of(at);
        latest[at->source] = at;
    }
    for (const EventSummary *at = all->items + 1; ok && at < all->items + all->count; at++)
        ok = !is_shifted_copy(inputs, has_many_ranks, at - 1, at) ||
             refuse(inputs, at - 1, at, error);
    free(latest);
    free(has_many_ranks);
    return ok;
}

/* A thread's messages are in several files of one run only if those are numbered parts that follow
 * each other. The summaries are in order of their starts, so it is enough to look at neighbours. */
static bool warn_of_mixture(const Inputs *inputs, const EventSummaries *all, ReadMetadata *metadata,
                            Error *error) {
    for (const EventSummary *b = all->items + 1; b < all->items + all->count; b++) {
        const EventSummary *a = b - 1;
        if (a->key != b->key || group_of(a) == GROUP_OTHERS)
            continue;
        const Input *one = &inputs->items[a->source], *other = &inputs->items[b->source];
        bool overlap = b->first < a->last && b->last > a->first;
        if (!overlap && filename_same_series(one->name, other->name))
            continue;
        char text[ERROR_TEXT_SIZE] = "";
        text_append(text, sizeof text,
                    "%s and %s both have %s of %s%s. If they are different runs, or one is an "
                    "extract, the pictures mix them: name only one.",
                    one->path, other->path, group_names[group_of(a)], node_name(a).text,
                    overlap ? " over the same time" : "");
        return metadata_add_finding(metadata, (Origin){.source = a->source}, FINDING_WARNING, text,
                                    error);
    }
    return true;
}

bool duplicates_check(Duplicates *duplicates, Group *group, Error *error) {
    const Inputs *inputs = duplicates->inputs;
    EventSummaries *all = duplicates->workers;
    if (!gather(duplicates, error) || !gather_from_group(all, group, error))
        return false;
    if (!group_leads(group))
        return true;
    qsort(all->items, all->count, sizeof(EventSummary), compare_starts);
    for (const EventSummary *at = all->items + 1; at < all->items + all->count; at++)
        if (start_alike(at - 1, at))
            return refuse(inputs, at - 1, at, error);
    return warn_of_mixture(inputs, all, duplicates->metadata, error) &&
           check_shifted_copies(inputs, all, error);
}
