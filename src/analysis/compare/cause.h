/* Finds why one run takes longer than another: whichever use of the ranks' time grew most. */
#ifndef SEECUBE_ANALYSIS_COMPARE_CAUSE_H
#define SEECUBE_ANALYSIS_COMPARE_CAUSE_H

#include "analysis/compare/measures.h"

typedef enum {
    CAUSE_NONE, /* neither run takes longer */
    CAUSE_CONTENTION,
    CAUSE_TRAFFIC,
    CAUSE_DISTANCE,
    CAUSE_COMPUTING,
    CAUSE_IMBALANCE,
    CAUSE_UNKNOWN,
    CAUSE_COUNT
} CompareCause;

/* "none", "contention" and so on. */
extern const char *const compare_cause_names[CAUSE_COUNT];

/* `*explained` gets the part of the difference that the cause accounts for, in nanoseconds. */
CompareCause compare_find_cause(const Measures *slow, const Measures *fast, double *explained);

#endif
