/* For the composer: the banners of a comparison. Each side has a banner with its name, its figures
 * and a bar as long as its run. */
#ifndef SEECUBE_COMPOSE_BANNER_H
#define SEECUBE_COMPOSE_BANNER_H

#include "compose/context.h"

enum { BANNER_HEIGHT = 58 }; /* pixels at scale 1 */

/* `peak` is the most messages that the side ever has on one channel. */
void banner_draw(const FrameContext *context, Box box, Nanos longest, double peak, Canvas *canvas);

#endif
