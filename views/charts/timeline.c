/* Each rank's activity over time, a row each. Messages are arrows while they are few, and else
 * marks that show how densely each rank sends. When many activities fall in every pixel, a blend
 * would be grey all over, so ranks are gathered in bands that stack the activities' shares. */
#include "base/memory.h"
#include "base/minmax.h"
#include "query/summary.h"
#include "views/charts/activities.h"
#include "views/charts/arrow.h"
#include "views/charts/end_band.h"
#include "views/charts/path_line.h"
#include "views/charts/rank_axis.h"
#include "views/charts/static_layer.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_ARROWS = 6000,
    PIXELS_AN_ARROW = 90, /* of the area, at scale 1 */
    MOST_CELLS = 1 << 21,
    LEAST_BAND = 22,       /* pixels high, at scale 1 */
    BAND_COLUMN = 3,       /* pixels wide */
    LEAST_WAITING_ROW = 6, /* pixels high, for held and queued messages to show along it */
    LEAST_BARRED_ROW = 9,  /* pixels high, for its sends to have a strip of their own */
};

typedef struct {
    StaticLayer layer;
    uint32_t rank_count;
    bool has_front_end; /* in a row below the ranks */
    double pitch;       /* pixels from one rank to the next */
    uint32_t rows, columns;
    TimelineCell *cells;
    size_t cell_capacity;
    Flight *arrows;
    size_t arrow_count, arrow_capacity, arrow_limit;
    bool dense;   /* there are too many messages for arrows */
    bool stacked; /* and too many for a pixel to hold one activity */
} Timeline;

static int ranks_height(const Timeline *chart) {
    return (int)lround(chart->pitch * chart->rank_count);
}

/* The middle of a rank's row, from the top of the area. */
static double rank_y(const Timeline *chart, const ChartContext *context, Rank rank) {
    if (rank < 0)
        return (ranks_height(chart) + chart->layer.area.height) / 2.0;
    return (rank_axis_place(chart_placement(context), rank) + 0.5) * chart->pitch;
}

/* The pixels of a row of cells, without the gap that sets tall rows apart. */
static Box row_box(const Timeline *chart, uint32_t row) {
    Box area = chart->layer.area;
    double height = (double)ranks_height(chart) / chart->rows;
    int top = (int)lround(row * height), bottom = (int)lround((row + 1) * height);
    int gap = height < 6 ? 0 : (int)fmax(1, height * 0.1);
    return (Box){area.x, area.y + top + gap / 2, area.width, bottom - top - gap};
}

static const TimelineCell *cell_at(const Timeline *chart, uint32_t row, int x) {
    size_t column = (size_t)x * chart->columns / (size_t)chart->layer.area.width;
    return &chart->cells[(size_t)row * chart->columns + column];
}

static Rgb cell_color(const TimelineCell *cell, const Rgb *colors) {
    float red = 0.5f, green = 0.5f, blue = 0.5f;
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
        float share = cell->share[activity];
        red += share * (float)(colors[activity] >> 16);
        green += share * (float)(colors[activity] >> 8 & 0xff);
        blue += share * (float)(colors[activity] & 0xff);
    }
    return (Rgb)CLAMPED(red, 0, 255) << 16 | (Rgb)CLAMPED(green, 0, 255) << 8 |
           (Rgb)CLAMPED(blue, 0, 255);
}

static void shares_of(const TimelineCell *cell, double shares[ACTIVITY_COUNT]) {
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
        shares[activity] = cell->share[activity];
}

/* How many pixels at the top of each row are kept for the bars that count its sends. */
static int strip_height(const Timeline *chart) {
    int height = ranks_height(chart) / (int)chart->rows;
    return chart->dense && height >= LEAST_BARRED_ROW ? (height + 2) / 5 : 0;
}

typedef struct {
    const Timeline *chart;
    uint32_t row;
} CellRow;

static double share_at(const void *data, int x, Activity activity) {
    const CellRow *cells = data;
    return cell_at(cells->chart, cells->row, x)->share[activity];
}

static void draw_activities(const Timeline *chart, Canvas *canvas, const Rgb *colors) {
    int strip = strip_height(chart);
    Rgb stripes[CANVAS_MOST_SIDE];
    for (uint32_t row = 0; row < chart->rows; row++) {
        Box box = row_box(chart, row);
        Box band = {box.x, box.y + strip, box.width, box.height - strip};
        if (chart->stacked) {
            activities_stack(canvas, band, share_at, &(CellRow){chart, row}, colors);
            continue;
        }
        for (int x = 0; x < band.width; x++)
            stripes[x] = cell_color(cell_at(chart, row, x), colors);
        canvas_fill_stripes(canvas, band, stripes);
    }
}

