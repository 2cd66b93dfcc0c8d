/* An axis of ranks. On a network with switches they are grouped by host, with the hosts' names
 * beside their groups. A rank's place is its position along the axis. */
#ifndef SEECUBE_VIEWS_CHARTS_RANK_AXIS_H
#define SEECUBE_VIEWS_CHARTS_RANK_AXIS_H

#include "views/charts/chart.h"

static inline bool ranks_are_grouped(const Placement *placement) {
    return pairs_are_ranks(placement);
}

/* The ranks by place, or NULL if each rank's place is its number. */
const Rank *rank_axis_order(const Placement *placement);

uint32_t rank_axis_place(const Placement *placement, Rank rank);
Rank rank_axis_rank(const Placement *placement, uint32_t place);

/* The pixels that hosts' names take at the left, or 0 if none are shown. */
double rank_axis_name_width(const ChartContext *context);

/* The same below a plot. */
double rank_axis_name_height(const ChartContext *context);

/* So many places from `first` on, laid evenly along a side of `area`. */
typedef struct {
    Box area;
    bool upright; /* the left side; otherwise the bottom */
    uint32_t first, count;
    double offset; /* pixels from the area to the names, where the ranks' numbers are */
} RankAxis;

/* Names as many hosts as there is room for. Where groups are large enough it also brackets them,
 * and draws lines between them across the area. */
void rank_axis_draw_hosts(const ChartContext *context, Canvas *canvas, const RankAxis *axis);

#endif
