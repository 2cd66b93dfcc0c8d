#include "flight/link_speed.h"

#include "base/minmax.h"

const char *const speed_source_names[SPEED_SOURCE_COUNT] = {"given", "machine", "estimated",
                                                            "assumed"};

LinkSpeed link_speed_of_model(const Model *model) {
    Nanos latency = model->latency != NANOS_NEVER ? model->latency : model->machine->startup;
    if (model->bandwidth > 0)
        return (LinkSpeed){model->bandwidth, model->bandwidth, latency, SPEED_GIVEN};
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

Nanos link_wire_time(double bandwidth, uint64_t bytes) {
    double time = (double)bytes * NANOS_PER_SECOND / bandwidth + 0.5;
    return time < (double)NANOS_LIMIT ? (Nanos)time : NANOS_LIMIT;
}

Nanos link_latency(const Model *model, const LinkSpeed *speed, const Message *message) {
    const Machine *machine = model->machine;
    Nanos startup = model->latency != NANOS_NEVER || machine == machine_at(0)
                        ? speed->latency
                        : machine_startup(machine, message->bytes);
    if (!machine->store_and_forward && machine->per_extra_hop == 0)
        return startup;
    uint32_t hops = placement_hops(&model->placement, message->source, message->destination);
    Nanos wire = link_wire_time(speed->bandwidth, message->bytes);
    return machine_route_time(machine, startup, wire, hops) - wire;
}

Nanos link_lone_time(const Model *model, const TraceInfo *info, const LinkSpeed *speed,
                     const Message *message) {
    double bandwidth =
        link_is_bypassed(model, info, message) ? speed->host_bandwidth : speed->bandwidth;
    Nanos time = link_wire_time(bandwidth, message->bytes) + link_latency(model, speed, message);
    return LESSER(time, NANOS_LIMIT);
}
