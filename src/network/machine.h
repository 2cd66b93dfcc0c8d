/* The table of known machines, and roughly what a message costs on each, in nanoseconds. */
#ifndef SEECUBE_NETWORK_MACHINE_H
#define SEECUBE_NETWORK_MACHINE_H

#include "base/error.h"
#include "base/nanos.h"

typedef struct {
    const char *name;  /* as --machine takes it */
    const char *title; /* "Intel iPSC/860" */
    bool store_and_forward;
    Nanos startup;
    Nanos short_startup; /* replaces `startup` for messages of up to `short_bytes` */
    uint64_t short_bytes;
    Nanos per_byte;
    Nanos per_extra_hop;
} Machine;

/* Machine 0, "generic", is used if none is named. It costs 1 us, plus 1 ns per byte. */
size_t machine_count(void);
const Machine *machine_at(size_t position);

/* NULL or "" gives the generic one. An unknown name is a usage error that lists the names. */
const Machine *machine_find(const char *name, Error *error);

/* The part of the cost that a message of this size pays before its first byte moves. */
Nanos machine_startup(const Machine *machine, uint64_t bytes);

/* A message's time without contention, given its start-up and the time of its bytes on one wire.
 * Zero hops cost as much as one. No function here returns more than NANOS_LIMIT. */
Nanos machine_route_time(const Machine *machine, Nanos startup, Nanos wire, uint32_t hops);

/* The same at the machine's own costs. */
Nanos machine_cost(const Machine *machine, uint64_t bytes, uint32_t hops);

#endif
