/* A segment is indexed without knowing the totals of those before it. Its log has what is needed to
 * join it to them: its own totals at its start, at each sample and at its end, its counts and its
 * frames. segments_join reads the logs of all segments in order, and writes the rest of the
 * index: each segment's bases, the distributions and the frames. */
#ifndef SEECUBE_INDEX_BUILD_SEGMENT_LOG_H
#define SEECUBE_INDEX_BUILD_SEGMENT_LOG_H

#include "index/build/change_counts.h"
#include "index/build/region_tree.h"
#include "index/build/sample_clock.h"

typedef struct {
    Nanos time;
    Cursor *cursor; /* settled, and following bytes */
    const MachineTotals *machine;
    const RunningTotals *ranks;
} SegmentTotals;

/* The first segment has no start. A sample forgets the senders and the idle channels that it has
 * noted, and the end empties the counts and starts the frames anew. */
bool segment_log_start(Scratch *log, SegmentTotals totals, Error *error);
bool segment_log_sample(Scratch *log, Cursor *cursor, const SampleClock *clock, Bitset *senders,
                        Error *error);
bool segment_log_end(Scratch *log, SegmentTotals totals, ChangeCounts *counts, RegionTree *regions,
                     Error *error);

enum { SEGMENT_START, SEGMENT_SAMPLE, SEGMENT_END };

/* For segments_join. Each record is this and then its bytes. */
typedef struct {
    uint64_t kind;
    Nanos time;
    Volume peak;
    uint64_t size;
} SegmentRecord;

/* The columns of the backlogs that follow a sample's or an end's totals, in units of 2^-16 bytes.
 */
enum { BACKLOG_BYTES, BACKLOG_CHANNEL, BACKLOG_COLUMNS, BACKLOG_SHIFT = 48 };

#endif
