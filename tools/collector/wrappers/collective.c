/* Collective calls. Each is one `collective` state, with the bytes that
 * formats/mpi/collective_bytes.h defines, followed by a `share` for each peer where those bytes do
 * not tell who gets what. Within the state of a non-blocking form, a `post` gives the operation a
 * request, which a `sent` later completes. Each start of a persistent form is recorded as the
 * non-blocking one. */
#include "collective.h"

#include "intercept.h"
#include "requests.h"

#include <stdlib.h>
#include <string.h>

#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION == 4
#include <mpi-ext.h>
#endif

typedef struct {
    uint64_t bytes;
    int peer; /* a world rank */
} PeerShare;

/* What is recorded of a call. */
typedef struct {
    const char *function;
    Comm *on; /* NULL if nothing is being recorded */
    int root; /* a world rank, or NO_PEER */
    int share_count;
    uint64_t bytes;
    PeerShare *shares; /* owned */
} CollectiveRecord;

typedef struct {
    CollectiveRecord record;
    PeerShare shares[];
} PersistentRecord;

/* The sizes of a buffer's blocks, in any of the ways that MPI gives them. Nothing is read until a
 * size is asked for, since many arguments mean something only on some ranks. */
typedef struct {
    int64_t count;      /* of every block, if there are no `counts` */
    const void *counts; /* int or MPI_Count */
    size_t count_size;
    MPI_Datatype type; /* of every block, if there are no `types` */
    const MPI_Datatype *types;
} BlockSizes;

#define EQUAL(count, type) ((BlockSizes){count, NULL, 0, type})
#define COUNTED(counts, type) ((BlockSizes){0, counts, sizeof *(counts), type})
#define TYPED(counts, types) ((BlockSizes){0, counts, sizeof *(counts), MPI_BYTE, types})

static uint64_t block_bytes(BlockSizes sizes, int block) {
    int64_t count = !sizes.counts                     ? sizes.count
                    : sizes.count_size == sizeof(int) ? ((const int *)sizes.counts)[block]
                                                      : ((const MPI_Count *)sizes.counts)[block];
    return count > 0 ? datatype_bytes(count, sizes.types ? sizes.types[block] : sizes.type) : 0;
}

static uint64_t all_bytes(BlockSizes sizes, int blocks) {
    if (!sizes.counts)
        return block_bytes(sizes, 0) * (uint64_t)blocks;
    uint64_t total = 0;
    for (int block = 0; block < blocks; block++)
        total += block_bytes(sizes, block);
    return total;
}

/* Gives block i to peers[i], or with no `peers` to rank i. Returns the sum of the blocks. */
static uint64_t share_out(CollectiveRecord *record, BlockSizes sizes, const int *peers, int count) {
    uint64_t total = 0;
    record->shares = malloc(((size_t)count + 1) * sizeof *record->shares);
    for (int i = 0; record->shares && i < count; i++) {
        int peer = comm_world_rank(record->on, peers ? peers[i] : i);
        uint64_t bytes = peer == NO_PEER ? 0 : block_bytes(sizes, i);
        if (bytes > 0)
            record->shares[record->share_count++] = (PeerShare){bytes, peer};
        total += bytes;
    }
    return total;
}

static uint64_t share_with_all(CollectiveRecord *record, BlockSizes sizes) {
    return share_out(record, sizes, NULL, record->on->peer_count);
}

static void share_with(CollectiveRecord *record, int peer, uint64_t bytes) {
    share_out(record, EQUAL((int64_t)bytes, MPI_BYTE), &peer, 1);
}

/* Across an inter-communicator a call has only shares, which are what it gives the other group. */

static void describe_outward(CollectiveRecord *record, int root, BlockSizes out, BlockSizes in,
                             bool scatters) {
    const Comm *on = record->on;
    if (on->inter && root == MPI_ROOT)
        share_with_all(record, out);
    if (on->inter)
        return;
    record->root = comm_world_rank(on, root);
    record->bytes =
        scatters && on->rank == root ? all_bytes(out, on->peer_count) : block_bytes(in, 0);
}

