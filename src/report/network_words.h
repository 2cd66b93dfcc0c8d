/* What the findings say about a network with switches, with the names of its hosts and switches. */
#ifndef SEECUBE_REPORT_NETWORK_WORDS_H
#define SEECUBE_REPORT_NETWORK_WORDS_H

#include "report/analyses.h"

typedef struct {
    char text[64];
} VertexWords;

/* "node 5", or a name in quotes, which is cut short if it is long. */
VertexWords words_of_vertex(const Network *network, VertexId vertex);

typedef struct {
    char text[192];
} LinkWords;

/* "the channel from node 5 to node 7". */
LinkWords words_of_channel(const Network *network, ChannelId channel);

/* Whether some channels are so full that they set the pace of the transfers. */
bool network_is_limit(const Analyses *analyses);

/* The functions below add to `text`, which has room for `size` bytes. */

/* "the links to and from “top” are the limit, 95% busy", if network_is_limit. */
void network_name_limit(const Analyses *analyses, char *text, size_t size);

/* Sentences on what the fullest channels carried, and what may be done about it. */
void network_explain_limit(const Analyses *analyses, char *text, size_t size);

/* Sentences on the load of each level. */
void network_describe_levels(const Analyses *analyses, char *text, size_t size);

/* Sentences on the bytes that stayed within hosts, and the host with most traffic. */
void network_describe_hosts(const Analyses *analyses, char *text, size_t size);

/* A sentence on how the routes are known. */
void network_describe_routes(const Model *model, char *text, size_t size);

#endif
