/* The two basic records: the event, before and after merging, and the matched message. */
#ifndef SEECUBE_TRACE_EVENT_H
#define SEECUBE_TRACE_EVENT_H

#include "base/nanos.h"
#include "network/placement.h"
#include "trace/names.h"

/* The numbers of both enumerations are stored in .sct files: add only at the end. */
typedef enum {
    EVENT_SEND,
    EVENT_ARRIVE,
    EVENT_RECV,
    EVENT_POST,
    EVENT_SENT,
    EVENT_CANCEL,
    EVENT_STATE,
    EVENT_ENTER,
    EVENT_LEAVE,
    EVENT_MARK,
    EVENT_SHARE,
    EVENT_KIND_COUNT
} EventKind;

typedef enum {
    ACTIVITY_NONE, /* before a rank's first event and after its last; never in an event */
    ACTIVITY_COMPUTE,
    ACTIVITY_SEND,
    ACTIVITY_WAIT,
    ACTIVITY_COLLECTIVE,
    ACTIVITY_IO,
    ACTIVITY_IDLE,
    ACTIVITY_COUNT
} Activity;

static inline bool activity_waits(Activity activity) {
    return activity == ACTIVITY_WAIT || activity == ACTIVITY_COLLECTIVE;
}

/* A rank whose events end in such an activity stays in it, so that a deadlock shows. */
static inline bool activity_blocks(Activity activity) {
    return activity_waits(activity) || activity == ACTIVITY_SEND;
}

/* As the table format spells them. */
extern const char *const event_kind_names[EVENT_KIND_COUNT];
extern const char *const activity_names[ACTIVITY_COUNT];

/* A rank's index in an array by rank. The iPSC's front end comes last, at `rank_count`. */
static inline uint32_t rank_number(Rank rank, uint32_t rank_count) {
    return rank < 0 ? rank_count : (uint32_t)rank;
}

static inline Rank rank_of_number(uint32_t number, uint32_t rank_count) {
    return number == rank_count ? RANK_FRONT_END : (Rank)number;
}

/* Messages are numbered from 0 in the order of their sends in the merged trace. */
typedef uint64_t MessageId;

#define MESSAGE_NONE UINT64_MAX

/* The thread of the target's end of a one-sided transfer, in which the target takes no part. */
enum { THREAD_REMOTE = UINT16_MAX };

enum { EVENT_HAS_ID = 1, EVENT_HAS_REQUEST = 2 };

/* Fields that a kind does not use are 0, except `peer`, which is then RANK_NONE.
 *
 *   send, arrive, recv   peer, tag, comm, bytes, id, request
 *   post                 request; peer, tag and comm if the input has them
 *   sent, cancel         request
 *   state                activity; a wait may have a peer; a collective has name (its operation),
 *                        comm, bytes (see formats/mpi/collective_bytes.h) and peer (root).
 *                        Each collective state is one call, also straight after another.
 *                        The send state of a one-sided call may have bytes.
 *   enter, leave, mark   name; a leave with no name closes the innermost region
 *   share                peer, bytes: what the collective that the rank is in gives that peer. In a
 *                        reduce-scatter, the peer is the rank itself and the bytes are its block.
 *
 * Before merging, `id` (with EVENT_HAS_ID) is unique for each sender and pairs a send with its
 * receive, which may then give RANK_NONE as its peer if the id is unique in the whole trace. So may
 * such a send. In a merged trace `id` is the MessageId for the first six kinds, and MESSAGE_NONE
 * where there is no message, as for a receive that was never sent. */
typedef struct {
    Nanos time;
    uint64_t bytes;
    uint64_t id;
    uint64_t request; /* with EVENT_HAS_REQUEST; a rank may use one again after it completes */
    Rank rank;
    Rank peer; /* a world rank, whatever the communicator */
    int32_t tag;
    uint32_t comm;
    NameId name;
    NameId file; /* of the program's source */
    uint32_t line;
    uint16_t thread;
    unsigned kind : 4;     /* EventKind */
    unsigned activity : 4; /* Activity */
    unsigned flags : 8;
} Event;

typedef struct {
    MessageId id;
    Rank source, destination;
    int32_t tag;
    uint32_t comm;
    uint64_t bytes; /* as the sender gave it */
    Nanos send;
    Nanos arrive;  /* NANOS_NEVER if the trace has no such event */
    Nanos receive; /* the same. Both precede `send` in a backwards message that was not repaired. */
    NameId region; /* the sender's innermost region at the send */
} Message;

#endif
