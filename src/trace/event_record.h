/* An event in 16 bytes: the form in which a merge holds it, from the readers to the encoder.
 *
 * Most events are bare, and fit whole: a state other than a collective that has at most a peer, or
 * an enter, leave or mark that has at most a name. merge/streams.h stores the others' fields. */
#ifndef SEECUBE_TRACE_EVENT_RECORD_H
#define SEECUBE_TRACE_EVENT_RECORD_H

#include "trace/event.h"

/* Records are sorted as SortItems. */
typedef struct __attribute__((may_alias)) {
    Nanos time;
    /* The number of its envelope, or else of its details. With neither, it is the awaited rank of a
     * state, or a NameId. */
    uint32_t data;
    unsigned stream : 21;
    unsigned kind : 4;
    unsigned activity : 3;
    unsigned has_envelope : 1;
    unsigned has_details : 1; /* other than number 0, which are all zero */
    unsigned posted : 1;      /* a receive that is matched in the order of its post */
    unsigned withdrawn : 1;   /* a send that became a cancellation, and shows no envelope */
} EventRecord;

/* Every field is named, or else the compiler clears the record first and then stalls on it. */
static inline EventRecord record_of(Nanos time, uint32_t data, uint32_t stream, unsigned kind,
                                    unsigned activity) {
    return (EventRecord){time, data, stream & 0x1fffff, kind & 15, activity & 7, 0, 0, 0, 0};
}

static inline bool record_is_bare(const EventRecord *record) {
    return !record->has_envelope && !record->has_details;
}

/* The event of a bare record, or the start of any other's. */
static inline Event record_event(const EventRecord *record, Rank rank) {
    bool is_bare = record_is_bare(record), is_state = record->kind == EVENT_STATE;
    return (Event){.time = record->time,
                   .rank = rank,
                   .peer = is_bare && is_state ? (Rank)record->data : RANK_NONE,
                   .name = is_bare && !is_state ? record->data : NAME_NONE,
                   .kind = record->kind,
                   .activity = record->activity};
}

/* A sequence of events, with a record for each. Those that are not bare are given whole instead.
 * The arrays are borrowed. */
typedef struct {
    const EventRecord *records;
    const Event *events;
    const uint16_t *places; /* by event: that of the record that it replaces. They rise. */
    uint32_t record_count, event_count;
} RecordRun;

#endif