/* Bars along the top of a tall row, and a tint over a thin one. Returns the messages counted. */
static double draw_density(const Timeline *chart, const Plot *plot) {
    const Theme *theme = chart_theme(plot->context);
    double peak = 0, total = 0, marked = 0, cell_count = (double)chart->rows * chart->columns;
    for (size_t i = 0; i < (size_t)chart->rows * chart->columns; i++) {
        peak = GREATER(peak, chart->cells[i].messages);
        total += chart->cells[i].messages;
        marked += chart->cells[i].messages > 0;
    }
    /* The more cells are tinted, the fainter each is, or they would hide the activities. */
    double tint = fmax(0.1, 0.75 - sqrt(marked / cell_count));
    int strip = strip_height(chart);
    for (uint32_t row = 0; row < chart->rows; row++) {
        Box box = row_box(chart, row);
        for (int x = box.x; x < box.x + box.width; x++) {
            double messages = cell_at(chart, row, x - box.x)->messages, foot = box.y + strip;
            if (messages > 0 && strip > 0)
                canvas_fill_rounded(plot->canvas,
                                    (Point){x, foot - fmax(0.6, messages / peak * strip)},
                                    (Point){x + 1, foot}, 0, theme->faint_text, 0.8);
            else if (messages > 0)
                canvas_fill_box(plot->canvas, (Box){x, box.y, 1, box.height}, theme->text,
                                tint * (0.2 + 0.8 * sqrt(messages / peak)));
        }
    }
    return total;
}

static Arrow arrow_of(const Timeline *chart, const ChartContext *context, const Flight *flight) {
    return arrow_of_flight(context, chart->layer.area.width,
                           rank_y(chart, context, flight->message.source),
                           rank_y(chart, context, flight->message.destination), flight);
}

/* Returns the phases that show, as bits. */
static unsigned draw_waiting(const Timeline *chart, const Plot *plot) {
    const ChartContext *context = plot->context;
    Canvas inside = canvas_part(plot->canvas, plot->area);
    unsigned phases = 0;
    for (size_t i = 0; i < chart->arrow_count && chart->pitch >= LEAST_WAITING_ROW * context->scale;
         i++)
        phases |= arrow_draw_waiting(&inside, arrow_of(chart, context, &chart->arrows[i]),
                                     context->scale, chart_theme(context));
    return phases;
}

static void draw_arrows(const Timeline *chart, const Plot *plot) {
    const ChartContext *context = plot->context;
    Canvas inside = canvas_part(plot->canvas, plot->area);
    double length = 1, width = 0.9 * context->scale, longest = plot->area.width + plot->area.height;
    for (size_t i = 0; i < chart->arrow_count; i++)
        length += fmin(arrow_length(arrow_of(chart, context, &chart->arrows[i])), longest);
    /* The more of the area they would cover, the fainter they are. */
    double cover = length * width / ((double)plot->area.width * plot->area.height);
    double opacity = fmax(0.04, fmin(0.85, 0.11 / pow(cover, 0.7)));
    double head = opacity > 0.3 ? fmin(6 * context->scale, chart->pitch * 0.5) : 0;
    for (size_t i = 0; i < chart->arrow_count; i++) {
        Arrow arrow = arrow_of(chart, context, &chart->arrows[i]);
        /* A short one hides little, so it need not fade as far as the mean. */
        double shortness = length / (double)chart->arrow_count / (arrow_length(arrow) + 1);
        arrow_draw(&inside, arrow, width, head, chart_theme(context)->text,
                   fmin(0.85, opacity * sqrt(CLAMPED(shortness, 1, 25))));
    }
}

static bool keep_arrow(void *memory, const Flight *flight) {
    Timeline *chart = memory;
    chart->dense = chart->arrow_count == chart->arrow_limit;
    if (!chart->dense)
        chart->arrows[chart->arrow_count++] = *flight;
    return !chart->dense;
}

/* Adds the messages that were sent before the range and are still under way in it. On a large
 * network a sampler is costly, so the summary is first asked whether there are none or too many. */
