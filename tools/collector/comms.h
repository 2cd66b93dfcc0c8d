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
    int peers[];    /* for comm_world_rank; negative for processes of another job */
} Comm;

/* `everyone` is the group of the whole job, which is taken over. A second call replaces it. */
void comms_begin(MPI_Group everyone);

/* After comms_begin, once MPI_COMM_WORLD exists. */
void comms_add_world(void);

/* Frees the group, before the session that it came from ends. */
void comms_end(void);

/* Valid while the handle is. NULL if nothing is being recorded. */
Comm *comm_find(MPI_Comm handle);

/* NO_PEER for MPI_PROC_NULL, a wildcard, or anything else that is no rank of this job. */
int comm_world_rank(const Comm *comm, int peer);

/* The next communicator that is made from `parent`, by a call that all its members make. `child` is
 * MPI_COMM_NULL on a member that is left out. */
void comm_adopt_child(Comm *parent, MPI_Comm child);

/* An inter-communicator, which has no one parent. */
void comm_adopt_inter(MPI_Comm handle);

/* While this is on, a communicator that this thread duplicates gets an identity. */
void comms_expect_duplicate(bool on);

/* For one that only the members of `group` are about to make. `tag` tells apart those that they
 * make at once. NULL if the caller is no member, or nothing is being recorded. The caller releases
 * it. */
Comm *comm_new_of_group(MPI_Group group, uint64_t tag);

/* The members of `handle` under a new id, as for a window. The caller releases it. May be NULL. */
Comm *comm_new_copy(MPI_Comm handle);

/* Holds `comm` until MPI frees the handle. */
void comm_attach(Comm *comm, MPI_Comm handle);

/* The id for the messages of one partitioned request. MPI pairs those requests in the order in
 * which they were made, and never with plain sends or receives. */
uint32_t comm_partitioned_id(const Comm *comm, int peer, int tag, bool sends);

/* The world rank of a group's only member, or NO_PEER. */
int comms_only_member(MPI_Group group);

/* Both accept NULL. */
void comm_hold(Comm *comm);
void comm_release(Comm *comm);

#endif
