/* What a placement file says: for each rank, either a node's number or a host's name. */
#ifndef SEECUBE_NETWORK_PLACEMENTS_RANK_TABLE_H
#define SEECUBE_NETWORK_PLACEMENTS_RANK_TABLE_H

#include "network/network.h"

#define UNPLACED UINT32_MAX

/* It owns all that it points to. */
typedef struct {
    uint32_t rank_count;
    uint32_t *place_of; /* by rank: a position in `names` if there are any, and otherwise a node */
    char **names;       /* they may repeat */
    size_t name_count, name_capacity;
} RankTable;

/* Every rank starts as UNPLACED. */
bool rank_table_init(RankTable *table, uint32_t rank_count, Error *error);
void rank_table_free(RankTable *table);

/* Adds a name at the end, unless it is there already. */
bool rank_table_add_name(RankTable *table, Span name, Error *error);

/* These fail if the trace lacks the rank, or if the rank has another place already. A table takes
 * only nodes or only hosts. */
bool rank_table_set_node(RankTable *table, int64_t rank, int64_t node, uint32_t node_limit,
                         Error *error);
bool rank_table_set_host(RankTable *table, int64_t rank, Span host, Error *error);

/* Whether the text is written as host names and addresses are, and is no number. */
bool looks_like_host(Span text);

#endif
