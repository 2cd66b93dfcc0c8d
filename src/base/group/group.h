/* A group of processes that work together. A group of one needs no transport and copies nothing, so
 * the same code serves one process and many.
 *
 * The functions that take an Error are collective: all processes call them in the same order, each
 * from one thread. A process that fails on its own just returns, and calls group_agree at the end.
 * The collective call that the others are in, or make next, then fails with its error. */
#ifndef SEECUBE_BASE_GROUP_GROUP_H
#define SEECUBE_BASE_GROUP_GROUP_H

#include "base/group/transport.h"
#include "base/map.h"
#include "base/storage/scratch.h"

typedef enum {
    GROUP_WORKING,
    GROUP_FAILED, /* all processes know the error */
    GROUP_BROKEN, /* this process failed inside an exchange, and must abort the job */
} GroupState;

typedef struct {
    uint32_t self, size;
    const Transport *transport; /* borrowed; NULL in a group of one */
    GroupState state;
    Error error;       /* unless it is working */
    uint64_t *numbers; /* room for two by process */
    Parcel *parcels;   /* the same */
} Group;

#define GROUP_OF_ONE ((Group){.size = 1})

/* Not collective. */
bool group_init(Group *group, const Transport *transport, Error *error);
void group_free(Group *group);

/* The leader is the process that speaks to the user, and holds what only one needs. */
static inline bool group_leads(const Group *group) {
    return group->self == 0;
}

/* True if all processes are `ok`. Otherwise all get the error of the lowest that is not. */
bool group_agree(Group *group, bool ok, Error *error);

/* The buffers for exchanges. Zeroed, it may be freed. */
typedef struct {
    Group *group;
    Scratch *out; /* by process: what goes there next */
    Parcel *in;   /* by process: what came from there last, aligned to 8 bytes */
    Scratch store;
} Mailbox;

/* These three are not collective. Clearing empties `out`. */
bool mailbox_init(Mailbox *mailbox, Group *group, Error *error);
void mailbox_free(Mailbox *mailbox);
void mailbox_clear(Mailbox *mailbox);

/* Each fills `in`. A process's parcel to itself is not copied, so it lasts only while what it was
 * sent from is unchanged. The first sends all of `out`; the second, the same bytes to everyone. */
bool mailbox_exchange(Mailbox *mailbox, Error *error);
bool mailbox_share(Mailbox *mailbox, const void *bytes, size_t size, Error *error);

/* The same, where a process sends only one parcel. With an empty one, `to` does not matter. */
bool mailbox_send(Mailbox *mailbox, uint32_t to, Parcel parcel, Error *error);

/* The same, where the caller has put the parcels to send in `in`. */
bool mailbox_deliver(Mailbox *mailbox, Error *error);

/* The first reads bytes of something large, and the second takes them. */
typedef bool (*PieceReader)(void *context, uint64_t offset, void *bytes, size_t size, Error *error);
typedef bool (*PieceWriter)(void *context, uint64_t offset, const void *bytes, size_t size,
                            Error *error);

/* Bytes that go from one process to another, a piece at a time and in order. */
typedef struct {
    uint32_t from, to;
    uint64_t offset, size; /* these and `read` matter only in the sender */
    PieceReader read;
    void *source;
    PieceWriter write; /* only in the receiver */
    void *destination;
} GroupCopy;

bool group_copy(Group *group, GroupCopy copy, Error *error);

/* A PieceReader for a Scratch. */
bool scratch_read_piece(void *scratch, uint64_t offset, void *bytes, size_t size, Error *error);

/* Appends to the leader's scratch that of another process, which may be of any size. */
bool group_append(Group *group, uint32_t from, Scratch *scratch, Error *error);

/* Copies `size` bytes from one process to the same place in all others. */
bool group_broadcast(Group *group, uint32_t root, void *bytes, size_t size, Error *error);

/* Appends to the leader's scratch those of all others, in their order. */
bool group_gather(Group *group, Scratch *scratch, Error *error);

/* Replaces the others' scratches by the leader's. */
bool group_publish(Group *group, Scratch *scratch, Error *error);

/* Gives every process the combination of all processes' arrays, item by item. `combine` adds the
 * item of a higher process to the result of the lower ones. */
typedef void (*GroupCombiner)(void *result, const void *item);
bool group_reduce(Group *group, void *items, size_t count, size_t item_size, GroupCombiner combine,
                  Error *error);

/* Sums stop at UINT64_MAX. */
bool group_sum(Group *group, uint64_t *values, size_t count, Error *error);
bool group_greatest(Group *group, int64_t *values, size_t count, Error *error);
bool group_any(Group *group, bool *flag, Error *error);

/* For filling and reading parcels. They come from the same program, so they are not checked. */
bool parcel_put_text(Scratch *out, const char *text, Error *error); /* NULL is put as "" */
const char *parcel_take_text(Parcel *parcel);
const void *parcel_skip(Parcel *parcel, size_t size); /* returns what it passed */
void parcel_take(Parcel *parcel, void *bytes, size_t size);

/* Bytes after their number. */
bool parcel_put_bytes(Scratch *out, const void *bytes, size_t size, Error *error);
Parcel parcel_take_bytes(Parcel *parcel);

/* A map's entries are added to another. Where that has another value for a key, it is replaced and
 * `*differs` is set, unless that is NULL. */
bool parcel_put_map(Scratch *out, const Map *map, Error *error);
bool parcel_take_map(Parcel *parcel, Map *map, bool *differs, Error *error);

#endif
