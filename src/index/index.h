/* An index holds what follows from a trace and a model: flights, checkpoints of the state, ranges
 * of values, and summaries over time. It can always be built again. Threads may share one. */
#ifndef SEECUBE_INDEX_INDEX_H
#define SEECUBE_INDEX_INDEX_H

#include "base/progress.h"
#include "flight/plan.h"
#include "index/result_kind.h"
#include "state/distribution.h"
#include "state/parameter.h"
#include "trace/trace.h"

typedef struct Index Index;

/* Uses the index stored in the trace if it is of this version and model, and else builds one.
 * The trace and the model must outlive it. */
Index *index_open(const Trace *trace, const Model *model, const Progress *progress, Error *error);

/* The same for one who only analyses the model's range. Where the stored index differs from the
 * model only in the range or the filter, this makes an excerpt of it, which costs what the range
 * holds. An excerpt has the ranks' activities within the range, and the selected messages until
 * their flights end. It has no regions, and its distributions are not fit for colour scales. */
Index *index_open_excerpt(const Trace *trace, const Model *model, const Progress *progress,
                          Error *error);
void index_close(Index *index);

const Trace *index_trace(const Index *index);
const Model *index_model(const Index *index);

/* Whether any rank is in the activity at any time of the whole trace. */
bool index_shows_activity(const Index *index, Activity activity);

/* The bits of collectives_accounted_for, which the index owns, or NULL if it modelled none. */
bool index_accounted_collectives(const Index *index, const uint8_t **bits, Error *error);

/* The link speed, and how the ends of the flights are known. */
const FlightBasis *index_flight_basis(const Index *index);

/* Finds the same without building an index. */
bool index_find_flight_basis(const Trace *trace, const Model *model, const Progress *progress,
                             FlightBasis *basis, Error *error);

/* Differs between any two indexes that give different state, for caches of pictures. */
uint64_t index_fingerprint(const Index *index);

/* The index's own bytes. The same trace and model give the same bytes. */
const void *index_bytes(const Index *index, size_t *size);

/* In nanoseconds; see default_window_of. */
Nanos index_default_window(const Index *index);

/* The most congested moment: the sample with the highest product of total load and peak load. */
Nanos index_busiest_time(const Index *index);

/* Pairs of nodes have an index of their own, which the first query about them builds in a pass over
 * the whole trace. A caller that must not block queries them only when they are ready, and prepares
 * them on another thread. After a failure or a cancel, a later call starts again. */
bool index_pairs_are_ready(const Index *index);
bool index_prepare_pairs(const Index *index, const Progress *progress, Error *error);

/* Whether a question about the parameter is answered without that wait. */
static inline bool index_can_answer(const Index *index, ParameterId parameter) {
    return parameter_get(parameter)->object != OBJECT_PAIR || index_pairs_are_ready(index);
}

/* NULL until one has been kept. */
const void *index_result(const Index *index, ResultKind kind);

/* Takes ownership of `result`, and returns what is kept: another thread's, if that came first. */
const void *index_keep_result(const Index *index, ResultKind kind, void *result,
                              void (*release)(void *result));

bool index_distribution(const Index *index, ParameterId parameter, Distribution *distribution,
                        Error *error);

/* The same for values averaged over `window`, where 0 means the default. Over a shorter window
 * values can peak higher, so the distribution is stretched to the highest that they can reach. */
bool index_distribution_over(const Index *index, ParameterId parameter, Nanos window,
                             Distribution *distribution, Error *error);

#endif
