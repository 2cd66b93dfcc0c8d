/* Rankings: the hottest channels, the pairs that talk most, the nodes that wait longest, and the
 * worst moments of contention. Like every analysis, it follows the index's model, may run on any
 * thread, and leaves its result empty when it fails. Times are nanoseconds; sums stop at INT64_MAX.
 */
#ifndef SEECUBE_ANALYSIS_TOP_H
#define SEECUBE_ANALYSIS_TOP_H

#include "analysis/levels.h"

/* The keys of the columns that they sort by. */
extern const char *const channel_order_names[CHANNEL_ORDER_COUNT];

/* Zeroed, it asks for all rows, with channels by flight time. */
typedef struct {
    ChannelOrder order;
    size_t limit; /* of channels, pairs, nodes, moments, and the messages of each; 0 for none */
} TopRequest;

enum {
    TOP_TOTALS,     /* a record */
    TOP_CHANNELS,   /* from, to, flight_time, bytes, messages, busy_time, peak, peak_at, ... */
    TOP_PAIRS,      /* from, to, bytes, messages, hops, mean_flight */
    TOP_NODES,      /* node, wait_time, waiting, compute_time, sent_bytes, received_bytes */
    TOP_DIMENSIONS, /* dimension, flight_time, bytes, messages, channels, load, peak */
    TOP_MOMENTS,    /* moment, time, from, to, in_flight, bytes, lasts, all_from, all_to */
    TOP_MESSAGES,   /* moment, source, destination, tag, bytes, send, flight_time, region */
    TOP_MISSING,    /* kind, calls, time, share, bytes */

    /* These have rows only on a network with switches, where TOP_DIMENSIONS has none. */
    TOP_LEVELS, /* as levels.h fills it */
    TOP_HOSTS,  /* as hosts.h fills it */
    TOP_RANKS,  /* rank, node, wait_time, waiting, compute_time, name */
    TOP_TABLE_COUNT
};

typedef struct {
    TopTotals totals;
    NetworkLoad load; /* only on a network with switches */
    Table tables[TOP_TABLE_COUNT];
} Top;

bool top_analyse(const Index *index, TopRequest request, const Progress *progress, Top *top,
                 Error *error);

/* Fills the totals of time and of missing traffic alone. `by_rank` is as for efficiency_measure. */
bool top_measure_times(const Index *index, const Progress *progress, TopTotals *totals,
                       RankTime *by_rank, Error *error);

/* Makes each row of nodes lead to the start of the node's longest wait or collective. That takes
 * a pass over the events, which those who only print are spared. A failure leaves `top` whole. */
bool top_link_waits(const Index *index, const Progress *progress, Top *top, Error *error);

void top_free(Top *top);

#endif
