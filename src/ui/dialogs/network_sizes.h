/* The sizes of each kind of network as labelled numbers, and the text of --topology that they stand
 * for. It uses no toolkit. */
#ifndef SEECUBE_UI_DIALOGS_NETWORK_SIZES_H
#define SEECUBE_UI_DIALOGS_NETWORK_SIZES_H

#include "network/topology.h"

enum { NETWORK_MOST_SIZES = 5 };

typedef struct {
    uint32_t of[NETWORK_MOST_SIZES]; /* 0 where one is left empty */
} NetworkSizes;

typedef struct {
    char text[128];
} NetworkSpec;

/* NULL past the kind's last size. */
const char *network_size_label(const Topology *kind, size_t position);

/* Says what the empty fields mean. */
const char *network_sizes_hint(const Topology *kind);

/* With no sizes at all, it gives the name of a kind that can choose its own. It fails if one that
 * is needed is empty. */
bool network_sizes_spell(const Topology *kind, const NetworkSizes *sizes, NetworkSpec *spec,
                         Error *error);

/* The sizes of a network of that kind. They are all empty if they cannot describe it in full, as
 * with parallel cables or more levels than there are fields. */
NetworkSizes network_sizes_of(const Topology *kind, const Network *network);

#endif
