/* A message in the timeline: dots along its sender's row while it is held, an arrow while it is in
 * flight, and dashes along its receiver's row while it is queued. */
#ifndef SEECUBE_VIEWS_CHARTS_ARROW_H
#define SEECUBE_VIEWS_CHARTS_ARROW_H

#include "views/charts/chart.h"

/* In pixels, within the plot's area. */
typedef struct {
    Point from, to;        /* the ends of the arrow */
    double sent, received; /* x coordinates; `received` is to.x if it is never received */
} Arrow;

Arrow arrow_of_flight(const ChartContext *context, int width, double source_y, double destination_y,
                      const Flight *flight);

/* The length of the arrow itself, in pixels. */
double arrow_length(Arrow arrow);

/* The distance to its arrow, dots or dashes. The last two count as a pixel further away, so that an
 * arrow that crosses them is picked first. */
double arrow_distance(Arrow arrow, Point point);

/* Draws the arrow. `inside` is the plot's area, and `head` the arrowhead's length in pixels. */
void arrow_draw(Canvas *inside, Arrow arrow, double width, double head, Rgb color, double opacity);

/* Draws its time held and its time queued, where they are long enough to see. Returns a bit for
 * each Phase that it drew. */
unsigned arrow_draw_waiting(Canvas *inside, Arrow arrow, double scale, const Theme *theme);

#endif
