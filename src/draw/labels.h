/* How nodes are named and ordered in a picture. */
#ifndef SEECUBE_DRAW_LABELS_H
#define SEECUBE_DRAW_LABELS_H

#include "network/network.h"

typedef enum { LABELS_DECIMAL, LABELS_BINARY, LABELS_NONE } LabelStyle;
typedef enum { ORDER_NATURAL, ORDER_GRAY } NodeOrder;

/* The lowest `digits` bits of a number, the highest first. */
ShortText label_bits(uint32_t number, uint32_t digits);

/* "13", "1101" or "host". Only a hypercube has binary names. */
ShortText label_text(const Network *network, NodeId node, LabelStyle style);

/* The same as it is written on a node, where a long binary name takes two lines. */
typedef struct {
    ShortText lines[2];
    unsigned count;
} Label;

Label label_lines(const Network *network, NodeId node, LabelStyle style);

#define LABEL_DIGIT_WIDTH 0.64 /* ems, at most */
#define LABEL_LINE_HEIGHT 1.05

/* The room in ems that the longest label of a network takes. */
typedef struct {
    double width, height;
} LabelExtent;

LabelExtent label_extent(const Network *network, LabelStyle style);

#endif
