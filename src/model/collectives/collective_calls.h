/* A trace's collective calls, grouped into instances: one call of each member of a communicator. */
#ifndef SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_CALLS_H
#define SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_CALLS_H

#include "base/progress.h"
#include "base/storage/scratch.h"
#include "trace/collective.h"
#include "trace/trace.h"

/* Operations whose work grows as the square of their members are modelled up to this size. */
enum { MOST_EXCHANGING_MEMBERS = 1 << 14 };

typedef struct {
    Nanos entry, exit; /* a non-blocking call lasts until it is completed */
    uint64_t bytes;
    uint64_t number;     /* among all the trace's `collective` states, from 0 */
    uint64_t last_share; /* from 1; 0 if it has none */
    uint64_t instance;   /* its position */
    Rank rank, root;
} CollectiveCall;

typedef struct {
    uint64_t bytes;
    uint64_t previous; /* of the same call, from 1 */
    Rank peer;
} CollectiveShare;

/* Where the members are unknown, as on an inter-communicator, each call is an instance alone. */
typedef struct {
    uint64_t first_call;
    uint64_t share_count;
    uint32_t size, finished; /* calls */
    uint32_t comm;
    CollectiveForm form;
    bool is_alone, has_bytes;
    bool is_mixed;     /* its members call different operations */
    bool has_messages; /* the trace holds the messages inside it */
} CollectiveInstance;

/* Zeroed, it is empty. */
typedef struct {
    const TraceInfo *info;
    Scratch instances; /* in the order of their first calls */
    Scratch calls, shares;
} CollectiveCalls;

/* With `stop_at_first`, it reads only until an instance has traffic to model. */
bool collective_calls_read(const Trace *trace, bool stop_at_first, const Progress *progress,
                           CollectiveCalls *calls, Error *error);
void collective_calls_free(CollectiveCalls *calls);

/* Picks out of consecutive events the few that bear on blocking collectives, so that the shares of
 * a trace can be sifted apart. Zeroed, it may be freed. */
typedef struct {
    uint32_t rank_count;
    bool *is_outside; /* by rank_number: it is known to be in no collective */
    Scratch events;
} CollectiveSieve;

/* False if the trace may have non-blocking collectives, which depend on all of a rank's waits. */
bool collective_sieve_suits(const TraceInfo *info);
bool collective_sieve_init(CollectiveSieve *sieve, const TraceInfo *info, Error *error);
bool collective_sieve_add(CollectiveSieve *sieve, const Event *events, size_t count, Error *error);
void collective_sieve_free(CollectiveSieve *sieve);

/* As collective_calls_read, from what sieves have picked out of all the trace's events. */
bool collective_calls_of_sifted(const TraceInfo *info, const Scratch *events,
                                const Progress *progress, CollectiveCalls *calls, Error *error);

static inline size_t collective_instance_count(const CollectiveCalls *calls) {
    return calls->instances.size / sizeof(CollectiveInstance);
}

static inline CollectiveInstance *collective_instance_at(const CollectiveCalls *calls, size_t at) {
    return (CollectiveInstance *)calls->instances.bytes + at;
}

/* The instance's calls, in the communicator's order. */
static inline CollectiveCall *collective_members(const CollectiveCalls *calls,
                                                 const CollectiveInstance *instance) {
    return (CollectiveCall *)calls->calls.bytes + instance->first_call;
}

/* NULL for 0. */
static inline const CollectiveShare *collective_share(const CollectiveCalls *calls,
                                                      uint64_t number) {
    return number ? (const CollectiveShare *)calls->shares.bytes + (number - 1) : NULL;
}

/* Whether the trace tells enough to model the instance, and does not hold its messages already. */
bool collective_has_traffic(const CollectiveInstance *instance);

/* Whether it has such traffic, or is known to have none. */
bool collective_is_accounted_for(const CollectiveCalls *calls, const CollectiveInstance *instance);

#endif
