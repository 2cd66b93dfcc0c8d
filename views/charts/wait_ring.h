/* For the view of waits: ranks on a ring, with an arrow from each to the one that it waits for. */
#ifndef SEECUBE_VIEWS_CHARTS_WAIT_RING_H
#define SEECUBE_VIEWS_CHARTS_WAIT_RING_H

#include "analysis/waits/graph.h"
#include "views/charts/chart.h"

enum { WAIT_RING_MOST_PLACES = 256 };

/* Lengths are in pixels. The first place is at the top, and they go clockwise. */
typedef struct {
    Point centre;
    double radius, disc; /* of the ring, and of a place on it */
    double reach;        /* of a place outwards from the ring */
    double text_size;    /* of the numbers in the discs; 0 if they would not fit */
    uint32_t ranks;      /* with the front end, if there is one */
    uint32_t per_place;  /* more than 1 if there is no room for a place each */
    uint32_t places;
} WaitRing;

WaitRing wait_ring_plan(const ChartContext *context, Box room, uint32_t ranks);

void wait_ring_draw(const WaitRing *ring, const ChartContext *context, const WaitSnapshot *snapshot,
                    const Rgb colors[ACTIVITY_COUNT], Canvas *canvas);

/* The first rank of the place at a point. False if there is none. */
bool wait_ring_pick(const WaitRing *ring, const ChartContext *context, Point point, uint32_t *rank);

/* The colour of a deadlock: red, unless the scheme is grey. */
Rgb wait_ring_alarm(const Theme *theme);

/* A straight arrow in the style of this kind of edge, for a key. */
void wait_ring_sample(const ChartContext *context, WaitEdgeKind kind, Point from, Point to,
                      Canvas *canvas);

#endif
