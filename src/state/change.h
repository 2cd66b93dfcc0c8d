/* A change: one step of the state. An index holds them all, in time order. Ranks are numbered here
 * from 0, with the host last, at rank_count. */
#ifndef SEECUBE_STATE_CHANGE_H
#define SEECUBE_STATE_CHANGE_H

#include "trace/event.h"

typedef enum {
    CHANGE_ACTIVITY,
    CHANGE_REGION,
    CHANGE_START,   /* a message is sent, and its flight takes a free slot */
    CHANGE_HOP,     /* with store and forward, a flight moves on to its next channel */
    CHANGE_END,     /* a flight ends */
    CHANGE_DELIVER, /* a flight ends and its message is received */
    CHANGE_RECEIVE, /* a message is received at another time than the end of its flight */
} ChangeKind;

/* What the state needs to know of a flight. The rest is in the trace. */
typedef struct {
    uint64_t origin; /* its MessageId or, if it is modelled, region << 32 | comm */
    uint64_t bytes;
    Nanos duration;
    uint32_t source, destination;
    int32_t tag;
    bool modelled;
} Departure;

/* The regions that a rank is in. */
typedef struct {
    uint32_t frame; /* the top of its stack, in the tree of stacks; 0 for none */
    NameId name;    /* of that frame */
} RankRegion;

typedef struct {
    Nanos time;
    ChangeKind kind;
    uint32_t subject; /* the slot of a flight that starts, hops or ends; else a rank */
    union {
        struct {
            uint8_t before, after;
        } activity;
        RankRegion region;
        Departure departure;
        uint64_t received_bytes;
    };
} Change;

/* Changes are stored, and worked on, in blocks of at most so many. */
enum { BLOCK_CHANGES = 256 };

/* Sets of kinds. Changes of activity, of region and of messages do not affect each other, so each
 * set can have a loop of its own, which spares a branch that is mostly mispredicted. */
enum {
    KINDS_ACTIVITY = 1 << CHANGE_ACTIVITY,
    KINDS_REGION = 1 << CHANGE_REGION,
    KINDS_MESSAGE = ~(KINDS_ACTIVITY | KINDS_REGION),
};

/* Some of a block's changes, in their order. */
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
