/* A painter colours one scene, frame after frame. All that stands still is drawn once, as the idle
 * picture; a frame is a copy of that with the busy channels over it, the hottest last, and then the
 * nodes. What a crowd shows is in draw/scene/aggregate.h. */
#ifndef SEECUBE_DRAW_SCENE_PAINTER_H
#define SEECUBE_DRAW_SCENE_PAINTER_H

#include "color/palette.h"
#include "draw/scene/scene.h"

typedef struct Painter Painter;

Painter *painter_new(Error *error);
void painter_free(Painter *painter);

/* All borrowed for the call, and the same from painter_prepare until the next. */
typedef struct {
    const Scene *scene;
    const Placement *placement; /* a node that has no rank is drawn empty */
    const Theme *theme;
    const Palette *palettes[LAYER_COUNT];
    Typeface *typeface;
} PaintContext;

/* Takes up a new scene and draws its idle picture, on a canvas of the scene's size. */
bool painter_prepare(Painter *painter, const PaintContext *easel, Canvas *idle, Error *error);

/* Objects to set off with a rim. */
typedef struct {
    const uint32_t *objects; /* ascending */
    size_t count;
} Chosen;

/* Sorts the objects in place. */
Chosen chosen_from(uint32_t *objects, size_t count);

/* One frame, by layer. */
typedef struct {
    const double *values[LAYER_COUNT]; /* by object */
    const ChannelId *busy;             /* all channels whose value is not 0, in any order */
    size_t busy_count;
    Chosen chosen[LAYER_COUNT]; /* the selection, in the accent colour */
    Chosen traced[LAYER_COUNT]; /* the critical path, in the colour of text */
} Moment;

/* The busiest channel in sight. */
typedef struct {
    ChannelId channel; /* the lowest of equals; CHANNEL_NONE if all idle or of a category */
    double value;
    bool alone; /* no other has its value */
} Hottest;

/* `canvas` holds a copy of the idle picture. */
bool painter_paint(Painter *painter, const PaintContext *easel, const Moment *moment,
                   Canvas *canvas, Hottest *hottest, Error *error);

/* The object shown at a point, or else nearest to it within `reach` pixels. */
bool painter_pick(const PaintContext *easel, const Moment *moment, Point point, double reach,
                  LayerId *layer, uint32_t *object);

#endif
