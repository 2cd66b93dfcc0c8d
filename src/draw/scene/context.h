/* The inputs and outputs of painting a scene. All pointers are borrowed for the call. */
#ifndef SEECUBE_DRAW_SCENE_CONTEXT_H
#define SEECUBE_DRAW_SCENE_CONTEXT_H

#include "color/palette.h"
#include "draw/scene/scene.h"

/* What stays the same from one painter_prepare to the next. */
typedef struct {
    const Scene *scene;
    const Placement *placement; /* a node that has no rank is drawn hollow */
    const Theme *theme;
    const Palette *palettes[LAYER_COUNT];
    Typeface *typeface;
} PaintContext;

typedef struct {
    const uint32_t *objects; /* NodeIds or ChannelIds, in ascending order */
    size_t count;
} ObjectSet;

/* What changes from frame to frame. */
typedef struct {
    const double *values[LAYER_COUNT]; /* by ChannelId and by NodeId */
    const ChannelId *busy;             /* all channels whose value is not 0, in any order */
    size_t busy_count;
    ObjectSet selected[LAYER_COUNT]; /* outlined in the accent colour */
    ObjectSet critical[LAYER_COUNT]; /* on the critical path; outlined in the text colour */
    const double *ranks; /* by the scene's rank cell; if NULL, each shows its node's value */
} PaintValues;

/* The visible channel with the highest value. Of equal ones, it has the lowest number. */
typedef struct {
    ChannelId channel; /* CHANNEL_NONE if all are idle, or the parameter is a category */
    double value;
    bool alone; /* no other visible channel has this value */
} Hottest;

#endif
