/* Each bound limits the difference of two moves, so this is a search for shortest paths, by Bellman
 * and Ford's method. The groups that hold group 0 back are first moved earlier, and then those that
 * still receive too early are moved later. */
#include "merge/clocks/fit/least_change.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Rounds are limited by the work that they take; most traces need two or three. */
enum { LEAST_ROUNDS = 16, MOST_WORK = 100000000 };

typedef struct {
    const ClockBounds *bounds;
    const FittedClocks *fit;
    const uint32_t *groups;
    Nanos slack; /* by which every bound is loosened */
    GraphDirection direction;

    /* By group. Backwards, a distance is the latest move that is allowed, or NANOS_NEVER; forwards,
     * it is the move, negated. */
    Nanos *distances;
    uint32_t *parents; /* the group that set the distance, or NOWHERE */
    uint32_t *visits;
    bool changed;
} MoveSearch;

typedef enum { SEARCH_FAILED, SEARCH_SOLVED, SEARCH_CONTRADICTED } SearchOutcome;

static void relax(MoveSearch *search, uint32_t from, uint32_t to, Nanos length) {
    if (from == to || search->distances[from] == NANOS_NEVER)
        return;
    Nanos distance = bounded_sum(search->distances[from], bounded_sum(length, search->slack));
    if (distance < search->distances[to]) {
        search->distances[to] = distance;
        search->parents[to] = from;
        search->changed = true;
    }
}

/* The arcs into a clock. A message that runs backwards is given the least latency. */
static void relax_arcs(MoveSearch *search, uint32_t clock) {
    const Graph *graph = &search->bounds->graph;
    const uint32_t *first = graph->first_arc[GRAPH_BACKWARD];
    for (uint32_t i = first[clock]; i < first[clock + 1]; i++) {
        const Arc *arc = &graph->arcs[i];
        uint32_t sender = search->groups[arc->from], receiver = search->groups[arc->to];
        Nanos length = arc->length < 0 ? arc->length - search->fit->least_latency : arc->length;
        if (search->direction == GRAPH_FORWARD)
            relax(search, sender, receiver, length);
        else
            relax(search, receiver, sender, length);
    }
}

/* A call's entry or its exit, as a path passes through the instance. */
typedef struct {
    uint32_t group; /* NOWHERE if it bounds nothing */
    Nanos time;     /* negated in a backward search */
} CallEnd;

static CallEnd call_end(const MoveSearch *search, const TimedCall *call, bool path_enters) {
    bool forward = search->direction == GRAPH_FORWARD, is_entry = forward == path_enters;
    if (!(is_entry ? call->is_source : call->is_dependent))
        return (CallEnd){NOWHERE};
    Nanos time =
        fit_time(search->fit, search->bounds, call->stream, is_entry ? call->entry : call->exit);
    return (CallEnd){search->groups[search->bounds->clock_of[call->stream]],
                     forward ? time : -time};
}

/* Of all pairs of members, only those with the last entry, or the first exit, can bind. */
static void relax_instance(MoveSearch *search, const TimedInstance *instance) {
    const TimedCall *calls = search->bounds->evidence->calls;
    CallEnd binding = {NOWHERE};
    Nanos least = NANOS_NEVER;
    for (uint32_t i = instance->first; i != NOWHERE; i = calls[i].next) {
        CallEnd source = call_end(search, &calls[i], true);
        if (source.group == NOWHERE || search->distances[source.group] == NANOS_NEVER)
            continue;
        Nanos distance = bounded_sum(search->distances[source.group], -source.time);
        if (distance < least) {
            least = distance;
            binding = source;
        }
    }
    for (uint32_t i = instance->first; binding.group != NOWHERE && i != NOWHERE;
         i = calls[i].next) {
        CallEnd target = call_end(search, &calls[i], false);
        if (target.group != NOWHERE)
            relax(search, binding.group, target.group, bounded_sum(target.time, -binding.time));
    }
}

