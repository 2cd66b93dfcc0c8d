/* What seecube_nx.h and seecube_vertex.h share: a hypercube node, made of an MPI rank. Programs of
 * the period neither start nor stop their library, so the first call starts MPI and the end of the
 * program stops it. */
#ifndef SEECUBE_CUBE_H
#define SEECUBE_CUBE_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* Those machines buffered every send, and programs rely on it. This many bytes may be under way
 * from one node. */
#ifndef SEECUBE_SEND_BUFFER
#define SEECUBE_SEND_BUFFER (64 << 20)
#endif

static inline void cube_stop(void) {
    void *buffer = NULL;
    int size = 0;
    int stopped = 0;
    MPI_Finalized(&stopped);
    if (stopped)
        return;
    MPI_Buffer_detach(&buffer, &size);
    MPI_Finalize();
    free(buffer);
}

static inline void cube_fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

static inline void cube_start(void) {
    int started = 0;
    MPI_Initialized(&started);
    if (started)
        return;
    MPI_Init(NULL, NULL);
    void *buffer = malloc(SEECUBE_SEND_BUFFER);
    if (!buffer)
        cube_fail("no memory for SEECUBE_SEND_BUFFER");
    MPI_Buffer_attach(buffer, SEECUBE_SEND_BUFFER);
#ifndef SMPI_H /* Under SimGrid all nodes are one process, which exits after the simulation. */
    atexit(cube_stop);
#endif
}

static inline int cube_node(void) {
    int node = 0;
    cube_start();
    MPI_Comm_rank(MPI_COMM_WORLD, &node);
    return node;
}

static inline int cube_node_count(void) {
    int count = 0;
    cube_start();
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return count;
}

static inline int cube_dimension(void) {
    int dimension = 0;
    while (1 << dimension < cube_node_count())
        dimension++;
    return dimension;
}

/* To node -1 is to all others. */
static inline void cube_send(const void *buffer, long bytes, long node, long type) {
    int self = cube_node();
    if (node != -1)
        MPI_Bsend(buffer, (int)bytes, MPI_BYTE, (int)node, (int)type, MPI_COMM_WORLD);
    for (int other = 0; node == -1 && other < cube_node_count(); other++)
        if (other != self)
            MPI_Bsend(buffer, (int)bytes, MPI_BYTE, other, (int)type, MPI_COMM_WORLD);
}

/* The MPI tag that selects a type; -1 is any. */
static inline int cube_tag(long type) {
    cube_start();
    if (type < -1)
        cube_fail("a mask of message types is not supported; use one type, or -1 for any");
    return type == -1 ? MPI_ANY_TAG : (int)type;
}

static inline int cube_length(const MPI_Status *status) {
    int bytes = 0;
    MPI_Get_count(status, MPI_BYTE, &bytes);
    return bytes;
}

#endif
