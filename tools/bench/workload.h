/* The run that the benchmarks read: 256 ranks, each of which computes and then swaps a message with
 * the rank that differs in one bit, taking the bits in turn. A message makes five events: the
 * states send, wait and compute, a send and a receive. */
#ifndef SEECUBE_BENCH_WORKLOAD_H
#define SEECUBE_BENCH_WORKLOAD_H

#include "tools/generate/simulation.h"

enum { WORKLOAD_DIMENSIONS = 8, WORKLOAD_RANKS = 1 << WORKLOAD_DIMENSIONS };

/* Gives the events in time order. Both ends of a message have its number as their `id`. */
bool workload_run(uint32_t steps, SimulationSink sink, Error *error);

/* Each writes the run to a path at which there is nothing yet. */
bool workload_write_tables(const char *folder, uint32_t steps, bool bad_clocks, Error *error);
bool workload_write_paje(const char *path, uint32_t steps, Error *error);
bool workload_write_otf2(const char *folder, uint32_t steps, Error *error);

#endif
