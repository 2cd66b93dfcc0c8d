#include "analysis/waits/path/trace.h"

#include "base/minmax.h"

typedef struct {
    Nanos done;
    const WaitInterval *interval;
    uint64_t taken_by; /* the number of a path that any other follows from here, from 1 */
} PathCrossing;

typedef struct {
    size_t first, end;
    size_t untaken; /* the end of those that the path `visitor` has yet to pass */
    uint64_t visitor;
} RankCrossings;

static bool crosses_within(const WaitInterval *interval, TimeRange stretch) {
    return interval->follows && interval->done >= stretch.from && interval->done <= stretch.to;
}

bool path_crossings_find(PathCrossings *crossings, const WaitIntervals *intervals, Error *error) {
    uint32_t rank_count = intervals->info->rank_count;
    size_t count = wait_intervals_count(intervals), total = 0;
    crossings->intervals = intervals;
    crossings->traced = 0;
    if (!scratch_resize(&crossings->ranks, ((size_t)rank_count + 1) * sizeof(RankCrossings), error))
        return false;
    RankCrossings *ranks = crossings->ranks.bytes;
    for (uint32_t i = 0; i <= rank_count; i++)
        ranks[i] = (RankCrossings){0};
    for (size_t i = 1; i <= count; i++) {
        const WaitInterval *interval = wait_intervals_get(intervals, i);
        ranks[rank_number(interval->rank, rank_count)].end +=
            crosses_within(interval, intervals->stretch);
    }
    for (uint32_t i = 0; i <= rank_count; i++) {
        ranks[i].first = total;
        total += ranks[i].end;
        ranks[i].end = ranks[i].first;
    }
    crossings->list.size = 0;
    PathCrossing *list = scratch_extend(&crossings->list, total * sizeof *list, error);
    for (size_t i = 1; list && i <= count; i++) {
        const WaitInterval *interval = wait_intervals_get(intervals, i);
        if (crosses_within(interval, intervals->stretch))
            list[ranks[rank_number(interval->rank, rank_count)].end++] =
                (PathCrossing){interval->done, interval};
    }
    return list != NULL;
}

void path_crossings_free(PathCrossings *crossings) {
    scratch_free(&crossings->list);
    scratch_free(&crossings->ranks);
}

/* A segment of no length is kept only if it changes rank. */
bool path_prepend(CriticalPath *path, TimeRange range, PathSegment segment, Error *error) {
    bool instant = segment.time.from == segment.time.to && segment.kind != SEGMENT_RANK;
    segment.time =
        (TimeRange){GREATER(segment.time.from, range.from), LESSER(segment.time.to, range.to)};
    Nanos time = segment.time.to - segment.time.from;
    if (time < (instant ? 0 : 1))
        return true;
    path->length += time;
    PathSegment *next =
        path_count(path) ? (PathSegment *)path->segments.bytes + path_count(path) - 1 : NULL;
    if (!next || next->kind != SEGMENT_RANK || segment.kind != SEGMENT_RANK)
        return scratch_append(&path->segments, &segment, sizeof segment, error);
    next->time.from = segment.time.from;
    return true;
}

/* Returns the rank's latest interval that another rank ended by the position's time. No path gets
 * one twice, so it ends even where messages take no time. */
static PathCrossing *take_crossing(const PathCrossings *crossings, const PathPosition *position) {
    PathCrossing *list = crossings->list.bytes;
    RankCrossings *rank = (RankCrossings *)crossings->ranks.bytes +
                          rank_number(position->rank, crossings->intervals->info->rank_count);
    size_t low = rank->first, high = rank->visitor == crossings->traced ? rank->untaken : rank->end;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list[middle].done <= position->time)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == rank->first)
        return NULL;
    rank->visitor = crossings->traced;
    rank->untaken = low - 1;
    return &list[low - 1];
}

/* Goes back over the work since a crossing and over that, or else out of the stretch. Returns the
 * work. */
static PathSegment go_back(const WaitIntervals *intervals, const PathCrossing *crossing,
                           PathPosition *position) {
    Rank rank = position->rank;
    PathSegment work = {{0, position->time}, MESSAGE_NONE, rank, rank, SEGMENT_RANK};
    if (!crossing) {
        Nanos first = wait_intervals_rank(intervals, rank)->first;
        work.time.from = GREATER(first, intervals->stretch.from - 1);
        *position = (PathPosition){work.time.from, rank, first >= intervals->stretch.from};
        return work;
    }
    const WaitInterval *interval = crossing->interval;
    PathSegment step = {
        {interval->ready, interval->done}, MESSAGE_NONE, interval->cause, rank, SEGMENT_RELEASE};
    if (interval->lateness == WAIT_LATE_SENDER) {
        step.kind = SEGMENT_MESSAGE;
        step.message = interval->message;
        step.region = wait_intervals_message(intervals, interval->message)->region;
    }
    *position = (PathPosition){interval->ready, interval->cause, false, true, step};
    work.time.from = interval->done;
    return work;
}

static bool is_within(const PathPosition *position, const WaitIntervals *intervals) {
    return !position->has_ended && position->time >= intervals->stretch.from;
}

bool path_trace(PathCrossings *crossings, PathPosition *position, CriticalPath *path,
                Error *error) {
    const WaitIntervals *intervals = crossings->intervals;
    TimeRange range = intervals->facts->span.range;
    crossings->traced++;
    while (is_within(position, intervals)) {
        PathSegment work = go_back(intervals, take_crossing(crossings, position), position);
        if (!path_prepend(path, range, work, error) ||
            (position->has_crossed && !path_prepend(path, range, position->crossing, error)))
            return false;
    }
    return true;
}

/* Where no time passes, the way on depends on the crossings that a path has already taken. */
void path_trace_all(PathCrossings *crossings, PathPosition *positions, size_t count) {
    for (PathPosition *position = positions; position < positions + count; position++) {
        crossings->traced++;
        while (is_within(position, crossings->intervals)) {
            PathCrossing *crossing = take_crossing(crossings, position);
            if (crossing && crossing->interval->ready < position->time) {
                if (crossing->taken_by) {
                    *position = positions[crossing->taken_by - 1];
                    break;
                }
                crossing->taken_by = (uint64_t)(position - positions) + 1;
            }
            go_back(crossings->intervals, crossing, position);
        }
    }
}

void path_reverse(CriticalPath *path) {
    PathSegment *segments = path->segments.bytes;
    for (size_t i = 0, count = path_count(path); i < count / 2; i++) {
        PathSegment late = segments[i];
        segments[i] = segments[count - 1 - i];
        segments[count - 1 - i] = late;
    }
}
