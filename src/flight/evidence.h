/* What the MPI calls around each message say about its flight: when its receive was posted, when
 * its send completed, and who was blocked on it. These facts do not depend on the network. */
#ifndef SEECUBE_FLIGHT_EVIDENCE_H
#define SEECUBE_FLIGHT_EVIDENCE_H

#include "base/storage/scratch.h"
#include "trace/segments.h"

enum {
    EVIDENCE_POSTED = 1 << 0,       /* `posted` is known */
    EVIDENCE_POST_GUESSED = 1 << 1, /* it is only the start of a wait that has no name */
    EVIDENCE_SENT = 1 << 2,         /* `sent` is known */
    EVIDENCE_SYNCHRONOUS = 1 << 3,  /* sent by MPI_Ssend or MPI_Issend */
    EVIDENCE_BUFFERED = 1 << 4,     /* sent by MPI_Bsend or MPI_Ibsend */

    /* The sender was blocked until `sent`, on this message and nothing else. */
    EVIDENCE_SENDER_BLOCKED = 1 << 5,

    /* The call that received it had to wait for it. The second flag says the same, supposing that
       the message could not start before its post. */
    EVIDENCE_AWAITED = 1 << 6,
    EVIDENCE_AWAITED_FROM_POST = 1 << 7,
    EVIDENCE_RECEIVED_ALONE = 1 << 8, /* that call waited for nothing else */
    EVIDENCE_SENT_LAST = 1 << 9, /* of the messages that it waited for, this send completed last */
    EVIDENCE_RECEIVED = 1 << 10,
};

/* The fields from `basis` on are the planner's, and share the record to spare a second array. */
typedef struct {
    Nanos posted, sent;
    uint16_t flags;
    uint8_t basis; /* EndBasis */
    bool held;
    uint32_t curve; /* the number of its RateCurve, from 1; 0 for a constant rate */
    Nanos end;
} MessageRecord;

typedef struct Evidence Evidence;

Evidence *evidence_new(uint32_t rank_count, Error *error);
void evidence_free(Evidence *evidence);

/* Reads the events that it has not read yet, of one trace or of successive snapshots of one. */
bool evidence_read(Evidence *evidence, const Trace *trace, const Progress *progress, Error *error);

/* The same, and passes on each run of events once it has taken them. A received message's post is
 * known by then. */
bool evidence_read_and_visit(Evidence *evidence, const Trace *trace, const Progress *progress,
                             EventRunVisitor visit, void *context, Error *error);

/* Collective. Reads a share of a finished trace, and gives the records of the messages that are
 * sent in it, which are those that one pass over the whole trace gives. `visit`, unless it is NULL,
 * sees each event of the share once. NULL on failure. */
Evidence *evidence_of_share(const TraceShare *share, EventRunVisitor visit, void *context,
                            Error *error);

/* A MessageRecord for each message, by id, from the first of the share. */
const Scratch *evidence_records(const Evidence *evidence);

/* Whether the trace has any rank in the activity. If it has none in `wait`, a receive may or may
 * not have been blocked. ACTIVITY_NONE asks whether it has no activities at all. */
bool evidence_shows(const Evidence *evidence, Activity activity);

/* For a live trace, which names a post's message only at its receive: when the rank last posted a
 * receive that is still open, or began to wait. NANOS_NEVER if it is ready for no message, and 0 if
 * the trace would not show that. */
Nanos evidence_ready_since(const Evidence *evidence, Rank rank);

#endif
