/* The messages of a merge: each send, with the arrival and the receive that it is paired with.
 * This is the data that crosses ranks. A match is stored with its destination. */
#ifndef SEECUBE_MERGE_MATCHES_H
#define SEECUBE_MERGE_MATCHES_H

#include "merge/streams.h"

/* The two events that a message may have at its destination. */
typedef enum { END_ARRIVE, END_RECEIVE, END_COUNT } MatchEnd;

typedef struct {
    uint32_t send, ends[END_COUNT]; /* records; an end that is missing is NOWHERE */
    uint32_t source;                /* this and `destination` are streams */
    unsigned destination : 21;
    bool has_id : 1;
    bool suspect : 1;      /* it was paired by order among more receives than there were sends */
    bool size_differs : 1; /* the receive has another size than the send */
    NameId region;         /* that it was sent from */
} MessageMatch;

/* It owns all that it points to. Zeroed, it is empty. */
typedef struct {
    MessageMatch *items; /* by destination, then by send */
    uint32_t count;
    uint32_t *first;   /* by destination, and one more for the end */
    bool buffer_sizes; /* a receive gives the size of its buffer, not of the message */
    Scratch store;     /* holds `items` */
} Matches;

/* The record at which a message first shows at its destination, or NOWHERE. */
static inline uint32_t match_first_end(const MessageMatch *match) {
    return LESSER(match->ends[END_ARRIVE], match->ends[END_RECEIVE]);
}

/* Which end an arrival or a receive is. */
static inline MatchEnd record_end(const EventRecord *record) {
    return record->kind == EVENT_ARRIVE ? END_ARRIVE : END_RECEIVE;
}

/* Pairs the arrival or receive at record `at` with a match, whose send has so many bytes. */
static inline void matches_attach(Matches *matches, Streams *streams, uint32_t number, uint32_t at,
                                  uint64_t bytes) {
    MessageMatch *match = &matches->items[number];
    MatchEnd end = record_end(&streams->records[at]);
    uint64_t received = streams_envelope(streams, at)->bytes;
    match->ends[end] = at;
    streams_set_link(streams, at, number);
    /* A receive that gives no size does not contradict the sender's. */
    if (end == END_RECEIVE && received != 0)
        match->size_differs = matches->buffer_sizes ? received < bytes : received != bytes;
}

#endif
