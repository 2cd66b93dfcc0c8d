/* Prints the nanoseconds that an MPI call takes, so that runs with and without a tracer can be
 * compared. Each rank sends to itself, so no call waits for another process. */
#include <mpi.h>
#include <stdio.h>

enum { ROUNDS = 200000, CALLS_A_ROUND = 4 };

int main(int count, char **arguments) {
    int rank, out = 0, in;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double start = MPI_Wtime();
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request receive, send;
        MPI_Irecv(&in, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &receive);
        MPI_Isend(&out, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &send);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
    }
    printf("nanoseconds %.1f\n", (MPI_Wtime() - start) * 1e9 / ROUNDS / CALLS_A_ROUND);
    MPI_Finalize();
    return 0;
}
