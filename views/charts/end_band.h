/* The last rank to block may do so at the trace's last event, where its call has no length. So a
 * time axis of a trace that ends blocked has a band after it, for the calls that never return. */
#ifndef SEECUBE_VIEWS_CHARTS_END_BAND_H
#define SEECUBE_VIEWS_CHARTS_END_BAND_H

#include "views/charts/plot.h"

/* Each draws nothing if the plot has no band. The first gives each rank a row, within the top
 * `height` pixels; the second stacks the ranks' shares. */
bool end_band_draw_rows(const Plot *plot, int height, Error *error);
bool end_band_draw_stack(const Plot *plot, Error *error);

#endif
