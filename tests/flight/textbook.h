/* Max-min fair rates by the textbook, with no shortcut, as a check on the product's. */
#ifndef SEECUBE_TESTS_FLIGHT_TEXTBOOK_H
#define SEECUBE_TESTS_FLIGHT_TEXTBOOK_H

#include "network/network.h"

/* Times are nanoseconds, and rates bytes in one. */
typedef struct {
    NodeId from, to;
    bool moves;
    double bytes_left, rate;
} Transfer;

/* Sets the rates of those that move, and returns how long it is until the first is through:
 * HUGE_VAL if none moves. */
double textbook_share(const Network *network, double speed, Transfer *transfers, size_t count);

/* Lets time pass. One that is through has `bytes_left` 0 and no longer moves. */
void textbook_advance(Transfer *transfers, size_t count, double time);

#endif
