/* The order in which a run goes through the dimensions of a hypercube: 0, 1, 2 for recursive
 * doubling, and 2, 1, 0 for recursive halving or the merges of a bitonic sort. */
#ifndef SEECUBE_QUERY_DIMENSION_ORDER_H
#define SEECUBE_QUERY_DIMENSION_ORDER_H

#include "index/index.h"

enum { DIMENSION_ORDER_MOST = 10 };

/* Finds the order in which each dimension most often follows the one before it, in the successive
 * sends of a node and along routes. It reads only the first messages of a long run. Where the run
 * shows no order, and on any network but a hypercube that fits, the order is ascending. */
bool dimension_order_find(const Index *index, uint8_t order[DIMENSION_ORDER_MOST], Error *error);

#endif
