/* The names of ranks and of objects that can be selected. */
#include "inspect/inspect.h"

#include <inttypes.h>

ShortText inspect_rank_text(Rank rank) {
    ShortText text = {""};
    if (rank >= 0)
        text_append(text.text, sizeof text.text, "%" PRId32, rank);
    else
        text_append(text.text, sizeof text.text, "%s", rank == RANK_FRONT_END ? "host" : "?");
    return text;
}

ShortText inspect_ends_text(const char *what, Rank from, Rank to) {
    ShortText text = {""};
    text_append(text.text, sizeof text.text, "%s%s → %s", what, inspect_rank_text(from).text,
                inspect_rank_text(to).text);
    return text;
}

TargetName inspect_name(const Model *model, const Target *target) {
    const Network *network = model->placement.network;
    TargetName name = {""};
    switch (target->kind) {
    case TARGET_NODE:
        if (target->node >= network->node_count)
            return (TargetName){"Host"};
        text_append(name.text, sizeof name.text, "%s %s",
                    network->names && network->names[target->node] ? "Host" : "Node",
                    network_name(network, target->node).text);
        break;
    case TARGET_CHANNEL:
        text_append(name.text, sizeof name.text, "Channel %s → %s",
                    network_name(network, network_channel_from(network, target->channel)).text,
                    network_name(network, network_channel_to(network, target->channel)).text);
        break;
    case TARGET_PAIR:
        text_append(name.text, sizeof name.text, "Pair %s → %s",
                    network_name(network, target->node).text,
                    network_name(network, target->peer).text);
        break;
    case TARGET_MESSAGE:
        text_append(name.text, sizeof name.text, "%s",
                    inspect_ends_text("Message ", target->flight.message.source,
                                      target->flight.message.destination)
                        .text);
        break;
    case TARGET_NONE:
        break;
    }
    return name;
}
