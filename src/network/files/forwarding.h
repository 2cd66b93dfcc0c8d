/* Routes by forwarding tables. Each cable of a node has an address, and each switch has an exit for
 * each address. A route that the tables do not bring to its end is no route. */
#ifndef SEECUBE_NETWORK_FILES_FORWARDING_H
#define SEECUBE_NETWORK_FILES_FORWARDING_H

#include "network/network.h"

/* Any other exit is 1 + a position in what fabric_channels_of gives. */
enum { EXIT_MISSING = 0, EXIT_NOWHERE = 255 };

/* Where a switch's table is in its file. Each is 0 if there is none. */
typedef struct {
    uint64_t line;
    uint64_t damaged_line; /* the first */
    uint32_t repeated_lid; /* if that is the damage */
} TableSource;

typedef struct {
    const Network *network;
    uint32_t *first_address; /* by node, and one more; a node's follow fabric_channels_of */
    size_t size;             /* addresses times switches */
    uint8_t *exits;          /* by address, then by switch */
    char *path;              /* of the file; NULL if the tables were unpacked */
    TableSource *sources;    /* by switch */

    uint8_t *outcomes; /* as `exits`; set by forwarding_check */
    bool *reachable;   /* by node: every other node has a route to it */
} Forwarding;

/* Every exit is missing. The network must outlive the result. */
Forwarding *forwarding_new(const Network *network, Error *error);
void forwarding_free(Forwarding *tables);

/* Call it once the exits are set. It finds the routes that loop, stop or go astray. */
void forwarding_check(Forwarding *tables);

/* As Router's `next`. */
ChannelId forwarding_next(const Forwarding *tables, NodeId from, VertexId at, NodeId to);

/* Sets the error to the cause for which two nodes have no route. */
void forwarding_explain(const Forwarding *tables, NodeId from, NodeId to, Error *error);

#endif
