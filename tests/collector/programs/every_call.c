/* Four ranks use every way of sending that the collector covers. Each message has a size of its
 * own, so a wrong match shows. The program adds "source,destination,tag,bytes" to the file that it
 * is given for each message that it receives, and the trace must hold just these. */
#include "seecube.h"

#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { RANKS = 4, ROOM = 4096, MANY = 40, THREADS = 3 };

#define WORLD MPI_COMM_WORLD

static int rank, next, previous;
static int expectations; /* a file, as MPI's own messages may go to standard output */
static const char out[ROOM];
static char in[MANY][ROOM];

static void expect(int source, int tag, int bytes) {
    dprintf(expectations, "%d,%d,%d,%d\n", source, rank, tag, bytes);
}

static void blocking_and_combined(void) {
    static char attached[ROOM];
    void *detached = NULL;
    int size = 0;
    MPI_Buffer_attach(attached, ROOM);
    MPI_Bsend(out, 11, MPI_BYTE, next, 1, WORLD);
    MPI_Recv(in, ROOM, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Buffer_detach(&detached, &size);
    MPI_Sendrecv(out, 12, MPI_BYTE, next, 2, in, ROOM, MPI_BYTE, previous, 2, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Datatype strided;
    MPI_Type_vector(3, 2, 5, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    MPI_Sendrecv_replace(in, 2, strided, next, 3, previous, 3, WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&strided);
    MPI_Send(out, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    expect(previous, 1, 11);
    expect(previous, 2, 12);
    expect(previous, 3, 12 * (int)sizeof(int));
}

/* Finishes some of the requests in one of eight ways, and returns how many. */
static int complete(int way, MPI_Request *requests, int left) {
    int done = 0;
    int flag = 1;
    int positions[2 * MANY];
    switch (way) {
    case 0:
        return MPI_Wait(&requests[left - 1], MPI_STATUS_IGNORE) == MPI_SUCCESS;
    case 1:
        MPI_Test(&requests[left - 1], &flag, MPI_STATUS_IGNORE);
        return flag;
    case 2:
        return MPI_Waitany(2 * MANY, requests, positions, MPI_STATUS_IGNORE) == MPI_SUCCESS;
    case 3:
        MPI_Testany(2 * MANY, requests, positions, &flag, MPI_STATUS_IGNORE);
        return flag;
    case 4:
        MPI_Waitsome(2 * MANY, requests, &done, positions, MPI_STATUSES_IGNORE);
        return done;
    case 5:
        MPI_Testsome(2 * MANY, requests, &done, positions, MPI_STATUSES_IGNORE);
        return done;
    case 6:
        MPI_Waitall(2 * MANY, requests, MPI_STATUSES_IGNORE);
        return left;
    default:
        MPI_Testall(2 * MANY, requests, &flag, MPI_STATUSES_IGNORE);
        return flag ? left : 0;
    }
}

static void every_completion(void) {
    for (int way = 0; way < 8; way++) {
        MPI_Request requests[2 * MANY];
        for (int i = 0; i < MANY; i++) {
            MPI_Irecv(in[i], ROOM, MPI_BYTE, i % 2 ? previous : MPI_ANY_SOURCE, 10 + way, WORLD,
                      &requests[i]);
            (i % 2 ? MPI_Isend : MPI_Issend)(out, 100 + i, MPI_BYTE, next, 10 + way, WORLD,
                                             &requests[MANY + i]);
            expect(previous, 10 + way, 100 + i);
        }
        for (int left = 2 * MANY; left > 0;)
            left -= complete(way, requests, left);
    }
}

static void persistent_and_cancelled(void) {
    MPI_Request requests[2];
    MPI_Irecv(in, ROOM, MPI_BYTE, previous, 20, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    MPI_Recv_init(in, ROOM, MPI_BYTE, previous, 20, WORLD, &requests[0]);
    MPI_Send_init(out, 20, MPI_BYTE, next, 20, WORLD, &requests[1]);
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* both are idle now */
        expect(previous, 20, 20);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void matched_probes(void) {
    MPI_Request requests[3];
    MPI_Message first;
    MPI_Message second;
    MPI_Isend(out, 31, MPI_BYTE, next, 30, WORLD, &requests[0]);
    MPI_Isend(out, 32, MPI_BYTE, next, 30, WORLD, &requests[1]);
    MPI_Mprobe(MPI_ANY_SOURCE, 30, WORLD, &first, MPI_STATUS_IGNORE);
    for (int found = 0; !found;)
        MPI_Improbe(previous, 30, WORLD, &found, &second, MPI_STATUS_IGNORE);
    MPI_Mrecv(in[0], ROOM, MPI_BYTE, &second, MPI_STATUS_IGNORE);
    MPI_Imrecv(in[1], ROOM, MPI_BYTE, &first, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    expect(previous, 30, 31);
    expect(previous, 30, 32);
}

/* Four communicators join the same pairs, and are read in the opposite order to the sends. */
static void communicators(void) {
    MPI_Comm comms[4];
    MPI_Comm half;
    MPI_Request requests[4];
    MPI_Comm_split(WORLD, rank / 2, -rank, &comms[0]);
    MPI_Comm_dup(comms[0], &comms[1]);
    MPI_Comm_idup(comms[0], &comms[2], &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 99, &comms[3]);
    int partner[4] = {rank % 2, rank % 2, rank % 2, rank / 2};
    for (int i = 0; i < 4; i++)
        MPI_Isend(out, 40 + i, MPI_BYTE, partner[i], 40, comms[i], &requests[i]);
    for (int i = 3; i >= 0; i--) {
        MPI_Recv(in, ROOM, MPI_BYTE, partner[i], 40, comms[i], MPI_STATUS_IGNORE);
        expect(rank ^ 1, 40, 40 + i);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 4; i++) {
        MPI_Barrier(comms[i]);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Bcast(in, 77, MPI_BYTE, 1, half);
    MPI_Comm_free(&half);
    MPI_Alltoall(out, 5, MPI_BYTE, in, 5, MPI_BYTE, WORLD);
}

static void *exchange_on_thread(void *argument) {
    int tag = *(const int *)argument;
    for (int i = 0; i < 10; i++) {
        MPI_Request request;
        MPI_Irecv(in[tag % MANY], ROOM, MPI_BYTE, previous, tag, WORLD, &request);
        MPI_Send(out, 50 + i, MPI_BYTE, next, tag, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect(previous, tag, 50 + i);
    }
    return NULL;
}

static void threads(void) {
    pthread_t started[THREADS];
    int tags[THREADS] = {50, 51, 52};
    for (int i = 0; i < THREADS; i++)
        pthread_create(&started[i], NULL, exchange_on_thread, &tags[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(started[i], NULL);
}

int main(int argc, char **argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    expectations = open(argv[1], O_WRONLY | O_APPEND);
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    seecube_enter("=the \"first\", phase");
    blocking_and_combined();
    seecube_leave();
    every_completion();
    persistent_and_cancelled();
    matched_probes();
    communicators();
    threads();
    MPI_Finalize();
    return provided == MPI_THREAD_MULTIPLE ? EXIT_SUCCESS : EXIT_FAILURE;
}
