/* Weighted least squares over differences: finds the values that best fit "b - a = difference". */
#ifndef SEECUBE_MERGE_CLOCKS_FIT_SOLVE_H
#define SEECUBE_MERGE_CLOCKS_FIT_SOLVE_H

#include "base/progress.h"
#include "base/storage/scratch.h"

typedef struct {
    uint32_t a, b;
    int64_t difference;
    double weight; /* 0 if it says nothing */
} Relation;

/* Appends a relation to a store, unless its weight is 0. */
bool relations_add(Scratch *store, Relation relation, Error *error);

/* `store` holds Relations between values numbered below `count`. Those that are tied to one
 * another form a group, whose lowest number is put in `groups` and has the value 0. */
bool solve_differences(const Scratch *store, uint32_t count, int64_t *values, uint32_t *groups,
                       const Progress *progress, Error *error);

#endif
