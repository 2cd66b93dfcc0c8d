/* Finds the critical path by going backwards, following each wait to the rank that ended it. The
 * path through a range depends on all that follows it, so the analysis reads past `--to`. */
#include "analysis/waits/passes.h"

#include "analysis/sums.h"
#include "base/memory.h"

#include <stdlib.h>

enum { STEPS_PER_REPORT = 256 };

/* Adds the part that is in the range. A segment of no length is kept only if it changes rank. */
static bool add_segment(CriticalPath *path, TimeRange range, PathSegment segment, Error *error) {
    bool instant = segment.time.from == segment.time.to && segment.kind != SEGMENT_RANK;
    segment.time =
        (TimeRange){GREATER(segment.time.from, range.from), LESSER(segment.time.to, range.to)};
    Nanos time = segment.time.to - segment.time.from;
    if (time < (instant ? 0 : 1))
        return true;
    path->length += time;
    return scratch_append(&path->segments, &segment, sizeof segment, error);
}

/* Returns the rank's latest interval that another rank ended by `time`. None is returned twice, so
 * the path ends even where messages take no time. */
static const WaitInterval *take_interval(const WaitIntervals *intervals, uint64_t *cursor,
                                         Nanos time) {
    for (const WaitInterval *interval; (interval = wait_intervals_get(intervals, *cursor));) {
        *cursor = interval->previous;
        if (interval->follows && interval->done <= time)
            return interval;
    }
    return NULL;
}

/* Skips the intervals that end too late for the path, from number `unpassed` down. Skipping them in
 * storage order, and not rank by rank, avoids a cache miss for each. */
static uint64_t pass_later(const WaitIntervals *intervals, uint64_t *cursors, uint64_t unpassed,
                           Nanos time) {
    for (const WaitInterval *interval;
         (interval = wait_intervals_get(intervals, unpassed)) && interval->done > time;
         unpassed--) {
        uint64_t *cursor = &cursors[rank_number(interval->rank, intervals->info->rank_count)];
        if (*cursor == unpassed)
            *cursor = interval->previous;
    }
    return unpassed;
}

static bool trace_backwards(const WaitIntervals *intervals, uint64_t *cursors,
                            const Progress *progress, CriticalPath *path, Error *error) {
    TimeRange range = intervals->span.range;
    bool shuts_down = intervals->span.shutdown > 0;
    Rank rank = shuts_down ? intervals->span.last_rank : intervals->last_rank;
    Nanos time = shuts_down ? range.to : intervals->info->duration;
    uint64_t count = wait_intervals_count(intervals), unpassed = count;
    for (uint64_t steps = 0;; steps++) {
        if (steps % STEPS_PER_REPORT == 0 &&
            !progress_step(progress, "Tracing the critical path", count - unpassed, count, error))
            return false;
        unpassed = pass_later(intervals, cursors, unpassed, time);
        const WaitInterval *interval = take_interval(
            intervals, &cursors[rank_number(rank, intervals->info->rank_count)], time);
        PathSegment work = {
            {interval ? interval->done : wait_intervals_rank(intervals, rank)->first, time},
            MESSAGE_NONE,
            rank,
            rank,
            SEGMENT_RANK};
        if (!add_segment(path, range, work, error))
            return false;
        if (!interval || interval->done < range.from)
            return true;
        bool by_message = interval->lateness == WAIT_LATE_SENDER;
        PathSegment step = {{interval->ready, interval->done},
                            by_message ? interval->message : MESSAGE_NONE,
                            interval->cause,
                            rank,
                            by_message ? SEGMENT_MESSAGE : SEGMENT_RELEASE};
        if (!add_segment(path, range, step, error))
            return false;
        rank = interval->cause;
        time = interval->ready;
    }
}

bool path_trace(const WaitIntervals *intervals, const Progress *progress, CriticalPath *path,
                Error *error) {
    uint32_t rank_count = intervals->info->rank_count;
    uint64_t *cursors = memory_new((size_t)rank_count + 1, sizeof *cursors, error);
    if (!cursors)
        return false;
    for (uint32_t i = 0; i <= rank_count; i++)
        cursors[i] = intervals->ranks[i].last;
    bool ok = trace_backwards(intervals, cursors, progress, path, error);
    free(cursors);
    PathSegment *segments = path->segments.bytes;
    for (size_t i = 0, count = path_count(path); i < count / 2; i++) {
        PathSegment late = segments[i];
        segments[i] = segments[count - 1 - i];
        segments[count - 1 - i] = late;
    }
    return ok;
}
