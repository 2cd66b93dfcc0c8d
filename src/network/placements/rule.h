/* The text of --placement, parsed. */
#ifndef SEECUBE_NETWORK_PLACEMENTS_RULE_H
#define SEECUBE_NETWORK_PLACEMENTS_RULE_H

#include "network/network.h"

typedef enum {
    RULE_DEFAULT, /* no text */
    RULE_IDENTITY,
    RULE_GRAY,
    RULE_HOSTS,
    RULE_BLOCK,
    RULE_CYCLIC,
    RULE_FILE, /* any other text */
} RuleKind;

typedef struct {
    RuleKind kind;
    uint32_t number; /* the N of block:N or cyclic:N, or 0 */
} PlacementRule;

RuleKind rule_kind_of(const char *text);
bool rule_parse(const char *text, PlacementRule *rule, Error *error);

/* Counts the nodes from 0, and gives each rank one. A rule with no number uses `available` nodes.
 * Returns how many it has used. */
uint32_t rule_apply(PlacementRule rule, uint32_t rank_count, uint32_t available, NodeId *node_of);

#endif
