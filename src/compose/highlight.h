/* Which nodes and channels a network view sets off for the selection or the critical path. */
#ifndef SEECUBE_COMPOSE_HIGHLIGHT_H
#define SEECUBE_COMPOSE_HIGHLIGHT_H

#include "analysis/waits/path.h"
#include "draw/scene/painter.h"
#include "query/target.h"

/* Holds what a Chosen points to. It starts zeroed, and serves one call. */
typedef struct {
    NodeId nodes[2];
    ChannelId *channels;
} Highlight;

/* `chosen` may point into the target too. */
bool highlight_target(const Target *target, const Placement *placement, Highlight *highlight,
                      Chosen chosen[LAYER_COUNT], Error *error);

/* The node that the critical path is on, or the route of its message. `segment` may be NULL. */
bool highlight_segment(const PathSegment *segment, const Placement *placement, Highlight *highlight,
                       Chosen traced[LAYER_COUNT], Error *error);

void highlight_release(Highlight *highlight);

#endif
