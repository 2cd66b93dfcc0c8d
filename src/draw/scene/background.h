/* For the painter: the parts of a scene's picture that do not depend on any value. A `shape` here
 * is an index into the layer of nodes. */
#ifndef SEECUBE_DRAW_SCENE_BACKGROUND_H
#define SEECUBE_DRAW_SCENE_BACKGROUND_H

#include "draw/scene/context.h"
#include "draw/scene/mask.h"

/* Paints every pixel of the idle picture: guides, captions, idle channels and empty nodes. If the
 * view refused the network, it shows the reason. */
bool background_draw_idle(const PaintContext *context, MaskCache *masks, Canvas *canvas,
                          Error *error);

/* Draws the captions that go over the shapes. */
void background_draw_pinned(const PaintContext *context, Canvas *canvas);

/* A shape is empty if none of its nodes has a rank. It is drawn hollow. */
bool background_is_empty(const PaintContext *context, size_t shape);
bool background_draw_empty(const PaintContext *context, MaskCache *masks, size_t shape,
                           Canvas *canvas, Error *error);

/* The box that holds a shape's label. Its width is 0 if there is no label. */
Box background_label_box(const Scene *scene, size_t shape);

/* Draws the label on a canvas whose top left corner is at pixel `corner` of the scene. */
void background_draw_label(const PaintContext *context, size_t shape, Canvas *canvas,
                           PixelPoint corner, Rgb color);

#endif