static bool keep_earlier_arrows(Timeline *chart, const Index *index, Nanos from, Error *error) {
    Slice first;
    if (!summary_slices(index, (TimeRange){from, from + 1}, 1, &first, error))
        return false;
    chart->dense = first.under_way > (double)chart->arrow_limit;
    if (chart->dense || first.under_way == 0)
        return true;
    Sampler *sampler = sampler_new(index, error);
    const Flight *flights = NULL;
    size_t count = 0;
    bool done = sampler && sampler_seek(sampler, from, 1, error) &&
                sampler_messages(sampler, &flights, &count, error);
    for (size_t i = 0; done && i < count && flights[i].message.send < from; i++)
        keep_arrow(chart, &flights[i]);
    sampler_free(sampler);
    return done;
}

static bool gather_arrows(Timeline *chart, const ChartContext *context, Error *error) {
    const Index *index = sampler_index(context->sampler);
    Box area = chart->layer.area;
    double room = area.width / context->scale * area.height / context->scale / PIXELS_AN_ARROW;
    chart->arrow_limit = (size_t)CLAMPED(room, 1, MOST_ARROWS);
    chart->arrow_count = 0;
    chart->dense = flights_estimate(index, context->range) > 8 * (uint64_t)MOST_ARROWS;
    bool done = chart->dense ||
                (ARRAY_RESERVE(chart->arrows, chart->arrow_capacity, chart->arrow_limit, error) &&
                 flights_visit(index, context->range, keep_arrow, chart, error));
    if (done && !chart->dense && context->range.from > 0)
        done = keep_earlier_arrows(chart, index, context->range.from, error);
    if (chart->dense)
        chart->arrow_count = 0;
    return done;
}

static bool gather_cells(Timeline *chart, const ChartContext *context, Error *error) {
    chart->rows =
        LESSER(summary_most_rows(chart->rank_count), (uint32_t)GREATER(ranks_height(chart), 1));
    chart->columns =
        LESSER((uint32_t)chart->layer.area.width, MOST_CELLS / GREATER(chart->rows, 1));
    uint64_t messages = flights_estimate(sampler_index(context->sampler), context->range);
    chart->stacked = chart->dense && 3 * messages > (uint64_t)chart->rows * chart->columns;
    if (chart->stacked) {
        uint32_t most =
            (uint32_t)GREATER(ranks_height(chart) / plot_pixels(context, LEAST_BAND), 1);
        for (chart->rows = chart->rank_count;
             chart->rows > most && chart->pitch < LEAST_BARRED_ROW;)
            chart->rows = (chart->rows + 1) / 2;
        chart->columns = (chart->columns + BAND_COLUMN - 1) / BAND_COLUMN;
    }
    TimelineRequest request = {
        context->range,    chart->columns, 0,
        chart->rank_count, chart->rows,    rank_axis_order(chart_placement(context))};
    return ARRAY_RESERVE(chart->cells, chart->cell_capacity, (size_t)chart->rows * chart->columns,
                         error) &&
           summary_timeline(sampler_index(context->sampler), &request, chart->cells, error);
}

static void draw_front_end_row(const Timeline *chart, const Plot *plot) {
    Box area = plot->area;
    double y = area.y + rank_y(chart, plot->context, RANK_FRONT_END);
    TextStyle style = plot_style(plot->context, ALIGN_RIGHT);
    canvas_fill_box(plot->canvas, (Box){area.x, (int)y, area.width, 1}, style.color, 0.4);
    typeface_draw(plot->context->typeface, plot->canvas,
                  (Point){area.x - plot_pixels(plot->context, 6), y}, &style, "host");
}

static void draw_messages(const Timeline *chart, const Plot *plot) {
    char note[96] = "";
    if (chart->dense) {
        text_append(note, sizeof note, "%s messages; %s where they are sent",
                    number_brief(draw_density(chart, plot)).text,
                    strip_height(chart) > 0 ? "bars show" : "shading shows");
    } else {
        unsigned phases = draw_waiting(chart, plot);
        draw_arrows(chart, plot);
        text_append(note, sizeof note, "%s%s%s%s message%s",
                    phases & 1U << PHASE_HELD ? "dots: held  ·  " : "",
                    phases ? "arrows: in flight  ·  " : "",
                    phases & 1U << PHASE_QUEUED ? "dashes: queued  ·  " : "",
                    number_grouped(chart->arrow_count).text, number_plural(chart->arrow_count));
    }
    const Placement *placement = chart_placement(plot->context);
    bool nodes = placement->identity && !ranks_are_grouped(placement);
    char heading[48] = "";
    text_append(heading, sizeof heading, "%s", nodes ? "node" : "rank");
    if (chart->stacked && chart->rows < chart->rank_count)
        text_append(heading, sizeof heading, "s, %u to a band",
                    (chart->rank_count - 1) / chart->rows + 1);
    plot_headings(plot, heading, note);
}

