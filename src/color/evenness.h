/* How far the heaviest traffic of a run stands above the rest. If it does not, there is no hot
 * spot, and nothing should get the hottest colour. */
#ifndef SEECUBE_COLOR_EVENNESS_H
#define SEECUBE_COLOR_EVENNESS_H

#include "index/index.h"

/* Of the totals that are above 0 at the end of the run. Both are 0 if there are none. */
typedef struct {
    double most, mean;
} FinalTotals;

/* The total of messages or bytes by which a parameter is judged, or PARAMETER_COUNT for none. */
ParameterId evenness_basis(ParameterId parameter);

/* It costs one seek. `basis` is a result of evenness_basis. */
bool final_totals_find(const Index *index, ParameterId basis, FinalTotals *totals, Error *error);

/* 1 if all totals are equal, falling to 0 where the highest is twice the mean. `other` is the
 * second side of a comparison, or zeroed. */
double evenness_of(FinalTotals one, FinalTotals other);

#endif
