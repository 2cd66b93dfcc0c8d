/* Summaries over equal slices of time, for the traffic strip and the charts. The cost follows the
 * size of the result and not the length of the trace: a slice is the difference of the running
 * totals at its edges, each replayed from the nearest stored totals. No burst is lost. */
#ifndef SEECUBE_QUERY_SUMMARY_H
#define SEECUBE_QUERY_SUMMARY_H

#include "index/index.h"

typedef struct {
    double ranks[ACTIVITY_COUNT]; /* the mean number in each activity, without the front end */
    double in_flight;             /* the mean number of messages */
    double under_way;             /* messages held, in flight or queued at its start */
    double messages, bytes;       /* sent in the slice */
} Slice;

bool summary_slices(const Index *index, TimeRange range, uint32_t count, Slice *slices,
                    Error *error);

/* The part of a run that has traffic, where much of the run may be start-up. */
typedef struct {
    TimeRange range; /* holds every flight, with a small margin; with none, the model's range */
    Nanos busiest;   /* the end of the hundredth of `range` with the most in flight */
} TrafficSpan;

bool summary_traffic_span(const Index *index, TrafficSpan *span, Error *error);

/* Each rank's time in each activity within the range, except in ACTIVITY_NONE. */
typedef Nanos ActivityTimes[ACTIVITY_COUNT];

bool summary_rank_times(const Index *index, TimeRange range, ActivityTimes *by_rank, Error *error);

typedef struct {
    float share[ACTIVITY_COUNT]; /* of the cell's time and ranks; they add up to 1 */
    float messages;              /* sent in the cell */
} TimelineCell;

/* Row r covers the ranks from first_rank + r * rank_count / rows up to the next row's. */
typedef struct {
    TimeRange range;
    uint32_t columns;
    uint32_t first_rank, rank_count;
    uint32_t rows;     /* at most rank_count */
    const Rank *order; /* if not NULL, all the trace's ranks, in the order that rows cover them */
} TimelineRequest;

/* With more rows than this for all ranks, the cost would follow the ranks and not the rows. */
uint32_t summary_most_rows(uint32_t rank_count);

/* Fills rows * columns cells, row by row. */
bool summary_timeline(const Index *index, const TimelineRequest *request, TimelineCell *cells,
                      Error *error);

#endif
