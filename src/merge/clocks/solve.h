/* Weighted least squares over differences: finds the values that best fit "b less a is d". */
#ifndef SEECUBE_MERGE_CLOCKS_SOLVE_H
#define SEECUBE_MERGE_CLOCKS_SOLVE_H

#include "base/progress.h"
#include "base/scratch.h"

typedef struct {
    uint32_t a, b;
    int64_t difference;
    double weight; /* above 0 */
} Relation;

/* `store` holds Relations between values numbered below `count`. Those that are tied to one
 * another form a group, whose lowest number is put in `groups` and has the value 0. */
bool solve_differences(const Scratch *store, uint32_t count, int64_t *values, uint32_t *groups,
                       const Progress *progress, Error *error);

/* The median of up to about a thousand numbers, taken evenly from all that are offered.
 * Zeroed, it is empty and ready. */
typedef struct {
    double kept[1024];
    size_t count;
    uint64_t offered;
    unsigned thinning; /* one in two to this power is kept */
} Median;

void median_offer(Median *median, double value);

/* Empties it, more cheaply than zeroing does. */
void median_clear(Median *median);

/* 0 if none was offered. */
double median_value(Median *median);

#endif
