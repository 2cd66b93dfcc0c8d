/* Collective calls. Each is one `collective` state, with the bytes that this rank gives or, failing
 * that, gets. Within that of a non-blocking form, a `post` gives the operation a request, which a
 * `sent` later completes. */
#include "requests.h"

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
    call_begin(function, BOUNDARY_COLLECTIVE,
               is_measurable(comm) ? comm_world_rank(comm, root) : NO_PEER,
               &(TableRow){.comm = comm ? comm->id : 0, .bytes = bytes});
}

static int end_start(Comm *comm, const MPI_Request *handle, int result) {
    if (!comm || result != MPI_SUCCESS)
        return call_end(NULL, result);
    TrackedRequest request = {{.event = ROW_POST, .peer = NO_PEER, .comm = comm->id}, comm};
    request_number(&request);
    requests_add(handle_of_request(*handle), &request);
    return call_end(&request.start, result);
}

#define LIST(...) __VA_ARGS__

/* Defines both forms of an operation. `bytes` may use the parameters, and `on` for their Comm. */
#define WRAP_COLLECTIVE(blocking, started, parameters, arguments, root, bytes)                     \
    int MPI_##blocking(LIST parameters) {                                                          \
        const Comm *on = comm_find(comm);                                                          \
        begin("MPI_" #blocking, on, root, is_measurable(on) ? (bytes) : 0);                        \
        return call_end(NULL, PMPI_##blocking(LIST arguments));                                    \
    }                                                                                              \
    int MPI_##started(LIST parameters, MPI_Request *request) {                                     \
        Comm *on = comm_find(comm);                                                                \
        begin("MPI_" #started, on, root, is_measurable(on) ? (bytes) : 0);                         \
        return end_start(on, request, PMPI_##started(LIST arguments, request));                    \
    }

WRAP_COLLECTIVE(Barrier, Ibarrier, (MPI_Comm comm), (comm), NO_ROOT, 0)

WRAP_COLLECTIVE(Bcast, Ibcast,
                (void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm),
                (buffer, count, type, root, comm), root, datatype_bytes(count, type))

WRAP_COLLECTIVE(Reduce, Ireduce,
                (const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, int root,
                 MPI_Comm comm),
                (out, in, count, type, op, root, comm), root, datatype_bytes(count, type))

WRAP_COLLECTIVE(Allreduce, Iallreduce,
                (const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
                (out, in, count, type, op, comm), NO_ROOT, datatype_bytes(count, type))

WRAP_COLLECTIVE(Scan, Iscan,
                (const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
                (out, in, count, type, op, comm), NO_ROOT, datatype_bytes(count, type))

WRAP_COLLECTIVE(Exscan, Iexscan,
                (const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
                (out, in, count, type, op, comm), NO_ROOT, datatype_bytes(count, type))

WRAP_COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block,
                (const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
                (out, in, count, type, op, comm), NO_ROOT, to_each(on, count, type))

WRAP_COLLECTIVE(Reduce_scatter, Ireduce_scatter,
                (const void *out, void *in, const int counts[], MPI_Datatype type, MPI_Op op,
                 MPI_Comm comm),
                (out, in, counts, type, op, comm), NO_ROOT, summed(on, counts, type))

WRAP_COLLECTIVE(Gather, Igather,
                (const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                 MPI_Datatype in_type, int root, MPI_Comm comm),
                (out, out_count, out_type, in, in_count, in_type, root, comm), root,
                in_place(out) ? datatype_bytes(in_count, in_type)
                              : datatype_bytes(out_count, out_type))

WRAP_COLLECTIVE(Gatherv, Igatherv,
                (const void *out, int out_count, MPI_Datatype out_type, void *in,
                 const int in_counts[], const int in_places[], MPI_Datatype in_type, int root,
                 MPI_Comm comm),
                (out, out_count, out_type, in, in_counts, in_places, in_type, root, comm), root,
                in_place(out) ? datatype_bytes(in_counts[on->rank], in_type)
                              : datatype_bytes(out_count, out_type))

WRAP_COLLECTIVE(Allgather, Iallgather,
                (const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                 MPI_Datatype in_type, MPI_Comm comm),
                (out, out_count, out_type, in, in_count, in_type, comm), NO_ROOT,
                datatype_bytes(in_count, in_type))

WRAP_COLLECTIVE(Allgatherv, Iallgatherv,
                (const void *out, int out_count, MPI_Datatype out_type, void *in,
                 const int in_counts[], const int in_places[], MPI_Datatype in_type, MPI_Comm comm),
                (out, out_count, out_type, in, in_counts, in_places, in_type, comm), NO_ROOT,
                datatype_bytes(in_counts[on->rank], in_type))

WRAP_COLLECTIVE(Scatter, Iscatter,
                (const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                 MPI_Datatype in_type, int root, MPI_Comm comm),
                (out, out_count, out_type, in, in_count, in_type, root, comm), root,
                on->rank == root ? to_each(on, out_count, out_type)
                                 : datatype_bytes(in_count, in_type))

WRAP_COLLECTIVE(Scatterv, Iscatterv,
                (const void *out, const int out_counts[], const int out_places[],
                 MPI_Datatype out_type, void *in, int in_count, MPI_Datatype in_type, int root,
                 MPI_Comm comm),
                (out, out_counts, out_places, out_type, in, in_count, in_type, root, comm), root,
                on->rank == root ? summed(on, out_counts, out_type)
                                 : datatype_bytes(in_count, in_type))

WRAP_COLLECTIVE(Alltoall, Ialltoall,
                (const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                 MPI_Datatype in_type, MPI_Comm comm),
                (out, out_count, out_type, in, in_count, in_type, comm), NO_ROOT,
                to_each(on, in_count, in_type))

WRAP_COLLECTIVE(Alltoallv, Ialltoallv,
                (const void *out, const int out_counts[], const int out_places[],
                 MPI_Datatype out_type, void *in, const int in_counts[], const int in_places[],
                 MPI_Datatype in_type, MPI_Comm comm),
                (out, out_counts, out_places, out_type, in, in_counts, in_places, in_type, comm),
                NO_ROOT,
                in_place(out) ? summed(on, in_counts, in_type) : summed(on, out_counts, out_type))

WRAP_COLLECTIVE(Alltoallw, Ialltoallw,
                (const void *out, const int out_counts[], const int out_places[],
                 const MPI_Datatype out_types[], void *in, const int in_counts[],
                 const int in_places[], const MPI_Datatype in_types[], MPI_Comm comm),
                (out, out_counts, out_places, out_types, in, in_counts, in_places, in_types, comm),
                NO_ROOT,
                in_place(out) ? summed_by_type(on, in_counts, in_types)
                              : summed_by_type(on, out_counts, out_types))

WRAP_COLLECTIVE(Neighbor_allgather, Ineighbor_allgather,
                (const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                 MPI_Datatype in_type, MPI_Comm comm),
                (out, out_count, out_type, in, in_count, in_type, comm), NO_ROOT,
                datatype_bytes(out_count, out_type))

WRAP_COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv,
                (const void *out, int out_count, MPI_Datatype out_type, void *in,
                 const int in_counts[], const int in_places[], MPI_Datatype in_type, MPI_Comm comm),
                (out, out_count, out_type, in, in_counts, in_places, in_type, comm), NO_ROOT,
                datatype_bytes(out_count, out_type))

WRAP_COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall,
                (const void *out, int out_count, MPI_Datatype out_type, void *in, int in_count,
                 MPI_Datatype in_type, MPI_Comm comm),
                (out, out_count, out_type, in, in_count, in_type, comm), NO_ROOT, 0)

WRAP_COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv,
                (const void *out, const int out_counts[], const int out_places[],
                 MPI_Datatype out_type, void *in, const int in_counts[], const int in_places[],
                 MPI_Datatype in_type, MPI_Comm comm),
                (out, out_counts, out_places, out_type, in, in_counts, in_places, in_type, comm),
                NO_ROOT, 0)
