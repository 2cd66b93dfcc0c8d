#include "network/topologies/dragonfly.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/fabric.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The numbers of SimGrid's spelling, in its order. */
enum { GROUPS, GLOBAL_SPEED, CHASSIS, GROUP_SPEED, ROUTERS, CHASSIS_SPEED, NODES, SIZE_COUNT };

static const char *const level_names[DRAGONFLY_LEVEL_COUNT] = {
    "host links", "links in a chassis", "links between chassis", "global links"};

static uint64_t pair_count(uint64_t members) {
    return members * (members - 1) / 2;
}

/* The cables of a level form sets, in each of which every two members are joined, from the lower to
 * the higher. This is the channel from one member of a set to another. */
static ChannelId channel_in_set(const Dragonfly *fly, DragonflyLevel level, uint64_t set,
                                uint32_t members, uint32_t from, uint32_t to) {
    uint64_t pair = pair_count(GREATER(from, to)) + LESSER(from, to);
    return fabric_channel(fly->first_cables[level] + set * pair_count(members) + pair, from > to);
}

/* The router within any group that holds the link to `group`. SimGrid has no more groups than
 * routers in a chassis; here further ones go on through the other chassis, and then round again. */
static uint32_t gateway_to(const Dragonfly *fly, uint32_t group) {
    return group % (fly->chassis * fly->routers);
}

/* Within a group a route goes to the right place in its chassis, and then to the right chassis. */
static ChannelId next_channel(const void *state, NodeId from, VertexId at, NodeId to) {
    (void)from;
    const Dragonfly *fly = state;
    uint32_t node_count = fly->first_cables[DRAGONFLY_CHASSIS_LINK];
    if (at < node_count)
        return fabric_channel(at, false);
    uint32_t router = at - node_count, last = to / fly->nodes;
    if (router == last)
        return fabric_channel(to, true);
    uint32_t in_group = fly->chassis * fly->routers;
    uint32_t group = router / in_group, last_group = last / in_group, here = router % in_group;
    uint32_t aim = group == last_group ? last % in_group : gateway_to(fly, last_group);
    uint32_t place = here % fly->routers;
    if (here == aim)
        return channel_in_set(fly, DRAGONFLY_GLOBAL_LINK, 0, fly->groups, group, last_group);
    if (place != aim % fly->routers)
        return channel_in_set(fly, DRAGONFLY_CHASSIS_LINK, router / fly->routers, fly->routers,
                              place, aim % fly->routers);
    return channel_in_set(fly, DRAGONFLY_GROUP_LINK, (uint64_t)group * fly->routers + place,
                          fly->chassis, here / fly->routers, aim / fly->routers);
}

const Dragonfly *network_dragonfly(const Network *network) {
    bool is_one = network_is_fabric(network) && fabric_router(network)->next == next_channel;
    return is_one ? fabric_router(network)->state : NULL;
}

static bool parse_simgrid(Span text, uint64_t sizes[SIZE_COUNT]) {
    for (size_t at = 0; at < NODES; at += 2) {
        const char *end = memchr(text.start, ';', text.length);
        size_t length = end ? (size_t)(end - text.start) : 0;
        if (!end || network_parse_sizes((Span){text.start, length}, sizes + at, 2) != 2)
            return false;
        text = (Span){end + 1, text.length - length - 1};
    }
    return network_parse_sizes(text, sizes + NODES, 1) == 1;
}

static bool parse_sizes(Span text, uint32_t least_nodes, uint64_t sizes[SIZE_COUNT]) {
    if (!text.start) {
        /* As many groups as routers in each, with half as many nodes on a router. */
        for (sizes[NODES] = 1; 4 * sizes[NODES] * sizes[NODES] * sizes[NODES] < least_nodes;)
            sizes[NODES]++;
        sizes[ROUTERS] = 2 * sizes[NODES];
        uint64_t in_group = sizes[ROUTERS] * sizes[NODES];
        sizes[GROUPS] = GREATER((least_nodes + in_group - 1) / in_group, 2);
        return true;
    }
    if (memchr(text.start, ';', text.length))
        return parse_simgrid(text, sizes);
    uint64_t given[4];
    size_t count = network_parse_sizes(text, given, COUNT_OF(given));
    if (count != 3 && count != 4)
        return false;
    sizes[GROUPS] = given[0];
    sizes[CHASSIS] = count == 4 ? given[1] : 1;
    sizes[ROUTERS] = given[count - 2];
    sizes[NODES] = given[count - 1];
    return true;
}

