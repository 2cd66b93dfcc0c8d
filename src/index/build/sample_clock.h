/* When the state is sampled for its distributions: every half window, so that any burst up to that
 * long lies wholly in one sample. */
#ifndef SEECUBE_INDEX_BUILD_SAMPLE_CLOCK_H
#define SEECUBE_INDEX_BUILD_SAMPLE_CLOCK_H

#include "state/distribution.h"

enum { SAMPLES_PER_TOTAL = 50 }; /* totals only grow, so a few samples give their distribution */

typedef struct {
    Nanos time; /* of the next sample; NANOS_NEVER after the last */
    Nanos window, end;
    uint32_t number;
} SampleClock;

static inline SampleClock sample_clock_of(const Model *model) {
    return (SampleClock){model->range.from, default_window_of(model, false), model->range.to};
}

static inline bool sample_clock_is_last(const SampleClock *clock) {
    return clock->time >= clock->end;
}

static inline bool sample_clock_takes_totals(const SampleClock *clock) {
    return sample_clock_is_last(clock) ||
           (clock->number + 1) % SAMPLES_PER_TOTAL == SAMPLES_PER_TOTAL / 2;
}

static inline void sample_clock_advance(SampleClock *clock) {
    Nanos step = ++clock->number % 2 ? clock->window / 2 : clock->window - clock->window / 2;
    clock->time =
        sample_clock_is_last(clock) ? NANOS_NEVER : LESSER(clock->time + step, clock->end);
}

#endif
