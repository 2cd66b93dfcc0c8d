#include "predict/bursts.h"

#include "base/memory.h"

/* Usual shapers save up for a few packets. More would explain away a wrong link speed. */
#define LARGEST_BURST 65536.0

void shapers_start(Shapers *shapers, Flow *flow) {
    Route whole = route_between(shapers->network, flow->from, flow->to);
    double credit = (double)flow->bytes;
    ChannelId id;
    for (Route route = whole; route_next(&route, &id);) {
        ChannelCredit *channel = &shapers->channels[id];
        if (channel->flows++ == 0) {
            double earned = (double)(flow->start - channel->idle_since) / NANOS_PER_SECOND *
                            shapers->bandwidth * network_capacity(shapers->network, id);
            channel->spent = GREATER(channel->spent - earned, 0);
        }
        credit = LESSER(credit, GREATER(shapers->burst - channel->spent, 0));
    }
    for (Route route = whole; route_next(&route, &id);)
        shapers->channels[id].spent += credit;
    flow->bytes -= LESSER((uint64_t)credit, flow->bytes);
}

void shapers_end(Shapers *shapers, const FlowResult *result) {
    ChannelId id;
    for (Route route = route_between(shapers->network, result->flow.from, result->flow.to);
         route_next(&route, &id);) {
        shapers->channels[id].flows--;
        shapers->channels[id].idle_since = result->end;
    }
}

void quickest_add(QuickestMessages *quickest, uint64_t bytes, Nanos time) {
    double seconds = (double)time / NANOS_PER_SECOND;
    int at = 63 - __builtin_clzll(bytes | 1);
    if (time > 0 &&
        (double)bytes * quickest->classes[at].seconds >= quickest->classes[at].bytes * seconds) {
        quickest->classes[at].bytes = (double)bytes;
        quickest->classes[at].seconds = seconds;
    }
}

double quickest_burst(const QuickestMessages *quickest, double bandwidth) {
    double burst = 0;
    for (size_t i = 0; i < COUNT_OF(quickest->classes); i++)
        burst =
            GREATER(burst, quickest->classes[i].bytes - quickest->classes[i].seconds * bandwidth);
    return LESSER(burst, LARGEST_BURST);
}