/* `own` are the sizes of which this rank's block is one. */
static void describe_inward(CollectiveRecord *record, int root, BlockSizes own) {
    const Comm *on = record->on;
    if (on->inter && root != MPI_ROOT && root != MPI_PROC_NULL)
        share_with(record, root, block_bytes(own, 0));
    if (on->inter)
        return;
    record->root = comm_world_rank(on, root);
    record->bytes = block_bytes(own, on->rank);
}

static void describe_allgather(CollectiveRecord *record, BlockSizes out, BlockSizes in) {
    if (record->on->inter)
        share_with_all(record, out);
    else
        record->bytes = block_bytes(in, record->on->rank);
}

/* Between groups, each member gives its buffer to the other's leader, and the leaders give the
 * result to all. */
static void describe_allreduce(CollectiveRecord *record, BlockSizes buffer) {
    if (!record->on->inter)
        record->bytes = block_bytes(buffer, 0);
    else if (record->on->rank == 0)
        share_with_all(record, buffer);
    else
        share_with(record, 0, block_bytes(buffer, 0));
}

static void describe_reduce_scatter(CollectiveRecord *record, MPI_Comm comm, BlockSizes sizes) {
    const Comm *on = record->on;
    int members = 0;
    PMPI_Comm_size(comm, &members);
    if (on->inter) {
        share_with(record, 0, all_bytes(sizes, members));
        return;
    }
    record->bytes = all_bytes(sizes, members);
    if (sizes.counts)
        share_with(record, on->rank, block_bytes(sizes, on->rank));
}

static void describe_alltoall(CollectiveRecord *record, BlockSizes out) {
    const Comm *on = record->on;
    uint64_t bytes =
        on->inter || out.counts ? share_with_all(record, out) : all_bytes(out, on->peer_count);
    record->bytes = on->inter ? 0 : bytes;
}

/* The ranks to which a neighbourhood collective sends, in the order of its blocks. The caller frees
 * them. NULL if the communicator has no topology. */
static int *list_neighbors(MPI_Comm comm, int rank, int *count) {
    int topology = MPI_UNDEFINED, sources = 0, weighted, dimensions = 0;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &dimensions);
        *count = 2 * dimensions;
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, rank, count);
    } else if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &sources, count, &weighted);
    } else {
        return NULL;
    }
    size_t out = (size_t)*count, in = (size_t)sources;
    int *peers = calloc(2 * (out + in) + 1, sizeof *peers);
    for (size_t i = 0; peers && i < (size_t)dimensions; i++)
        PMPI_Cart_shift(comm, (int)i, 1, &peers[2 * i], &peers[2 * i + 1]);
    if (peers && topology == MPI_GRAPH)
        PMPI_Graph_neighbors(comm, rank, *count, peers);
    if (peers && topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors(comm, sources, peers + 2 * out, peers + 2 * out + in, *count,
                                  peers, peers + out);
    return peers;
}

static void describe_neighbors(CollectiveRecord *record, MPI_Comm comm, BlockSizes out) {
    int count = 0, *peers = list_neighbors(comm, record->on->rank, &count);
    if (peers)
        record->bytes = share_out(record, out, peers, count);
    free(peers);
}

static void write_begin(const CollectiveRecord *record) {
    if (record->on)
        collectives_describe_library();
    call_begin(record->function, BOUNDARY_COLLECTIVE, record->root,
               &(TableRow){.comm = record->on ? record->on->id : 0, .bytes = record->bytes});
    for (int i = 0; i < record->share_count; i++)
        call_add_row(&(TableRow){
            .event = ROW_SHARE, .peer = record->shares[i].peer, .bytes = record->shares[i].bytes});
}

static void begin(CollectiveRecord *record) {
    write_begin(record);
    free(record->shares);
}

