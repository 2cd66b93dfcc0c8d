/* The part of a chart over time that does not move in play, kept from frame to frame. */
#ifndef SEECUBE_VIEWS_CHARTS_STILL_H
#define SEECUBE_VIEWS_CHARTS_STILL_H

#include "views/charts/chart.h"

/* Zeroed, it is empty. */
typedef struct {
    Canvas canvas;
    Box area;
    uint64_t key;
    bool drawn;
} Still;

typedef bool (*StillPainter)(void *memory, const ChartContext *context, Still *still, Error *error);

/* Copies the picture to the canvas. If what it shows has changed, `painter` first draws it anew on
 * the background, and sets its area. */
bool still_show(Still *still, StillPainter painter, void *memory, const ChartContext *context,
                Canvas *canvas, Error *error);

#endif
