/* The collective operations of a trace, as constraints on clocks: some members cannot leave an
 * operation before others have entered it. A call is of one rank, and so of one process. An
 * instance crosses ranks, and all processes have all of them. */
#ifndef SEECUBE_MERGE_CLOCKS_INSTANCES_H
#define SEECUBE_MERGE_CLOCKS_INSTANCES_H

#include "merge/clocks/times.h"
#include "trace/info.h"

/* One rank's call of a collective. */
typedef struct {
    uint32_t entry, exit; /* records; `exit` is NOWHERE if the stream ends first */
    uint32_t instance;
    uint32_t next;      /* this process's next call of the instance, or NOWHERE */
    uint32_t next_open; /* for the logical clock: the call of another thread that ends next */
    bool is_source;     /* the dependent members must wait for this one to enter */
    bool is_dependent;  /* it cannot leave until every source has entered */
} InstanceCall;

/* The calls that make up one collective operation. */
typedef struct {
    uint32_t first;                /* its first call in this process, or NOWHERE */
    uint32_t anchor;               /* the stream of its root, or else of its first call */
    uint32_t sources, own_sources; /* how many of its calls are sources: all, and this process's */
    bool constrains;     /* false if it says nothing about clocks, or was found to be wrong */
    bool doubtful;       /* the members of its communicator differ in their sequences of calls */
    Nanos shortest_call; /* the least time that a dependent member spends in it */

    /* For the logical clock. */
    uint32_t missing, own_missing; /* how many of those sources have not entered */
    uint32_t waiter;               /* the first stream that waits to leave */
    Nanos last_entry, first_exit;
} Instance;

/* Zeroed, it is empty. */
typedef struct {
    InstanceCall *calls; /* in the order of their records */
    Instance *items;
    uint32_t call_count, count;
    uint64_t total_calls;      /* of all processes */
    Scratch call_store, store; /* hold the two arrays */
} Instances;

/* Fills `instances`, and links the entry of each call in `streams` to its InstanceCall.
 * `merged_names` gives, by name, a number on which all processes agree. */
bool instances_find(PassRunner *runner, const TraceInfo *info, const NameId *merged_names,
                    Streams *streams, Instances *instances, Error *error);
void instances_free(Instances *instances);

/* The instances that some dependent member leaves before the last source has entered. */
typedef struct {
    uint64_t count, doubtful; /* the second are among the first */
    Nanos worst;              /* the most by which any does */
} EarlyInstances;

bool instances_check(PassRunner *runner, const Instances *instances, RecordTimes times,
                     EarlyInstances *early, Error *error);

#endif