static bool paint_layer(void *memory, const ChartContext *context, StaticLayer *layer,
                        Error *error) {
    Timeline *chart = memory;
    const TraceInfo *info = trace_info(index_trace(sampler_index(context->sampler)));
    chart->rank_count = info->rank_count;
    chart->has_front_end = info->flags & TRACE_HAS_FRONT_END;
    AxisNumbering numbering = plot_numbering(context, info->rank_count);
    Plot plot = plot_new_timed(context, &layer->canvas, plot_numbering_width(context, &numbering));
    layer->area = plot.area;
    chart->rows = 0;
    chart->arrow_count = 0;
    plot_time_axis(&plot);
    if (info->rank_count == 0) {
        plot_notice(&plot, "The trace has no nodes");
        return true;
    }
    double height = plot.area.height;
    if (chart->has_front_end)
        height -= fmin(fmax(height / (info->rank_count + 1), 18 * context->scale), height / 2);
    chart->pitch = height / info->rank_count;
    Rgb colors[ACTIVITY_COUNT];
    if (!activities_colors(context, colors, error) || !gather_arrows(chart, context, error) ||
        !gather_cells(chart, context, error) ||
        !end_band_draw_rows(&plot, ranks_height(chart), error))
        return false;
    draw_activities(chart, plot.canvas, colors);
    if (chart->has_front_end)
        draw_front_end_row(chart, &plot);
    draw_messages(chart, &plot);
    if (context->path)
        path_line_draw(&plot, (RankRows){chart->pitch, rank_y(chart, context, RANK_FRONT_END)});
    plot.area.height = ranks_height(chart);
    numbering.order = rank_axis_order(chart_placement(context));
    plot_ranks(&plot, SIDE_LEFT, &numbering);
    return true;
}

/* Around so many rows from a place on. */
static void outline_rows(const Timeline *chart, const Plot *plot, uint32_t place, uint32_t count) {
    int thickness = plot_pixels(plot->context, 1.2);
    int height = (int)fmax(round(count * chart->pitch), 1 + 2 * thickness);
    int top = (int)lround((place + count / 2.0) * chart->pitch - height / 2.0);
    Box band = {plot->area.x - thickness, plot->area.y + top, plot->area.width + 2 * thickness,
                height};
    canvas_outline_box(plot->canvas, band, thickness, chart_theme(plot->context)->accent, 1);
}

/* A rim in the background's colour sets it off from any activity. */
static void draw_marked_arrow(Canvas *inside, Arrow arrow, const ChartContext *context) {
    const Theme *theme = chart_theme(context);
    arrow_draw(inside, arrow, 3.2 * context->scale, 0, theme->background, 0.7);
    arrow_draw(inside, arrow, 1.4 * context->scale, 7 * context->scale, theme->accent, 1);
}

static void outline_node(const Timeline *chart, const Plot *plot, NodeId node) {
    const Placement *placement = chart_placement(plot->context);
    if (node >= placement->network->node_count)
        return;
    uint32_t first = placement->first_rank[node], end = placement->first_rank[node + 1];
    if (ranks_are_grouped(placement) && first < end)
        outline_rows(chart, plot, first, end - first);
    for (uint32_t i = first; !ranks_are_grouped(placement) && i < end; i++)
        outline_rows(chart, plot, (uint32_t)placement->ranks[i], 1);
}

