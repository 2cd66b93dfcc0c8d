/* What the charts share: text, axes around a plot, and the time cursor. Lengths are in pixels. */
#ifndef SEECUBE_VIEWS_CHARTS_PLOT_H
#define SEECUBE_VIEWS_CHARTS_PLOT_H

#include "draw/ticks.h"
#include "views/charts/chart.h"

/* Data goes in `area`, and axes around it. */
typedef struct {
    const ChartContext *context;
    Canvas *canvas;
    Box area;
    Box end_band; /* right of a time axis, or empty: see end_band.h */
} Plot;

typedef enum { SIDE_LEFT, SIDE_BOTTOM } PlotSide;

/* Multiplies a length by the context's scale, and rounds it to at least one pixel. */
int plot_pixels(const ChartContext *context, double length);

TextStyle plot_style(const ChartContext *context, Align align);
double plot_text_width(const ChartContext *context, const char *text);

/* Leaves a line of headings above, an axis below, and `label_width` pixels for labels at the left.
 * The area is at least one pixel each way. */
Plot plot_new(const ChartContext *context, Canvas *canvas, double label_width);

/* The same for a chart over time. Its margin is that of the others, so that their axes line up. */
Plot plot_new_timed(const ChartContext *context, Canvas *canvas, double label_width);

/* Above the plot: what the left axis counts, and at the right a note that may be cut short. */
void plot_headings(const Plot *plot, const char *heading, const char *note);

/* Writes a title under the labels of the bottom axis. It takes PLOT_TITLE_HEIGHT more than plot_new
 * leaves. */
enum { PLOT_TITLE_HEIGHT = 16 };
void plot_title_below(const Plot *plot, const char *text);

/* Writes text in the middle of the area, for a chart with nothing to show. */
void plot_notice(const Plot *plot, const char *text);

/* Draws a grid line at `share` of the area's height, with a label at the left. */
void plot_level(const Plot *plot, double share, const char *text);

/* Round counts for the left axis. They are powers of two if the highest is one. */
Ticks plot_count_ticks(const Plot *plot, double highest, bool logarithmic);

void plot_baseline(const Plot *plot);

/* Draws a label below `x`, unless it would start left of `*taken`. It then sets `*taken` to where
 * the next label may start. */
void plot_mark(const Plot *plot, double x, const char *text, bool tick, double *taken);

/* Numbered things, such as nodes, laid evenly along a side of the area. */
typedef struct {
    uint32_t first, count;
    LabelStyle labels;
    uint32_t digits;   /* of a binary label */
    bool gray;         /* place i holds the number whose Gray code rank is i */
    const Rank *order; /* if not NULL, place i holds order[i] */
    uint32_t total;    /* of places */
} AxisNumbering;

/* The numbering that shows all of `total` things. */
AxisNumbering plot_numbering(const ChartContext *context, uint32_t total);
double plot_numbering_width(const ChartContext *context, const AxisNumbering *numbering);
void plot_numbers(const Plot *plot, PlotSide side, const AxisNumbering *numbering);

/* The same, with the names of the hosts where ranks are grouped by them. */
void plot_ranks(const Plot *plot, PlotSide side, const AxisNumbering *numbering);

/* The context's range of time runs from the area's left edge to its right. */
double plot_x_of(const ChartContext *context, Box area, Nanos time);

/* The time at the middle of a column of pixels, in an area `width` pixels wide. */
Nanos plot_time_at(const ChartContext *context, int width, int column);

void plot_time_axis(const Plot *plot);
void plot_cursor(const Plot *plot);

/* Sets the pick's time from `x`. Returns false if `x` is outside the area. */
bool plot_pick_time(const ChartContext *context, Box area, int x, Pick *pick);

#endif
