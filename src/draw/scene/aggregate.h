/* For the painter: chooses which object a shape shows when it stands for many. Such an aggregate
 * shows the member with the greatest value, and of equal ones the lowest number. For a category it
 * shows the majority. */
#ifndef SEECUBE_DRAW_SCENE_AGGREGATE_H
#define SEECUBE_DRAW_SCENE_AGGREGATE_H

#include "draw/scene/scene.h"

static inline bool layer_is_aggregated(const Layer *layer) {
    return layer->member_count != layer->count;
}

/* Searches all members of a shape. `values` is indexed by object. */
uint32_t aggregate_shown(const Layer *layer, size_t shape, bool category, const double *values);

/* The same for any layer, with no search where each shape has one member. */
static inline uint32_t layer_shown(const Layer *layer, size_t shape, bool category,
                                   const double *values) {
    return layer_is_aggregated(layer) ? aggregate_shown(layer, shape, category, values)
                                      : layer->members[shape];
}

/* Gives the same answer for all shapes at once, but visits only the busy objects. With a tenth of a
 * 16-cube busy, painting takes a third fewer instructions than with a search. It starts zeroed. */
typedef struct {
    uint32_t *shape_of; /* by object: its shape + 1, or 0 if it is not visible */
    uint32_t *shown;    /* by shape: the object that it shows */
    double *peaks;      /* by shape: that object's value */
    size_t object_capacity, shown_capacity, peak_capacity;
} Reduction;

bool reduction_prepare(Reduction *reduction, const Layer *layer, size_t object_count, Error *error);
void reduction_free(Reduction *reduction);

/* Returns `shown`, which is valid until the next call. An idle shape shows any of its members. The
 * values must not be categories. */
const uint32_t *reduction_run(Reduction *reduction, const Layer *layer, const double *values,
                              const uint32_t *busy, size_t busy_count);

#endif
