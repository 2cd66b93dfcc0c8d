/* The messages of a merge: each send, with the arrival and the receive that it is paired with.
 * This is the data that crosses ranks, and so processes. A message between two processes has a
 * match in each, and matches_exchange carries news from one to the other. */
#ifndef SEECUBE_MERGE_MATCHES_H
#define SEECUBE_MERGE_MATCHES_H

#include "merge/runner.h"

/* The two events that a message may have at its destination. */
typedef enum { END_ARRIVE, END_RECEIVE, END_COUNT } MatchEnd;

typedef struct {
    /* Records, each in the process that owns its stream. An end that is missing is NOWHERE. */
    uint32_t send, ends[END_COUNT];
    uint32_t source; /* this and `destination` are streams */
    unsigned destination : 21;
    bool has_id : 1;
    bool suspect : 1;      /* it was paired by order among more receives than there were sends */
    bool size_differs : 1; /* the receive has another size than the send */
    NameId region;         /* that it was sent from, by the number in its source's process */
} MessageMatch;

/* All that matching needs to know of a send, so that it never reads the sender's stream. */
typedef struct {
    uint64_t bytes;
    uint64_t id; /* if the match has one */
    int32_t tag;
    uint32_t comm;
} SendHeader;

/* Those from or to an own stream. It owns all that it points to. Zeroed, it is empty. */
typedef struct {
    MessageMatch *items;                     /* by destination, then by source, then by send */
    SendHeader *headers;                     /* by match, for as long as ends may be attached */
    Nanos *send_times;                       /* by match, until the clocks are repaired */
    Scratch store, header_store, time_store; /* hold those three arrays */
    uint32_t count;
    uint64_t total;    /* messages, over all processes */
    uint32_t *first;   /* by destination, and one more for the end */
    uint32_t *spans;   /* the same by own destination, and within that by the source's process */
    bool buffer_sizes; /* a receive gives the size of its buffer, not of the message */
} Matches;

/* The record at which a message first shows at its destination, or NOWHERE. */
static inline uint32_t match_first_end(const MessageMatch *match) {
    return LESSER(match->ends[END_ARRIVE], match->ends[END_RECEIVE]);
}

/* Which end an arrival or a receive is. */
static inline MatchEnd record_end(const EventRecord *record) {
    return record->kind == EVENT_ARRIVE ? END_ARRIVE : END_RECEIVE;
}

/* Pairs the arrival or receive at record `at` with a match. */
static inline void matches_attach(Matches *matches, Streams *streams, uint32_t number,
                                  uint32_t at) {
    MessageMatch *match = &matches->items[number];
    MatchEnd end = record_end(&streams->records[at]);
    uint64_t received = streams_bytes(streams, at), bytes = matches->headers[number].bytes;
    match->ends[end] = at;
    streams_set_link(streams, at, number);
    /* A receive that gives no size does not contradict the sender's. */
    if (end == END_RECEIVE && received != 0)
        match->size_differs = matches->buffer_sizes ? received < bytes : received != bytes;
}

typedef struct {
    uint32_t first, end;
} MatchRange;

/* The matches to an own stream from the streams of one process. */
static inline MatchRange matches_from_process(const Matches *matches, const PassRunner *runner,
                                              uint32_t destination, uint32_t process) {
    const uint32_t *span =
        matches->spans + (size_t)(destination - runner->streams->own_first) * runner->group->size;
    return (MatchRange){span[process], span[process + 1]};
}

/* The matches to any stream from own streams. */
static inline MatchRange matches_sent_here(const Matches *matches, const PassRunner *runner,
                                           uint32_t destination) {
    if (streams_own(runner->streams, destination))
        return matches_from_process(matches, runner, destination, runner->group->self);
    return (MatchRange){matches->first[destination], matches->first[destination + 1]};
}

/* Makes room for all. `counts` gives, by destination, the number of sends of own streams. */
bool matches_reserve(Matches *matches, const PassRunner *runner, const uint32_t *counts,
                     Error *error);
void matches_free(Matches *matches);

typedef enum { TO_DESTINATIONS, TO_SOURCES } MatchDirection;

/* An item for each message between two processes, whose size is a multiple of 8. */
typedef struct {
    size_t item_size;
    void (*pack)(void *context, uint32_t match, void *item);
    void (*unpack)(void *context, uint32_t match, const void *item);
    void *context;
} MatchCargo;

/* Carries the items in rounds of bounded size. */
bool matches_exchange(const Matches *matches, PassRunner *runner, MatchDirection direction,
                      const MatchCargo *cargo, Error *error);

/* The same for an array of times by match. */
bool matches_exchange_times(const Matches *matches, PassRunner *runner, MatchDirection direction,
                            Nanos *times, Error *error);

#endif
