#include "comms.h"

#include "base/map.h"
#include "journal.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static int keyval = MPI_KEYVAL_INVALID;
static Comm *world;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int comm_world_rank(const Comm *comm, int peer) {
    return peer >= 0 && peer < comm->peer_count && comm->peers[peer] >= 0 ? comm->peers[peer]
                                                                          : NO_PEER;
}

void comm_hold(Comm *comm) {
    if (comm != world)
        comm->users++;
}

void comm_release(Comm *comm) {
    if (comm != world && --comm->users == 0)
        free(comm);
}

/* The members of a group, which is freed. */
static Comm *from_group(MPI_Group group) {
    int size = 0;
    PMPI_Group_size(group, &size);
    Comm *comm = calloc(1, sizeof *comm + (size_t)size * sizeof(int));
    MPI_Group everyone;
    PMPI_Comm_group(MPI_COMM_WORLD, &everyone);
    for (int i = 0; comm && i < size; i++) {
        PMPI_Group_translate_ranks(group, 1, &i, everyone, &comm->peers[i]);
        comm->lineage = map_mix(comm->lineage + (uint64_t)comm->peers[i] + 1);
    }
    PMPI_Group_free(&everyone);
    PMPI_Group_free(&group);
    if (comm)
        comm->peer_count = size;
    else
        journal_give_up("cannot describe a communicator");
    return comm;
}

static Comm *describe(MPI_Comm handle) {
    MPI_Group group;
    int inter = 0;
    PMPI_Comm_test_inter(handle, &inter);
    PMPI_Comm_group(handle, &group);
    Comm *comm = from_group(group);
    if (comm && inter) {
        uint64_t local = comm->lineage;
        free(comm);
        PMPI_Comm_remote_group(handle, &group);
        comm = from_group(group);
        if (comm)
            comm->lineage += local; /* a sum is the same from both sides */
    }
    if (comm) {
        comm->inter = inter;
        comm->users = 1;
        PMPI_Comm_rank(handle, &comm->rank);
    }
    return comm;
}

static void list_members(const Comm *comm) {
    size_t size = 32 + 12 * (size_t)comm->peer_count;
    char *line = malloc(size);
    if (!line)
        return;
    size_t length = (size_t)snprintf(line, size, "# comm %u:", comm->id);
    for (int i = 0; i < comm->peer_count; i++) {
        if (comm->peers[i] < 0) {
            free(line);
            return;
        }
        length += (size_t)snprintf(line + length, size - length, " %d", comm->peers[i]);
    }
    if (journal_begin_entry(journal_now(), &(TableRow){.event = ROW_LINE, .name = line}))
        journal_end_entry();
}

/* `birth` is any number that every member works out alike. */
static void christen(Comm *comm, uint64_t birth) {
    comm->lineage = map_mix(comm->lineage + birth);
    comm->id = (uint32_t)(comm->lineage % INT32_MAX) + 1;
    if (!comm->inter && comm->rank == 0)
        list_members(comm);
}

/* Calls that are collective over a parent come in the same order on all of its members. */
static uint64_t next_birth(Comm *parent) {
    return map_mix(parent->lineage) + ++parent->children;
}

/* MPI calls this for every form of MPI_Comm_dup, the non-blocking one included. */
static int on_duplicate(MPI_Comm old, int key, void *extra, void *parent, void *copy, int *copied) {
    (void)key, (void)extra;
    Comm *comm = describe(old);
    if (comm)
        christen(comm, next_birth(parent));
    *(Comm **)copy = comm;
    *copied = comm != NULL;
    return MPI_SUCCESS;
}

static int on_free(MPI_Comm handle, int key, void *comm, void *extra) {
    (void)handle, (void)key, (void)extra;
    comm_release(comm);
    return MPI_SUCCESS;
}

void comms_begin(void) {
    PMPI_Comm_create_keyval(on_duplicate, on_free, &keyval, NULL);
    world = describe(MPI_COMM_WORLD);
    if (world)
        PMPI_Comm_set_attr(MPI_COMM_WORLD, keyval, world);
}

static Comm *adopt(MPI_Comm handle, uint64_t birth) {
    Comm *comm = describe(handle);
    if (comm) {
        christen(comm, birth);
        PMPI_Comm_set_attr(handle, keyval, comm);
    }
    return comm;
}

static Comm *attached(MPI_Comm handle) {
    Comm *comm = NULL;
    int found = 0;
    PMPI_Comm_get_attr(handle, keyval, &comm, &found);
    return found ? comm : NULL;
}

