/* Makes one collective call: collectives OPERATION BYTES. The size is that of the buffer of a
 * broadcast or a reduction, and else of one block. The root is rank 1. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 128 };

/* Makes the blocking call, or starts the other one. */
#define EITHER(blocking, started, ...)                                                             \
    (starts ? MPI_##started(__VA_ARGS__, comm, &request) : MPI_##blocking(__VA_ARGS__, comm))

static void call(const char *name, int count, double *out, double *in, MPI_Comm comm) {
    int size, starts = name[0] == 'i', counts[MOST_RANKS], places[MOST_RANKS];
    MPI_Datatype type = MPI_DOUBLE;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_size(comm, &size);
    for (int i = 0; i < size; i++)
        counts[i] = count, places[i] = i * count;
    name += starts;
    if (!strcmp(name, "bcast"))
        EITHER(Bcast, Ibcast, out, count, type, 1);
    else if (!strcmp(name, "reduce"))
        EITHER(Reduce, Ireduce, out, in, count, type, MPI_SUM, 1);
    else if (!strcmp(name, "allreduce"))
        EITHER(Allreduce, Iallreduce, out, in, count, type, MPI_SUM);
    else if (!strcmp(name, "scan"))
        EITHER(Scan, Iscan, out, in, count, type, MPI_SUM);
    else if (!strcmp(name, "allgather"))
        EITHER(Allgather, Iallgather, out, count, type, in, count, type);
    else if (!strcmp(name, "allgatherv"))
        EITHER(Allgatherv, Iallgatherv, out, count, type, in, counts, places, type);
    else if (!strcmp(name, "alltoall"))
        EITHER(Alltoall, Ialltoall, out, count, type, in, count, type);
    else if (!strcmp(name, "gather"))
        EITHER(Gather, Igather, out, count, type, in, count, type, 1);
    else if (!strcmp(name, "scatter"))
        EITHER(Scatter, Iscatter, out, count, type, in, count, type, 1);
    else if (!strcmp(name, "reduce_scatter"))
        EITHER(Reduce_scatter, Ireduce_scatter, out, in, counts, type, MPI_SUM);
    else if (!strcmp(name, "reduce_scatter_block"))
        EITHER(Reduce_scatter_block, Ireduce_scatter_block, out, in, count, type, MPI_SUM);
    else
        MPI_Abort(comm, 2);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
}

int main(int argc, char **argv) {
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc != 3 || size > MOST_RANKS)
        return MPI_Abort(MPI_COMM_WORLD, 2);
    size_t count = strtoul(argv[2], NULL, 10) / sizeof(double);
    double *out = calloc(count * (size_t)size, sizeof *out);
    double *in = calloc(count * (size_t)size, sizeof *in);
    call(argv[1], (int)count, out, in, MPI_COMM_WORLD);
    free(out);
    free(in);
    return MPI_Finalize();
}
