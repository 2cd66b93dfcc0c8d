/* A painter colours one scene, frame after frame. What never changes is drawn once, as the idle
 * picture. A frame is a copy of that picture, with the busy channels painted over it and then the
 * nodes. */
#ifndef SEECUBE_DRAW_SCENE_PAINTER_H
#define SEECUBE_DRAW_SCENE_PAINTER_H

#include "draw/scene/context.h"

typedef struct Painter Painter;

Painter *painter_new(Error *error);
void painter_free(Painter *painter);

/* Starts on a new scene, and draws its idle picture on a canvas of the scene's size. */
bool painter_prepare(Painter *painter, const PaintContext *context, Canvas *idle, Error *error);

/* Sorts the objects in place. The set points to them. */
ObjectSet object_set_sort(uint32_t *objects, size_t count);

/* Paints one frame. `canvas` must hold a copy of the idle picture. */
bool painter_paint(Painter *painter, const PaintContext *context, const PaintValues *frame,
                   Canvas *canvas, Hottest *hottest, Error *error);

/* Finds the object shown at a point, or else the nearest within `reach` pixels. False if none. */
bool painter_pick(const PaintContext *context, const PaintValues *frame, Point point, double reach,
                  LayerId *layer, uint32_t *object);

#endif
