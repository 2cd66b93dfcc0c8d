/* The critical path: the chain of work and messages that ends with the run. See waits_analyse. */
#ifndef SEECUBE_ANALYSIS_WAITS_PATH_H
#define SEECUBE_ANALYSIS_WAITS_PATH_H

#include "base/storage/scratch.h"
#include "trace/event.h"

typedef enum {
    SEGMENT_RANK,    /* time on `rank`, which is also `peer` */
    SEGMENT_MESSAGE, /* `message`, from its send on `rank` to its arrival at `peer` */
    SEGMENT_RELEASE, /* `rank` enters a collective or posts a receive, until `peer` can go on */
} SegmentKind;

typedef struct {
    TimeRange time;
    MessageId message; /* MESSAGE_NONE unless it is a SEGMENT_MESSAGE */
    Rank rank, peer;
    SegmentKind kind;
    NameId region; /* where the message was sent from */
} PathSegment;

/* Segments in time order. Each starts when, and on the rank where, the one before ends. */
typedef struct {
    Scratch segments;
    Nanos length; /* the sum of their times */
} CriticalPath;

static inline size_t path_count(const CriticalPath *path) {
    return path->segments.size / sizeof(PathSegment);
}

static inline const PathSegment *path_segments(const CriticalPath *path) {
    return path->segments.bytes;
}

/* The position of the first segment that ends at or after `time`, or the count. */
static inline size_t path_find(const CriticalPath *path, Nanos time) {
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

#endif
