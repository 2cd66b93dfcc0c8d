/* For the painter: which of its objects a shape shows. A crowd shows its greatest value, with the
 * lowest number among equals, or else the category of its majority. */
#ifndef SEECUBE_DRAW_SCENE_AGGREGATE_H
#define SEECUBE_DRAW_SCENE_AGGREGATE_H

#include "draw/scene/scene.h"

static inline bool layer_has_crowds(const Layer *layer) {
    return layer->member_count != layer->count;
}

uint32_t crowd_leader(const Layer *layer, size_t shape, bool category, const double *values);

static inline uint32_t layer_shown(const Layer *layer, size_t shape, bool category,
                                   const double *values) {
    return layer_has_crowds(layer) ? crowd_leader(layer, shape, category, values)
                                   : layer->members[shape];
}

/* Finds the leaders of all crowds from the few objects that are busy. Zeroed, it is ready. */
typedef struct {
    uint32_t *crowd_of; /* by object: its shape + 1, or 0 */
    uint32_t *leaders;  /* by shape */
    double *peaks;      /* by shape: its leader's value */
    size_t object_capacity, leader_capacity, peak_capacity;
} Poll;

bool poll_prepare(Poll *poll, const Layer *layer, size_t object_count, Error *error);
void poll_free(Poll *poll);

/* By shape, and valid until the next call: the leader, or any member of a crowd that is idle. The
 * values are not categories. */
const uint32_t *poll_leaders(Poll *poll, const Layer *layer, const double *values,
                             const uint32_t *busy, size_t busy_count);

#endif
