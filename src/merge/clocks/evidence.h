/* What the traffic shows of the clocks, gathered from all processes for the leader to fit.
 *
 * A message is a point (time of send, time of receive) that the line between the two clocks must
 * pass under. So is an entry into a collective with an exit that must follow it. Only the lower
 * convex hull of the points in one direction matters, so each process sends just the hulls of the
 * messages to its streams, which are small. Collective calls are sent one by one. */
#ifndef SEECUBE_MERGE_CLOCKS_EVIDENCE_H
#define SEECUBE_MERGE_CLOCKS_EVIDENCE_H

#include "merge/clocks/instances.h"

typedef struct {
    Nanos before, after; /* the times of a send or an entry, and of what follows */
    Nanos awaited;       /* for how long the receiver had waited for this sender alone; NANOS_LIMIT
                            for an arrival */
    uint64_t arrived;    /* the bytes of an arrival, plus 1; or 0 */
    uint32_t from, to;   /* streams */
    uint32_t record;     /* of `before`, in the process of its stream */
} ClockPoint;

/* The messages from one stream to another. */
typedef struct {
    uint32_t from, to;
    uint32_t samples; /* those that have an end */
    uint32_t suspect; /* whether any match is */
} PairTraffic;

/* A call of an instance that constrains clocks. */
typedef struct {
    Nanos entry, exit; /* the second only if it is dependent */
    uint32_t stream, record, instance;
    uint32_t next; /* the next call of the instance, or NOWHERE */
    bool is_source, is_dependent;
} TimedCall;

typedef struct {
    uint32_t first, anchor; /* TimedCalls; both are NOWHERE if the instance constrains nothing */
} TimedInstance;

/* Whole only in the leader. It owns its stores. Zeroed, it is empty. */
typedef struct {
    const ClockPoint *points; /* by destination, then by source, then in the order of the hull */
    const PairTraffic *pairs; /* in the same order */
    TimedCall *calls;         /* in the order of their streams and records */
    TimedInstance *instances;
    size_t point_count, pair_count;
    uint32_t call_count;
    Nanos worst_instance; /* the most by which a collective runs backwards */
    Scratch point_store, pair_store, call_store, instance_store;
} ClockEvidence;

/* Replaces what it held. The matches have their headers if the trace has arrivals. */
bool clock_evidence_gather(PassRunner *runner, const Matches *matches, const Instances *instances,
                           ClockEvidence *evidence, Error *error);
void clock_evidence_free(ClockEvidence *evidence);

/* Adds a point to a hull, which is at the end of `store` and has `*size` points. They must come in
 * the order of `before`. Both times rise strictly along the hull. */
bool hull_extend(Scratch *store, uint32_t *size, const ClockPoint *point, Error *error);

#endif
