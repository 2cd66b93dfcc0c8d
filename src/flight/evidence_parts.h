/* The inside of an Evidence, for evidence.c, evidence_share.c and post_counts.c only. */
#ifndef SEECUBE_FLIGHT_EVIDENCE_PARTS_H
#define SEECUBE_FLIGHT_EVIDENCE_PARTS_H

#include "base/hints.h"
#include "base/map.h"
#include "base/minmax.h"
#include "flight/message_record.h"
#include "trace/trace.h"

/* Receiving a message that has already arrived takes less than this many ns, plus one a byte. */
enum { LONGEST_COPY = 50000 };

/* A smaller message is not on the wire for long, whatever the network. */
enum { LEAST_SLOW_BYTES = 4096 };

typedef enum { BLOCKED_NO, BLOCKED_YES, BLOCKED_UNKNOWN } Blocked;

typedef struct {
    Nanos from, to;
    MessageId message;    /* of its last send or completion; of receives, the one sent last */
    Nanos latest_sent;    /* when the send of that one completed */
    uint32_t sends;       /* that it began */
    uint32_t completions; /* of sends */
    uint32_t receives;
    uint16_t traits; /* CALL_TRAIT_ flags; 0 if it has no name */
    uint8_t activity;
    bool exists;
    uint8_t completion_blocked; /* a Blocked: whether it waited until its last completion */
    bool has_request;           /* its last send has one, so a `sent` tells when that completes */
    bool has_unmatched;         /* it received or completed something that is no message */
} RankCall;

typedef struct {
    RankCall open, ended;
    MessageId outside_send; /* its last send outside any call */
    Nanos outside_time;     /* 1 more than the time of that send, or 0 */
    bool has_untracked;     /* it has made sends whose completions the trace does not show */
    uint32_t open_posts;    /* these two only while the trace grows */
    Nanos latest_post;

    /* The times of its calls of MPI_Irecv that no `post` names a message for, oldest first. */
    Nanos *unnamed_posts;
    size_t first_post, post_count, post_capacity;
    bool last_post_is_named;
} RankCalls;

/* What a share of the trace shows about a message that is sent in another share. Only that one can
 * read the message, so it decides whether the calls here were blocked. */
typedef struct {
    MessageId id;
    MessageRecord record;
    Nanos receiving_from, received; /* the start of the call that received it, and the receive */
    Nanos completing_from;          /* the start of a call that only completed its send */
    uint64_t flags;                 /* FOREIGN_ flags */
} ForeignMessage;

enum {
    FOREIGN_OPEN = 1,      /* it is still to be received */
    FOREIGN_RECEIVED = 2,  /* `receiving_from` and `received` are known */
    FOREIGN_COMPLETED = 4, /* `completing_from` is known */
};

typedef struct Evidence {
    uint32_t rank_count;
    RankCalls *ranks; /* by rank_number */
    Scratch records;  /* of `count` messages from `first` on */
    MessageId first;
    uint64_t count;
    Scratch foreign;    /* ForeignMessage */
    Map foreign_places; /* by id: the position there, from 1 */
    uint16_t *traits;   /* by NameId */
    size_t name_count, name_capacity;
    bool names_receive_starts;
    Scratch post_counts; /* see post_counts.h */
    uint64_t position;
    unsigned activities; /* a bit for each that has been seen */
    bool growing;
    Map open_posts, open_sends; /* while the trace grows: by request, a time and a message */
    MessageReader *messages;    /* of the trace or snapshot that it read last */
} Evidence;

static inline bool evidence_owns(const Evidence *self, MessageId id) {
    return id - self->first < self->count;
}

/* The first adds the message if need be, and is NULL on failure. For the second it must be there.
 */
ForeignMessage *evidence_add_foreign(Evidence *self, MessageId id, Error *error);
ForeignMessage *evidence_foreign(const Evidence *self, MessageId id);

static inline MessageRecord *record_of(const Evidence *self, MessageId id) {
    if (UNLIKELY(!evidence_owns(self, id)))
        return &evidence_foreign(self, id)->record;
    return (MessageRecord *)self->records.bytes + (id - self->first);
}

/* Whether a call that lasted from `entry` to `exit` had to wait for a message that could start at
 * `start`. Any call takes a while, and its process may lose the processor in it, so a short call at
 * the end of a long delay shows nothing. The call must cover half of the message's time, or about a
 * sixteenth if the message is large and the call is too long for mere copying. */
static inline bool was_blocked(Nanos start, Nanos entry, Nanos exit, uint64_t bytes) {
    Nanos inside = exit - entry, before = entry - start;
    return inside > 0 && (inside >= before ||
                          (inside >= before / 16 && bytes >= LEAST_SLOW_BYTES &&
                           inside > LONGEST_COPY && (uint64_t)(inside - LONGEST_COPY) > bytes));
}

/* For a call that began at `from` and received the message at `time`. */
static inline void note_awaited(MessageRecord *record, const Message *message, Nanos from,
                                Nanos time) {
    Nanos from_post = GREATER(message->send, record->posted);
    record->flags |=
        (was_blocked(message->send, from, time, message->bytes) ? EVIDENCE_AWAITED : 0) |
        (was_blocked(from_post, from, time, message->bytes) ? EVIDENCE_AWAITED_FROM_POST : 0);
}

/* Reading in steps. The first takes on the records of `count` messages from `first`, and the last
 * follows the last event of the trace or of a snapshot. */
bool evidence_begin(Evidence *self, const Trace *trace, MessageId first, uint64_t count,
                    Error *error);
bool evidence_take_events(Evidence *self, const Event *events, size_t count, Error *error);
void evidence_end(const Evidence *self);

/* Classifies the calls that have ended. No event of their time may follow. */
void evidence_classify_ended(const Evidence *self);

#endif
