/* The events of a merge, by rank. Every pass reads or fills these.
 *
 * An event is packed into a 16-byte EventRecord, with an Envelope if it concerns a message or has
 * more fields, and an Extra if it has rare ones. The records of one rank are its stream, and the
 * stream of the front end comes last. Records, envelopes and extras are numbered in 32 bits, and
 * kept in Scratch storage. */
#ifndef SEECUBE_MERGE_STREAMS_H
#define SEECUBE_MERGE_STREAMS_H

#include "base/minmax.h"
#include "base/storage/scratch.h"
#include "trace/event.h"

/* No record, match, call or stream. */
#define NOWHERE UINT32_MAX

/* What an envelope's `extra` is. Most tracers add just one small number, which needs no Extra. */
typedef enum { EXTRA_NONE, EXTRA_STORED, EXTRA_ID, EXTRA_REQUEST } ExtraForm;

/* Records are sorted as SortItems. */
typedef struct __attribute__((may_alias)) {
    Nanos time;
    /* The number of its envelope. With none, it is the awaited rank of a state, or a NameId. */
    uint32_t data;
    unsigned stream : 21;
    unsigned kind : 4;
    unsigned activity : 3;
    unsigned has_envelope : 1;
    unsigned extra_form : 2;
    unsigned posted : 1; /* a receive that is matched in the order of its post */
} EventRecord;

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t bytes;
    Rank peer;
    int32_t tag;
    uint32_t comm;
    NameId name;
    uint32_t extra;
} Envelope;

typedef struct {
    uint64_t id, request;
    NameId file;
    uint32_t line;
    uint16_t thread;
    uint16_t flags;
} Extra;

/* It owns all that it points to. Zeroed, it is empty. */
typedef struct {
    uint32_t rank_count, count; /* there is one more stream than ranks */
    uint32_t record_count;
    uint32_t *first_record; /* by stream, and one more for the end */
    bool *unordered;        /* by stream: its times went back somewhere in the input */
    EventRecord *records;
    Envelope *envelopes;
    uint32_t *links; /* by envelope; see streams_link */
    Extra *extras;
    Scratch record_store, envelope_store, link_store, extra_store; /* hold those four arrays */
} Streams;

/* Totals over all ranks, from reading. They let passes skip work. */
typedef struct {
    uint64_t by_kind[EVENT_KIND_COUNT];
    uint64_t broadcasts; /* sends to all ranks */
    bool has_ids;
    bool open_peers; /* some send, arrival or receive names no peer */
} RecordCounts;

static inline uint32_t streams_of_rank(const Streams *streams, Rank rank) {
    return rank == RANK_FRONT_END ? streams->rank_count : (uint32_t)rank;
}

static inline Rank streams_rank(const Streams *streams, uint32_t stream) {
    return stream == streams->rank_count ? RANK_FRONT_END : (Rank)stream;
}

static inline uint32_t streams_length(const Streams *streams, uint32_t stream) {
    return streams->first_record[stream + 1] - streams->first_record[stream];
}

/* The first and the last record of a stream that is not empty. */
static inline const EventRecord *streams_first(const Streams *streams, uint32_t stream) {
    return &streams->records[streams->first_record[stream]];
}

static inline const EventRecord *streams_last(const Streams *streams, uint32_t stream) {
    return streams_first(streams, stream + 1) - 1;
}

/* Sends, arrivals, receives, posts, completions, cancellations and collectives always have one. */
static inline Envelope *streams_envelope(const Streams *streams, uint32_t record) {
    return &streams->envelopes[streams->records[record].data];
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

/* All zero if the record has none. */
static inline Extra streams_extra(const Streams *streams, const EventRecord *record) {
    if (record->extra_form == EXTRA_NONE)
        return (Extra){0};
    uint32_t extra = streams->envelopes[record->data].extra;
    if (record->extra_form == EXTRA_STORED)
        return streams->extras[extra];
    return record->extra_form == EXTRA_ID ? (Extra){.id = extra, .flags = EVENT_HAS_ID}
                                          : (Extra){.request = extra, .flags = EVENT_HAS_REQUEST};
}

static inline NameId streams_name(const Streams *streams, const EventRecord *record) {
    return record->has_envelope ? streams->envelopes[record->data].name : record->data;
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

/* The first stream that starts at or after a record, or else the number of streams. */
uint32_t streams_starting_from(const Streams *streams, uint64_t record);

/* Fails if a number of records is past the limit. */
bool records_check_count(uint64_t count, Error *error);

/* Sets `record_count`, and makes room for that many. */
bool streams_resize(Streams *streams, uint32_t record_count, Error *error);

/* Gives every envelope a link to NOWHERE. No envelope may be added afterwards. */
bool streams_make_links(Streams *streams, Error *error);

void streams_free(Streams *streams);

#endif
