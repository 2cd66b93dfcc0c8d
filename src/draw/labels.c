#include "draw/labels.h"

#include "base/minmax.h"
#include "network/fabric.h"

#include <stdio.h>
#include <string.h>

enum { MOST_BITS_A_LINE = 4 };

static bool is_binary(const Network *network, NodeId node, LabelStyle style) {
    return style == LABELS_BINARY && network->is_hypercube && node < network->node_count;
}

ShortText label_bits(uint32_t number, uint32_t digits) {
    ShortText bits = {""};
    for (uint32_t i = 0; i < digits; i++)
        bits.text[i] = (number >> (digits - 1 - i)) & 1 ? '1' : '0';
    return bits;
}

bool label_is_name(const Network *network, NodeId node) {
    return network->names && node < network->node_count && network->names[node] &&
           network_is_fabric(network);
}

ShortText label_text(const Network *network, NodeId node, LabelStyle style) {
    if (is_binary(network, node, style))
        return label_bits(node, GREATER(network->dimensions, 1));
    ShortText name = {""};
    if (label_is_name(network, node))
        text_append(name.text, sizeof name.text, "%s", network->names[node]);
    else if (node < network->node_count)
        snprintf(name.text, sizeof name.text, "%u", node);
    else
        strcpy(name.text, "host");
    return name;
}

Label label_lines(const Network *network, NodeId node, LabelStyle style) {
    if (!is_binary(network, node, style) || network->dimensions <= MOST_BITS_A_LINE)
        return (Label){{label_text(network, node, style)}, 1};
    uint32_t low = (network->dimensions + 1) / 2;
    return (Label){{label_bits(node >> low, network->dimensions - low), label_bits(node, low)}, 2};
}

Point label_extent(const Network *network, LabelStyle style) {
    Label label = label_lines(network, network->node_count - 1, style);
    size_t longest = strlen(label.lines[label.count - 1].text);
    for (NodeId node = 0; network->names && node < network->node_count; node++)
        if (label_is_name(network, node))
            longest = GREATER(longest, LESSER(strlen(network->names[node]), sizeof(ShortText) - 1));
    return (Point){LABEL_DIGIT_WIDTH * (double)longest, LABEL_LINE_HEIGHT * label.count};
}
