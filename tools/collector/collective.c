/* Collective calls. Each is one `collective` state, with the bytes that this rank gives or, failing
 * that, gets. The non-blocking forms need no wrapper: their time shows in the wait that ends them.
 */
#include "call.h"

enum { NO_ROOT = INT32_MIN };

static bool in_place(const void *buffer) {
    return buffer == MPI_IN_PLACE;
}

static uint64_t to_each(const Comm *comm, int count, MPI_Datatype type) {
    return datatype_bytes((int64_t)count * comm->peer_count, type);
}

static uint64_t summed(const Comm *comm, const int counts[], MPI_Datatype type) {
    int64_t total = 0;
    for (int i = 0; counts && i < comm->peer_count; i++)
        total += counts[i];
    return datatype_bytes(total, type);
}

static uint64_t summed_by_type(const Comm *comm, const int counts[], const MPI_Datatype types[]) {
    uint64_t total = 0;
    for (int i = 0; counts && types && i < comm->peer_count; i++)
        total += datatype_bytes(counts[i], types[i]);
    return total;
}

/* Across an inter-communicator most arguments mean nothing on one side, so none is read. */
static bool is_measurable(const Comm *comm) {
    return comm && !comm->inter;
}

static void begin(const char *function, const Comm *comm, int root, uint64_t bytes) {
    call_begin(function, EDGE_COLLECTIVE,
               is_measurable(comm) ? comm_world_rank(comm, root) : NO_PEER,
               &(Row){.comm = comm ? comm->id : 0, .bytes = bytes});
}

int MPI_Barrier(MPI_Comm comm) {
    begin("MPI_Barrier", comm_find(comm), NO_ROOT, 0);
    return call_end(NULL, PMPI_Barrier(comm));
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    begin("MPI_Bcast", on, root, is_measurable(on) ? datatype_bytes(count, type) : 0);
    return call_end(NULL, PMPI_Bcast(buffer, count, type, root, comm));
}

int MPI_Reduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    begin("MPI_Reduce", on, root, is_measurable(on) ? datatype_bytes(count, type) : 0);
    return call_end(NULL, PMPI_Reduce(out, in, count, type, op, root, comm));
}

int MPI_Allreduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    begin("MPI_Allreduce", on, NO_ROOT, is_measurable(on) ? datatype_bytes(count, type) : 0);
    return call_end(NULL, PMPI_Allreduce(out, in, count, type, op, comm));
}

int MPI_Scan(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    begin("MPI_Scan", on, NO_ROOT, is_measurable(on) ? datatype_bytes(count, type) : 0);
    return call_end(NULL, PMPI_Scan(out, in, count, type, op, comm));
}

int MPI_Exscan(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    begin("MPI_Exscan", on, NO_ROOT, is_measurable(on) ? datatype_bytes(count, type) : 0);
    return call_end(NULL, PMPI_Exscan(out, in, count, type, op, comm));
}

int MPI_Reduce_scatter_block(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op,
                             MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    begin("MPI_Reduce_scatter_block", on, NO_ROOT,
          is_measurable(on) ? to_each(on, count, type) : 0);
    return call_end(NULL, PMPI_Reduce_scatter_block(out, in, count, type, op, comm));
}

int MPI_Reduce_scatter(const void *out, void *in, const int counts[], MPI_Datatype type, MPI_Op op,
                       MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    begin("MPI_Reduce_scatter", on, NO_ROOT, is_measurable(on) ? summed(on, counts, type) : 0);
    return call_end(NULL, PMPI_Reduce_scatter(out, in, counts, type, op, comm));
}

int MPI_Gather(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
               MPI_Datatype in_type, int root, MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    uint64_t bytes = 0;
    if (is_measurable(on))
        bytes =
            in_place(out) ? datatype_bytes(in_count, in_type) : datatype_bytes(out_count, out_type);
    begin("MPI_Gather", on, root, bytes);
    return call_end(NULL, PMPI_Gather(out, out_count, out_type, in, in_count, in_type, root, comm));
}

int MPI_Gatherv(const void *out, int out_count, MPI_Datatype out_type, void *in,
                const int in_counts[], const int in_places[], MPI_Datatype in_type, int root,
                MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    uint64_t bytes = 0;
    if (is_measurable(on))
        bytes = in_place(out) ? datatype_bytes(in_counts[on->rank], in_type)
                              : datatype_bytes(out_count, out_type);
    begin("MPI_Gatherv", on, root, bytes);
    return call_end(NULL, PMPI_Gatherv(out, out_count, out_type, in, in_counts, in_places, in_type,
                                       root, comm));
}

int MPI_Allgather(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                  MPI_Datatype in_type, MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    begin("MPI_Allgather", on, NO_ROOT, is_measurable(on) ? datatype_bytes(in_count, in_type) : 0);
    return call_end(NULL, PMPI_Allgather(out, out_count, out_type, in, in_count, in_type, comm));
}

