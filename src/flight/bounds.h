/* The earliest and latest times at which a message can have been on the wire, by the evidence in
 * the trace alone, and the MPI protocol that this evidence implies. */
#ifndef SEECUBE_FLIGHT_BOUNDS_H
#define SEECUBE_FLIGHT_BOUNDS_H

#include "base/minmax.h"
#include "flight/evidence.h"

/* How the end of a flight is known. The first three are observed. */
typedef enum {
    END_ARRIVAL,  /* an `arrive` event */
    END_RECEIVE,  /* the return of a receive that was blocked on this message alone */
    END_SEND,     /* the return of a send that had to wait for the transfer */
    END_INFERRED, /* from the link speed */
    END_BASIS_COUNT
} EndBasis;

/* The arrival or the receive, whichever is first, but no earlier than the send. */
static inline Nanos flight_known_end(const Message *message) {
    Nanos end = LESSER(message->arrive, message->receive);
    return GREATER(end, message->send);
}

/* How the MPI library behaved. */
typedef struct {
    uint64_t rendezvous_bytes; /* a message this large waits for its receive to be posted */
    bool buffers_large_sends;  /* their calls return long before they arrive, as over TCP */
} Protocol;

enum { SIZE_CLASSES = 8 * 62 };

/* What the messages so far say about the protocol. Zeroed, it is empty and ready. */
typedef struct {
    struct {
        uint64_t eager, held;      /* messages that did not wait for a post, and that did */
        uint64_t buffered, direct; /* sends that returned long before their receive, or not */
    } classes[SIZE_CLASSES];       /* eight to each doubling of the size */
} ProtocolTally;

/* False if the record alone shows that protocol_count would count nothing. */
static inline bool protocol_may_count(const MessageRecord *record) {
    return (record->flags & (EVIDENCE_POSTED | EVIDENCE_POST_GUESSED)) == EVIDENCE_POSTED ||
           (~record->flags & (EVIDENCE_SENDER_BLOCKED | EVIDENCE_SENT_LAST)) == 0;
}

void protocol_count(ProtocolTally *tally, const Message *message, const MessageRecord *record);

/* Picks the rendezvous size that the fewest messages contradict, and among equals the nearest to
 * the usual 64 KiB. In a trace with no sizes, any message may be a large one. */
Protocol protocol_infer(const ProtocolTally *tally, bool has_sizes);

/* The two steps above for a whole trace, whose evidence has been read. */
bool protocol_of_trace(const Trace *trace, const Evidence *evidence, const Progress *progress,
                       Protocol *protocol, Error *error);

typedef struct {
    Nanos start;                    /* the send, or the post that it was held for */
    Nanos earliest_end, latest_end; /* equal if it was observed; the second may be NANOS_NEVER */
    EndBasis basis;
    bool awaited; /* someone was blocked until `latest_end` */
} FlightBounds;

FlightBounds flight_bounds(const Message *message, const MessageRecord *record, Protocol protocol);

/* The bounds if an observed end is not trusted: the flight ends between `earliest` and its receive.
 */
FlightBounds flight_bounds_reopened(FlightBounds bounds, const Message *message, Nanos earliest);

#endif
