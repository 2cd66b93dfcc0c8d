/* Which nodes and channels a network view outlines for the selection or the critical path. */
#ifndef SEECUBE_COMPOSE_HIGHLIGHT_H
#define SEECUBE_COMPOSE_HIGHLIGHT_H

#include "analysis/waits/path.h"
#include "draw/scene/context.h"
#include "query/target.h"

/* The memory that the resulting ObjectSets point to. It starts zeroed, serves one call, and must
 * then be released. */
typedef struct {
    NodeId nodes[2];
    ChannelId *channels;
    const ChannelId *hops; /* the same, in the order of the route */
    size_t hop_count;
} Highlight;

/* Selects the target's nodes and the route between them. `selected` may also point into the
 * target. */
bool highlight_target(const Target *target, const Placement *placement, Highlight *highlight,
                      ObjectSet selected[LAYER_COUNT], Error *error);

/* The node that the critical path is on, or the route of its message. `segment` may be NULL. */
bool highlight_segment(const PathSegment *segment, const Placement *placement, Highlight *highlight,
                       ObjectSet critical[LAYER_COUNT], Error *error);

void highlight_release(Highlight *highlight);

#endif
