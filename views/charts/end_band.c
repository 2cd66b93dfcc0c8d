#include "views/charts/end_band.h"

#include "base/minmax.h"
#include "views/charts/activities.h"
#include "views/charts/rank_axis.h"

#include <math.h>

/* Returns a sampler at the end, which the caller frees. NULL on failure. */
static Sampler *begin_band(const Plot *plot, Rgb colors[ACTIVITY_COUNT], Error *error) {
    const ChartContext *context = plot->context;
    const Index *index = sampler_index(context->sampler);
    Sampler *sampler = sampler_new(index, error);
    if (!sampler || !activities_colors(context, colors, error) ||
        !sampler_seek(sampler, trace_info(index_trace(index))->duration, 1, error)) {
        sampler_free(sampler);
        return NULL;
    }
    Box band = plot->end_band;
    TextStyle style = plot_style(context, ALIGN_CENTRE);
    Point at = {band.x + band.width / 2.0, band.y - 15 * context->scale};
    typeface_draw(context->typeface, plot->canvas, at, &style, "stuck");
    return sampler;
}

/* A bar that ends in a point. */
static void draw_bar(const Plot *plot, double top, double bottom, Rgb color) {
    Box band = plot->end_band;
    double right = band.x + band.width, tip = fmin((bottom - top) / 2, band.width / 3.0);
    const Point corners[] = {{band.x, top},
                             {right - tip, top},
                             {right, (top + bottom) / 2},
                             {right - tip, bottom},
                             {band.x, bottom}};
    canvas_fill_convex(plot->canvas, corners, 5, color, 1);
}

bool end_band_draw_rows(const Plot *plot, int height, Error *error) {
    if (plot->end_band.width == 0)
        return true;
    Rgb colors[ACTIVITY_COUNT];
    Sampler *sampler = begin_band(plot, colors, error);
    const Placement *placement = chart_placement(plot->context);
    double pitch = (double)height / placement->rank_count;
    double gap = pitch < 6 ? 0 : fmax(1, floor(pitch * 0.1)) / 2, drawn_to = -1;
    for (uint32_t place = 0; sampler && place < placement->rank_count; place++) {
        Activity activity = sampler_rank_activity(sampler, rank_axis_rank(placement, place));
        double top = round(place * pitch), bottom = fmax(round((place + 1) * pitch), top + 1);
        if (!activity_blocks(activity) || bottom <= drawn_to)
            continue;
        draw_bar(plot, plot->end_band.y + top + gap, plot->end_band.y + bottom - gap,
                 colors[activity]);
        drawn_to = bottom;
    }
    sampler_free(sampler);
    return sampler != NULL;
}

bool end_band_draw_stack(const Plot *plot, Error *error) {
    if (plot->end_band.width == 0)
        return true;
    Rgb colors[ACTIVITY_COUNT];
    Sampler *sampler = begin_band(plot, colors, error);
    uint32_t rank_count = chart_placement(plot->context)->rank_count, counts[ACTIVITY_COUNT] = {0};
    for (uint32_t rank = 0; sampler && rank < rank_count; rank++)
        counts[sampler_rank_activity(sampler, (Rank)rank)]++;
    double bottom = plot->end_band.y + plot->end_band.height;
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        if (!activity_blocks(activity) || counts[activity] == 0)
            continue;
        double height = fmax((double)plot->end_band.height * counts[activity] / rank_count, 1);
        draw_bar(plot, bottom - height, bottom, colors[activity]);
        bottom -= height;
    }
    sampler_free(sampler);
    return sampler != NULL;
}
