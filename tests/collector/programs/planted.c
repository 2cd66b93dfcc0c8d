/* An MPI program with one planted cause of lost time, which its argument names. It needs an even
 * number of ranks, at least four. Sleeping stands for computing, so ranks may share a core. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STEPS = 10, LARGE = 1 << 20, MOST_RANKS = 64 };

static int rank, size;
static char out[LARGE], in[LARGE];

static void compute(long milliseconds) {
    struct timespec time = {0, milliseconds * 1000000};
    nanosleep(&time, NULL);
}

static void pass_in_pairs(int bytes) {
    if (rank % 2 == 0)
        MPI_Send(out, bytes, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(in, bytes, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange_halo(void) {
    int left = (rank + size - 1) % size, right = (rank + 1) % size;
    MPI_Request requests[4];
    MPI_Irecv(in, 2048, MPI_BYTE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(in + 2048, 2048, MPI_BYTE, right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(out, 2048, MPI_BYTE, right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(out, 2048, MPI_BYTE, left, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void sum_up(void) {
    double own = rank, sum;
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void nothing_wrong(void) {
    compute(30);
    exchange_halo();
}

/* Rank 2 hands out the work, and takes long to prepare it. */
static void late_sender(void) {
    compute(rank == 2 ? 30 : 5);
    for (int other = 0; rank == 2 && other < size; other++)
        if (other != rank)
            MPI_Send(out, 64, MPI_BYTE, other, 0, MPI_COMM_WORLD);
    if (rank != 2)
        MPI_Recv(in, 64, MPI_BYTE, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Rank 1 collects large results, but only after work of its own. */
static void late_receiver(void) {
    compute(rank == 1 ? 40 : 5);
    for (int other = 0; rank == 1 && other < size; other++)
        if (other != rank)
            MPI_Recv(in, LARGE / 8, MPI_BYTE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank != 1)
        MPI_Send(out, LARGE / 8, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
}

/* The same with sends that do not block, and receives that are posted late. */
static void late_poster(void) {
    MPI_Request request;
    compute(rank % 2 ? 40 : 5);
    if (rank % 2)
        MPI_Irecv(in, LARGE / 8, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, &request);
    else
        MPI_Isend(out, LARGE / 8, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void imbalance(void) {
    compute(rank == 1 || rank == 2 ? 40 : 10);
    sum_up();
}

static void imbalance_in_turn(void) {
    static int step;
    compute(step++ % size == rank ? 40 : 20);
    sum_up();
}

static void small_messages(void) {
    for (int i = 0; i < 300; i++) {
        pass_in_pairs(8);
        if (rank % 2)
            MPI_Send(out, 8, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(in, 8, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void large_messages(void) {
    pass_in_pairs(LARGE);
}

/* Every rank sends to every other: all in the order of the ranks, or each in an order in which no
 * two messages meet on a cube. */
static void all_to_all(bool in_step) {
    MPI_Request requests[MOST_RANKS];
    for (int i = 1; i < size; i++)
        MPI_Irecv(in, LARGE / 8, MPI_BYTE, rank ^ i, 0, MPI_COMM_WORLD, &requests[i - 1]);
    for (int i = 0; i < size; i++)
        if ((in_step ? i : rank ^ i) != rank)
            MPI_Send(out, LARGE / 8, MPI_BYTE, in_step ? i : rank ^ i, 0, MPI_COMM_WORLD);
    for (int i = 1; i < size; i++)
        MPI_Wait(&requests[i - 1], MPI_STATUS_IGNORE);
}

static void contention(void) {
    all_to_all(true);
}

static void no_contention(void) {
    all_to_all(false);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*step)(void);
    } causes[] = {
        {"nothing", nothing_wrong},       {"late-sender", late_sender},
        {"late-receiver", late_receiver}, {"late-poster", late_poster},
        {"imbalance", imbalance},         {"in-turn", imbalance_in_turn},
        {"small", small_messages},        {"large", large_messages},
        {"contention", contention},       {"no-contention", no_contention},
    };
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    size_t cause = 0, count = sizeof causes / sizeof *causes;
    while (argc == 2 && cause < count && strcmp(argv[1], causes[cause].name) != 0)
        cause++;
    if (argc != 2 || cause == count || size % 2 || size < 4 || size > MOST_RANKS)
        return MPI_Abort(MPI_COMM_WORLD, 2);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int step = 0; step < (causes[cause].step == imbalance_in_turn ? size : STEPS); step++)
        causes[cause].step();
    return MPI_Finalize();
}
