/* The events of a merge, by rank. Every pass reads or fills these.
 *
 * An event is packed into a 16-byte EventRecord, with an Envelope if it concerns a message or has
 * more numbers. Fields that many events have alike, such as a call site, are stored once, as
 * Details. The records of one rank are its stream, and the stream of the front end comes last.
 *
 * Each process of a merge owns a range of the streams, and the others look empty to it. It numbers
 * its own records, envelopes and details in 32 bits, and keeps them in Scratch storage. */
#ifndef SEECUBE_MERGE_STREAMS_H
#define SEECUBE_MERGE_STREAMS_H

#include "base/group/group.h"
#include "base/minmax.h"
#include "trace/event_record.h"

/* No record, match, call or stream. */
#define NOWHERE UINT32_MAX

typedef struct {
    uint32_t bytes;  /* the low half */
    uint32_t number; /* the low half of the id if there is one, and else of the request */
    Rank peer;
    int32_t tag;
    uint32_t details;
} Envelope;

typedef struct {
    uint64_t id, request; /* without what the envelope holds */
    uint32_t high_bytes;
    uint32_t comm;
    NameId name, file;
    uint32_t line;
    uint16_t thread;
    uint16_t flags;
} Details;

/* What all processes know of a stream. */
typedef struct {
    Nanos first, last; /* its times; 0 if it is empty */
    uint32_t length;
    uint32_t first_kind;
} StreamExtent;

/* It owns all that it points to. Zeroed, it is empty. */
typedef struct {
    uint32_t rank_count, count;  /* there is one more stream than ranks */
    uint32_t own_first, own_end; /* the streams of this process */
    uint32_t *first_stream;      /* by process, and one more for the end */
    uint32_t *owners;            /* by stream: its process */
    StreamExtent *extents;       /* by stream, as of the last streams_share_extents */

    uint32_t record_count;
    uint32_t *first_record; /* by stream, and one more for the end */
    bool *unordered;        /* by stream: its times went back somewhere in the input */
    EventRecord *records;
    Envelope *envelopes;
    uint32_t *links; /* by envelope; see streams_link */
    Details *details;
    Scratch record_store, envelope_store, link_store, detail_store; /* hold those four arrays */
} Streams;

/* Totals over all ranks of all processes, from reading. They let passes skip work. */
typedef struct {
    uint64_t by_kind[EVENT_KIND_COUNT];
    uint64_t broadcasts; /* sends to all ranks */
    uint64_t collectives;
    uint64_t ids;
    uint64_t open_sends, open_ends; /* sends, and arrivals or receives, that name no peer */
} RecordCounts;

static inline uint32_t streams_of_rank(const Streams *streams, Rank rank) {
    return rank == RANK_FRONT_END ? streams->rank_count : (uint32_t)rank;
}

static inline Rank streams_rank(const Streams *streams, uint32_t stream) {
    return stream == streams->rank_count ? RANK_FRONT_END : (Rank)stream;
}

static inline bool streams_own(const Streams *streams, uint32_t stream) {
    return stream - streams->own_first < streams->own_end - streams->own_first;
}

static inline uint32_t streams_length(const Streams *streams, uint32_t stream) {
    return streams->first_record[stream + 1] - streams->first_record[stream];
}

/* For each turn of a walk along the records, or along the envelopes of one stream. The processor's
 * own prefetching stops at the end of every page. */
static inline void streams_fetch_ahead(const void *item) {
    __builtin_prefetch((const void *)((uintptr_t)item + 2048));
}

/* Sends, arrivals, receives, posts, completions, cancellations and collectives always have one. */
static inline Envelope *streams_envelope(const Streams *streams, uint32_t record) {
    return &streams->envelopes[streams->records[record].data];
}

static inline const Details *streams_details(const Streams *streams, const EventRecord *record) {
    if (!record->has_details)
        return streams->details;
    return &streams->details[record->has_envelope ? streams->envelopes[record->data].details
                                                  : record->data];
}

/* These join the two halves of a number. */
static inline uint64_t envelope_bytes(const Envelope *envelope, const Details *details) {
    return (uint64_t)details->high_bytes << 32 | envelope->bytes;
}

static inline uint64_t envelope_id(const Envelope *envelope, const Details *details) {
    return details->flags & EVENT_HAS_ID ? details->id | envelope->number : 0;
}

static inline uint64_t envelope_request(const Envelope *envelope, const Details *details) {
    return details->request | (details->flags & EVENT_HAS_ID ? 0 : envelope->number);
}

static inline uint64_t streams_bytes(const Streams *streams, uint32_t record) {
    const Envelope *envelope = streams_envelope(streams, record);
    return envelope_bytes(envelope, &streams->details[envelope->details]);
}

static inline uint32_t streams_comm(const Streams *streams, uint32_t record) {
    return streams_details(streams, &streams->records[record])->comm;
}

static inline NameId streams_name(const Streams *streams, const EventRecord *record) {
    if (record->has_envelope || record->has_details)
        return streams_details(streams, record)->name;
    return record->kind == EVENT_STATE ? NAME_NONE : record->data;
}

static inline Rank streams_peer(const Streams *streams, const EventRecord *record) {
    if (record->has_envelope)
        return streams->envelopes[record->data].peer;
    return record->kind == EVENT_STATE && !record->has_details ? (Rank)record->data : RANK_NONE;
}

/* What a record with an envelope is linked to, or NOWHERE. A send, an arrival or a receive links to
 * the number of its match; a post to the record of its receive; a completion to that of its send; a
 * collective to its InstanceCall. Links are kept apart from the envelopes, because scattered writes
 * to a mapped file are slow. */
static inline uint32_t streams_link(const Streams *streams, uint32_t record) {
    return streams->links[streams->records[record].data] - 1;
}

static inline void streams_set_link(Streams *streams, uint32_t record, uint32_t link) {
    streams->links[streams->records[record].data] = link + 1;
}

/* Receives are matched in the order of their posts. This is the arrival or receive whose turn comes
 * at a record, or NOWHERE. */
static inline uint32_t streams_receive_to_match(const Streams *streams, uint32_t at) {
    const EventRecord *record = &streams->records[at];
    if (record->kind == EVENT_POST)
        return streams_link(streams, at);
    return record->kind == EVENT_ARRIVE || (record->kind == EVENT_RECV && !record->posted)
               ? at
               : NOWHERE;
}

/* The event as a reader gave it. The record need not be in a stream yet. */
Event streams_event(const Streams *streams, const EventRecord *record);

/* The first own stream that starts at or after a record, or else `own_end`. */
uint32_t streams_starting_from(const Streams *streams, uint64_t record);

/* These fail if a number is past the limit for one process, or for a whole trace. */
bool records_check_count(uint64_t count, Error *error);
bool records_check_total(uint64_t count, Error *error);

/* Sets `record_count`, and makes room for that many. */
bool streams_resize(Streams *streams, uint32_t record_count, Error *error);

/* Gives every envelope a link to NOWHERE. No envelope may be added afterwards. */
bool streams_make_links(Streams *streams, Error *error);

/* Brings `extents` up to date in all processes. */
bool streams_share_extents(Streams *streams, Group *group, Error *error);

void streams_free(Streams *streams);

#endif
