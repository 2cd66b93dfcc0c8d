/* The transport of `seecube merge` under mpirun or srun. It is built once for each MPI, as their
 * binary interfaces differ. An MPI call that fails ends the job, as it does by default. */
#include "base/group/transport.h"

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

enum {
    MOST_PIECE = 16 << 20, /* bytes in one message, whose count is an int */
    SPIN_NANOS = 200000,
    NAP_PART = 32,
    LONGEST_NAP = 5000000,
};

typedef struct {
    int size;
    MPI_Request *requests; /* two by process */
    MPI_Status *statuses;
} MpiJob;

static MpiJob job;

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* MPI's own waits spin, which would take the core from a process that is still working. This naps
 * for a small part of the time that it has waited. */
static void wait_for(int count) {
    for (int64_t start = now();;) {
        int done;
        MPI_Testall(count, job.requests, &done, job.statuses);
        if (done)
            return;
        int64_t waited = now() - start, nap = waited / NAP_PART;
        if (waited < SPIN_NANOS)
            sched_yield();
        else
            nanosleep(&(struct timespec){0, nap < LONGEST_NAP ? nap : LONGEST_NAP}, NULL);
    }
}

static void swap_numbers(void *context, const uint64_t *sent, uint64_t *received) {
    (void)context;
    MPI_Ialltoall(sent, 1, MPI_UINT64_T, received, 1, MPI_UINT64_T, MPI_COMM_WORLD, job.requests);
    wait_for(1);
}

static int piece_at(Parcel parcel, size_t offset) {
    if (offset >= parcel.size)
        return 0;
    return parcel.size - offset < MOST_PIECE ? (int)(parcel.size - offset) : MOST_PIECE;
}

static void swap_bytes(void *context, const Parcel *sent, const Parcel *received) {
    (void)context;
    for (size_t offset = 0;; offset += MOST_PIECE) {
        int count = 0;
        for (int other = 0; other < job.size; other++) {
            int coming = piece_at(received[other], offset), going = piece_at(sent[other], offset);
            if (coming > 0)
                MPI_Irecv((char *)received[other].bytes + offset, coming, MPI_BYTE, other, 0,
                          MPI_COMM_WORLD, &job.requests[count++]);
            if (going > 0)
                MPI_Isend((const char *)sent[other].bytes + offset, going, MPI_BYTE, other, 0,
                          MPI_COMM_WORLD, &job.requests[count++]);
        }
        if (count == 0)
            return;
        wait_for(count);
    }
}

static void leave(void *context, bool abort) {
    (void)context;
    if (abort)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    MPI_Finalize();
    free(job.requests);
    free(job.statuses);
}

static uint32_t count_on_host(void) {
    MPI_Comm host;
    int count;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &count);
    MPI_Comm_free(&host);
    return (uint32_t)count;
}

TransportJoin seecube_transport_join;

bool seecube_transport_join(Transport *transport) {
    int level, self;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level) != MPI_SUCCESS)
        return false;
    MPI_Comm_rank(MPI_COMM_WORLD, &self);
    MPI_Comm_size(MPI_COMM_WORLD, &job.size);
    job.requests = calloc(2 * (size_t)job.size, sizeof(MPI_Request));
    job.statuses = calloc(2 * (size_t)job.size, sizeof(MPI_Status));
    *transport = (Transport){(uint32_t)self, (uint32_t)job.size, NULL, swap_numbers, swap_bytes,
                             leave,          count_on_host()};
    return job.requests && job.statuses;
}