static TrackedRequest request_on(Comm *comm) {
    return (TrackedRequest){{.event = ROW_POST, .peer = NO_PEER, .comm = comm->id}, comm};
}

static int end_start(Comm *comm, const MPI_Request *handle, int result) {
    if (!comm || result != MPI_SUCCESS)
        return call_end(NULL, result);
    TrackedRequest request = request_on(comm);
    request.start.request = requests_next_number();
    requests_add(handle_of_request(*handle), &request);
    return call_end(&request.start, result);
}

#if HAS_MPI_4_CALLS || defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
static void write_start(const TrackedRequest *request) {
    write_begin(request->detail);
    call_end(&request->start, MPI_SUCCESS);
}

static int keep_for_starts(CollectiveRecord *record, const MPI_Request *handle, int result) {
    size_t size = (size_t)record->share_count * sizeof *record->shares;
    PersistentRecord *kept =
        record->on && result == MPI_SUCCESS ? malloc(sizeof *kept + size) : NULL;
    if (kept) {
        kept->record = *record;
        kept->record.shares = kept->shares;
        if (size > 0)
            memcpy(kept->shares, record->shares, size);
        TrackedRequest request = request_on(record->on);
        request.persistent = true;
        request.write_start = write_start;
        request.detail = kept;
        requests_add(handle_of_request(*handle), &request);
    }
    free(record->shares);
    return result;
}
#endif

#define LIST(...) __VA_ARGS__

/* `describe` fills in `record`, and may use the parameters. */
#define DESCRIBE(name, describe)                                                                   \
    CollectiveRecord described = {name, comm_find(comm), NO_PEER}, *record = &described;           \
    if (record->on)                                                                                \
    describe

