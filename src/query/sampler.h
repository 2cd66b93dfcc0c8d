/* A sampler gives the value of every parameter at one time. It holds two cursors, one at each end
 * of the window. An index may have any number of samplers; each belongs to one thread at a time. */
#ifndef SEECUBE_QUERY_SAMPLER_H
#define SEECUBE_QUERY_SAMPLER_H

#include "query/flights.h"

typedef struct Sampler Sampler;

/* The index must outlive it. Seek before asking anything. */
Sampler *sampler_new(const Index *index, Error *error);
void sampler_free(Sampler *sampler);

/* Goes to any time, in either direction; `window` is above 0. A short step forward costs only the
 * events passed, and no seek costs more than loading a checkpoint and replaying from it. */
bool sampler_seek(Sampler *sampler, Nanos time, Nanos window, Error *error);

const Index *sampler_index(const Sampler *sampler);
Nanos sampler_time(const Sampler *sampler);
Nanos sampler_window(const Sampler *sampler);

/* The sampler owns what the calls below return, which is valid until its next seek. */

typedef struct {
    const double *values; /* by ChannelId, or by NodeId with the front end at node_count */
    uint32_t count;
    const uint32_t *active; /* the objects whose value is not 0 (for a category: not NAN) */
    uint32_t active_count;
} Values;

/* A node or channel parameter of every object. Asking again before the next seek is free. */
bool sampler_values(Sampler *sampler, ParameterId parameter, Values *values, Error *error);

typedef struct {
    double real;
    int64_t whole; /* exact, or for a mean time rounded; 0 if windowed or without a value */
} Value;

/* A node or channel parameter of one object. */
Value sampler_value(Sampler *sampler, ParameterId parameter, uint32_t object);

/* The pairs of nodes with traffic so far, sorted by from and to; the front end has none. The first
 * call on an index builds its index of pairs. */
bool sampler_pairs(Sampler *sampler, const Pair **pairs, size_t *count, Error *error);
double pair_value(const Pair *pair, ParameterId parameter);
Value pair_exact_value(const Pair *pair, ParameterId parameter);

/* The messages in flight now, in send order. */
bool sampler_flights(Sampler *sampler, const Flight **flights, size_t *count, Error *error);

/* The same with those that are held, or queued for a receive to come. Each of the two calls
 * overwrites the other's result. */
bool sampler_messages(Sampler *sampler, const Flight **flights, size_t *count, Error *error);

/* One rank's activity, and its open regions, outermost first. The front end may be asked too. */
Activity sampler_rank_activity(Sampler *sampler, Rank rank);
bool sampler_rank_regions(Sampler *sampler, Rank rank, const NameId **regions, size_t *count,
                          Error *error);

const MessageTally *sampler_tally(Sampler *sampler);

#endif
