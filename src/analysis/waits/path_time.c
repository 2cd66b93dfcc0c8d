#include "analysis/waits/path_time.h"

#include "analysis/sums.h"

/* The parts of the path are the activities, and this. */
enum { PART_MESSAGES = ACTIVITY_COUNT };

typedef struct {
    KeyedTotal time;
    Nanos longest, longest_at; /* of its stretches */
    Rank longest_on;
    SourceLine source;
} PathUse;

PathTime path_time_begin(const WaitIntervals *intervals, const Walk *walk,
                         const CriticalPath *path) {
    const PathSegment *first = path_segments(path);
    return (PathTime){
        intervals,    walk,
        first,        first ? first + path_count(path) : NULL,
        path->length, .groupings = {{sizeof(PathUse)}, {sizeof(PathUse)}, {sizeof(PathUse)}}};
}

void path_time_end(PathTime *sums) {
    for (size_t i = 0; i < PATH_GROUPING_COUNT; i++)
        keyed_totals_free(&sums->groupings[i]);
}

/* A message's time is its sender's; any other is that of the rank that the segment leads to. */
static bool charge(PathTime *sums, Nanos from, Nanos to, Error *error) {
    const PathSegment *segment = sums->segment;
    uint32_t rank_count = sums->intervals->info->rank_count;
    const WalkRank *state = walk_rank(sums->walk, segment->peer);
    uint64_t keys[PATH_GROUPING_COUNT] = {state->activity, rank_number(segment->peer, rank_count),
                                          location_name(state->location)};
    if (segment->kind == SEGMENT_MESSAGE) {
        keys[PATH_BY_PART] = PART_MESSAGES;
        keys[PATH_BY_RANK] = rank_number(segment->rank, rank_count);
        keys[PATH_BY_REGION] = wait_intervals_message(sums->intervals, segment->message)->region;
    }
    for (size_t i = 0; i < PATH_GROUPING_COUNT; i++) {
        PathUse *use = keyed_totals_open(&sums->groupings[i], keys[i], error);
        if (!use)
            return false;
        use->time.amount += to - from;
        if (to - from > use->longest)
            *use = (PathUse){use->time, to - from, from,
                             rank_of_number((uint32_t)keys[PATH_BY_RANK], rank_count),
                             segment->kind == SEGMENT_MESSAGE ? (SourceLine){0} : state->source};
    }
    return true;
}

static bool sum_until(PathTime *sums, Nanos time, Error *error) {
    for (; sums->segment != sums->end; sums->segment++) {
        Nanos from = GREATER(sums->segment->time.from, sums->summed);
        Nanos to = LESSER(sums->segment->time.to, time);
        if (to > from && !charge(sums, from, to, error))
            return false;
        if (sums->segment->time.to > time)
            break;
    }
    sums->summed = time;
    return true;
}

bool path_time_visit(PathTime *sums, const Event *event, Error *error) {
    const PathSegment *segment = sums->segment;
    return segment == sums->end ||
           (event->rank != segment->peer && event->time < segment->time.to) ||
           sum_until(sums, event->time, error);
}

static Datum name_row(const PathTime *sums, size_t totals, uint64_t key, NodeId node) {
    if (totals == PATH_BY_RANK)
        return datum_node(sums->intervals->model->placement.network, node);
    if (totals == PATH_BY_REGION)
        return datum_name(sums->intervals->info->names, (NameId)key);
    return TEXT_DATUM(key == PART_MESSAGES ? "messages in transit" : activity_names[key]);
}

bool path_time_list(PathTime *sums, size_t limit, Table tables[PATH_GROUPING_COUNT], Error *error) {
    if (!sum_until(sums, NANOS_NEVER, error))
        return false;
    for (size_t i = 0; i < PATH_GROUPING_COUNT; i++) {
        Table *table = &tables[i];
        KeyedTotals *totals = &sums->groupings[i];
        keyed_totals_sort(totals);
        size_t count = table_limit(table, totals->count, i == PATH_BY_PART ? 0 : limit);
        for (size_t row = 0; row < count; row++) {
            const PathUse *use = keyed_totals_at(totals, row);
            NodeId node = placement_node(&sums->intervals->model->placement, use->longest_on);
            Datum cells[] = {
                name_row(sums, i, use->time.key, node),
                TIME_DATUM(use->time.amount),
                datum_share((double)use->time.amount, (double)sums->length),
                SOURCE_CELLS(sums->intervals->info->names, use->source),
            };
            if (i == PATH_BY_RANK)
                cells[3] = datum_rank(use->longest_on);
            RowLink link = {{TARGET_NODE, node}, use->longest_at};
            if (!table_add_row(table, cells, link, error))
                return false;
        }
    }
    return true;
}
