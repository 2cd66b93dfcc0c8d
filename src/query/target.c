#include "query/target.h"

Target target_of_pair(const Placement *placement, uint32_t from, uint32_t to) {
    if (!pairs_are_ranks(placement))
        return (Target){TARGET_PAIR, from, to};
    return (Target){TARGET_PAIR,      placement->node_of[from], placement->node_of[to],
                    .of_ranks = true, .source = (Rank)from,     .destination = (Rank)to};
}

bool target_concerns(const Target *target, const Placement *placement, const Message *message) {
    if (target->kind == TARGET_CHANNEL)
        return route_crosses(placement_route(placement, message->source, message->destination),
                             target->channel);
    if (target->kind == TARGET_PAIR && target->of_ranks)
        return message->source == target->source && message->destination == target->destination;
    NodeId from = placement_node(placement, message->source);
    NodeId to = placement_node(placement, message->destination);
    if (target->kind == TARGET_NODE)
        return from == target->node || to == target->node;
    return target->kind == TARGET_PAIR && from == target->node && to == target->peer;
}
