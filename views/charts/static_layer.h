/* For charts with a time axis: a cached picture of all that does not move during play. Each frame
 * copies it, and draws the cursor and the selection on top. */
#ifndef SEECUBE_VIEWS_CHARTS_STATIC_LAYER_H
#define SEECUBE_VIEWS_CHARTS_STATIC_LAYER_H

#include "views/charts/chart.h"

/* It starts zeroed. The chart destroys the canvas when it is released. */
typedef struct {
    Canvas canvas;
    Box area;     /* where the data is plotted */
    uint64_t key; /* a hash of what the picture depends on */
    bool drawn;
} StaticLayer;

/* Draws the picture on a cleared layer, and sets the layer's `area`. */
typedef bool (*StaticLayerPainter)(void *memory, const ChartContext *context, StaticLayer *layer,
                                   Error *error);

/* Copies the picture to the canvas. If it is out of date, `painter` is called first. */
bool static_layer_show(StaticLayer *layer, StaticLayerPainter painter, void *memory,
                       const ChartContext *context, Canvas *canvas, Error *error);

#endif
