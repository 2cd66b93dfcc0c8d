/* Two ranks exchange a message, and then get into the trouble that the argument names. */
#include "seecube.h"

#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void exchange(int other) {
    int value = 0;
    MPI_Sendrecv_replace(&value, 1, MPI_INT, other, 0, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void die(int number) {
    (void)number;
    raise(SIGKILL);
}

/* Each waits for the other, one by blocking and one by polling, until both are killed. */
static void deadlock(int rank) {
    int value = 0;
    signal(SIGALRM, die);
    alarm(2);
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    while (!value)
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &value, MPI_STATUS_IGNORE);
}

enum { FLOOD = 6000 };

static void *name_phases(void *unused) {
    char name[300] = "";
    memset(name, '"', sizeof name - 1);
    for (int i = 0; i < FLOOD; i++) {
        seecube_enter(name);
        seecube_leave();
    }
    return unused;
}

/* Rows for many turns of the collector's ring, and from a thread that MPI was not told of. */
static void flood(int rank) {
    pthread_t thread;
    int value = 0;
    for (int i = 0; i < FLOOD; i++) {
        if (i == FLOOD / 4 && pthread_create(&thread, NULL, name_phases, NULL) != 0)
            MPI_Abort(MPI_COMM_WORLD, 1);
        MPI_Sendrecv_replace(&value, 1, MPI_INT, rank, i, rank, i, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
    }
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    exchange(1 - rank);
    if (strcmp(argv[1], "deadlock") == 0)
        deadlock(rank);
    if (strcmp(argv[1], "flood") == 0)
        flood(rank);
    if (strcmp(argv[1], "full") == 0) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
        for (int i = 0; i < 50; i++)
            exchange(1 - rank);
    }
    MPI_Finalize();
    puts("finished");
    return strcmp(argv[1], "fail") == 0 ? 7 : 0;
}
