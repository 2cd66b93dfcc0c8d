/* Numbers the hops of a selected route from 1, so that it can be followed where a view draws it in
 * pieces, as across the grids of a torus. */
#ifndef SEECUBE_COMPOSE_HOP_NUMBERS_H
#define SEECUBE_COMPOSE_HOP_NUMBERS_H

#include "compose/highlight.h"

/* Puts a number on or beside each shape of the route. A shape for several hops gets their range,
 * and a number that would cover another is left out. */
bool hop_numbers_draw(const Highlight *highlight, const PaintContext *context, Canvas *canvas,
                      Error *error);

#endif
