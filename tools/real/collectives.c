/* Makes each collective call that its arguments name, as "bcast:4096", on a communicator of its
 * own. Prints "case from to bytes" for what Open MPI's monitoring counted during each. The size is
 * that of the buffer of a broadcast or a reduction, and else of one block. */
#include <mpi.h>
#include <stdio.h>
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
    int rank, size, provided, variable, length;
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_T_pvar_session session;
    MPI_T_pvar_handle sent;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    if (size > MOST_RANKS || MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) ||
        MPI_T_pvar_get_index("pml_monitoring_messages_size", MPI_T_PVAR_CLASS_SIZE, &variable) ||
        MPI_T_pvar_session_create(&session) ||
        MPI_T_pvar_handle_alloc(session, variable, &world, &sent, &length) ||
        MPI_T_pvar_start(session, sent))
        return MPI_Abort(world, 2);
    char path[32];
    snprintf(path, sizeof path, "counted.%d", rank);
    FILE *counted = fopen(path, "w");
    for (int i = 1; counted && i < argc; i++) {
        const char *name = strtok(argv[i], ":");
        int count = (int)strtol(strtok(NULL, ":"), NULL, 10) / (int)sizeof(double);
        double *out = calloc((size_t)count * (size_t)size, sizeof *out);
        double *in = calloc((size_t)count * (size_t)size, sizeof *in);
        size_t before[MOST_RANKS], after[MOST_RANKS];
        MPI_Comm comm;
        MPI_Comm_dup(world, &comm);
        MPI_T_pvar_read(session, sent, before);
        call(name, count, out, in, comm);
        MPI_T_pvar_read(session, sent, after);
        for (int peer = 0; peer < size; peer++)
            if (peer != rank && after[peer] > before[peer])
                fprintf(counted, "%d %d %d %zu\n", i, rank, peer, after[peer] - before[peer]);
        free(out);
        free(in);
    }
    MPI_T_pvar_handle_free(session, &sent);
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
    MPI_Finalize();
    return !counted || fclose(counted) != 0;
}
