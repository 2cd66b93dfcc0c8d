/* The state of one node while its PICL records become events, and the helpers that the old and the
 * new format share. */
#ifndef SEECUBE_FORMATS_PICL_NODE_H
#define SEECUBE_FORMATS_PICL_NODE_H

#include "base/map.h"
#include "formats/context/reader_context.h"
#include "formats/picl/record.h"

typedef struct {
    ReaderContext *reader;
    Rank rank;
    Nanos now;        /* the time of the current record */
    uint64_t line;    /* and its line */
    Nanos last_event; /* the time of the latest event emitted */
    Activity activity;
    uint32_t collective_depth;

    /* An event that is not complete yet, or whose order among events with the same time is not
     * known. */
    Event held;
    bool is_holding;

    /* The old format. */
    int32_t
        blocked_count;   /* waits begun less waits ended; equal times can take it beyond 0 and 1 */
    int64_t outer_block; /* the type of the outermost collective block */
    Event tied_call;     /* a collective begun inside it just now, which may really follow it */
    int64_t tied_block;
    bool has_tied_call;
    bool has_idle_time;
    Nanos idle_time;
    Nanos call_start; /* of a send or receive whose end has not been seen, or NANOS_NEVER */

    /* The new format: the request that the call in progress names. */
    uint64_t request;
    bool has_request;
} PiclNode;

typedef struct {
    int64_t peer, tag, bytes;
} PiclEnvelope;

/* An event of the node at its present time. */
Event picl_event(const PiclNode *node, EventKind kind);
bool picl_emit(PiclNode *node, const Event *event, Error *error);
bool picl_emit_held(PiclNode *node, Error *error); /* emits the held event, if any */

/* Does nothing inside a collective, or if the activity is the present one. */
bool picl_set_activity(PiclNode *node, Activity activity, Nanos time, Error *error);

/* `state` brings the root, size and communicator. Nested calls count as part of the outermost. */
bool picl_begin_collective(PiclNode *node, Event state, const char *operation, Error *error);
bool picl_end_collective(PiclNode *node, Error *error);

/* RANK_NONE if it is no node's number. */
Rank picl_rank(int64_t number);

/* Fills in a send or a receive. A message to no process leaves the peer RANK_NONE. */
LineVerdict picl_set_envelope(PiclNode *node, PiclEnvelope envelope, Event *event, Error *error);

/* Names an event "<word> <number>". */
bool picl_number_name(PiclNode *node, const char *word, int64_t number, NameId *name, Error *error);
bool picl_mark(PiclNode *node, Span text, Error *error);
bool picl_report_full_buffer(PiclNode *node, Error *error);

/* False, with the cause alone in `error`, if the record has fewer than `count` values. */
bool picl_has_values(const PiclRecord *record, size_t count, const char *what, Error *error);

/* Called before each record of the node, whose time is `record->time`, and with NULL at the end. */
bool picl_old_advance(PiclNode *node, const PiclRecord *record, Error *error);
LineVerdict picl_old_apply(PiclNode *node, const PiclRecord *record, Error *error);

/* `labels` holds the NameId of each event that has been given one. */
LineVerdict picl_new_apply(PiclNode *node, const PiclRecord *record, const Map *labels,
                           Error *error);

#endif
