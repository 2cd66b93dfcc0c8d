#include "analysis/waits/path.h"

#include "analysis/sums.h"
#include "analysis/waits/intervals.h"
#include "base/memory.h"

#include <stdlib.h>

enum { STEPS_A_REPORT = 256 };

size_t path_find(const CriticalPath *path, Nanos time) {
    size_t low = 0, high = path_count(path);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (path_segments(path)[middle].time.to < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Keeps the part in the range. One that takes no time is kept only to get from rank to rank. */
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

/* The latest stint, over by `time`, that another rank ended. None is offered twice, so the path
 * ends even where messages take no time. */
static const WaitInterval *take_stint(const WaitIntervals *stints, uint64_t *cursor, Nanos time) {
    for (const WaitInterval *stint; (stint = wait_intervals_get(stints, *cursor));) {
        *cursor = stint->previous;
        if (stint->follows && stint->done <= time)
            return stint;
    }
    return NULL;
}

/* Passes over the stints that end too late for the path, from number `unpassed` down. Taken in the
 * order of their store, and not rank by rank, they do not each cost a wait for memory. */
static uint64_t pass_later(const WaitIntervals *stints, uint64_t *cursors, uint64_t unpassed,
                           Nanos time) {
    for (const WaitInterval *stint;
         (stint = wait_intervals_get(stints, unpassed)) && stint->done > time; unpassed--) {
        uint64_t *cursor = &cursors[rank_number(stint->rank, stints->info->rank_count)];
        if (*cursor == unpassed)
            *cursor = stint->previous;
    }
    return unpassed;
}

static bool trace_backwards(const WaitIntervals *stints, uint64_t *cursors,
                            const Progress *progress, CriticalPath *path, Error *error) {
    TimeRange range = stints->span.range;
    bool shuts_down = stints->span.shutdown > 0;
    Rank rank = shuts_down ? stints->span.last_rank : stints->last_rank;
    Nanos time = shuts_down ? range.to : stints->info->duration;
    uint64_t count = wait_intervals_count(stints), unpassed = count;
    for (uint64_t steps = 0;; steps++) {
        if (steps % STEPS_A_REPORT == 0 &&
            !progress_step(progress, "Tracing the critical path", count - unpassed, count, error))
            return false;
        unpassed = pass_later(stints, cursors, unpassed, time);
        const WaitInterval *stint =
            take_stint(stints, &cursors[rank_number(rank, stints->info->rank_count)], time);
        PathSegment work = {{stint ? stint->done : wait_intervals_rank(stints, rank)->first, time},
                            MESSAGE_NONE,
                            rank,
                            rank,
                            SEGMENT_RANK};
        if (!add_segment(path, range, work, error))
            return false;
        if (!stint)
            return true;
        bool by_message = stint->lateness == WAIT_LATE_SENDER;
        PathSegment step = {{stint->ready, stint->done},
                            by_message ? stint->message : MESSAGE_NONE,
                            stint->cause,
                            rank,
                            by_message ? SEGMENT_MESSAGE : SEGMENT_RELEASE};
        if (!add_segment(path, range, step, error))
            return false;
        rank = stint->cause;
        time = stint->ready;
    }
}

bool path_trace(const WaitIntervals *stints, const Progress *progress, CriticalPath *path,
                Error *error) {
    uint32_t rank_count = stints->info->rank_count;
    uint64_t *cursors = memory_new((size_t)rank_count + 1, sizeof *cursors, error);
    if (!cursors)
        return false;
    for (uint32_t i = 0; i <= rank_count; i++)
        cursors[i] = stints->ranks[i].last;
    bool ok = trace_backwards(stints, cursors, progress, path, error);
    free(cursors);
    PathSegment *segments = path->segments.bytes;
    for (size_t i = 0, count = path_count(path); i < count / 2; i++) {
        PathSegment late = segments[i];
        segments[i] = segments[count - 1 - i];
        segments[count - 1 - i] = late;
    }
    return ok;
}
