/* A cursor is the state of every rank, node and channel at one time. Applying changes moves it
 * forward. Totals of time are kept as integrals, so the time between changes costs nothing. */
#ifndef SEECUBE_STATE_CURSOR_H
#define SEECUBE_STATE_CURSOR_H

#include "base/bitset.h"
#include "base/hints.h"
#include "base/minmax.h"
#include "base/storage/pages.h"
#include "model/model.h"
#include "state/channel_state.h"
#include "state/message.h"

/* Sums over the node's ranks. */
typedef struct {
    Volume sent, received;
    Volume addressed; /* sent to it */
    Integral computing, waiting;
} NodeState;

/* A message that is held, in flight or queued. */
typedef struct {
    Departure departure;
    Nanos send;
    uint64_t sequence; /* rises with the order of sends */
    NodeId from, to;
    VertexId at; /* where the first channel that it is on begins */
    Phase phase;

    /* While it is in flight. */
    Leg leg;
    Nanos leg_end;
    uint64_t later_bytes; /* that its channels carry after this leg */
} ActiveMessage;

/* It owns its arrays and borrows the model. Arrays by rank and by node have the front end last. */
typedef struct {
    const Model *model;
    bool queues;            /* false where the trace has no receives */
    uint64_t expected_uses; /* of nodes and channels, for pages_new */
    TimeRange timed;        /* nodes' times count within it */
    Nanos time;
    uint8_t *activities;
    RankRegion *regions;
    NodeState *nodes;
    ChannelState *channels;
    Backlog *backlogs;                /* by channel; NULL until cursor_follow_bytes */
    Bitset used_nodes, used_channels; /* the others are all zero */
    Bitset changed_channels; /* recently used; the caller may remove those that are now idle */
    ActiveMessage *flights;  /* by slot */
    Bitset active_slots;
    uint64_t most_slots; /* a slot from this number up means that the index is damaged */
    uint64_t flights_started;
    MessageTally tally;
    uint64_t hops_walked; /* measures the work done so far */
    Volume peak;          /* the most that has been in flight on one channel */

    /* An owner that sets `may_defer` calls cursor_settle before it reads any channel's state. */
    bool may_defer;
    uint64_t long_hops; /* of long routes, since the last cursor_settle */
    struct DeferredChannels *deferred;
} Cursor;

/* Free it also after a failure. */
bool cursor_init(Cursor *cursor, const TraceInfo *info, const Model *model, Error *error);
void cursor_free(Cursor *cursor);

/* Returns it to the state before the first change. */
void cursor_reset(Cursor *cursor);

/* Both must be of one index. In the copy, every used channel counts as changed. */
bool cursor_copy(Cursor *copy, const Cursor *cursor, Error *error);

/* Once long routes have crossed as many channels as the network has, a cursor that may defer puts
 * off all changes to channels. This applies them. `visit`, unless it is NULL, then sees each
 * channel that they made a flight enter or leave. */
void cursor_settle(Cursor *cursor, void (*visit)(void *context, ChannelId channel), void *context);

/* What is in flight on a channel. It needs no cursor_settle. */
Volume cursor_channel_load(const Cursor *cursor, ChannelId channel);

/* Enables cursor_carried, which slows the start and the end of each flight from then on. */
bool cursor_follow_bytes(Cursor *cursor, Error *error);

/* Puts messages that will never be received in the queues of their destinations. */
void cursor_add_lost(Cursor *cursor, const Volume *by_rank);

/* Adds a message to its channels' backlogs, after a checkpoint has filled in its slot. */
void cursor_restore_backlog(Cursor *cursor, const ActiveMessage *flight);

/* The bytes that have crossed a channel by the cursor's time. */
static inline FineBytes cursor_carried(const Cursor *cursor, ChannelId channel) {
    return fine_bytes(cursor->channels[channel].total_bytes) -
           backlog_at(cursor->backlogs[channel], cursor->time);
}

/* Whether the state is small enough to stay in the processor's caches. */
static inline bool cursor_is_cached(const Cursor *cursor) {
    return cursor->model->placement.network->channel_slots < 1 << 15;
}

/* Fetches what a block of changes will touch into the caches. */
void cursor_prefetch(const Cursor *cursor, const Change *changes, size_t count);

typedef enum { APPLIED, APPLY_IMPOSSIBLE, APPLY_FAILED } Applied;

/* APPLY_IMPOSSIBLE means that a change does not fit the state; only APPLY_FAILED sets the error.
 * None of these sets the cursor's time. cursor_apply takes up to a block of changes of any kinds.
 */
void cursor_apply_activities(Cursor *cursor, const ChangeList *list);
void cursor_apply_regions(Cursor *cursor, const ChangeList *list);
Applied cursor_apply_message(Cursor *cursor, const Change *change, Error *error);
Applied cursor_apply(Cursor *cursor, const Change *changes, size_t count, Error *error);
Applied cursor_take_slot(Cursor *cursor, uint32_t slot, Error *error);

static inline NodeId cursor_node(const Cursor *cursor, uint32_t rank) {
    const Placement *placement = &cursor->model->placement;
    if (rank == placement->rank_count)
        return placement->network->node_count;
    return placement->identity ? rank : placement->node_of[rank];
}

/* The route between a message's ranks. It is empty if either is the front end. */
static inline Route cursor_route(const Cursor *cursor, const Departure *departure) {
    const Placement *placement = &cursor->model->placement;
    if (departure->source == placement->rank_count ||
        departure->destination == placement->rank_count)
        return route_between(placement->network, 0, 0);
    return route_between(placement->network, cursor_node(cursor, departure->source),
                         cursor_node(cursor, departure->destination));
}

/* The rest of a flight's route, from the first channel that it is on. */
static inline Route cursor_route_left(const Cursor *cursor, const ActiveMessage *flight) {
    return (Route){
        cursor->model->placement.network, {flight->from, flight->to}, flight->at, flight->to};
}

/* Where the first channel of that route ends. */
VertexId cursor_next_vertex(const Cursor *cursor, const ActiveMessage *flight);

/* The channels that a flight is on now: its whole route or, with store and forward, one of them. */
static inline Route cursor_occupied(const Cursor *cursor, const ActiveMessage *flight) {
    VertexId stop =
        cursor->model->machine->store_and_forward ? cursor_next_vertex(cursor, flight) : flight->to;
    return (Route){cursor->model->placement.network, {flight->from, flight->to}, flight->at, stop};
}

static inline Nanos cursor_node_time(const Cursor *cursor, Nanos time) {
    return CLAMPED(time, cursor->timed.from, cursor->timed.to);
}

#endif
