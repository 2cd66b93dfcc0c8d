/* Intel's NX message calls, as on the iPSC/2 and iPSC/860, over MPI. Compile with mpicc; there is
 * nothing more to link. Node -1 is all other nodes and type -1 is any type. Process ids are
 * ignored, and there is no host. */
#ifndef SEECUBE_NX_H
#define SEECUBE_NX_H

#include "seecube_cube.h"

enum { NX_MOST_IDS = 1024 };

typedef struct {
    MPI_Status last; /* of the last message received or probed */
    struct {
        MPI_Request request;
        enum { NX_FREE, NX_SENDING, NX_RECEIVING } use;
    } ids[NX_MOST_IDS];
} NxState;

/* Weak, so that all files of a program share one. */
__attribute__((weak)) NxState seecube_nx;

static inline long mynode(void) {
    return cube_node();
}

static inline long numnodes(void) {
    return cube_node_count();
}

static inline long nodedim(void) {
    return cube_dimension();
}

static inline long mypid(void) {
    return 0;
}

/* Returns once the buffer may be used again, which does not mean that the message has arrived. */
static inline void csend(long type, const void *buffer, long bytes, long node, long pid) {
    (void)pid;
    cube_send(buffer, bytes, node, type);
}

static inline void crecv(long type, void *buffer, long bytes) {
    MPI_Recv(buffer, (int)bytes, MPI_BYTE, MPI_ANY_SOURCE, cube_tag(type), MPI_COMM_WORLD,
             &seecube_nx.last);
}

static inline long nx_free_id(void) {
    long id = 0;
    cube_start();
    while (seecube_nx.ids[id].use != NX_FREE)
        if (++id == NX_MOST_IDS)
            cube_fail("too many isend and irecv calls are outstanding");
    return id;
}

/* These two return an id for msgwait or msgdone. */
static inline long isend(long type, const void *buffer, long bytes, long node, long pid) {
    long id = nx_free_id();
    seecube_nx.ids[id].use = NX_SENDING;
    seecube_nx.ids[id].request = MPI_REQUEST_NULL;
    if (node == -1)
        csend(type, buffer, bytes, node, pid);
    else
        MPI_Ibsend(buffer, (int)bytes, MPI_BYTE, (int)node, (int)type, MPI_COMM_WORLD,
                   &seecube_nx.ids[id].request);
    return id;
}

static inline long irecv(long type, void *buffer, long bytes) {
    long id = nx_free_id();
    seecube_nx.ids[id].use = NX_RECEIVING;
    MPI_Irecv(buffer, (int)bytes, MPI_BYTE, MPI_ANY_SOURCE, cube_tag(type), MPI_COMM_WORLD,
              &seecube_nx.ids[id].request);
    return id;
}

static inline long nx_finish(long id, int wait) {
    if (id < 0 || id >= NX_MOST_IDS || seecube_nx.ids[id].use == NX_FREE)
        cube_fail("this id is not that of an outstanding isend or irecv");
    MPI_Status status;
    int done = 1;
    if (wait)
        MPI_Wait(&seecube_nx.ids[id].request, &status);
    else
        MPI_Test(&seecube_nx.ids[id].request, &done, &status);
    if (done && seecube_nx.ids[id].use == NX_RECEIVING)
        seecube_nx.last = status;
    if (done)
        seecube_nx.ids[id].use = NX_FREE;
    return done != 0;
}

static inline void msgwait(long id) {
    nx_finish(id, 1);
}

static inline long msgdone(long id) {
    return nx_finish(id, 0);
}

static inline void cprobe(long type) {
    MPI_Probe(MPI_ANY_SOURCE, cube_tag(type), MPI_COMM_WORLD, &seecube_nx.last);
}

static inline long iprobe(long type) {
    MPI_Status status;
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, cube_tag(type), MPI_COMM_WORLD, &found, &status);
    if (found)
        seecube_nx.last = status;
    return found != 0;
}

/* Of the last message received or probed. */
static inline long infocount(void) {
    return cube_length(&seecube_nx.last);
}

static inline long infotype(void) {
    return seecube_nx.last.MPI_TAG;
}

static inline long infonode(void) {
    return seecube_nx.last.MPI_SOURCE;
}

static inline long infopid(void) {
    return 0;
}

/* A barrier. */
static inline void gsync(void) {
    cube_start();
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Seconds. */
static inline double dclock(void) {
    cube_start();
    return MPI_Wtime();
}

#endif
