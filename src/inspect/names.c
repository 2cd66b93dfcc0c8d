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

ShortText inspect_name(const Model *model, const Target *target) {
    const Network *network = model->placement.network;
    ShortText text = {""};
    switch (target->kind) {
    case TARGET_NODE:
        if (target->node == network->node_count)
            return (ShortText){"Host"};
        text_append(text.text, sizeof text.text, "Node %" PRIu32, target->node);
        break;
    case TARGET_CHANNEL:
        return inspect_ends_text("Channel ", (Rank)network_channel_from(network, target->channel),
                                 (Rank)network_channel_to(network, target->channel));
    case TARGET_PAIR:
        return inspect_ends_text("Pair ", (Rank)target->node, (Rank)target->peer);
    case TARGET_MESSAGE:
        return inspect_ends_text("Message ", target->flight.message.source,
                                 target->flight.message.destination);
    case TARGET_NONE:
        break;
    }
    return text;
}
