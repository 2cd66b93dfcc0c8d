/* Five ranks deadlock in the way that the argument names, and are killed. The ranks 1, 2 and 3 form
 * the cycle. Rank 3 computes for a while and so blocks last; ranks 0 and 4 wait for rank 1. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

enum { COMPUTE_MILLISECONDS = 100, LIFE_MILLISECONDS = 900, LARGE = 1 << 20 };

static void die(int number) {
    (void)number;
    raise(SIGKILL);
}

static void receive(int from) {
    int value = 0;
    MPI_Recv(&value, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Too large to be buffered, so the send waits for its receive. */
static void send_large(int to) {
    char *bytes = calloc(LARGE, 1);
    MPI_Send(bytes, LARGE, MPI_CHAR, to, 0, MPI_COMM_WORLD);
    free(bytes);
}

/* The message of rank 0, whose receive is posted last, does come. */
static void wait_for_two(int from) {
    int values[2];
    MPI_Request requests[2];
    MPI_Irecv(&values[0], 1, MPI_INT, from, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&values[1], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void block_in_cycle(const char *how, int rank) {
    int next = rank % 3 + 1;
    if (strcmp(how, "send") == 0)
        send_large(next);
    else if (strcmp(how, "waitall") == 0)
        wait_for_two(next);
    else if (strcmp(how, "barrier") == 0 && rank == 3)
        MPI_Barrier(MPI_COMM_WORLD);
    else
        receive(next);
}

int main(int argc, char **argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    signal(SIGALRM, die);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = LIFE_MILLISECONDS * 1000}, NULL);
    for (int to = 1; rank == 0 && strcmp(argv[1], "waitall") == 0 && to <= 3; to++)
        MPI_Send(&rank, 1, MPI_INT, to, 0, MPI_COMM_WORLD);
    if (rank == 3)
        nanosleep(&(struct timespec){.tv_nsec = COMPUTE_MILLISECONDS * 1000000L}, NULL);
    if (rank >= 1 && rank <= 3)
        block_in_cycle(argv[1], rank);
    else
        receive(1);
    MPI_Finalize();
    return 0;
}
