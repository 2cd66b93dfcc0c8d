#include "comms.h"

#include "base/hints.h"
#include "base/map.h"
#include "hot.h"
#include "journal.h"
#include "timestamp.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static int keyval = MPI_KEYVAL_INVALID;
static HOT_DATA Comm world; /* it needs no `peers`; its `peer_count` is 0 until it exists */
static MPI_Group everyone;
static bool has_everyone;
static _Thread_local bool expects_duplicate;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int comm_world_rank(const Comm *comm, int peer) {
    if (UNLIKELY(peer < 0 || peer >= comm->peer_count))
        return NO_PEER;
    if (UNLIKELY(comm != &world))
        return comm->peers[peer] >= 0 ? comm->peers[peer] : NO_PEER;
    return peer;
}

void comm_hold(Comm *comm) {
    if (UNLIKELY(comm != &world) && comm)
        comm->users++;
}

void comm_release(Comm *comm) {
    if (UNLIKELY(comm != &world) && comm && --comm->users == 0)
        free(comm);
}

static Comm *from_group(MPI_Group group) {
    if (!has_everyone)
        return NULL;
    int size = 0;
    PMPI_Group_size(group, &size);
    Comm *comm = calloc(1, sizeof *comm + (size_t)size * sizeof(int));
    for (int i = 0; comm && i < size; i++) {
        PMPI_Group_translate_ranks(group, 1, &i, everyone, &comm->peers[i]);
        comm->lineage = map_mix(comm->lineage + (uint64_t)comm->peers[i] + 1);
    }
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
    PMPI_Group_free(&group);
    if (comm && inter) {
        uint64_t local = comm->lineage;
        free(comm);
        PMPI_Comm_remote_group(handle, &group);
        comm = from_group(group);
        PMPI_Group_free(&group);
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
    journal_add(&(JournalEntry){.time = timestamp_now(),
                                .row = &(TableRow){.event = ROW_LINE, .name = line}});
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

void comms_expect_duplicate(bool on) {
    expects_duplicate = on;
}

/* MPI calls this for every form of MPI_Comm_dup, even the non-blocking one, whose result cannot be
 * used yet. Open MPI also calls it for MPI_Comm_create_group, which not all members make. */
static int on_duplicate(MPI_Comm old, int key, void *extra, void *parent, void *copy, int *copied) {
    (void)key, (void)extra;
    Comm *comm = expects_duplicate ? describe(old) : NULL;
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

void comms_begin(MPI_Group group) {
    if (has_everyone)
        PMPI_Group_free(&everyone);
    else
        PMPI_Comm_create_keyval(on_duplicate, on_free, &keyval, NULL);
    everyone = group;
    has_everyone = true;
}

void comms_end(void) {
    if (has_everyone)
        PMPI_Group_free(&everyone);
    has_everyone = false;
}

void comms_add_world(void) {
    Comm *described = describe(MPI_COMM_WORLD);
    if (!described)
        return;
    world = *described;
    free(described);
    PMPI_Comm_set_attr(MPI_COMM_WORLD, keyval, &world);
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

NOT_INLINED Comm *find_or_adopt(MPI_Comm handle) {
    Comm *comm = attached(handle);
    if (comm)
        return comm;
    /* One that we did not see being made, such as MPI_COMM_SELF, is known by its members alone. */
    pthread_mutex_lock(&lock);
    comm = attached(handle);
    comm = comm ? comm : adopt(handle, 0);
    pthread_mutex_unlock(&lock);
    return comm;
}

Comm *comm_find(MPI_Comm handle) {
    if (UNLIKELY(!journal_is_open()))
        return NULL;
    if (UNLIKELY(handle != MPI_COMM_WORLD || world.peer_count == 0))
        return handle == MPI_COMM_NULL ? NULL : find_or_adopt(handle);
    return &world;
}

void comm_adopt_child(Comm *parent, MPI_Comm child) {
    uint64_t birth = next_birth(parent);
    if (child != MPI_COMM_NULL)
        adopt(child, birth);
}

Comm *comm_new_copy(MPI_Comm handle) {
    Comm *parent = comm_find(handle);
    Comm *comm = parent ? describe(handle) : NULL;
    if (comm)
        christen(comm, next_birth(parent));
    return comm;
}

void comm_attach(Comm *comm, MPI_Comm handle) {
    comm_hold(comm);
    PMPI_Comm_set_attr(handle, keyval, comm);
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

void comm_adopt_inter(MPI_Comm handle) {
    Comm *comm = journal_is_open() && handle != MPI_COMM_NULL ? describe(handle) : NULL;
    if (!comm)
        return;
    christen(comm, count_birth(comm->lineage));
    PMPI_Comm_set_attr(handle, keyval, comm);
}

Comm *comm_new_of_group(MPI_Group group, uint64_t tag) {
    int rank = MPI_UNDEFINED;
    if (journal_is_open() && group != MPI_GROUP_NULL)
        PMPI_Group_rank(group, &rank);
    Comm *comm = rank == MPI_UNDEFINED ? NULL : from_group(group);
    if (!comm)
        return NULL;
    comm->rank = rank;
    comm->users = 1;
    uint64_t kin = map_mix(comm->lineage + tag);
    christen(comm, kin + count_birth(kin));
    return comm;
}

uint32_t comm_partitioned_id(const Comm *comm, int peer, int tag, bool sends) {
    uint64_t source = (uint32_t)(sends ? comm->rank : peer);
    uint64_t destination = (uint32_t)(sends ? peer : comm->rank);
    uint64_t kin = map_mix(map_mix(comm->lineage + (uint64_t)tag) + (source << 32 | destination));
    return (uint32_t)(map_mix(kin + count_birth(kin + sends)) % INT32_MAX) + 1;
}

int comms_only_member(MPI_Group group) {
    int size = 0, first = 0, member = NO_PEER;
    if (journal_is_open() && group != MPI_GROUP_NULL)
        PMPI_Group_size(group, &size);
    if (size == 1)
        PMPI_Group_translate_ranks(group, 1, &first, everyone, &member);
    return member >= 0 ? member : NO_PEER;
}
