/* The critical path as the views draw it: a line through a timeline, and where it is now. */
#ifndef SEECUBE_VIEWS_CHARTS_PATH_LINE_H
#define SEECUBE_VIEWS_CHARTS_PATH_LINE_H

#include "views/charts/plot.h"

/* The segment that holds a moment (of two that meet there, the later), or NULL. */
const PathSegment *path_line_at(const CriticalPath *path, Nanos time);

/* "on node 5" or "message 3 → 7". On a network with switches the numbers are ranks. */
ShortText path_line_describe(const PathSegment *segment, const Placement *placement);

/* The row at place p has its middle (p + 0.5) * pitch pixels below the top of the plot's area. */
typedef struct {
    double pitch, front_end_y;
} RankRows;

/* Dims the plot's area, and draws the context's path over it. */
void path_line_draw(const Plot *plot, RankRows rows);

#endif
