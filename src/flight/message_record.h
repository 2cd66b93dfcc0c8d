/* What the calls around a message say about its flight, and what is then planned for it. */
#ifndef SEECUBE_FLIGHT_MESSAGE_RECORD_H
#define SEECUBE_FLIGHT_MESSAGE_RECORD_H

#include "base/nanos.h"

#include <stdbool.h>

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

#endif