static bool count_parts(const uint64_t sizes[SIZE_COUNT], Dragonfly *fly, FabricPlan *plan,
                        Error *error) {
    uint64_t nodes = 1;
    for (size_t i = 0; i < SIZE_COUNT; i++) {
        bool is_speed = i % 2;
        if (sizes[i] > NETWORK_MOST_NODES / (is_speed ? 1 : nodes))
            return is_speed ? FAIL_USAGE(error, "a dragonfly's link is at most 1,048,576 times as "
                                                "fast as a node's")
                            : network_fail_too_large(error);
        nodes *= is_speed ? 1 : sizes[i];
    }
    *fly = (Dragonfly){(uint32_t)sizes[GROUPS],
                       (uint32_t)sizes[CHASSIS],
                       (uint32_t)sizes[ROUTERS],
                       (uint32_t)sizes[NODES],
                       {1, (uint32_t)sizes[CHASSIS_SPEED], (uint32_t)sizes[GROUP_SPEED],
                        (uint32_t)sizes[GLOBAL_SPEED]}};
    const uint64_t cables[DRAGONFLY_LEVEL_COUNT] = {
        nodes, sizes[GROUPS] * sizes[CHASSIS] * pair_count(sizes[ROUTERS]),
        sizes[GROUPS] * sizes[ROUTERS] * pair_count(sizes[CHASSIS]), pair_count(sizes[GROUPS])};
    for (size_t level = 0; level < DRAGONFLY_LEVEL_COUNT; level++) {
        fly->first_cables[level] = (uint32_t)plan->cable_count;
        plan->cable_count += cables[level];
    }
    plan->node_count = (uint32_t)nodes;
    plan->switch_count = plan->node_count / fly->nodes;
    return fabric_check_size(nodes, plan->switch_count, plan->cable_count, error);
}

/* Lists one set of channel_in_set, whose members are the vertices first, first + step, ... */
static Cable *list_set(Cable *cable, const Dragonfly *fly, DragonflyLevel level, VertexId first,
                       uint32_t step, uint32_t members) {
    bool global = level == DRAGONFLY_GLOBAL_LINK;
    for (uint32_t high = 1; high < members; high++)
        for (uint32_t low = 0; low < high; low++)
            *cable++ = (Cable){{first + low * step + (global ? gateway_to(fly, high) : 0),
                                first + high * step + (global ? gateway_to(fly, low) : 0)},
                               (float)fly->capacities[level],
                               level};
    return cable;
}

static void list_cables(const Dragonfly *fly, const FabricPlan *plan) {
    Cable *cable = plan->cables;
    VertexId first = plan->node_count;
    uint32_t in_group = fly->chassis * fly->routers;
    for (NodeId node = 0; node < plan->node_count; node++)
        *cable++ = (Cable){{node, first + node / fly->nodes}};
    for (uint32_t router = 0; router < plan->switch_count; router += fly->routers)
        cable = list_set(cable, fly, DRAGONFLY_CHASSIS_LINK, first + router, 1, fly->routers);
    for (uint32_t group = 0; group < fly->groups; group++)
        for (uint32_t place = 0; place < fly->routers; place++)
            cable = list_set(cable, fly, DRAGONFLY_GROUP_LINK, first + group * in_group + place,
                             fly->routers, fly->chassis);
    list_set(cable, fly, DRAGONFLY_GLOBAL_LINK, first, in_group, fly->groups);
}

/* As "g2r4", or "g2c1r4" if a group has several chassis. */
static bool name_routers(Network *network, const Dragonfly *fly, Error *error) {
    for (uint32_t router = 0; router < network->switch_count; router++) {
        uint32_t chassis = router / fly->routers;
        ShortText name;
        snprintf(name.text, sizeof name.text, "g%u", chassis / fly->chassis);
        if (fly->chassis > 1)
            text_append(name.text, sizeof name.text, "c%u", chassis % fly->chassis);
        text_append(name.text, sizeof name.text, "r%u", router % fly->routers);
        if (!network_set_name(network, network->node_count + router, span_of(name.text), error))
            return false;
    }
    return true;
}

Network *dragonfly_build(Span text, uint32_t least_nodes, Error *error) {
    uint64_t sizes[SIZE_COUNT] = {1, 1, 1, 1, 1, 1, 1};
    if (!parse_sizes(text, least_nodes, sizes)) {
        error_set(error, ERROR_USAGE,
                  "'%.*s' is not a dragonfly. Give the groups, the routers in each and the nodes "
                  "on each, as in dragonfly:4x5x2 or, in quotes, 'dragonfly:4,2;1,1;5,1;2'",
                  SPAN_SHOWN(text));
        return NULL;
    }
    char spec[96] = "dragonfly";
    FabricPlan plan = {spec, .level_names = level_names};
    Dragonfly *fly = memory_new(1, sizeof *fly, error);
    if (fly && count_parts(sizes, fly, &plan, error))
        plan.cables = memory_new(plan.cable_count, sizeof(Cable), error);
    Network *network = NULL;
    if (plan.cables) {
        for (size_t i = 0; i < SIZE_COUNT; i++)
            text_append(spec, sizeof spec, "%c%u", ":,;,;,;"[i], (uint32_t)sizes[i]);
        list_cables(fly, &plan);
        network = fabric_new(&plan, error);
    }
    if (!network) {
        free(fly);
        return NULL;
    }
    fabric_set_router(network, (Router){next_channel, free, fly});
    text_append(network->title.text, sizeof network->title.text, "%s-node dragonfly",
                number_grouped(network->node_count).text);
    if (name_routers(network, fly, error))
        return network;
    network_release(network);
    return NULL;
}
