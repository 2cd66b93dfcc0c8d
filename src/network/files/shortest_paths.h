/* Guesses the routes of a fabric: shortest paths, spread by destination. If there are switches,
 * nodes do not forward. The distances to a destination are found when it is first used.
 *
 * Merged files store the cables and rely on these rules, so a change needs a new version in
 * packed.c. */
#ifndef SEECUBE_NETWORK_FILES_SHORTEST_PATHS_H
#define SEECUBE_NETWORK_FILES_SHORTEST_PATHS_H

#include "network/network.h"

typedef struct ShortestPaths ShortestPaths;

/* The network must outlive the result, which threads may share. */
ShortestPaths *shortest_paths_new(const Network *network, Error *error);
void shortest_paths_free(ShortestPaths *paths);

/* As Router's `next`. */
ChannelId shortest_paths_next(ShortestPaths *paths, NodeId from, VertexId at, NodeId to);

/* Whether one connected part of the network serves all these nodes. Then each reaches each other.
 */
bool shortest_paths_join(const ShortestPaths *paths, const NodeId *nodes, size_t count);

#endif
