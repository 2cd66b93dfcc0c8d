/* For the tree and levels views: draws a fabric as rows of switches, one for each level, with each
 * leaf's hosts under it and an arrow for each channel. */
#ifndef SEECUBE_VIEWS_NETWORK_SWITCH_ROWS_H
#define SEECUBE_VIEWS_NETWORK_SWITCH_ROWS_H

#include "draw/scene/scene.h"
#include "views/network/fabric_map.h"

typedef enum { ROWS_BOTH_WAYS, ROWS_UP, ROWS_DOWN } RowsDirection;

/* The map must be layered. `area` is in layout coordinates. A host with several links is drawn once
 * for each. */
bool switch_rows_draw(Scene *scene, const FabricMap *map, Bounds area, RowsDirection direction);

#endif
