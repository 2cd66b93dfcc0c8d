/* Measures what contention cost. A flight that took longer than it would have alone is put down to
 * contention only as far as sharing its channels explains that. A wait then counts by how much
 * sooner it would have ended, had none of its messages been delayed. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_CONTENTION_H
#define SEECUBE_ANALYSIS_WAITS_CONTENTION_H

#include "analysis/waits/intervals.h"

bool contention_measure(const WaitIntervals *intervals, const Progress *progress,
                        Contention *contention, Error *error);

#endif
