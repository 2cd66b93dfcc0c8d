/* The quickest messages of a recorded run, by size and hops, and what they show about the links. A
 * message takes at least its lone time, and some have met no other. Private to src/predict. */
#ifndef SEECUBE_PREDICT_QUICKEST_H
#define SEECUBE_PREDICT_QUICKEST_H

#include "base/nanos.h"

#include <stdbool.h>

enum { QUICKEST_SIZES = 32, QUICKEST_HOPS = 8 };

typedef struct {
    double bytes, hops;
    double seconds; /* 0 if there is none */
} QuickMessage;

/* One for each doubling of the size and each number of hops. Zeroed, it is empty and ready. */
typedef struct {
    QuickMessage classes[QUICKEST_SIZES * QUICKEST_HOPS];
} QuickestMessages;

/* `hops` is at least 1. */
void quickest_add(QuickestMessages *quickest, uint64_t bytes, uint32_t hops, Nanos time);

/* The least burst with which links of this speed could have carried them. */
double quickest_burst(const QuickestMessages *quickest, double bandwidth);

/* In seconds. */
typedef struct {
    double of_byte, latency;
} LoneCost;

/* The cost that comes nearest to their times and exceeds none. The latency is of a whole route, or
 * with `per_hop` of each hop. It is zero if the messages are too much alike to tell. */
LoneCost quickest_cost(const QuickestMessages *quickest, bool per_hop);

#endif
