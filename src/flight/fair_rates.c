#include "flight/fair_rates.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>

/* A round fixes all flows whose bottleneck depends on no other, so a few come close. */
enum { LEAST_ROUNDS = 4 };

/* Shares that differ by less than this factor are equal. */
#define ROUNDING (1 + 1e-9)

/* Below that of any flow. A channel whose flows are all fixed has no weight left to divide by. */
#define LEAST_WEIGHT 1e-9

bool fair_rates_reserve(FairRates *rates, size_t flows, size_t hops, size_t channels,
                        Error *error) {
    return ARRAY_RESERVE(rates->flows, rates->flow_capacity, flows, error) &&
           ARRAY_RESERVE(rates->hops, rates->hop_capacity, hops, error) &&
           ARRAY_RESERVE(rates->channels, rates->channel_capacity, channels, error);
}

/* Gives each of the first `count` flows the least of its channels' equal shares. Returns the hops.
 */
static uint64_t offer_shares(FairRates *rates, size_t count) {
    uint64_t visited = 0;
    for (FairChannel *each = rates->channels; each < rates->channels + rates->channel_count; each++)
        each->slowest = each->share = each->spare / GREATER(each->unfixed, LEAST_WEIGHT);
    for (FairFlow *flow = rates->flows; flow < rates->flows + count; flow++) {
        const uint32_t *hops = rates->hops + flow->first_hop;
        double share = flow->most;
        for (uint32_t i = 0; i < flow->hop_count; i++)
            share = LESSER(share, rates->channels[hops[i]].share);
        for (uint32_t i = 0; i < flow->hop_count; i++)
            rates->channels[hops[i]].slowest = LESSER(rates->channels[hops[i]].slowest, share);
        flow->share = share;
        visited += flow->hop_count;
    }
    return visited;
}

/* A channel is a bottleneck if none of its flows is held to less than its equal share elsewhere.
 * So is a flow's slowest channel, if the flow can have all of it. */
static bool crosses_bottleneck(const FairRates *rates, const FairFlow *flow) {
    for (uint32_t i = 0; i < flow->hop_count; i++) {
        const FairChannel *channel = &rates->channels[rates->hops[flow->first_hop + i]];
        if (channel->share <= channel->slowest * ROUNDING)
            return true;
    }
    return flow->share >= flow->most;
}

/* Moves the flows that cross a bottleneck behind the others, and returns how many those are. */
static size_t fix_flows(FairRates *rates, size_t count) {
    for (size_t i = count; i-- > 0;) {
        FairFlow flow = rates->flows[i];
        if (!crosses_bottleneck(rates, &flow))
            continue;
        for (uint32_t hop = 0; hop < flow.hop_count; hop++) {
            FairChannel *channel = &rates->channels[rates->hops[flow.first_hop + hop]];
            channel->spare -= flow.share * flow.weight;
            channel->unfixed -= flow.weight;
        }
        rates->flows[i] = rates->flows[--count];
        rates->flows[count] = flow;
    }
    return count;
}

uint64_t fair_rates_solve(FairRates *rates, uint64_t allowance) {
    uint64_t visited = 0;
    size_t unfixed = rates->flow_count;
    for (int round = 0; unfixed > 0 && (round < LEAST_ROUNDS || visited < allowance); round++) {
        visited += offer_shares(rates, unfixed) + rates->channel_count / 4;
        unfixed = fix_flows(rates, unfixed);
    }
    return visited;
}

void fair_rates_clear(FairRates *rates) {
    for (size_t i = 0; i < rates->channel_count; i++)
        rates->local_of[rates->channels[i].id] = 0;
    rates->flow_count = rates->channel_count = rates->hop_count = 0;
}

void fair_rates_free(FairRates *rates) {
    free(rates->local_of);
    free(rates->flows);
    free(rates->channels);
    free(rates->hops);
    *rates = (FairRates){0};
}
