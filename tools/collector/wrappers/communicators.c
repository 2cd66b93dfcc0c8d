/* The calls that make communicators, or that join other jobs. Each is time in a collective. */
#include "requests.h"

#include "intercept.h"
#include "unrecorded.h"

#define LIST(...) __VA_ARGS__

static void begin(const char *function, const Comm *among) {
    call_begin(function, BOUNDARY_COLLECTIVE, NO_PEER, &(TableRow){.comm = among ? among->id : 0});
}

static int end_creation(Comm *parent, const MPI_Comm *made, int result) {
    if (parent && result == MPI_SUCCESS)
        comm_adopt_child(parent, *made);
    return call_end(NULL, result);
}

/* All members of `comm` make these calls. */
#define WRAP_CREATION(name, parameters, arguments)                                                 \
    int MPI_##name(MPI_Comm comm, LIST parameters, MPI_Comm *made) {                               \
        Comm *parent = comm_find(comm);                                                            \
        begin("MPI_" #name, parent);                                                               \
        return end_creation(parent, made, PMPI_##name(comm, LIST arguments, made));                \
    }

WRAP_CREATION(Comm_create, (MPI_Group group), (group))
WRAP_CREATION(Comm_split, (int color, int key), (color, key))
WRAP_CREATION(Comm_split_type, (int type, int key, MPI_Info info), (type, key, info))
WRAP_CREATION(Intercomm_merge, (int high), (high))
WRAP_CREATION(Cart_create, (int count, const int sizes[], const int periods[], int reorder),
              (count, sizes, periods, reorder))
WRAP_CREATION(Cart_sub, (const int kept[]), (kept))
WRAP_CREATION(Graph_create, (int count, const int index[], const int edges[], int reorder),
              (count, index, edges, reorder))
WRAP_CREATION(Dist_graph_create,
              (int count, const int sources[], const int degrees[], const int targets[],
               const int weights[], MPI_Info info, int reorder),
              (count, sources, degrees, targets, weights, info, reorder))
WRAP_CREATION(Dist_graph_create_adjacent,
              (int in_count, const int sources[], const int in_weights[], int out_count,
               const int targets[], const int out_weights[], MPI_Info info, int reorder),
              (in_count, sources, in_weights, out_count, targets, out_weights, info, reorder))

static Comm *begin_duplicate(const char *function, MPI_Comm comm) {
    Comm *parent = comm_find(comm);
    begin(function, parent);
    comms_expect_duplicate(true);
    return parent;
}

/* `request` is NULL for a blocking call. */
static int end_duplicate(Comm *parent, const MPI_Request *request, int result) {
    comms_expect_duplicate(false);
    if (!parent || !request || result != MPI_SUCCESS)
        return call_end(NULL, result);
    TrackedRequest started = {{.event = ROW_POST, .peer = NO_PEER, .comm = parent->id}, parent};
    started.start.request = requests_next_number();
    requests_add(handle_of_request(*request), &started);
    return call_end(&started.start, result);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *made) {
    Comm *parent = begin_duplicate("MPI_Comm_dup", comm);
    return end_duplicate(parent, NULL, PMPI_Comm_dup(comm, made));
}

int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *made) {
    Comm *parent = begin_duplicate("MPI_Comm_dup_with_info", comm);
    return end_duplicate(parent, NULL, PMPI_Comm_dup_with_info(comm, info, made));
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *made, MPI_Request *request) {
    Comm *parent = begin_duplicate("MPI_Comm_idup", comm);
    return end_duplicate(parent, request, PMPI_Comm_idup(comm, made, request));
}

/* Only the new members make such a call, so it is a collective of the communicator that it makes.
 */
static Comm *begin_among(const char *function, MPI_Group group, uint64_t tag) {
    Comm *child = comm_new_of_group(group, tag);
    if (child)
        begin(function, child);
    return child;
}

static int end_among(Comm *child, const MPI_Comm *made, int result) {
    if (!child)
        return result;
    if (result == MPI_SUCCESS && made && *made != MPI_COMM_NULL)
        comm_attach(child, *made);
    comm_release(child);
    return call_end(NULL, result);
}

