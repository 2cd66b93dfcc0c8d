#include "predict/bursts.h"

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
