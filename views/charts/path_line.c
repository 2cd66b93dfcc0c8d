#include "views/charts/path_line.h"

#include "base/minmax.h"
#include "views/charts/rank_axis.h"

#include <math.h>

enum { MOST_SEGMENTS_A_PIXEL = 2 };

const PathSegment *path_line_at(const CriticalPath *path, Nanos time) {
    if (!path || path_count(path) == 0)
        return NULL;
    size_t position = path_find(path, time + 1);
    const PathSegment *segment = path_segments(path) + LESSER(position, path_count(path) - 1);
    return segment->time.from <= time && time <= segment->time.to ? segment : NULL;
}

static ShortText place_of(const Placement *placement, Rank rank) {
    if (rank < 0)
        return (ShortText){"host"};
    return number_exact(ranks_are_grouped(placement) ? (uint32_t)rank
                                                     : placement_node(placement, rank));
}

ShortText path_line_describe(const PathSegment *segment, const Placement *placement) {
    ShortText text = {""}, from = place_of(placement, segment->rank);
    ShortText to = place_of(placement, segment->peer);
    if (segment->kind == SEGMENT_RANK)
        text_append(text.text, sizeof text.text, "on %s %s",
                    segment->rank < 0              ? "the"
                    : ranks_are_grouped(placement) ? "rank"
                                                   : "node",
                    from.text);
    else if (segment->kind == SEGMENT_MESSAGE)
        text_append(text.text, sizeof text.text, "message %s → %s", from.text, to.text);
    else
        text_append(text.text, sizeof text.text, "%s releases %s", from.text, to.text);
    return text;
}

static Point point_of(const Plot *plot, RankRows rows, Nanos time, Rank rank) {
    Box area = {0, 0, plot->area.width};
    return (Point){plot_x_of(plot->context, area, time),
                   rank < 0 ? rows.front_end_y
                            : (rank_axis_place(chart_placement(plot->context), rank) + 0.5) *
                                  rows.pitch};
}

/* Lines between so many segments would fill the plot, so each column shows where the path is. */
static void draw_dots(const Plot *plot, RankRows rows, Canvas *inside) {
    const ChartContext *context = plot->context;
    for (int x = 0; x < inside->width; x++) {
        Nanos time = plot_time_at(context, inside->width, x);
        const PathSegment *segment = path_line_at(context->path, time);
        if (segment)
            canvas_fill_disc(inside, point_of(plot, rows, time, segment->rank),
                             1.3 * context->scale, chart_theme(context)->text, 1);
    }
}

void path_line_draw(const Plot *plot, RankRows rows) {
    const ChartContext *context = plot->context;
    const Theme *theme = chart_theme(context);
    Canvas inside = canvas_part(plot->canvas, plot->area);
    canvas_fill_box(plot->canvas, plot->area, theme->background, 0.45);
    size_t first = path_find(context->path, context->range.from);
    size_t end = path_find(context->path, context->range.to) + 1;
    end = LESSER(end, path_count(context->path));
    if (end - first > (size_t)inside.width * MOST_SEGMENTS_A_PIXEL) {
        draw_dots(plot, rows, &inside);
        return;
    }
    double crowding = fmax(1, sqrt((double)(end - first) * 12 * context->scale / inside.width));
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = first; i < end; i++) {
            const PathSegment *segment = path_segments(context->path) + i;
            double width = (segment->kind == SEGMENT_RANK ? 3.4 : 2 / crowding) * context->scale;
            canvas_line(&inside, point_of(plot, rows, segment->time.from, segment->rank),
                        point_of(plot, rows, segment->time.to, segment->peer),
                        pass ? width : width + 2.5 * context->scale / crowding,
                        pass ? theme->text : theme->background, pass ? 1 : 0.7);
        }
}