/* A channel between switches has no rows of its own, so the messages now on it stand for it. */
static bool draw_crossing_now(const Timeline *chart, const Plot *plot, const Target *target,
                              Error *error) {
    const ChartContext *context = plot->context;
    Canvas inside = canvas_part(plot->canvas, plot->area);
    const Flight *flights;
    size_t count;
    if (!sampler_flights(context->sampler, &flights, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (target_concerns(target, chart_placement(context), &flights[i].message))
            draw_marked_arrow(&inside, arrow_of(chart, context, &flights[i]), context);
    return true;
}

static void draw_selection(const Timeline *chart, const Plot *plot, const Target *target) {
    const ChartContext *context = plot->context;
    const Placement *placement = chart_placement(context);
    const Theme *theme = chart_theme(context);
    Canvas inside = canvas_part(plot->canvas, plot->area);
    double scale = context->scale;
    if (target->kind == TARGET_MESSAGE) {
        Arrow arrow = arrow_of(chart, context, &target->flight);
        Theme marked = *theme;
        marked.text = theme->accent;
        arrow_draw_waiting(&inside, arrow, 1.8 * scale, &marked);
        arrow_draw(&inside, arrow, 4.5 * scale, 0, theme->background, 0.7);
        arrow_draw(&inside, arrow, 2.2 * scale, 11 * scale, theme->accent, 1);
    } else if (target->kind == TARGET_NODE) {
        outline_node(chart, plot, target->node);
    } else if (chart->dense && target->kind == TARGET_PAIR && target->of_ranks) {
        const Rank ends[] = {target->source, target->destination};
        for (size_t i = 0; i < COUNT_OF(ends); i++)
            if ((uint32_t)ends[i] < chart->rank_count)
                outline_rows(chart, plot, rank_axis_place(placement, ends[i]), 1);
    } else if (chart->dense) {
        bool pair = target->kind == TARGET_PAIR;
        const Network *network = placement->network;
        outline_node(chart, plot,
                     pair ? target->node : network_channel_from(network, target->channel));
        outline_node(chart, plot,
                     pair ? target->peer : network_channel_to(network, target->channel));
    } else {
        for (size_t i = 0; i < chart->arrow_count; i++)
            if (target_concerns(target, placement, &chart->arrows[i].message))
                draw_marked_arrow(&inside, arrow_of(chart, context, &chart->arrows[i]), context);
    }
}

static bool paint(void *memory, const ChartContext *context, Canvas *canvas, Error *error) {
    Timeline *chart = memory;
    if (!static_layer_show(&chart->layer, paint_layer, chart, context, canvas, error))
        return false;
    Plot plot = {context, canvas, chart->layer.area};
    if (chart->rows > 0 && context->selection && context->selection->kind != TARGET_NONE)
        draw_selection(chart, &plot, context->selection);
    if (chart->rows > 0 && chart->dense && ranks_are_grouped(chart_placement(context)) &&
        context->selection && context->selection->kind == TARGET_CHANNEL &&
        !draw_crossing_now(chart, &plot, context->selection, error))
        return false;
    plot_cursor(&plot);
    return true;
}

static void pick_message(const Timeline *chart, const ChartContext *context, Point point,
                         Pick *pick) {
    double nearest = 3 * context->scale;
    for (size_t i = 0; i < chart->arrow_count; i++) {
        double distance = arrow_distance(arrow_of(chart, context, &chart->arrows[i]), point);
        if (distance < nearest) {
            nearest = distance;
            pick->target = (Target){.kind = TARGET_MESSAGE, .flight = chart->arrows[i]};
        }
    }
}

static void pick_at(void *memory, const ChartContext *context, int x, int y, Pick *pick) {
    const Timeline *chart = memory;
    Box area = chart->layer.area;
    if (!chart->layer.drawn)
        return;
    plot_pick_time(context, area, x, pick);
    if (chart->rows == 0 || y < area.y || y >= area.y + area.height || x >= area.x + area.width)
        return;
    const Placement *placement = chart_placement(context);
    Point point = {x - area.x + 0.5, y - area.y + 0.5};
    uint32_t line = (uint32_t)(point.y / chart->pitch);
    Rank rank = line < chart->rank_count ? rank_axis_rank(placement, line) : RANK_FRONT_END;
    pick->target = (Target){.kind = TARGET_NODE, .node = placement_node(placement, rank)};
    if (!pick->has_time)
        return;
    pick_message(chart, context, point, pick);
    if (rank < 0 || pick->target.kind == TARGET_MESSAGE)
        return;
    uint32_t row = (uint32_t)((uint64_t)line * chart->rows / chart->rank_count);
    double shares[ACTIVITY_COUNT];
    shares_of(cell_at(chart, row, x - area.x), shares);
    activities_describe(shares, pick);
}

static void release(void *memory) {
    Timeline *chart = memory;
    canvas_destroy(&chart->layer.canvas);
    free(chart->cells);
    free(chart->arrows);
}

static const Chart timeline_chart = {
    .memory_size = sizeof(Timeline),
    .release = release,
    .paint = paint,
    .pick = pick_at,
    .legends = activities_legend,
};

const ViewKind timeline_view = {
    .name = "timeline",
    .title = "Timeline",
    .question = "What does each node do over time, and which messages does it wait for?",
    .uses = VIEW_USES_TIME_AXIS | VIEW_USES_LABELS,
    .chart = &timeline_chart,
};
