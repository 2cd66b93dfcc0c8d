/* Rank 2 is late by half a second, and the others wait for it in the way that the argument names.
 */
#include <mpi.h>
#include <string.h>
#include <time.h>

enum { LATE = 2, LARGE = 1 << 22 };

static char out[LARGE], in[LARGE];
static int rank, size;

static void probe(const char *how) {
    int found = 0;
    MPI_Message message;
    if (rank == LATE) {
        for (int to = 0; to < size; to++)
            if (to != LATE)
                MPI_Send(out, 8, MPI_CHAR, to, 0, MPI_COMM_WORLD);
        return;
    }
    if (strcmp(how, "probe") == 0)
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (strcmp(how, "mprobe") == 0)
        MPI_Mprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    while (strcmp(how, "iprobe") == 0 && !found)
        MPI_Iprobe(LATE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    while (strcmp(how, "improbe") == 0 && !found)
        MPI_Improbe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &message, MPI_STATUS_IGNORE);
    if (strchr(how, 'm'))
        MPI_Mrecv(in, 8, MPI_CHAR, &message, MPI_STATUS_IGNORE);
    else
        MPI_Recv(in, 8, MPI_CHAR, LATE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void send_large(const char *how) {
    MPI_Request request;
    if (rank == LATE) {
        for (int from = 1; from < size; from++)
            MPI_Recv(in, LARGE, MPI_CHAR, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (strcmp(how, "send") == 0) {
        MPI_Send(out, LARGE, MPI_CHAR, LATE, 0, MPI_COMM_WORLD);
    } else if (strcmp(how, "isend") == 0) {
        MPI_Isend(out, LARGE, MPI_CHAR, LATE, 0, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Sendrecv(out, LARGE, MPI_CHAR, LATE, 0, in, 0, MPI_CHAR, MPI_PROC_NULL, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

/* The operations are completed in the other order than they were started in. */
static void start_collectives(void) {
    MPI_Request first, second;
    int sum, word = 0;
    MPI_Ibcast(&word, 1, MPI_INT, 0, MPI_COMM_WORLD, &first);
    MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &second);
    MPI_Wait(&second, MPI_STATUS_IGNORE);
    MPI_Wait(&first, MPI_STATUS_IGNORE);
    if (sum != size * (size - 1) / 2)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == LATE)
        nanosleep(&(struct timespec){0, 500000000}, NULL);
    if (strstr(argv[1], "probe"))
        probe(argv[1]);
    else if (strstr(argv[1], "send"))
        send_large(argv[1]);
    else
        start_collectives();
    return MPI_Finalize();
}
