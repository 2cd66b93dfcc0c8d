/* What the analysis of waits knows of the trace as a whole, and shares among the threads that work
 * on its stretches. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_FACTS_H
#define SEECUBE_ANALYSIS_WAITS_FACTS_H

#include "analysis/run_span.h"
#include "analysis/waits/gather/collective_counts.h"
#include "model/collectives/unseen_calls.h"

#include <pthread.h>
#include <stdatomic.h>

/* It borrows the index, the model and the info. */
typedef struct {
    const Index *index;
    const Model *model;
    const TraceInfo *info;
    RunSpan span;
    CallName *names;
    uint64_t checkpoint_events; /* the mean distance between rank checkpoints */
    bool has_probes, has_polls; /* the trace names blocking probes, and those that do not block */
    bool has_receive_starts;    /* it names MPI_Irecv or the like */
    bool has_nonblocking;       /* it names non-blocking collectives, */
    bool has_requests;          /* and ties each to a request */
    bool is_indivisible;        /* no wait can be explained without all of the events */
    bool measures_contention;
    CollectiveCounts collectives;

    /* Private: these are found only when they are first needed. */
    pthread_mutex_t lock;
    _Atomic uint64_t rendezvous_plus_one;
    _Atomic Nanos *last_receives; /* by block of messages: 2 + that time, or 1 if there is none */
} WaitFacts;

/* The caller frees it even on failure. */
bool wait_facts_find(const Index *index, const Progress *progress, WaitFacts *facts, Error *error);
void wait_facts_free(WaitFacts *facts);

/* As in Protocol. If the index does not have it, the first call reads the whole trace. */
bool wait_facts_rendezvous_bytes(WaitFacts *facts, const Progress *progress, uint64_t *bytes,
                                 Error *error);

typedef bool (*MessageVisitor)(void *context, const Message *message, Error *error);

/* Visits the messages that are sent by `time` and received after it. */
bool wait_facts_visit_under_way(WaitFacts *facts, MessageReader *reader, Nanos time,
                                MessageVisitor visit, void *context, Error *error);

#endif