Comm *comm_find(MPI_Comm handle) {
    if (!journal_is_open() || handle == MPI_COMM_NULL)
        return NULL;
    Comm *comm = handle == MPI_COMM_WORLD ? world : attached(handle);
    if (comm)
        return comm;
    /* One that we did not see being made, such as MPI_COMM_SELF, is known by its members alone. */
    pthread_mutex_lock(&lock);
    comm = attached(handle);
    comm = comm ? comm : adopt(handle, 0);
    pthread_mutex_unlock(&lock);
    return comm;
}

static int record_creation(MPI_Comm parent_handle, const MPI_Comm *child, int result) {
    Comm *parent = result == MPI_SUCCESS ? comm_find(parent_handle) : NULL;
    uint64_t birth = parent ? next_birth(parent) : 0;
    if (parent && *child != MPI_COMM_NULL)
        adopt(*child, birth);
    return result;
}

/* Counts one more communicator of this kin, and returns how many there have been. */
static uint64_t count_birth(uint64_t kin) {
    typedef struct Family {
        struct Family *next;
        uint64_t kin, count;
    } Family;
    static Family *families;
    pthread_mutex_lock(&lock);
    Family *family = families;
    while (family && family->kin != kin)
        family = family->next;
    if (!family && (family = malloc(sizeof *family))) {
        *family = (Family){families, kin, 0};
        families = family;
    }
    uint64_t count = family ? ++family->count : 0;
    pthread_mutex_unlock(&lock);
    return count;
}

/* For calls that only the new members make. */
static int born_among_members(const MPI_Comm *child, int tag, int result) {
    bool made = result == MPI_SUCCESS && journal_is_open() && *child != MPI_COMM_NULL;
    Comm *comm = made ? describe(*child) : NULL;
    if (comm) {
        uint64_t kin = map_mix(comm->lineage + (uint64_t)tag);
        christen(comm, kin + count_birth(kin));
        PMPI_Comm_set_attr(*child, keyval, comm);
    }
    return result;
}

int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made) {
    return born_among_members(made, tag, PMPI_Comm_create_group(comm, group, tag, made));
}

int MPI_Intercomm_create(MPI_Comm local, int leader, MPI_Comm bridge, int remote_leader, int tag,
                         MPI_Comm *made) {
    /* Only the leaders' tags mean anything. */
    return born_among_members(
        made, 0, PMPI_Intercomm_create(local, leader, bridge, remote_leader, tag, made));
}

int MPI_Intercomm_merge(MPI_Comm comm, int high, MPI_Comm *made) {
    return record_creation(comm, made, PMPI_Intercomm_merge(comm, high, made));
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *made) {
    return record_creation(comm, made, PMPI_Comm_create(comm, group, made));
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *made) {
    return record_creation(comm, made, PMPI_Comm_split(comm, color, key, made));
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made) {
    return record_creation(comm, made, PMPI_Comm_split_type(comm, type, key, info, made));
}

int MPI_Cart_create(MPI_Comm comm, int count, const int sizes[], const int periods[], int reorder,
                    MPI_Comm *made) {
    return record_creation(comm, made,
                           PMPI_Cart_create(comm, count, sizes, periods, reorder, made));
}

int MPI_Cart_sub(MPI_Comm comm, const int kept[], MPI_Comm *made) {
    return record_creation(comm, made, PMPI_Cart_sub(comm, kept, made));
}

int MPI_Graph_create(MPI_Comm comm, int count, const int index[], const int edges[], int reorder,
                     MPI_Comm *made) {
    return record_creation(comm, made, PMPI_Graph_create(comm, count, index, edges, reorder, made));
}

int MPI_Dist_graph_create(MPI_Comm comm, int count, const int sources[], const int degrees[],
                          const int targets[], const int weights[], MPI_Info info, int reorder,
                          MPI_Comm *made) {
    return record_creation(comm, made,
                           PMPI_Dist_graph_create(comm, count, sources, degrees, targets, weights,
                                                  info, reorder, made));
}

int MPI_Dist_graph_create_adjacent(MPI_Comm comm, int in_count, const int sources[],
                                   const int in_weights[], int out_count, const int targets[],
                                   const int out_weights[], MPI_Info info, int reorder,
                                   MPI_Comm *made) {
    return record_creation(comm, made,
                           PMPI_Dist_graph_create_adjacent(comm, in_count, sources, in_weights,
                                                           out_count, targets, out_weights, info,
                                                           reorder, made));
}
