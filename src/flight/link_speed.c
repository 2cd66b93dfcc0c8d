#include "flight/link_speed.h"

#include "base/minmax.h"

#include <math.h>

const char *const speed_source_names[SPEED_SOURCE_COUNT] = {"given", "network", "machine",
                                                            "estimated", "assumed"};

LinkSpeed link_speed_of_model(const Model *model) {
    Nanos latency = model->latency != NANOS_NEVER ? model->latency : model->machine->startup;
    if (model->bandwidth > 0)
        return (LinkSpeed){model->bandwidth, model->bandwidth, latency, SPEED_GIVEN};
    double of_network = model->placement.network->bandwidth;
    if (of_network > 0)
        return (LinkSpeed){of_network, of_network, latency, SPEED_NETWORK};
    double bandwidth = NANOS_PER_SECOND / (double)model->machine->per_byte;
    return (LinkSpeed){bandwidth, bandwidth, latency,
                       model->machine == machine_at(0) ? SPEED_ASSUMED : SPEED_MACHINE};
}

bool link_is_bypassed(const Model *model, const TraceInfo *info, const Message *message) {
    Route route = placement_route(&model->placement, message->source, message->destination);
    return route.at == route.to ||
           (!model->on_one_host &&
            trace_info_same_host(info, message->source, message->destination));
}

CapacityRange link_capacities(const Network *network) {
    CapacityRange range = {1, 1};
    for (ChannelId channel = 0; network->capacities && channel < network->channel_slots;
         channel++) {
        double capacity = network_capacity(network, channel);
        range.least = channel == 0 ? capacity : LESSER(range.least, capacity);
        range.most = channel == 0 ? capacity : GREATER(range.most, capacity);
    }
    return range;
}

double link_route_bandwidth(const Model *model, const LinkSpeed *speed, const Message *message) {
    const Network *network = model->placement.network;
    if (!network->capacities)
        return speed->bandwidth;
    double least = HUGE_VAL;
    Route route = placement_route(&model->placement, message->source, message->destination);
    for (ChannelId channel; route_next(&route, &channel);)
        least = LESSER(least, network_capacity(network, channel));
    return least < HUGE_VAL ? speed->bandwidth * least : speed->bandwidth;
}

Nanos link_wire_time(double bandwidth, uint64_t bytes) {
    double time = (double)bytes * NANOS_PER_SECOND / bandwidth + 0.5;
    return time < (double)NANOS_LIMIT ? (Nanos)time : NANOS_LIMIT;
}

/* With store and forward on links that differ, each hop takes a time of its own. */
static Nanos time_hop_by_hop(const Model *model, const LinkSpeed *speed, const Message *message,
                             Nanos startup) {
    Nanos total = 0;
    Route route = placement_route(&model->placement, message->source, message->destination);
    for (ChannelId channel; route_next(&route, &channel);) {
        double bandwidth = speed->bandwidth * network_capacity(route.network, channel);
        Nanos hop = LESSER(startup + link_wire_time(bandwidth, message->bytes), NANOS_LIMIT);
        total = LESSER(total + hop, NANOS_LIMIT);
    }
    return total;
}

Nanos link_latency(const Model *model, const LinkSpeed *speed, const Message *message) {
    const Machine *machine = model->machine;
    Nanos startup = model->latency != NANOS_NEVER || machine == machine_at(0)
                        ? speed->latency
                        : machine_startup(machine, message->bytes);
    if (!machine->store_and_forward && machine->per_extra_hop == 0)
        return startup;
    uint32_t hops = placement_hops(&model->placement, message->source, message->destination);
    Nanos wire = link_wire_time(link_route_bandwidth(model, speed, message), message->bytes);
    if (machine->store_and_forward && model->placement.network->capacities && hops > 0)
        return time_hop_by_hop(model, speed, message, startup) - wire;
    return machine_route_time(machine, startup, wire, hops) - wire;
}

Nanos link_lone_time(const Model *model, const TraceInfo *info, const LinkSpeed *speed,
                     const Message *message) {
    double bandwidth = link_is_bypassed(model, info, message)
                           ? speed->host_bandwidth
                           : link_route_bandwidth(model, speed, message);
    Nanos time = link_wire_time(bandwidth, message->bytes) + link_latency(model, speed, message);
    return LESSER(time, NANOS_LIMIT);
}
