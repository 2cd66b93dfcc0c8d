/* For the painter: the parts of a scene's picture that no value changes. A `shape` here is one of
 * the layer of nodes. */
#ifndef SEECUBE_DRAW_SCENERY_H
#define SEECUBE_DRAW_SCENERY_H

#include "draw/painter.h"
#include "draw/stamp.h"

/* Paints every pixel: guides, captions, idle channels and empty nodes, or else the refusal. */
bool scenery_draw_idle(const Easel *easel, Stamps *stamps, Canvas *canvas, Error *error);

/* The captions that go over the shapes. */
void scenery_draw_pinned(const Easel *easel, Canvas *canvas);

/* Whether none of the shape's nodes has a rank. */
bool scenery_is_empty(const Easel *easel, size_t shape);
bool scenery_draw_empty(const Easel *easel, Stamps *stamps, size_t shape, Canvas *canvas,
                        Error *error);

/* What holds a shape's label. It has no width if there is none. */
Box scenery_label_box(const Scene *scene, size_t shape);

/* On a canvas whose top left corner is at `corner` of the scene. */
void scenery_draw_label(const Easel *easel, size_t shape, Canvas *canvas, Pixel corner, Rgb color);

void scenery_draw_ring(Canvas *canvas, Point centre, double radius, double thickness, Rgb color);
void scenery_draw_glow(Canvas *canvas, Point centre, double radius, Rgb color);

#endif
