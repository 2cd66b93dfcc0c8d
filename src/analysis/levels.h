/* The load on a network with switches: on each level of links, up and down apart, and on its
 * fullest channels. Means and shares are over the part of the network that the job can use. */
#ifndef SEECUBE_ANALYSIS_LEVELS_H
#define SEECUBE_ANALYSIS_LEVELS_H

#include "analysis/traffic.h"
#include "network/fabric.h"

extern const char *const levels_direction_names[DIRECTION_COUNT];

/* The channel that carried most for its speed, and those within a tenth of it. */
typedef struct {
    uint32_t count; /* 0 if no bytes crossed the network */
    ChannelId fullest;
    double utilization, busy; /* the fullest one's shares of its capacity and of the run */
    VertexId hub;             /* an end that they all have, if `to_hub` or `from_hub` */
    bool to_hub, from_hub;    /* whether any leads to it, and from it */
    bool one_link;            /* they all join the same two vertices */
    bool one_level;
} FullChannels;

typedef struct {
    double room;       /* the bytes that a channel of capacity 1 can carry during the run */
    uint32_t channels; /* those that the job can use */
    FullChannels full;
} NetworkLoad;

/* level, direction, channels, channels_used, bytes, utilization, hottest_from, hottest_to,
 * hottest_bytes, hottest_utilization, hottest_busy, and the names of the level and the two ends */
extern const TableLayout levels_layout;

/* Adds a row for each level and direction that the job can use. `span` is the run's length in
 * nanoseconds. */
bool levels_list(const Index *index, const Traffic *traffic, double span, NetworkLoad *load,
                 Table *table, Error *error);

/* Which of the parallel cables between its ends a channel belongs to, from 0. */
typedef struct {
    uint32_t number, count;
} ParallelCable;

ParallelCable levels_cable_of(const Network *network, ChannelId channel);

#endif
