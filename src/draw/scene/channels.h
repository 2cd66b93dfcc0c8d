/* For the painter: paints a frame's busy channels, the hottest last so that it is on top, and marks
 * the hot spot. */
#ifndef SEECUBE_DRAW_SCENE_CHANNELS_H
#define SEECUBE_DRAW_SCENE_CHANNELS_H

#include "draw/scene/aggregate.h"
#include "draw/scene/shapes.h"

enum { MOST_MARKED = 4 }; /* more shapes that are equally hot are a pattern, and not a hot spot */

typedef struct {
    Hottest hottest;
    uint32_t shapes[MOST_MARKED];
    size_t count; /* of all shapes that show the highest value; it may exceed MOST_MARKED */
} HotSpot;

/* It starts zeroed. */
typedef struct {
    struct Stroke *strokes; /* two lists, each with room for every channel shape */
    size_t stroke_capacity;
    Reduction reduction; /* used if the channels are aggregated */
} ChannelPainter;

bool channels_prepare(ChannelPainter *painter, const Scene *scene, Error *error);
void channels_free(ChannelPainter *painter);

/* Also finds the hot spot, and paints a glow under it. */
bool channels_paint(ChannelPainter *painter, const PaintCall *call, HotSpot *spot);

/* Draws a ring around a small hot spot. Call it after the nodes are painted. */
void channels_ring_hot_spot(const PaintCall *call, const HotSpot *spot);

#endif
