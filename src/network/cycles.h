/* Gray codes, and a hypercube split into edge-disjoint Hamiltonian cycles. */
#ifndef SEECUBE_NETWORK_CYCLES_H
#define SEECUBE_NETWORK_CYCLES_H

#include "network/network.h"

static inline uint32_t gray_encode(uint32_t position) {
    return position ^ (position >> 1);
}

uint32_t gray_decode(uint32_t code);

typedef struct {
    uint32_t count;  /* floor(d / 2) */
    uint32_t length; /* 2^d */
    NodeId *nodes;   /* cycle c, from node 0, is at nodes + c * length */
    NodeId *partner; /* for odd d, by node: the perfect matching that is left; else NULL */
} CubeCycles;

bool cycles_build(uint32_t dimensions, CubeCycles *cycles, Error *error);
void cycles_free(CubeCycles *cycles);

#endif
