/* How many ranks are in each activity over time, stacked. */
#include "base/bounds.h"
#include "base/memory.h"
#include "state/summary.h"
#include "views/plot.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Still still;
    Slice *slices; /* one for each column of the area */
    size_t capacity;
} Utilization;

/* From the bottom up: useful work first, so that its share is read off the axis. */
static const Activity stack[] = {ACTIVITY_COMPUTE,    ACTIVITY_IO,   ACTIVITY_SEND,
                                 ACTIVITY_COLLECTIVE, ACTIVITY_WAIT, ACTIVITY_IDLE};

static uint32_t rank_count_of(const ChartContext *context) {
    return GREATER(index_model(sampler_index(context->sampler))->placement.rank_count, 1);
}

/* Each band is filled from the floor, the highest first, so that no seam shows between two. */
static void draw_column(const Plot *plot, int x, const Slice *slice, const Rgb *colors) {
    Box area = plot->area;
    double per_rank = (double)area.height / rank_count_of(plot->context);
    double tops[COUNT_OF(stack) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(stack); i++)
        tops[i + 1] = fmin(tops[i] + slice->ranks[stack[i]] * per_rank, area.height);
    for (size_t i = COUNT_OF(stack); i-- > 0;) {
        if (tops[i + 1] <= tops[i])
            continue;
        int whole = (int)tops[i + 1], y = area.y + area.height - whole;
        canvas_fill_box(plot->canvas, (Box){x, y, 1, whole - (int)tops[i]}, colors[stack[i]], 1);
        canvas_fill_box(plot->canvas, (Box){x, y - 1, 1, 1}, colors[stack[i]], tops[i + 1] - whole);
    }
}

static void draw_levels(const Plot *plot, uint32_t ranks) {
    Ticks ticks = plot_count_ticks(plot, ranks, false);
    for (size_t i = 0; i < ticks.count; i++)
        plot_level(plot, ticks.values[i] / ranks, number_grouped((uint64_t)ticks.values[i]).text);
}

static bool paint_still(void *memory, const ChartContext *context, Still *still, Error *error) {
    Utilization *chart = memory;
    const Index *index = sampler_index(context->sampler);
    uint32_t ranks = rank_count_of(context);
    Plot plot = plot_new_timed(context, &still->canvas, 0);
    Box area = still->area = plot.area;
    Rgb colors[ACTIVITY_COUNT];
    if (!plot_activity_colors(context, colors, error) ||
        !ARRAY_RESERVE(chart->slices, chart->capacity, (size_t)area.width, error) ||
        !summary_slices(index, context->range, (uint32_t)area.width, chart->slices, error))
        return false;
    canvas_fill_box(plot.canvas, area, colors[ACTIVITY_NONE], 1);
    double computing = 0;
    for (int x = 0; x < area.width; x++) {
        draw_column(&plot, area.x + x, &chart->slices[x], colors);
        computing += chart->slices[x].ranks[ACTIVITY_COMPUTE] / ranks / area.width;
    }
    draw_levels(&plot, ranks);
    plot_time_axis(&plot);
    char note[64] = "";
    text_append(note, sizeof note, "computing %.0f%% of the time", 100 * computing);
    plot_headings(&plot, index_model(index)->placement.identity ? "nodes" : "ranks", note);
    return true;
}

static bool paint(void *memory, const ChartContext *context, Canvas *canvas, Error *error) {
    Utilization *chart = memory;
    if (!still_show(&chart->still, paint_still, chart, context, canvas, error))
        return false;
    Plot plot = {context, canvas, chart->still.area};
    if (context->selection && context->selection->kind == TARGET_MESSAGE) {
        const Flight *flight = &context->selection->flight;
        Canvas inside = canvas_part(canvas, plot.area);
        double from = plot_x_of(context, plot.area, flight->message.send) - plot.area.x;
        double to = fmax(plot_x_of(context, plot.area, flight->end) - plot.area.x, from + 2);
        canvas_fill_rounded(&inside, (Point){from, 0}, (Point){to, inside.height}, 0,
                            scheme_theme(context->scheme)->accent, 0.3);
    }
    plot_cursor(&plot);
    return true;
}

static void pick_at(void *memory, const ChartContext *context, int x, int y, Pick *pick) {
    const Utilization *chart = memory;
    (void)y;
    if (!chart->still.drawn || !plot_pick_time(context, chart->still.area, x, pick))
        return;
    double shares[ACTIVITY_COUNT];
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
        shares[activity] =
            chart->slices[x - chart->still.area.x].ranks[activity] / rank_count_of(context);
    text_append(pick->text, sizeof pick->text, "At %s: ", nanos_brief(pick->time).text);
    plot_describe_activities(shares, pick);
}

static void release(void *memory) {
    Utilization *chart = memory;
    canvas_destroy(&chart->still.canvas);
    free(chart->slices);
}

static const Chart utilization_chart = {
    .memory_size = sizeof(Utilization),
    .release = release,
    .paint = paint,
    .pick = pick_at,
    .legends = plot_activity_legend,
};

const ViewKind utilization_view = {
    .name = "utilization",
    .title = "Utilization",
    .question = "How much of the machine computes, sends or waits, and when?",
    .uses = VIEW_USES_TIME_AXIS,
    .chart = &utilization_chart,
};
