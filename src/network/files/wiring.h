/* The hosts, switches and cables that a reader finds in a file, before they become a network. */
#ifndef SEECUBE_NETWORK_FILES_WIRING_H
#define SEECUBE_NETWORK_FILES_WIRING_H

#include "base/map.h"
#include "network/network.h"

typedef struct {
    char *name;
    bool is_switch;
    bool nameless; /* an adapter whose host is not known; it is numbered after the hosts */
    uint64_t line; /* where the file first names it */
    uint64_t guid; /* of an InfiniBand switch */
    VertexId id;   /* set by wiring_finish */
} WiringVertex;

typedef struct {
    uint32_t ends[2]; /* positions in `vertices`; after wiring_finish, VertexIds */
    double bandwidth; /* bytes a second; 0 if it is not known */
    uint8_t ports[2]; /* InfiniBand's; 0 elsewhere */
    uint16_t lids[2];
} WiringCable;

/* These numbers are stored in merged files, so new ones go at the end. */
typedef enum {
    WIRING_SLURM_TREE,
    WIRING_SLURM_BLOCKS,
    WIRING_SLURM_JOINED_BLOCKS, /* under a switch that the file does not have */
    WIRING_INFINIBAND,
    WIRING_TABLE,
    WIRING_FORMAT_COUNT
} WiringFormat;

/* What an InfiniBand file lists, before adapters are gathered into hosts. */
typedef struct {
    uint32_t adapters, cables; /* with aggregation nodes and their cables */
    uint32_t aggregation_nodes, nameless_adapters;
} AdapterCounts;

/* With only `path` set, it is empty and ready. */
typedef struct {
    const char *path; /* borrowed */
    WiringFormat format;
    AdapterCounts listed;
    bool sort_by_name; /* otherwise nodes and switches keep the order of the file */
    WiringVertex *vertices;
    size_t vertex_count, vertex_capacity;
    WiringCable *cables;
    size_t cable_count, cable_capacity;
    Map by_name;
} Wiring;

void wiring_free(Wiring *wiring);

/* Finds the vertex of that name, or adds it. A switch and a host may have the same name. */
bool wiring_vertex(Wiring *wiring, Span name, bool is_switch, uint64_t line, uint32_t *position,
                   Error *error);

bool wiring_add_cable(Wiring *wiring, WiringCable cable, Error *error);

/* Numbers the vertices, sorts the cables, and makes a fabric that has no router yet. Its cable k is
 * then cables[k]. */
Network *wiring_finish(Wiring *wiring, Error *error);

#endif
