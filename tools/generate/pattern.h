/* Classic patterns of messages, each as the steps that one node takes in one round. */
#ifndef SEECUBE_GENERATE_PATTERN_H
#define SEECUBE_GENERATE_PATTERN_H

#include "network/placement.h"

/* The nodes that take part: 0 to `nodes` - 1. */
typedef struct {
    uint32_t nodes;
    uint32_t dimensions; /* of the smallest cube that holds them */
    uint32_t root;       /* of a broadcast or a hot spot */
    uint32_t distance;   /* of a shift */
} Participants;

/* A node may compute, then may send, then may receive. */
typedef struct {
    bool computes;
    Rank to, from;        /* or RANK_NONE */
    uint32_t sender_step; /* the step of the same round in which `from` sends */
    int32_t tag;
} PatternStep;

typedef struct {
    const char *name;
    const char *summary;

    /* False past the node's last step. There are at most twice as many steps as nodes. */
    bool (*step)(const Participants *group, uint32_t node, uint32_t number, PatternStep *step);
} Pattern;

size_t pattern_count(void);
const Pattern *pattern_at(size_t position);

/* An unknown name is a usage error that lists the names. */
const Pattern *pattern_find(Span name, Error *error);

#endif
