/* How many ranks are in each activity over time, stacked. */
#include "base/memory.h"
#include "base/minmax.h"
#include "query/summary.h"
#include "views/charts/activities.h"
#include "views/charts/end_band.h"
#include "views/charts/static_layer.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    StaticLayer layer;
    Slice *slices; /* one for each column of the area */
    size_t capacity;
} Utilization;

static uint32_t rank_count_of(const ChartContext *context) {
    return GREATER(chart_placement(context)->rank_count, 1);
}

static void shares_of(const Slice *slice, uint32_t ranks, double shares[ACTIVITY_COUNT]) {
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
        shares[activity] = slice->ranks[activity] / ranks;
}

typedef struct {
    const Slice *slices;
    uint32_t ranks;
} SliceRow;

static double share_at(const void *data, int x, Activity activity) {
    const SliceRow *row = data;
    return row->slices[x].ranks[activity] / row->ranks;
}

static void draw_levels(const Plot *plot, uint32_t ranks) {
    Ticks ticks = plot_count_ticks(plot, ranks, false);
    for (size_t i = 0; i < ticks.count; i++)
        plot_level(plot, ticks.values[i] / ranks, number_grouped((uint64_t)ticks.values[i]).text);
}

static bool paint_layer(void *memory, const ChartContext *context, StaticLayer *layer,
                        Error *error) {
    Utilization *chart = memory;
    const Index *index = sampler_index(context->sampler);
    uint32_t ranks = rank_count_of(context);
    Plot plot = plot_new_timed(context, &layer->canvas, 0);
    Box area = layer->area = plot.area;
    Rgb colors[ACTIVITY_COUNT];
    if (!activities_colors(context, colors, error) ||
        !ARRAY_RESERVE(chart->slices, chart->capacity, (size_t)area.width, error) ||
        !summary_slices(index, context->range, (uint32_t)area.width, chart->slices, error))
        return false;
    SliceRow row = {chart->slices, ranks};
    activities_stack(plot.canvas, area, share_at, &row, colors);
    double computing = 0;
    for (int x = 0; x < area.width; x++)
        computing += share_at(&row, x, ACTIVITY_COMPUTE) / area.width;
    draw_levels(&plot, ranks);
    plot_time_axis(&plot);
    char note[64] = "";
    text_append(note, sizeof note, "computing %.1f%% of the time", 100 * computing);
    plot_headings(&plot, index_model(index)->placement.identity ? "nodes" : "ranks", note);
    return end_band_draw_stack(&plot, error);
}

static bool paint(void *memory, const ChartContext *context, Canvas *canvas, Error *error) {
    Utilization *chart = memory;
    if (!static_layer_show(&chart->layer, paint_layer, chart, context, canvas, error))
        return false;
    Plot plot = {context, canvas, chart->layer.area};
    if (context->selection && context->selection->kind == TARGET_MESSAGE) {
        const Flight *flight = &context->selection->flight;
        Canvas inside = canvas_part(canvas, plot.area);
        double from = plot_x_of(context, plot.area, flight->start) - plot.area.x;
        double to = fmax(plot_x_of(context, plot.area, flight->end) - plot.area.x, from + 2);
        canvas_fill_rounded(&inside, (Point){from, 0}, (Point){to, inside.height}, 0,
                            chart_theme(context)->accent, 0.3);
    }
    plot_cursor(&plot);
    return true;
}

static void pick_at(void *memory, const ChartContext *context, int x, int y, Pick *pick) {
    const Utilization *chart = memory;
    (void)y;
    if (!chart->layer.drawn || !plot_pick_time(context, chart->layer.area, x, pick))
        return;
    double shares[ACTIVITY_COUNT];
    shares_of(&chart->slices[x - chart->layer.area.x], rank_count_of(context), shares);
    activities_describe(shares, pick);
}

static void release(void *memory) {
    Utilization *chart = memory;
    canvas_destroy(&chart->layer.canvas);
    free(chart->slices);
}

static const Chart utilization_chart = {
    .memory_size = sizeof(Utilization),
    .release = release,
    .paint = paint,
    .pick = pick_at,
    .legends = activities_legend,
};

const ViewKind utilization_view = {
    .name = "utilization",
    .title = "Utilization",
    .question = "How much of the machine computes, sends or waits, and when?",
    .uses = VIEW_USES_TIME_AXIS,
    .shape = SHAPE_WIDE,
    .chart = &utilization_chart,
};
