/* An allocation: the nodes that a job has, with a slot for each rank that they hold. They are
 * numbered from 0 in the order of their NodeIds. A *mapping* is an array that gives each rank such
 * a number, and fills every slot. */
#ifndef SEECUBE_PLACE_ALLOCATION_H
#define SEECUBE_PLACE_ALLOCATION_H

#include "network/placement.h"

#include <stdlib.h>

enum { ALLOCATION_MOST_NEAR = 32, ALLOCATION_AXES = 8 };

#define UNMAPPED UINT32_MAX

/* It owns its arrays, borrows the network, and does not change once it is made. */
typedef struct {
    const Network *network;
    uint32_t node_count, slot_count;
    NodeId *ids;
    uint32_t *first_slot; /* node n has the slots first_slot[n] up to first_slot[n + 1] */
    uint32_t *present;    /* the mapping that it was made from */

    /* Some of the other nodes that are the fewest hops away: ALLOCATION_MOST_NEAR entries a node.
     */
    uint32_t *near, *near_count;

    /* For distances on a torus or a mesh. A period is too long to matter on a mesh. */
    int32_t (*coordinates)[ALLOCATION_AXES];
    int32_t periods[ALLOCATION_AXES];

    /* For those on other networks. The nodes of one switch have the same anchor. */
    uint32_t *anchors, anchor_count;
    float *to_anchor; /* by node */
    float *between;   /* by pair of anchors; NULL if there are too many */
} Allocation;

/* Free it also after a failure. */
bool allocation_build(const Placement *placement, Allocation *allocation, Error *error);
void allocation_free(Allocation *allocation);

static inline uint32_t allocation_slots(const Allocation *self, uint32_t node) {
    return self->first_slot[node + 1] - self->first_slot[node];
}

static inline const uint32_t *allocation_near(const Allocation *self, uint32_t node) {
    return self->near + (size_t)node * ALLOCATION_MOST_NEAR;
}

/* The distance by following the routes. Use allocation_distance. */
float allocation_measure(const Allocation *self, uint32_t one, uint32_t other);

/* The hops between two nodes, where a link of half the speed counts as two. It is symmetric. */
static inline float allocation_distance(const Allocation *self, uint32_t one, uint32_t other) {
    if (self->network->is_hypercube)
        return (float)__builtin_popcount(self->ids[one] ^ self->ids[other]);
    if (self->coordinates) {
        int32_t hops = 0;
        for (size_t axis = 0; axis < self->network->dimensions; axis++) {
            int32_t direct = abs(self->coordinates[one][axis] - self->coordinates[other][axis]);
            int32_t around = self->periods[axis] - direct;
            hops += direct < around ? direct : around;
        }
        return (float)hops;
    }
    if (one == other)
        return 0;
    if (!self->between)
        return allocation_measure(self, one, other);
    return self->to_anchor[one] + self->to_anchor[other] +
           self->between[(size_t)self->anchors[one] * self->anchor_count + self->anchors[other]];
}

#endif
