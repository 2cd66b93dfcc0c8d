/* A discrete-event simulation of programs on a hypercube, in which messages wait for busy channels.
 * It knows nothing of files: its events go to a function. Memory depends on the cube alone. */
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
    int64_t root;
} RunPhase;

/* Each phase starts when every node has finished the one before. */
typedef struct {
    uint32_t dimensions;
    uint32_t nodes; /* 1 to 2^dimensions */
    Machine machine;
    Nanos jitter; /* the mean of an exponential delay added to each send and each computation */
    uint64_t seed;
    bool arrivals; /* report `arrive` events */
    RunPhase phases[RUN_MOST_PHASES];
    size_t phase_count;
} SimulatedRun;

/* Takes the events in the order of their true times, which start at 0. The name of a region or a
 * mark is the position of its phase, plus 1. */
typedef struct {
    bool (*put)(void *context, const Event *event, Error *error);
    void *context;
} SimulationSink;

bool simulation_run(const SimulatedRun *run, SimulationSink sink, Error *error);

#endif
