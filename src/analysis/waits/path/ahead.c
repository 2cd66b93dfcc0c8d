#include "analysis/waits/path/ahead.h"

#include <stdlib.h>

/* It gives up where windows need a margin of this part of all that follows the range. */
enum { PARTS_OF_FUTURE = 8 };

/* All positions that the path can have at the end of a stretch, and where each leads. */
typedef struct {
    Scratch starts; /* PathPosition, sorted */
    Scratch ends;   /* the same, for each of them */
} PathMap;

typedef struct {
    StretchPool *pool;
    PathMap maps[PARALLEL_MOST_WORKERS]; /* to the start of each worker's stretch */
    PathMap known;                       /* to the end of the span; empty at first */
} PathLookAhead;

static size_t map_size(const PathMap *map) {
    return map->starts.size / sizeof(PathPosition);
}

static int compare_positions(const void *one, const void *other) {
    const PathPosition *a = one, *b = other;
    return a->time != b->time ? COMPARED(a->time, b->time) : COMPARED(a->rank, b->rank);
}

/* A position that is before the span's end already is never confused with another, since its
 * `crossing` is not known. */
static bool add_start(PathMap *map, Rank rank, Nanos time, Error *error) {
    PathPosition start = {time, rank, .has_crossed = true};
    return scratch_append(&map->starts, &start, sizeof start, error);
}

static bool add_send(void *context, const Message *message, Error *error) {
    return add_start(context, message->source, message->send, error);
}

static bool add_working_ranks(const WaitIntervals *intervals, PathMap *map, Error *error) {
    const TraceInfo *info = intervals->info;
    EventPart next;
    RankCheckpoint state = {0};
    bool ok = event_checkpoint_before(intervals->facts->index, intervals->stretch.to + 1,
                                      &next.checkpoint, error) &&
              event_part_load(intervals->facts->index, next, &state, error);
    uint32_t count = info->rank_count + (info->flags & TRACE_HAS_FRONT_END ? 1 : 0);
    for (uint32_t i = 0; ok && i < count; i++)
        if (state.ranks[i].activity != ACTIVITY_NONE || state.ranks[i].latest == 0)
            ok = add_start(map, rank_of_number(i, info->rank_count), intervals->stretch.to, error);
    free(state.ranks);
    return ok;
}

/* At the stretch's end the path is on a rank that has not finished, or is crossing to one. A
 * crossing lies within its interval, unless the trace has arrivals or no waiting. */
static bool find_starts(WaitIntervals *intervals, PathMap *map, Error *error) {
    const TraceInfo *info = intervals->info;
    Nanos end = intervals->stretch.to;
    if (end == info->duration)
        return add_start(map, intervals->last_rank, end, error);
    for (size_t i = 1; i <= wait_intervals_count(intervals); i++) {
        const WaitInterval *interval = wait_intervals_get(intervals, i);
        if (interval->follows && interval->ready <= end && interval->done > end &&
            !add_start(map, interval->cause, interval->ready, error))
            return false;
    }
    return add_working_ranks(intervals, map, error) &&
           ((info->arrival_count == 0 && intervals->has_waits) ||
            wait_facts_visit_under_way(intervals->facts, intervals->reader, end, add_send, map,
                                       error));
}

static bool map_stretch(void *context, StretchWorker *worker, Error *error) {
    PathLookAhead *self = context;
    PathMap *map = &self->maps[worker - self->pool->workers];
    map->starts.size = map->ends.size = 0;
    if (!find_starts(&worker->intervals, map, error))
        return false;
    if (map_size(map) > 1)
        qsort(map->starts.bytes, map_size(map), sizeof(PathPosition), compare_positions);
    if (!scratch_append(&map->ends, map->starts.bytes, map->starts.size, error))
        return false;
    path_trace_all(&worker->crossings, map->ends.bytes, map_size(map));
    return true;
}

static bool is_same(const PathPosition *a, const PathPosition *b) {
    if (a->has_ended || b->has_ended)
        return a->has_ended == b->has_ended;
    return compare_positions(a, b) == 0 && a->has_crossed == b->has_crossed &&
           a->crossing.time.to == b->crossing.time.to && a->crossing.peer == b->crossing.peer &&
           a->crossing.message == b->crossing.message;
}

/* Continues a stretch's map to the end of the span, and keeps that. Returns whether all of its
 * paths have met. */
static bool extend(PathLookAhead *self, PathMap *map) {
    const PathMap known = self->known;
    PathPosition *ends = map->ends.bytes;
    bool have_met = map_size(map) > 0;
    for (PathPosition *end = ends; end < ends + map_size(map); end++) {
        const PathPosition *start = NULL;
        if (!end->has_ended && end->time > self->pool->facts->span.range.to && map_size(&known) > 0)
            start =
                bsearch(end, known.starts.bytes, map_size(&known), sizeof *end, compare_positions);
        if (start)
            *end = ((const PathPosition *)
                        known.ends.bytes)[start - (const PathPosition *)known.starts.bytes];
        have_met &= is_same(end, ends) &&
                    (end->has_ended || end->time <= self->pool->facts->span.range.to) &&
                    (!end->has_crossed || end->crossing.time.to > 0);
    }
    self->known = *map;
    *map = known;
    return have_met;
}

static void free_map(PathMap *map) {
    scratch_free(&map->starts);
    scratch_free(&map->ends);
}

bool path_look_ahead(StretchPool *pool, PathPosition *position, bool *found, Error *error) {
    const WaitFacts *facts = pool->facts;
    PathLookAhead self = {pool};
    StretchPlan plan;
    *found = false;
    bool ok = stretch_plan_begin(pool, (TimeRange){facts->span.range.to + 1, facts->info->duration},
                                 STRETCHES_AHEAD, &plan, error);
    uint64_t most_margin = GREATER((plan.end - plan.first) / PARTS_OF_FUTURE, pool->usual_size);
    while (ok && !*found && plan.first < plan.end && plan.margin <= most_margin) {
        size_t count;
        ok = stretches_gather(pool, &plan, map_stretch, &self, &count, error);
        for (size_t i = 0; ok && !*found && i < count; i++)
            *found = extend(&self, &self.maps[i]);
    }
    if (*found)
        *position = *(const PathPosition *)self.known.ends.bytes;
    for (size_t i = 0; i < PARALLEL_MOST_WORKERS; i++)
        free_map(&self.maps[i]);
    free_map(&self.known);
    return ok;
}
