/* A ring of 2 ranks whose pauses differ. Message i of each rank has i + 1 bytes, and all have one
 * tag, so a shifted pair shows as a wrong size. Each receive is posted a step before its wait. */
#include "seecube.h"

#include <mpi.h>

enum { STEPS = 30 };

static char in[2][STEPS + 1], out[STEPS + 1];

static void pass_on(int step, int other, MPI_Request *request) {
    MPI_Send(out, step + 1, MPI_CHAR, other, 7, MPI_COMM_WORLD);
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank = 0;
    MPI_Request requests[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Irecv(in[0], STEPS, MPI_CHAR, 1 - rank, 7, MPI_COMM_WORLD, &requests[0]);
    for (int step = 0; step < STEPS; step++) {
        if (step == (rank ? 8 : 5) || (rank == 0 && step == 25))
            MPI_Pcontrol(0);
        if (step == (rank ? 15 : 12))
            MPI_Pcontrol(1);
        if (step + 1 < STEPS)
            MPI_Irecv(in[(step + 1) % 2], STEPS, MPI_CHAR, 1 - rank, 7, MPI_COMM_WORLD,
                      &requests[(step + 1) % 2]);
        pass_on(step, 1 - rank, &requests[step % 2]);
        seecube_enter("sum");
        MPI_Barrier(MPI_COMM_WORLD);
        seecube_leave();
    }
    return MPI_Finalize();
}
