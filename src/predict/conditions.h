/* The network on which a program runs, and what a message costs there. Private to src/predict. */
#ifndef SEECUBE_PREDICT_CONDITIONS_H
#define SEECUBE_PREDICT_CONDITIONS_H

#include "predict/predict.h"
#include "predict/program.h"

/* All that can be fitted to a recorded run. */
typedef struct {
    LinkSpeed speed;
    Nanos host_latency;
    double hop_share; /* of the latency, which grows in step with the hops */
    double mean_hops; /* at which the latency is that in `speed` */
    double burst;     /* the bytes that an idle link passes at once */
    bool has_bursts;
    bool ignores_hops;  /* otherwise a message's share of a link falls with its hops, as over TCP */
    bool buffers_sends; /* a large send completes once its receive is posted, as over TCP */
    bool sends_head;    /* its first bytes, as many as a small message has, need no post */
} MessageCosts;

typedef struct {
    Model model; /* only the placement, machine and latency, which are borrowed */
    MessageCosts costs;
    NameId *host_of; /* owned; by rank, a host of the trace, or NAME_NONE */
    bool unlimited;
    bool forwards; /* each node on a route takes in the whole message before it passes it on */
    bool changes_network;
} Conditions;

/* The costs that the recorded run's own become in a scenario. */
MessageCosts costs_in_scenario(const Model *recorded, MessageCosts costs, const Scenario *scenario);

/* `costs` are the recorded run's. Free the conditions even on failure. */
bool conditions_make(const TraceInfo *info, const Model *recorded, MessageCosts costs,
                     const Scenario *scenario, Conditions *conditions, Error *error);
void conditions_free(Conditions *conditions);

/* Whether a message goes through the memory of one computer, and so shares no link. */
static inline bool conditions_bypass(const Conditions *conditions, const ProgramMessage *message) {
    if (message->source < 0 || message->destination < 0)
        return true;
    const NodeId *node_of = conditions->model.placement.node_of;
    NameId host = conditions->host_of[message->source];
    return node_of[message->source] == node_of[message->destination] ||
           (host != NAME_NONE && host == conditions->host_of[message->destination]);
}

/* What a message takes besides its bytes. */
Nanos conditions_latency(const Conditions *conditions, const ProgramMessage *message);

/* With `forwards`, a message holds each link for its start-up too. This adds that as bytes. */
uint64_t conditions_hop_bytes(const Conditions *conditions, const ProgramMessage *message);

#endif