int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made) {
    Comm *child = begin_among("MPI_Comm_create_group", group, (uint64_t)tag);
    return end_among(child, made, PMPI_Comm_create_group(comm, group, tag, made));
}

int MPI_Intercomm_create(MPI_Comm local, int leader, MPI_Comm bridge, int remote_leader, int tag,
                         MPI_Comm *made) {
    begin("MPI_Intercomm_create", comm_find(local));
    int result = PMPI_Intercomm_create(local, leader, bridge, remote_leader, tag, made);
    if (result == MPI_SUCCESS)
        comm_adopt_inter(*made);
    return call_end(NULL, result);
}

#if HAS_MPI_4_CALLS
static uint64_t hash_of(const char *tag) {
    uint64_t hash = 0;
    for (; tag && *tag; tag++)
        hash = hash * 257 + (unsigned char)*tag;
    return hash;
}

int MPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *made, MPI_Request *request) {
    Comm *parent = begin_duplicate("MPI_Comm_idup_with_info", comm);
    return end_duplicate(parent, request, PMPI_Comm_idup_with_info(comm, info, made, request));
}

int MPI_Comm_create_from_group(MPI_Group group, const char *tag, MPI_Info info,
                               MPI_Errhandler handler, MPI_Comm *made) {
    Comm *child = begin_among("MPI_Comm_create_from_group", group, hash_of(tag));
    return end_among(child, made, PMPI_Comm_create_from_group(group, tag, info, handler, made));
}

int MPI_Intercomm_create_from_groups(MPI_Group local, int leader, MPI_Group remote,
                                     int remote_leader, const char *tag, MPI_Info info,
                                     MPI_Errhandler handler, MPI_Comm *made) {
    Comm *side = begin_among("MPI_Intercomm_create_from_groups", local, hash_of(tag));
    int result = PMPI_Intercomm_create_from_groups(local, leader, remote, remote_leader, tag, info,
                                                   handler, made);
    if (result == MPI_SUCCESS)
        comm_adopt_inter(*made);
    return end_among(side, NULL, result);
}
#endif

/* These reach processes that are no ranks of this job, so what is exchanged with them is lost. */
#define WRAP_CONNECTION(name, parameters, arguments)                                               \
    int MPI_##name parameters {                                                                    \
        unrecorded_note("MPI_" #name);                                                             \
        begin("MPI_" #name, comm_find(comm));                                                      \
        int result = PMPI_##name arguments;                                                        \
        if (result == MPI_SUCCESS)                                                                 \
            comm_adopt_inter(*made);                                                               \
        return call_end(NULL, result);                                                             \
    }

WRAP_CONNECTION(Comm_spawn,
                (const char *command, char *words[], int most, MPI_Info info, int root,
                 MPI_Comm comm, MPI_Comm *made, int errors[]),
                (command, words, most, info, root, comm, made, errors))
WRAP_CONNECTION(Comm_spawn_multiple,
                (int count, char *commands[], char **words[], const int most[],
                 const MPI_Info infos[], int root, MPI_Comm comm, MPI_Comm *made, int errors[]),
                (count, commands, words, most, infos, root, comm, made, errors))
WRAP_CONNECTION(Comm_accept,
                (const char *port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *made),
                (port, info, root, comm, made))
WRAP_CONNECTION(Comm_connect,
                (const char *port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *made),
                (port, info, root, comm, made))

int MPI_Comm_join(int socket, MPI_Comm *made) {
    unrecorded_note("MPI_Comm_join");
    call_begin("MPI_Comm_join", BOUNDARY_WAIT, NO_PEER, NULL);
    return call_end(NULL, PMPI_Comm_join(socket, made));
}

int MPI_Comm_disconnect(MPI_Comm *comm) {
    begin("MPI_Comm_disconnect", comm ? comm_find(*comm) : NULL);
    return call_end(NULL, PMPI_Comm_disconnect(comm));
}
