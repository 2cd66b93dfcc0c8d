/* Communicators: their members as world ranks, and an id that all members agree on without a
 * message, so that a rank which is not being recorded can never hold up one that is. */
#ifndef SEECUBE_COLLECTOR_COMMS_H
#define SEECUBE_COLLECTOR_COMMS_H

#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t id;       /* 0 for the world */
    uint64_t lineage;  /* a hash of its members and its ancestry, which gives the id */
    uint64_t children; /* communicators made from it so far */
    atomic_int users;  /* MPI's handle, and requests that may outlive it */
    bool inter;
    int rank;       /* the caller's */
    int peer_count; /* of the remote group, for an inter-communicator */
    int peers[];    /* world ranks; negative for processes of another job */
} Comm;

void comms_begin(void);

/* Valid while the handle is. NULL if nothing is being recorded. */
Comm *comm_find(MPI_Comm handle);

/* NO_PEER for MPI_PROC_NULL, a wildcard, or anything else that is no rank of this job. */
int comm_world_rank(const Comm *comm, int peer);

void comm_hold(Comm *comm);
void comm_release(Comm *comm);

#endif
