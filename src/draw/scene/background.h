/* For the painter: the parts of a scene's picture that no value changes. A `shape` here is one of
 * the layer of nodes. */
#ifndef SEECUBE_DRAW_SCENE_BACKGROUND_H
#define SEECUBE_DRAW_SCENE_BACKGROUND_H

#include "draw/scene/mask.h"
#include "draw/scene/painter.h"

/* Paints every pixel: guides, captions, idle channels and empty nodes, or else the refusal. */
bool scenery_draw_idle(const PaintContext *easel, MaskCache *stamps, Canvas *canvas, Error *error);

/* The captions that go over the shapes. */
void scenery_draw_pinned(const PaintContext *easel, Canvas *canvas);

/* Whether none of the shape's nodes has a rank. */
bool scenery_is_empty(const PaintContext *easel, size_t shape);
bool scenery_draw_empty(const PaintContext *easel, MaskCache *stamps, size_t shape, Canvas *canvas,
                        Error *error);

/* What holds a shape's label. It has no width if there is none. */
Box scenery_label_box(const Scene *scene, size_t shape);

/* On a canvas whose top left corner is at `corner` of the scene. */
void scenery_draw_label(const PaintContext *easel, size_t shape, Canvas *canvas, Pixel corner,
                        Rgb color);

void scenery_draw_ring(Canvas *canvas, Point centre, double radius, double thickness, Rgb color);
void scenery_draw_glow(Canvas *canvas, Point centre, double radius, Rgb color);

#endif
