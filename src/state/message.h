/* The phases that a message goes through, and counts of messages by size, by time in flight and by
 * pair of nodes. */
#ifndef SEECUBE_STATE_MESSAGE_H
#define SEECUBE_STATE_MESSAGE_H

#include "base/nanos.h"
#include "network/network.h"

typedef enum {
    PHASE_HELD,      /* sent, and waiting for its receive to be posted */
    PHASE_IN_FLIGHT, /* on the channels of its route */
    PHASE_QUEUED,    /* at its destination, and not yet received */
} Phase;

/* Bin 0 counts the value 0, and bin b the values from 2^(b-1) to 2^b - 1. */
enum { TALLY_BINS = 65 };

typedef struct {
    uint64_t sizes[TALLY_BINS];     /* bytes, of the messages sent so far */
    uint64_t latencies[TALLY_BINS]; /* nanoseconds, of the flights ended so far */
} MessageTally;

/* What one node has sent to another so far. */
typedef struct {
    NodeId from, to;
    uint64_t total_messages, total_bytes;
    double rate; /* bytes a second, during the window */
} Pair;

#endif
