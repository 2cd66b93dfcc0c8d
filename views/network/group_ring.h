/* For the groups view: a small dragonfly as lines. The routers stand on a ring, group by group,
 * with their hosts outside it. Local links arch along its inside, and global links cross it. */
#ifndef SEECUBE_VIEWS_NETWORK_GROUP_RING_H
#define SEECUBE_VIEWS_NETWORK_GROUP_RING_H

#include "draw/scene/scene.h"
#include "network/topologies/dragonfly.h"

/* False, with nothing drawn, if the part that is shown is too large for lines. */
bool group_ring_draw(Scene *scene, const Dragonfly *fly);

#endif
