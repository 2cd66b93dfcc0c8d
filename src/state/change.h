/* A change is one step of the state, such as a send or the end of a flight. An index holds all
 * changes in time order. Ranks are numbered here from 0, and the front end is rank_count. */
#ifndef SEECUBE_STATE_CHANGE_H
#define SEECUBE_STATE_CHANGE_H

#include "trace/event.h"

typedef enum {
    CHANGE_ACTIVITY,
    CHANGE_REGION,

    /* From its send to its last change, a message is known by a small number, its slot. */
    CHANGE_SEND,    /* it is sent, and then held unless its departure says `launched` */
    CHANGE_LAUNCH,  /* its flight starts */
    CHANGE_HOP,     /* with store and forward, it moves on to its next channel */
    CHANGE_RATE,    /* its bytes go on at another rate */
    CHANGE_MOVE,    /* it gets another slot, and nothing else changes */
    CHANGE_ARRIVE,  /* its flight ends, and it is queued */
    CHANGE_DELIVER, /* its flight ends, and it is received */
    CHANGE_END,     /* its flight ends, and it will never be received */
    CHANGE_RECEIVE, /* it is received from the queue */
    CHANGE_KIND_COUNT
} ChangeKind;

/* What the state needs to know of a message when it is sent. The rest is in the trace. */
typedef struct Departure {
    uint64_t origin; /* its MessageId or, if it is modelled, region << 32 | comm */
    uint64_t bytes;
    Nanos held, duration; /* the time from its send to its flight, and the time in flight */
    uint32_t source, destination;
    int32_t tag;
    uint8_t basis; /* EndBasis */
    bool modelled;
    bool launched; /* its flight starts with the send and is a single leg */
    bool open;     /* in a live run: the start of its flight is not yet known */
} Departure;

/* A part of a flight in which its bytes move at one rate over the same channels. */
typedef struct {
    Nanos duration;
    uint64_t bytes;
} Leg;

/* The regions that a rank is in. */
typedef struct {
    uint32_t frame; /* its stack, as a frame of the index's region tree; 0 for none */
    NameId name;    /* of the innermost region */
} RankRegion;

typedef struct {
    Nanos time;
    ChangeKind kind;
    uint32_t subject; /* the slot of a message, or else a rank */
    union {
        struct {
            uint8_t before, after;
        } activity;
        RankRegion region;
        Departure departure;
        Leg leg; /* the leg that a launch, a hop or a change of rate begins */
        uint32_t new_slot;
    };
} Change;

static inline bool change_starts_flight(const Change *change) {
    return change->kind == CHANGE_SEND ? change->departure.launched : change->kind == CHANGE_LAUNCH;
}

static inline bool change_ends_flight(const Change *change) {
    return change->kind >= CHANGE_ARRIVE && change->kind <= CHANGE_END;
}

/* Whether its message gives up its slot. */
static inline bool change_frees_slot(const Change *change) {
    return change->kind >= CHANGE_DELIVER;
}

/* Changes are stored and applied in blocks of at most this many. */
enum { BLOCK_CHANGES = 256 };

/* Sets of kinds. Changes of activity, of region and of messages do not affect each other, so each
 * set can have a loop of its own, which spares a branch that is mostly mispredicted. */
enum {
    KINDS_ACTIVITY = 1 << CHANGE_ACTIVITY,
    KINDS_REGION = 1 << CHANGE_REGION,
    KINDS_MESSAGE = ~(KINDS_ACTIVITY | KINDS_REGION),
};

/* Pointers to some of a block's changes, in their order. */
typedef struct {
    size_t count;
    const Change *changes[BLOCK_CHANGES];
} ChangeList;

static inline void changes_select(const Change *changes, size_t count, int kinds,
                                  ChangeList *list) {
    size_t selected = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        list->changes[selected] = &changes[i];
        selected += (unsigned)kinds >> changes[i].kind & 1;
    }
    list->count = selected;
}

#endif
