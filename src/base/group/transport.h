/* What carries bytes between the processes of a group. tools/mpi_transport implements it with MPI,
 * as a library that is loaded at run time, so this header depends on nothing else. */
#ifndef SEECUBE_BASE_GROUP_TRANSPORT_H
#define SEECUBE_BASE_GROUP_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Borrowed bytes that go to one process, or came from one. */
typedef struct {
    const void *bytes;
    size_t size;
} Parcel;

/* All processes make the same calls in the same order, from one thread. Arrays are by process. A
 * transport that breaks ends the job. */
typedef struct {
    uint32_t self, size; /* this process's number, and how many there are */
    void *context;

    void (*swap_numbers)(void *context, const uint64_t *sent, uint64_t *received);

    /* `received` gives the sizes, and room to write to. A process sends nothing to itself. */
    void (*swap_bytes)(void *context, const Parcel *sent, const Parcel *received);

    /* The last call. With `abort`, it ends all processes and does not return. */
    void (*leave)(void *context, bool abort);

    uint32_t on_host; /* how many of the processes share this one's host, with itself */
} Transport;

/* The one function that such a library exports. False if it cannot start. */
#define TRANSPORT_JOIN "seecube_transport_join"
typedef bool TransportJoin(Transport *transport);

#endif