int MPI_Allgatherv(const void *out, int out_count, MPI_Datatype out_type, void *in,
                   const int in_counts[], const int in_places[], MPI_Datatype in_type,
                   MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    begin("MPI_Allgatherv", on, NO_ROOT,
          is_measurable(on) ? datatype_bytes(in_counts[on->rank], in_type) : 0);
    return call_end(
        NULL, PMPI_Allgatherv(out, out_count, out_type, in, in_counts, in_places, in_type, comm));
}

int MPI_Scatter(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                MPI_Datatype in_type, int root, MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    uint64_t bytes = 0;
    if (is_measurable(on))
        bytes =
            on->rank == root ? to_each(on, out_count, out_type) : datatype_bytes(in_count, in_type);
    begin("MPI_Scatter", on, root, bytes);
    return call_end(NULL,
                    PMPI_Scatter(out, out_count, out_type, in, in_count, in_type, root, comm));
}

int MPI_Scatterv(const void *out, const int out_counts[], const int out_places[],
                 MPI_Datatype out_type, void *in, int in_count, MPI_Datatype in_type, int root,
                 MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    uint64_t bytes = 0;
    if (is_measurable(on))
        bytes =
            on->rank == root ? summed(on, out_counts, out_type) : datatype_bytes(in_count, in_type);
    begin("MPI_Scatterv", on, root, bytes);
    return call_end(NULL, PMPI_Scatterv(out, out_counts, out_places, out_type, in, in_count,
                                        in_type, root, comm));
}

int MPI_Alltoall(const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                 MPI_Datatype in_type, MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    begin("MPI_Alltoall", on, NO_ROOT, is_measurable(on) ? to_each(on, in_count, in_type) : 0);
    return call_end(NULL, PMPI_Alltoall(out, out_count, out_type, in, in_count, in_type, comm));
}

int MPI_Alltoallv(const void *out, const int out_counts[], const int out_places[],
                  MPI_Datatype out_type, void *in, const int in_counts[], const int in_places[],
                  MPI_Datatype in_type, MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    uint64_t bytes = 0;
    if (is_measurable(on))
        bytes = in_place(out) ? summed(on, in_counts, in_type) : summed(on, out_counts, out_type);
    begin("MPI_Alltoallv", on, NO_ROOT, bytes);
    return call_end(NULL, PMPI_Alltoallv(out, out_counts, out_places, out_type, in, in_counts,
                                         in_places, in_type, comm));
}

int MPI_Alltoallw(const void *out, const int out_counts[], const int out_places[],
                  const MPI_Datatype out_types[], void *in, const int in_counts[],
                  const int in_places[], const MPI_Datatype in_types[], MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    uint64_t bytes = 0;
    if (is_measurable(on))
        bytes = in_place(out) ? summed_by_type(on, in_counts, in_types)
                              : summed_by_type(on, out_counts, out_types);
    begin("MPI_Alltoallw", on, NO_ROOT, bytes);
    return call_end(NULL, PMPI_Alltoallw(out, out_counts, out_places, out_types, in, in_counts,
                                         in_places, in_types, comm));
}

int MPI_Neighbor_allgather(const void *out, int out_count, MPI_Datatype out_type, void *in,
                           int in_count, MPI_Datatype in_type, MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    begin("MPI_Neighbor_allgather", on, NO_ROOT,
          is_measurable(on) ? datatype_bytes(out_count, out_type) : 0);
    return call_end(NULL,
                    PMPI_Neighbor_allgather(out, out_count, out_type, in, in_count, in_type, comm));
}

int MPI_Neighbor_allgatherv(const void *out, int out_count, MPI_Datatype out_type, void *in,
                            const int in_counts[], const int in_places[], MPI_Datatype in_type,
                            MPI_Comm comm) {
    const Comm *on = comm_find(comm);
    begin("MPI_Neighbor_allgatherv", on, NO_ROOT,
          is_measurable(on) ? datatype_bytes(out_count, out_type) : 0);
    return call_end(NULL, PMPI_Neighbor_allgatherv(out, out_count, out_type, in, in_counts,
                                                   in_places, in_type, comm));
}

int MPI_Neighbor_alltoall(const void *out, int out_count, MPI_Datatype out_type, void *in,
                          int in_count, MPI_Datatype in_type, MPI_Comm comm) {
    begin("MPI_Neighbor_alltoall", comm_find(comm), NO_ROOT, 0);
    return call_end(NULL,
                    PMPI_Neighbor_alltoall(out, out_count, out_type, in, in_count, in_type, comm));
}

int MPI_Neighbor_alltoallv(const void *out, const int out_counts[], const int out_places[],
                           MPI_Datatype out_type, void *in, const int in_counts[],
                           const int in_places[], MPI_Datatype in_type, MPI_Comm comm) {
    begin("MPI_Neighbor_alltoallv", comm_find(comm), NO_ROOT, 0);
    return call_end(NULL, PMPI_Neighbor_alltoallv(out, out_counts, out_places, out_type, in,
                                                  in_counts, in_places, in_type, comm));
}
