/* The halo exchange of a grid of two rows of ranks. A rank's part is wide and flat, so it shares a
 * long border with the rank in the other row, and short ones with those beside it. It sleeps in
 * place of computing, so that many ranks can share a few cores. */
#include <mpi.h>
#include <time.h>

enum { STEPS = 8, BORDERS = 3, LONG_BORDER = 120000, SHORT_BORDER = 10000, WORK_NANOS = 100000000 };

static void exchange_halo(int rank, int size) {
    static double out[BORDERS][LONG_BORDER], in[BORDERS][LONG_BORDER];
    int width = size / 2, row_start = rank / width * width;
    const int peers[BORDERS] = {(rank + width) % size, row_start + (rank + 1) % width,
                                row_start + (rank + width - 1) % width};
    const int counts[BORDERS] = {LONG_BORDER, SHORT_BORDER, SHORT_BORDER};
    MPI_Request requests[2 * BORDERS];
    for (int i = 0; i < BORDERS; i++)
        MPI_Irecv(in[i], counts[i], MPI_DOUBLE, peers[i], 0, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < BORDERS; i++)
        MPI_Isend(out[i], counts[i], MPI_DOUBLE, peers[i], 0, MPI_COMM_WORLD,
                  &requests[BORDERS + i]);
    MPI_Waitall(2 * BORDERS, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size % 2)
        MPI_Abort(MPI_COMM_WORLD, 1);
    for (int step = 0; step < STEPS; step++) {
        double residual = 1;
        nanosleep(&(struct timespec){.tv_nsec = WORK_NANOS}, NULL);
        exchange_halo(rank, size);
        MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
