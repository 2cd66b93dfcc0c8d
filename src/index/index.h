/* An index holds what follows from a trace and a model: flights, checkpoints of the state, ranges
 * of values, and summaries over time. It is disposable. Any number of threads may read one. */
#ifndef SEECUBE_INDEX_INDEX_H
#define SEECUBE_INDEX_INDEX_H

#include "base/progress.h"
#include "flight/plan.h"
#include "state/distribution.h"
#include "state/parameter.h"
#include "trace/trace.h"

typedef struct Index Index;

/* Uses the index stored in the trace if it is of this version and model, and else builds one.
 * The trace and the model must outlive it. */
Index *index_open(const Trace *trace, const Model *model, const Progress *progress, Error *error);
void index_close(Index *index);

const Trace *index_trace(const Index *index);
const Model *index_model(const Index *index);

/* The link speed, and how the ends of the flights are known. */
const FlightBasis *index_flight_basis(const Index *index);

/* The same without building an index. */
bool index_find_flight_basis(const Trace *trace, const Model *model, const Progress *progress,
                             FlightBasis *basis, Error *error);

/* Differs between any two indexes that give different state, for caches of pictures. */
uint64_t index_fingerprint(const Index *index);

/* The index as bytes for trace_append_index. They are the same for the same trace and model. */
const void *index_image(const Index *index, size_t *size);

/* 1/100 of the model's range, and at least 1 ns or, while the trace grows, the above. */
Nanos index_default_window(const Index *index);

/* A moment worth opening on: one of the busiest, with traffic in the default window. */
Nanos index_telling_time(const Index *index);

/* Pairs have an index of their own, which the first question about them builds in a pass over the
 * whole trace. Whoever cannot wait asks only when they are ready, and prepares them on another
 * thread. After a failure or a cancel, a later call starts again. */
bool index_pairs_are_ready(const Index *index);
bool index_prepare_pairs(const Index *index, const Progress *progress, Error *error);

/* Whether a question about the parameter is answered without that wait. */
static inline bool index_can_answer(const Index *index, ParameterId parameter) {
    return parameter_get(parameter)->object != OBJECT_PAIR || index_pairs_are_ready(index);
}

bool index_distribution(const Index *index, ParameterId parameter, Distribution *distribution,
                        Error *error);

/* The same for values averaged over `window`; 0 is the default. A shorter one than that lets them
 * rise higher, so the distribution is stretched to the most that they then can be. */
bool index_distribution_over(const Index *index, ParameterId parameter, Nanos window,
                             Distribution *distribution, Error *error);

#endif
