/* For the charts that show what share of some ranks is in each activity. */
#ifndef SEECUBE_VIEWS_CHARTS_ACTIVITIES_H
#define SEECUBE_VIEWS_CHARTS_ACTIVITIES_H

#include "views/charts/chart.h"

/* An activity's share of column `x` of a box. */
typedef double (*ActivityShare)(const void *data, int x, Activity activity);

/* Fills each column of a box with the activities' shares, one above another. */
void activities_stack(Canvas *canvas, Box box, ActivityShare share_at, const void *data,
                      const Rgb colors[ACTIVITY_COUNT]);

/* Sets a pick's text to its time and the largest shares, such as "At 3 ms: wait 80%, send 20%". */
void activities_describe(const double shares[ACTIVITY_COUNT], Pick *pick);

bool activities_colors(const ChartContext *context, Rgb colors[ACTIVITY_COUNT], Error *error);
size_t activities_legend(const ViewSpec *spec, ParameterId parameters[CHART_MOST_LEGENDS]);

#endif