/* Parents form a cycle only where its bounds contradict each other. */
static bool has_cycle(const MoveSearch *search) {
    uint32_t count = search->bounds->graph.node_count;
    memset(search->visits, 0, count * sizeof *search->visits);
    for (uint32_t start = 0; start < count; start++) {
        uint32_t group = start;
        for (; group != NOWHERE && search->visits[group] == 0; group = search->parents[group])
            search->visits[group] = start + 1;
        if (group != NOWHERE && search->visits[group] == start + 1)
            return true;
    }
    return false;
}

/* Rounds go with the flow of one-way traffic and against it in turn. If they run out, the logical
 * clock does the rest. */
static SearchOutcome find_distances(MoveSearch *search, GraphDirection direction, Error *error) {
    const ClockBounds *bounds = search->bounds;
    const Instances *instances = bounds->instances;
    uint32_t count = bounds->graph.node_count;
    size_t rounds = LEAST_ROUNDS +
                    MOST_WORK / ((size_t)count + bounds->graph.arc_count + instances->total_calls);
    memset(search->parents, 0xff, count * sizeof *search->parents);
    search->direction = direction;
    search->changed = true;
    for (size_t round = 0; search->changed && round < rounds; round++) {
        search->changed = false;
        bool rising = (round % 2 == 0) == (direction == GRAPH_FORWARD);
        for (uint32_t i = 0; i < count; i++)
            relax_arcs(search, bounds->by_component[rising ? i : count - 1 - i]);
        for (uint32_t i = 0; i < instances->count; i++)
            relax_instance(search, &bounds->evidence->instances[i]);
        if (has_cycle(search))
            return SEARCH_CONTRADICTED;
        if (!progress_step(bounds->runner->progress, CLOCK_STAGE, round, rounds, error))
            return SEARCH_FAILED;
    }
    return SEARCH_SOLVED;
}

static SearchOutcome find_moves(MoveSearch *search, Error *error) {
    uint32_t count = search->bounds->graph.node_count;
    Nanos *distances = search->distances;
    for (uint32_t group = 0; group < count; group++)
        distances[group] = group == 0 ? 0 : NANOS_NEVER;
    SearchOutcome outcome = find_distances(search, GRAPH_BACKWARD, error);
    if (outcome != SEARCH_SOLVED)
        return outcome;
    for (uint32_t group = 0; group < count; group++)
        distances[group] = -LESSER(distances[group], 0);
    outcome = find_distances(search, GRAPH_FORWARD, error);
    for (uint32_t group = count; group-- > 0;)
        distances[group] = bounded_sum(distances[0], -distances[group]);
    return outcome;
}

static bool is_one_group(const ClockBounds *bounds, const uint32_t *groups) {
    for (uint32_t i = 0; i < bounds->graph.arc_count; i++)
        if (groups[bounds->graph.arcs[i].from] != groups[bounds->graph.arcs[i].to])
            return false;
    return true;
}

bool least_change_find(const ClockBounds *bounds, const FittedClocks *fit, const uint32_t *groups,
                       Nanos most_slack, Nanos *moves, Error *error) {
    uint32_t count = bounds->graph.node_count;
    memset(moves, 0, count * sizeof *moves);
    if (is_one_group(bounds, groups))
        return true;
    MoveSearch search = {bounds,
                         fit,
                         groups,
                         .distances = moves,
                         .parents = memory_new(count, sizeof(uint32_t), error),
                         .visits = memory_new(count, sizeof(uint32_t), error)};
    SearchOutcome outcome =
        search.parents && search.visits ? find_moves(&search, error) : SEARCH_FAILED;
    while (outcome == SEARCH_CONTRADICTED && search.slack < most_slack) {
        Nanos more = search.slack > most_slack / 4 ? most_slack : 4 * search.slack;
        search.slack = LESSER(GREATER(more, fit->least_latency + 1), most_slack);
        outcome = find_moves(&search, error);
    }
    if (outcome == SEARCH_CONTRADICTED)
        memset(moves, 0, count * sizeof *moves);
    free(search.parents);
    free(search.visits);
    return outcome != SEARCH_FAILED;
}
