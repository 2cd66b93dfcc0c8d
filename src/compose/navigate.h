/* Where things are in the last picture that a composer painted. composer.h has the calls that move
 * a view's camera. */
#ifndef SEECUBE_COMPOSE_NAVIGATE_H
#define SEECUBE_COMPOSE_NAVIGATE_H

#include "compose/composer.h"

/* A view's tile on a side, with its caption, as tiling.h takes it. Empty if there is none. */
Box composer_tile_box(const Composer *composer, size_t side, size_t view);

#endif
