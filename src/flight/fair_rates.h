/* The weighted max-min fair rates of flows on given routes, by progressive filling. Shares are
 * rates for each unit of weight. Private to sharing.c. */
#ifndef SEECUBE_FLIGHT_FAIR_RATES_H
#define SEECUBE_FLIGHT_FAIR_RATES_H

#include "network/network.h"

/* One channel in the problem at hand. */
typedef struct {
    double spare;   /* the capacity that no fixed flow takes */
    double share;   /* the spare, divided among the flows that are not fixed yet */
    double slowest; /* the least share that any of those flows can have */
    double unfixed; /* their weights */
    ChannelId id;
} FairChannel;

typedef struct {
    uint32_t flow; /* the caller's number for it */
    uint32_t first_hop, hop_count;
    float weight;
    double most;  /* the share that fills the slowest channel of its route */
    double share; /* times its weight, it is its rate as a multiple of the link speed */
} FairFlow;

/* With only `local_of` set, it is empty and ready. */
typedef struct {
    uint32_t *local_of; /* owned; by ChannelId, its position in `channels` from 1, or 0 */
    FairFlow *flows;
    FairChannel *channels;
    uint32_t *hops; /* positions in `channels` */
    size_t flow_count, channel_count, hop_count;
    size_t flow_capacity, channel_capacity, hop_capacity;
} FairRates;

/* Makes room for a problem of at most this size. */
bool fair_rates_reserve(FairRates *rates, size_t flows, size_t hops, size_t channels, Error *error);

/* Adds a flow to the problem, and then the channels of its route that it shares. */
static inline FairFlow *fair_rates_add_flow(FairRates *rates, uint32_t flow, double most,
                                            float weight) {
    FairFlow *added = &rates->flows[rates->flow_count++];
    *added = (FairFlow){flow, (uint32_t)rates->hop_count, .weight = weight, .most = most / weight};
    return added;
}

static inline void fair_rates_add_hop(FairRates *rates, FairFlow *flow, const Network *network,
                                      ChannelId channel) {
    if (rates->local_of[channel] == 0) {
        rates->channels[rates->channel_count++] =
            (FairChannel){.spare = network_capacity(network, channel), .id = channel};
        rates->local_of[channel] = (uint32_t)rates->channel_count;
    }
    uint32_t local = rates->hops[rates->hop_count++] = rates->local_of[channel] - 1;
    rates->channels[local].unfixed += flow->weight;
    flow->hop_count++;
}

/* Sets each flow's share, and reorders `flows`. Returns the number of hops visited. After about
 * `allowance` hops it stops, and the remaining flows get a lower bound of their fair rates. */
uint64_t fair_rates_solve(FairRates *rates, uint64_t allowance);

void fair_rates_clear(FairRates *rates);
void fair_rates_free(FairRates *rates);

#endif
