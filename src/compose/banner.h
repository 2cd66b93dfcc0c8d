/* For the composer: the words of a comparison. Each side has a banner with its name, its figures
 * and a bar as long as its run. */
#ifndef SEECUBE_COMPOSE_BANNER_H
#define SEECUBE_COMPOSE_BANNER_H

#include "compose/tile.h"

enum { BANNER_HEIGHT = 58 }; /* pixels at scale 1 */

/* The title of a frame with two sides: which takes longer, and by how much. */
void banner_headline(const Frame *frame, char *text, size_t size);

/* `peak` is the most messages that the side ever has on one channel. */
void banner_draw(const FrameContext *studio, Box box, Nanos longest, double peak, Canvas *canvas);

#endif
