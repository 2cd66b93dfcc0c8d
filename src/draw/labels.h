/* How nodes are named and ordered in a picture. */
#ifndef SEECUBE_DRAW_LABELS_H
#define SEECUBE_DRAW_LABELS_H

#include "draw/geometry.h"
#include "network/network.h"

typedef enum { LABELS_DECIMAL, LABELS_BINARY, LABELS_NONE } LabelStyle;
typedef enum { ORDER_NATURAL, ORDER_GRAY } NodeOrder;

/* Only a hypercube has a Gray order. */
static inline bool order_is_gray(NodeOrder order, const Network *network) {
    return order == ORDER_GRAY && network->is_hypercube;
}

/* The lowest `digits` bits of a number, the highest first. */
ShortText label_bits(uint32_t number, uint32_t digits);

/* Whether a node is known by its host's name. Those of a cube, a torus or a mesh never are. */
bool label_is_name(const Network *network, NodeId node);

/* "13", "1101", "node07" or, for the front end, "host". Only a hypercube has binary names. */
ShortText label_text(const Network *network, NodeId node, LabelStyle style);

/* The name as it is written on a node, where a long binary name takes two lines. */
typedef struct {
    ShortText lines[2];
    unsigned count;
} Label;

Label label_lines(const Network *network, NodeId node, LabelStyle style);

#define LABEL_DIGIT_WIDTH 0.64 /* ems, at most */
#define LABEL_LINE_HEIGHT 1.05

/* The width and height, in ems, of the longest label of a network. */
Point label_extent(const Network *network, LabelStyle style);

#endif
