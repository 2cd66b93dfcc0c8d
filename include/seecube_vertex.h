/* NCUBE's Vertex message calls, over MPI. Compile with mpicc; there is nothing more to link.
 * A source or a type of -1 is any, and is replaced by what was found. There is no host. */
#ifndef SEECUBE_VERTEX_H
#define SEECUBE_VERTEX_H

#include "seecube_cube.h"

static inline void whoami(int *node, int *pid, int *host, int *dimension) {
    *node = cube_node();
    *pid = 0;
    *host = -1;
    *dimension = cube_dimension();
}

/* Returns 0 once the buffer may be used again. `flag` is not used. */
static inline int nwrite(const void *buffer, int bytes, int destination, int type,
                         const int *flag) {
    (void)flag;
    cube_send(buffer, bytes, destination, type);
    return 0;
}

static inline int vertex_found(const MPI_Status *status, int *source, int *type) {
    *source = status->MPI_SOURCE;
    *type = status->MPI_TAG;
    return cube_length(status);
}

/* Returns the message's length. */
static inline int nread(void *buffer, int bytes, int *source, int *type, const int *flag) {
    (void)flag;
    MPI_Status status;
    MPI_Recv(buffer, bytes, MPI_BYTE, *source == -1 ? MPI_ANY_SOURCE : *source, cube_tag(*type),
             MPI_COMM_WORLD, &status);
    return vertex_found(&status, source, type);
}

/* Returns the length of a message that is waiting, or -1. */
static inline int ntest(int *source, int *type) {
    MPI_Status status;
    int found = 0;
    MPI_Iprobe(*source == -1 ? MPI_ANY_SOURCE : *source, cube_tag(*type), MPI_COMM_WORLD, &found,
               &status);
    return found ? vertex_found(&status, source, type) : -1;
}

/* Ticks of 128 microseconds. */
static inline long ntime(void) {
    cube_start();
    return (long)(MPI_Wtime() / 128e-6);
}

#endif