#define WRAP_INIT(function, started, parameters, arguments, describe)                              \
    int function(LIST parameters, MPI_Info info, MPI_Request *request) {                           \
        DESCRIBE("MPI_" #started, describe);                                                       \
        return keep_for_starts(record, request, P##function(LIST arguments, info, request));       \
    }

#if HAS_MPI_4_CALLS
#define WRAP_PERSISTENT(ending, blocking, ...) WRAP_INIT(MPI_##blocking##_init##ending, __VA_ARGS__)
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
#define WRAP_PERSISTENT(ending, blocking, ...) WRAP_INIT(MPIX_##blocking##_init, __VA_ARGS__)
#else
#define WRAP_PERSISTENT(...)
#endif

/* Defines the blocking, non-blocking and persistent forms of an operation. */
#define WRAP_FORMS(ending, blocking, started, parameters, arguments, describe)                     \
    int MPI_##blocking##ending(LIST parameters) {                                                  \
        DESCRIBE("MPI_" #blocking, describe);                                                      \
        begin(record);                                                                             \
        return call_end(NULL, PMPI_##blocking##ending(LIST arguments));                            \
    }                                                                                              \
    int MPI_##started##ending(LIST parameters, MPI_Request *request) {                             \
        DESCRIBE("MPI_" #started, describe);                                                       \
        begin(record);                                                                             \
        return end_start(record->on, request, PMPI_##started##ending(LIST arguments, request));    \
    }                                                                                              \
    WRAP_PERSISTENT(ending, blocking, started, parameters, arguments, describe)

/* The same for counts of both widths. `form` names a pair of the macros below. */
#if HAS_LARGE_COUNTS
#define WRAP_COLLECTIVE(blocking, started, form, describe)                                         \
    WRAP_FORMS(, blocking, started, (form##_PARAMETERS(int, int)), (form##_ARGUMENTS), describe)   \
    WRAP_FORMS(_c, blocking, started, (form##_PARAMETERS(MPI_Count, MPI_Aint)),                    \
               (form##_ARGUMENTS), describe)
#else
#define WRAP_COLLECTIVE(blocking, started, form, describe)                                         \
    WRAP_FORMS(, blocking, started, (form##_PARAMETERS(int, int)), (form##_ARGUMENTS), describe)
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define BCAST_PARAMETERS(Count, Place)                                                             \
    void *buffer, Count count, MPI_Datatype type, int root, MPI_Comm comm
#define BCAST_ARGUMENTS buffer, count, type, root, comm
#define REDUCE_PARAMETERS(Count, Place)                                                            \
    const void *out, void *in, Count count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm
#define REDUCE_ARGUMENTS out, in, count, type, op, root, comm
#define ALLREDUCE_PARAMETERS(Count, Place)                                                         \
    const void *out, void *in, Count count, MPI_Datatype type, MPI_Op op, MPI_Comm comm
#define ALLREDUCE_ARGUMENTS out, in, count, type, op, comm
#define REDUCE_SCATTER_PARAMETERS(Count, Place)                                                    \
    const void *out, void *in, const Count counts[], MPI_Datatype type, MPI_Op op, MPI_Comm comm
#define REDUCE_SCATTER_ARGUMENTS out, in, counts, type, op, comm
#define GATHER_PARAMETERS(Count, Place)                                                            \
    const void *out, Count out_count, MPI_Datatype out_type, void *in, Count in_count,             \
        MPI_Datatype in_type, int root, MPI_Comm comm
#define GATHER_ARGUMENTS out, out_count, out_type, in, in_count, in_type, root, comm
#define GATHERV_PARAMETERS(Count, Place)                                                           \
    const void *out, Count out_count, MPI_Datatype out_type, void *in, const Count in_counts[],    \
        const Place in_places[], MPI_Datatype in_type, int root, MPI_Comm comm
#define GATHERV_ARGUMENTS out, out_count, out_type, in, in_counts, in_places, in_type, root, comm
#define SCATTERV_PARAMETERS(Count, Place)                                                          \
    const void *out, const Count out_counts[], const Place out_places[], MPI_Datatype out_type,    \
        void *in, Count in_count, MPI_Datatype in_type, int root, MPI_Comm comm
#define SCATTERV_ARGUMENTS out, out_counts, out_places, out_type, in, in_count, in_type, root, comm
#define ALLGATHER_PARAMETERS(Count, Place)                                                         \
    const void *out, Count out_count, MPI_Datatype out_type, void *in, Count in_count,             \
        MPI_Datatype in_type, MPI_Comm comm
#define ALLGATHER_ARGUMENTS out, out_count, out_type, in, in_count, in_type, comm
#define ALLGATHERV_PARAMETERS(Count, Place)                                                        \
    const void *out, Count out_count, MPI_Datatype out_type, void *in, const Count in_counts[],    \
        const Place in_places[], MPI_Datatype in_type, MPI_Comm comm
#define ALLGATHERV_ARGUMENTS out, out_count, out_type, in, in_counts, in_places, in_type, comm
#define ALLTOALLV_PARAMETERS(Count, Place)                                                         \
    const void *out, const Count out_counts[], const Place out_places[], MPI_Datatype out_type,    \
        void *in, const Count in_counts[], const Place in_places[], MPI_Datatype in_type,          \
        MPI_Comm comm
#define ALLTOALLV_ARGUMENTS                                                                        \
    out, out_counts, out_places, out_type, in, in_counts, in_places, in_type, comm
#define ALLTOALLW_PARAMETERS(Count, Place)                                                         \
    const void *out, const Count out_counts[], const Place out_places[],                           \
        const MPI_Datatype out_types[], void *in, const Count in_counts[],                         \
        const Place in_places[], const MPI_Datatype in_types[], MPI_Comm comm
#define ALLTOALLW_ARGUMENTS                                                                        \
    out, out_counts, out_places, out_types, in, in_counts, in_places, in_types, comm
#define NEIGHBORW_PARAMETERS(Count, Place) ALLTOALLW_PARAMETERS(Count, MPI_Aint)
#define NEIGHBORW_ARGUMENTS ALLTOALLW_ARGUMENTS
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP_FORMS(, Barrier, Ibarrier, (MPI_Comm comm), (comm), record->bytes = 0)

WRAP_COLLECTIVE(Bcast, Ibcast, BCAST,
                describe_outward(record, root, EQUAL(count, type), EQUAL(count, type), false))

WRAP_COLLECTIVE(Scatter, Iscatter, GATHER,
                describe_outward(record, root, EQUAL(out_count, out_type), EQUAL(in_count, in_type),
                                 true))

WRAP_COLLECTIVE(Scatterv, Iscatterv, SCATTERV,
                describe_outward(record, root, COUNTED(out_counts, out_type),
                                 EQUAL(in_count, in_type), true))

WRAP_COLLECTIVE(Reduce, Ireduce, REDUCE, describe_inward(record, root, EQUAL(count, type)))

WRAP_COLLECTIVE(Gather, Igather, GATHER,
                describe_inward(record, root,
                                out == MPI_IN_PLACE ? EQUAL(in_count, in_type)
                                                    : EQUAL(out_count, out_type)))

WRAP_COLLECTIVE(Gatherv, Igatherv, GATHERV,
                describe_inward(record, root,
                                out == MPI_IN_PLACE ? COUNTED(in_counts, in_type)
                                                    : EQUAL(out_count, out_type)))

WRAP_COLLECTIVE(Allreduce, Iallreduce, ALLREDUCE, describe_allreduce(record, EQUAL(count, type)))

WRAP_COLLECTIVE(Scan, Iscan, ALLREDUCE, describe_allreduce(record, EQUAL(count, type)))

WRAP_COLLECTIVE(Exscan, Iexscan, ALLREDUCE, describe_allreduce(record, EQUAL(count, type)))

WRAP_COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, ALLREDUCE,
                describe_reduce_scatter(record, comm, EQUAL(count, type)))

WRAP_COLLECTIVE(Reduce_scatter, Ireduce_scatter, REDUCE_SCATTER,
                describe_reduce_scatter(record, comm, COUNTED(counts, type)))

WRAP_COLLECTIVE(Allgather, Iallgather, ALLGATHER,
                describe_allgather(record, EQUAL(out_count, out_type), EQUAL(in_count, in_type)))

WRAP_COLLECTIVE(Allgatherv, Iallgatherv, ALLGATHERV,
                describe_allgather(record, EQUAL(out_count, out_type), COUNTED(in_counts, in_type)))

WRAP_COLLECTIVE(Alltoall, Ialltoall, ALLGATHER,
                describe_alltoall(record, out == MPI_IN_PLACE ? EQUAL(in_count, in_type)
                                                              : EQUAL(out_count, out_type)))

WRAP_COLLECTIVE(Alltoallv, Ialltoallv, ALLTOALLV,
                describe_alltoall(record, out == MPI_IN_PLACE ? COUNTED(in_counts, in_type)
                                                              : COUNTED(out_counts, out_type)))

WRAP_COLLECTIVE(Alltoallw, Ialltoallw, ALLTOALLW,
                describe_alltoall(record, out == MPI_IN_PLACE ? TYPED(in_counts, in_types)
                                                              : TYPED(out_counts, out_types)))

WRAP_COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, ALLGATHER,
                describe_neighbors(record, comm, EQUAL(out_count, out_type)))

WRAP_COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, ALLGATHERV,
                describe_neighbors(record, comm, EQUAL(out_count, out_type)))

WRAP_COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, ALLGATHER,
                describe_neighbors(record, comm, EQUAL(out_count, out_type)))

WRAP_COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, ALLTOALLV,
                describe_neighbors(record, comm, COUNTED(out_counts, out_type)))

WRAP_COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, NEIGHBORW,
                describe_neighbors(record, comm, TYPED(out_counts, out_types)))
