/* A discrete-event simulation of programs on a network. Messages either wait for busy channels, as
 * on the hypercube machines, or share them fairly. It knows nothing of files: its events go to a
 * function. Memory does not depend on the length of the run. */
#ifndef SEECUBE_GENERATE_SIMULATION_H
#define SEECUBE_GENERATE_SIMULATION_H

#include "network/machine.h"
#include "tools/generate/pattern.h"
#include "trace/event.h"

enum { RUN_MOST_PHASES = 32 };

#define PHASE_MOST_ROUNDS INT64_C(1000000000000)
#define PHASE_MOST_BYTES (INT64_C(1) << 40)

typedef struct {
    const Pattern *pattern;
    int64_t rounds;
    int64_t bytes; /* of each message */
    Nanos compute; /* of each step that computes */
    int64_t root, distance;
} RunPhase;

/* Each phase starts when every node has finished the one before. */
typedef struct {
    const Network *network;
    uint32_t ranks, ranks_per_node; /* the ranks fill the nodes in order */

    /* Bytes a second on a link that messages share. With 0, the network is a hypercube with one
     * rank a node, and a channel carries one message at a time at the machine's costs. */
    double bandwidth;
    Machine machine; /* with shared links, only its start-up time counts */
    Nanos jitter;    /* the mean of an exponential delay added to each send and each computation */
    uint64_t seed;
    bool arrivals; /* report `arrive` events */
    RunPhase phases[RUN_MOST_PHASES];
    size_t phase_count;
} SimulatedRun;

/* Takes the events in the order of their true times, which start at 0. The name of a region or a
 * mark is the position of its phase, plus 1. A run that deadlocks ends in a mark with no name. */
typedef struct {
    bool (*put)(void *context, const Event *event, Error *error);
    void *context;
} SimulationSink;

bool simulation_run(const SimulatedRun *run, SimulationSink sink, Error *error);

#endif
