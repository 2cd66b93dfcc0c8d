#include "analysis/waits/path/time.h"

#include "analysis/sums.h"

/* The parts of the path are the activities, and this. */
enum { PART_MESSAGES = ACTIVITY_COUNT };

typedef struct {
    KeyedTotal time;
    Nanos longest, longest_at; /* of its pieces */
    uint32_t longest_on;       /* a rank_number */
    SourceLine source;
} PathUse;

PathTotals path_totals_empty(void) {
    return (PathTotals){{{sizeof(PathUse)}, {sizeof(PathUse)}, {sizeof(PathUse)}}};
}

void path_totals_free(PathTotals *totals) {
    for (size_t i = 0; i < PATH_GROUPING_COUNT; i++)
        keyed_totals_free(&totals->groupings[i]);
}

static bool add_use(KeyedTotals *totals, const PathUse *more, Error *error) {
    PathUse *use = keyed_totals_open(totals, more->time.key, error);
    if (!use)
        return false;
    use->time.amount += more->time.amount;
    if (more->longest > use->longest ||
        (more->longest == use->longest && more->longest_at < use->longest_at))
        *use =
            (PathUse){use->time, more->longest, more->longest_at, more->longest_on, more->source};
    return true;
}

bool path_totals_add(PathTotals *totals, const PathTotals *more, Error *error) {
    for (size_t i = 0; i < PATH_GROUPING_COUNT; i++)
        for (size_t row = 0; row < more->groupings[i].count; row++)
            if (!add_use(&totals->groupings[i], keyed_totals_at(&more->groupings[i], row), error))
                return false;
    return true;
}

static bool add_piece(PathTotals *totals, const PathPiece *piece, Error *error) {
    Nanos time = piece->time.to - piece->time.from;
    for (size_t i = 0; i < PATH_GROUPING_COUNT; i++) {
        PathUse use = {{piece->keys[i], time},
                       time,
                       piece->time.from,
                       (uint32_t)piece->keys[PATH_BY_RANK],
                       piece->source};
        if (!add_use(&totals->groupings[i], &use, error))
            return false;
    }
    return true;
}

PathTime path_time_begin(const Walk *walk, const CriticalPath *path, TimeRange stretch,
                         PathTotals *totals) {
    PathTime sums = {walk, totals, path_segments(path), 0, stretch.from - 1, stretch.from - 1};
    for (size_t high = path_count(path); sums.left < high;) {
        size_t middle = sums.left + (high - sums.left) / 2;
        if (sums.segments[middle].time.to > sums.cut)
            sums.left = middle + 1;
        else
            high = middle;
    }
    return sums;
}

/* A message's time is its sender's; any other is that of the rank that the segment leads to. */
static bool charge(PathTime *sums, const PathSegment *segment, TimeRange time, Error *error) {
    uint32_t rank_count = sums->walk->info->rank_count;
    const WalkRank *state = walk_rank(sums->walk, segment->peer);
    PathPiece piece = {
        time,
        {state->activity, rank_number(segment->peer, rank_count), location_name(state->location)},
        state->source};
    if (segment->kind == SEGMENT_MESSAGE)
        piece = (PathPiece){
            time, {PART_MESSAGES, rank_number(segment->rank, rank_count), segment->region}};
    if (time.from > sums->cut)
        return add_piece(sums->totals, &piece, error);
    sums->first = piece;
    return true;
}

static bool sum_until(PathTime *sums, Nanos until, Error *error) {
    for (; sums->left > 0; sums->left--) {
        const PathSegment *segment = &sums->segments[sums->left - 1];
        TimeRange time = {GREATER(segment->time.from, sums->summed),
                          LESSER(segment->time.to, until)};
        if (time.to > time.from && !charge(sums, segment, time, error))
            return false;
        if (segment->time.to > until)
            break;
    }
    sums->summed = until;
    return true;
}

bool path_time_visit(PathTime *sums, const Event *event, Error *error) {
    if (sums->left == 0 || event->time <= sums->cut)
        return true;
    const PathSegment *segment = &sums->segments[sums->left - 1];
    return (event->rank != segment->peer && event->time < segment->time.to) ||
           sum_until(sums, event->time, error);
}

bool path_time_finish(PathTime *sums, Error *error) {
    return sum_until(sums, NANOS_NEVER, error);
}

bool path_time_join(const PathTime *sums, PathPiece *open, Error *error) {
    if (open->time.to > open->time.from && sums->left > 0) {
        open->time.from = GREATER(sums->segments[sums->left - 1].time.from, sums->summed);
        if (open->time.from == sums->cut)
            return true;
        if (!add_piece(sums->totals, open, error))
            return false;
    }
    *open = sums->first;
    return true;
}

static Datum name_row(const WaitFacts *facts, size_t totals, uint64_t key, NodeId node) {
    if (totals == PATH_BY_RANK)
        return datum_node(facts->model->placement.network, node);
    if (totals == PATH_BY_REGION)
        return datum_name(facts->info->names, (NameId)key);
    return TEXT_DATUM(key == PART_MESSAGES ? "messages in transit" : activity_names[key]);
}

bool path_totals_list(PathTotals *sums, const WaitFacts *facts, Nanos length, size_t limit,
                      Table tables[PATH_GROUPING_COUNT], Error *error) {
    for (size_t i = 0; i < PATH_GROUPING_COUNT; i++) {
        Table *table = &tables[i];
        KeyedTotals *totals = &sums->groupings[i];
        keyed_totals_sort(totals);
        size_t count = table_limit(table, totals->count, i == PATH_BY_PART ? 0 : limit);
        for (size_t row = 0; row < count; row++) {
            const PathUse *use = keyed_totals_at(totals, row);
            Rank rank = rank_of_number(use->longest_on, facts->info->rank_count);
            NodeId node = placement_node(&facts->model->placement, rank);
            Datum cells[] = {
                name_row(facts, i, use->time.key, node),
                TIME_DATUM(use->time.amount),
                datum_share((double)use->time.amount, (double)length),
                SOURCE_CELLS(facts->info->names, use->source),
            };
            if (i == PATH_BY_RANK)
                cells[3] = datum_rank(rank);
            RowLink link = {{TARGET_NODE, node}, use->longest_at};
            if (!table_add_row(table, cells, link, error))
                return false;
        }
    }
    return true;
}
