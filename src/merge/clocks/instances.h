/* The collective operations of a trace, as constraints on clocks: some members cannot leave an
 * operation before others have entered it. A call is of one rank; an instance crosses ranks.
 */
#ifndef SEECUBE_MERGE_CLOCKS_INSTANCES_H
#define SEECUBE_MERGE_CLOCKS_INSTANCES_H

#include "merge/clocks/times.h"
#include "merge/runner.h"
#include "trace/info.h"

/* One rank's call of a collective. */
typedef struct {
    uint32_t entry, exit; /* records; `exit` is NOWHERE if the stream ends first */
    uint32_t instance;
    uint32_t next;      /* the next call of the instance, or NOWHERE */
    uint32_t next_open; /* for the logical clock: the call of another thread that ends next */
    bool is_source;     /* the dependent members must wait for this one to enter */
    bool is_dependent;  /* it cannot leave until every source has entered */
} InstanceCall;

/* The calls that make up one collective operation. */
typedef struct {
    uint32_t first;      /* its first call */
    uint32_t anchor;     /* the call of its root, or else the first */
    uint32_t size;       /* its number of calls */
    bool constrains;     /* false if it says nothing about clocks, or was found to be wrong */
    bool doubtful;       /* the members of its communicator differ in their sequences of calls */
    Nanos shortest_call; /* the least time that a dependent member spends in it */

    /* For the logical clock. */
    uint32_t missing; /* the first source that may not have entered yet */
    uint32_t waiter;  /* the first stream that waits to leave */
    Nanos last_entry, first_exit;
} Instance;

/* Zeroed, it is empty. */
typedef struct {
    InstanceCall *calls; /* in the order of their records */
    Instance *items;
    uint32_t call_count, count;
    Scratch call_store, store; /* hold the two arrays */
} Instances;

/* Fills `instances`, and links the entry of each call in `streams` to its InstanceCall. */
bool instances_find(PassRunner *runner, const TraceInfo *info, Streams *streams,
                    Instances *instances, Error *error);
void instances_free(Instances *instances);

/* How long before the last source enters the first dependent member leaves; 0 if none does. */
Nanos instance_violation(const Instances *instances, const Instance *instance, RecordTimes times);

#endif
