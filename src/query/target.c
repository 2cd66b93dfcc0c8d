#include "query/target.h"

bool target_concerns(const Target *target, const Placement *placement, const Message *message) {
    if (target->kind == TARGET_CHANNEL)
        return route_crosses(placement_route(placement, message->source, message->destination),
                             target->channel);
    NodeId from = placement_node(placement, message->source);
    NodeId to = placement_node(placement, message->destination);
    if (target->kind == TARGET_NODE)
        return from == target->node || to == target->node;
    return target->kind == TARGET_PAIR && from == target->node && to == target->peer;
}
