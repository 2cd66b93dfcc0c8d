/* One pass over the flights, summed by channel and by pair. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_TRAFFIC_H
#define SEECUBE_ANALYSIS_TRAFFIC_H

#include "analysis/keyed_totals.h"
#include "analysis/top.h"
#include "query/sampler.h"

typedef struct {
    int64_t figures[CHANNEL_ORDER_COUNT];
    Nanos peak_at;
    Nanos since; /* the figures reach up to here */
    int64_t in_flight;
} ChannelUse;

typedef struct {
    Account bytes; /* by from << 32 | to */
    int64_t messages;
    Nanos flight_time;
    Nanos slowest, slowest_at; /* its longest flight */
} PairUse;

/* A stretch of time in which a channel has the same number in flight. */
typedef struct {
    Nanos time, lasts;
    int64_t in_flight;
    ChannelId channel;
} Crowding;

enum { TRAFFIC_SLICES = 200 };

typedef struct {
    ChannelUse *channels; /* by ChannelId */
    ChannelId *used;
    size_t used_count, used_capacity;
    KeyedTotals pairs;
    Crowding worst[TRAFFIC_SLICES]; /* of each slice of the range; in_flight is 0 or at least 2 */
} Traffic;

/* Fills a zeroed Traffic, which the caller frees even on failure, and the totals of traffic. */
bool traffic_gather(const Index *index, const Progress *progress, Traffic *traffic,
                    TopTotals *totals, Error *error);
void traffic_free(Traffic *traffic);

/* For qsort: the most in flight first, then the longest, the earliest, and the lowest channel. */
int crowding_compare(const void *a, const void *b);

/* Fills the tables of moments and of their messages. It reorders `traffic->worst`. */
bool moments_list(Traffic *traffic, Sampler *sampler, size_t limit, const Progress *progress,
                  Top *top, Error *error);

#endif
