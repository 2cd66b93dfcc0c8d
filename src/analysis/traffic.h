/* One pass over the flights on all cores, summed by channel and by pair, for top and compare. */
#ifndef SEECUBE_ANALYSIS_TRAFFIC_H
#define SEECUBE_ANALYSIS_TRAFFIC_H

#include "analysis/efficiency.h"
#include "analysis/keyed_totals.h"
#include "analysis/missing_traffic.h"

typedef enum {
    BY_FLIGHT_TIME,
    BY_BYTES,
    BY_BUSY_TIME,
    BY_PEAK,
    BY_MESSAGES,
    CHANNEL_ORDER_COUNT
} ChannelOrder;

/* The figures of a whole run. traffic_gather fills those of messages and channels, and
 * top_measure_times the rest. */
typedef struct {
    Nanos duration; /* of the model's range */
    int64_t messages, bytes;
    int64_t local_bytes;        /* between ranks of one node */
    int64_t hops, hop_bytes;    /* summed over messages */
    Nanos flight_time;          /* summed over the messages that cross a channel */
    int64_t routed_messages;    /* those messages */
    Nanos quickest, slowest;    /* of their flights */
    uint64_t smallest, largest; /* of their sizes */
    int64_t heaviest;           /* the most bytes on one channel */
    Nanos channel_time;         /* flight time summed over channels */
    Nanos shared_time;          /* the part of it with two or more in flight on the channel */
    uint32_t channels_used;
    uint32_t channels_shared;      /* those that ever had two or more in flight at once */
    uint32_t peak;                 /* the most in flight at once on one channel */
    Nanos compute_time, wait_time; /* summed over ranks, within `efficiency.span` */
    Efficiency efficiency;
    MissingTraffic missing;
} TopTotals;

typedef struct {
    int64_t figures[CHANNEL_ORDER_COUNT];
    Nanos peak_at;
    Nanos since; /* the time up to which the figures are summed */
    int64_t in_flight;
} ChannelUse;

typedef struct {
    KeyedTotal bytes; /* by from << 32 | to */
    int64_t messages;
    Nanos flight_time;
    Nanos slowest, slowest_at; /* its longest flight */
} PairUse;

/* An interval in which a channel has a constant number of messages in flight. */
typedef struct {
    Nanos time, lasts;
    int64_t in_flight;
    ChannelId channel;
} Congestion;

enum { TRAFFIC_SLICES = 200 };

typedef struct {
    ChannelUse *channels; /* by ChannelId */
    ChannelId *used;
    size_t used_count;
    KeyedTotals pairs;
    Congestion worst[TRAFFIC_SLICES]; /* of each slice of the range; in_flight is 0 or at least 2 */
} Traffic;

/* Fills a zeroed Traffic, which the caller frees even on failure, and the totals of traffic. */
bool traffic_gather(const Index *index, const Progress *progress, Traffic *traffic,
                    TopTotals *totals, Error *error);
void traffic_free(Traffic *traffic);

/* For qsort: the most in flight first, then the longest, the earliest, and the lowest channel. */
int congestion_compare(const void *a, const void *b);

#endif
