#include "views/charts/plot.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/cycles.h"
#include "views/charts/rank_axis.h"

#include <inttypes.h>
#include <math.h>

/* In pixels at scale 1. */
#define TEXT_SIZE 11.5
#define TOP_MARGIN 24
#define BOTTOM_MARGIN 24
#define SIDE_MARGIN 8
#define TICK_LENGTH 4
#define END_BAND 48
#define LABEL_GAP 6
#define LABEL_DROP 14

int plot_pixels(const ChartContext *context, double length) {
    return (int)fmax(1, round(length * context->scale));
}

TextStyle plot_style(const ChartContext *context, Align align) {
    return (TextStyle){TEXT_SIZE * context->scale, chart_theme(context)->faint_text, align};
}

double plot_text_width(const ChartContext *context, const char *text) {
    TextStyle style = plot_style(context, ALIGN_LEFT);
    return typeface_width(context->typeface, &style, text);
}

Plot plot_new(const ChartContext *context, Canvas *canvas, double label_width) {
    int left = (int)ceil(label_width) + plot_pixels(context, LABEL_GAP + 2);
    int top = plot_pixels(context, TOP_MARGIN);
    int width = canvas->width - left - plot_pixels(context, SIDE_MARGIN);
    int height = canvas->height - top - plot_pixels(context, BOTTOM_MARGIN);
    return (Plot){context, canvas, {left, top, GREATER(width, 1), GREATER(height, 1)}};
}

Plot plot_new_timed(const ChartContext *context, Canvas *canvas, double label_width) {
    const TraceInfo *info = trace_info(index_trace(sampler_index(context->sampler)));
    double width = plot_text_width(context, number_grouped(info->rank_count).text);
    if (info->flags & TRACE_HAS_FRONT_END)
        width = fmax(width, plot_text_width(context, "host"));
    double names = rank_axis_name_width(context);
    if (names > 0) {
        AxisNumbering ranks = plot_numbering(context, info->rank_count);
        width = fmax(width, plot_numbering_width(context, &ranks) + names);
    }
    Plot plot = plot_new(context, canvas, fmax(width, label_width));
    int band = plot_pixels(context, END_BAND), gap = plot_pixels(context, 3);
    if (info->flags & TRACE_ENDS_BLOCKED && context->range.to >= info->duration &&
        plot.area.width > 4 * band) {
        plot.area.width -= band + gap;
        plot.end_band =
            (Box){plot.area.x + plot.area.width + gap, plot.area.y, band, plot.area.height};
    }
    return plot;
}

void plot_headings(const Plot *plot, const char *heading, const char *note) {
    const ChartContext *context = plot->context;
    TextStyle style = plot_style(context, ALIGN_LEFT);
    Point at = {2 * context->scale, plot->area.y - (TOP_MARGIN - 9) * context->scale};
    double used = at.x + typeface_draw(context->typeface, plot->canvas, at, &style, heading);
    at.x = plot->area.x + plot->area.width;
    style.align = ALIGN_RIGHT;
    style.most_width = at.x - used - style.size;
    if (style.most_width > 4 * style.size)
        typeface_draw(context->typeface, plot->canvas, at, &style, note);
}

void plot_title_below(const Plot *plot, const char *text) {
    Box area = plot->area;
    TextStyle style = plot_style(plot->context, ALIGN_CENTRE);
    style.most_width = fmax(area.width, 8 * style.size);
    Point at = {area.x + area.width / 2.0,
                area.y + area.height + (LABEL_DROP + PLOT_TITLE_HEIGHT + 1) * plot->context->scale};
    typeface_draw(plot->context->typeface, plot->canvas, at, &style, text);
}

void plot_notice(const Plot *plot, const char *text) {
    Box area = plot->area;
    TextStyle style = plot_style(plot->context, ALIGN_CENTRE);
    style.most_width = area.width;
    Point middle = {area.x + area.width / 2.0, area.y + area.height / 2.0};
    typeface_draw(plot->context->typeface, plot->canvas, middle, &style, text);
}

static void label_left(const Plot *plot, double y, const char *text) {
    TextStyle style = plot_style(plot->context, ALIGN_RIGHT);
    Point at = {plot->area.x - plot_pixels(plot->context, LABEL_GAP), y};
    typeface_draw(plot->context->typeface, plot->canvas, at, &style, text);
}

void plot_level(const Plot *plot, double share, const char *text) {
    Box area = plot->area;
    int y = area.y + area.height - (int)lround(share * area.height);
    canvas_fill_box(plot->canvas, (Box){area.x, y, area.width, 1}, chart_theme(plot->context)->text,
                    0.09);
    label_left(plot, y + 0.5, text);
}

Ticks plot_count_ticks(const Plot *plot, double highest, bool logarithmic) {
    bool binary = !logarithmic && highest == exp2(floor(log2(highest)));
    double most = fmin(plot->area.height / (28 * plot->context->scale), 8);
    return ticks_for(&(Scale){logarithmic ? 1 : 0, highest, logarithmic},
                     binary ? TYPE_BYTES : TYPE_COUNT, true, most);
}

void plot_baseline(const Plot *plot) {
    Box line = {plot->area.x, plot->area.y + plot->area.height, plot->area.width,
                plot_pixels(plot->context, 0.8)};
    canvas_fill_box(plot->canvas, line, chart_theme(plot->context)->rule, 1);
}

void plot_mark(const Plot *plot, double x, const char *text, bool tick, double *taken) {
    const ChartContext *context = plot->context;
    int bottom = plot->area.y + plot->area.height, thickness = plot_pixels(context, 0.8);
    double width = plot_text_width(context, text);
    double start = fmax(0, fmin(x - width / 2, plot->canvas->width - width - 1));
    if (start < *taken)
        return;
    *taken = start + width + LABEL_GAP * context->scale;
    int column = (int)fmin(x, plot->area.x + plot->area.width - thickness);
    if (tick)
        canvas_fill_box(plot->canvas,
                        (Box){column, bottom, thickness, plot_pixels(context, TICK_LENGTH)},
                        chart_theme(plot->context)->faint_text, 0.7);
    TextStyle style = plot_style(context, ALIGN_LEFT);
    typeface_draw(context->typeface, plot->canvas,
                  (Point){start, bottom + LABEL_DROP * context->scale}, &style, text);
}

AxisNumbering plot_numbering(const ChartContext *context, uint32_t total) {
    AxisNumbering numbering = {0, total, context->spec->labels, 1, .total = total};
    while (UINT32_C(1) << numbering.digits < total)
        numbering.digits++;
    return numbering;
}

static ShortText number_label(const AxisNumbering *numbering, uint32_t number) {
    if (numbering->labels == LABELS_BINARY)
        return label_bits(number, numbering->digits);
    ShortText label = {{0}};
    if (numbering->labels == LABELS_DECIMAL)
        number_put(label.text, number);
    return label;
}

double plot_numbering_width(const ChartContext *context, const AxisNumbering *numbering) {
    return plot_text_width(context,
                           number_label(numbering, (UINT32_C(1) << numbering->digits) - 1).text);
}

void plot_numbers(const Plot *plot, PlotSide side, const AxisNumbering *numbering) {
    if (numbering->labels == LABELS_NONE || numbering->count == 0)
        return;
    Box area = plot->area;
    double scale = plot->context->scale, taken = 0;
    double pitch = (double)(side == SIDE_LEFT ? area.height : area.width) / numbering->count;
    double room = side == SIDE_LEFT
                      ? 11.5 * scale
                      : plot_numbering_width(plot->context, numbering) + (LABEL_GAP + 1) * scale;
    /* Where not all can be labelled, a few labels read better than as many as fit. */
    if (pitch < room)
        room = fmax(1.5 * room, pitch * numbering->count / 20);
    uint32_t stride = 1, end = numbering->first + numbering->count;
    if (numbering->order)
        end = LESSER(end, numbering->total);
    while (stride * pitch < room && stride < numbering->count)
        stride *= 2;
    /* A few numbers out of their order tell nothing about those between them. */
    if (numbering->order && stride > 1)
        return;
    for (uint32_t i = (numbering->first + stride - 1) / stride * stride; i < end; i += stride) {
        uint32_t number = numbering->order ? (uint32_t)numbering->order[i] : i;
        ShortText label = number_label(numbering, numbering->gray ? gray_encode(i) : number);
        double along = (i - numbering->first + 0.5) * pitch;
        if (side == SIDE_BOTTOM) {
            plot_mark(plot, area.x + along, label.text, stride > 1, &taken);
            continue;
        }
        label_left(plot, area.y + along, label.text);
        int length = plot_pixels(plot->context, TICK_LENGTH - 1);
        Box tick = {area.x - length, area.y + (int)along, length, plot_pixels(plot->context, 0.8)};
        if (stride > 1)
            canvas_fill_box(plot->canvas, tick, chart_theme(plot->context)->faint_text, 0.7);
    }
}

void plot_ranks(const Plot *plot, PlotSide side, const AxisNumbering *numbering) {
    const ChartContext *context = plot->context;
    RankAxis axis = {plot->area, side == SIDE_LEFT, numbering->first, numbering->count,
                     side == SIDE_LEFT
                         ? plot_numbering_width(context, numbering) + LABEL_GAP * context->scale
                         : (LABEL_DROP + 7) * context->scale};
    plot_numbers(plot, side, numbering);
    rank_axis_draw_hosts(context, plot->canvas, &axis);
}

static Nanos length_of(TimeRange range) {
    return GREATER(range.to - range.from, 1);
}

double plot_x_of(const ChartContext *context, Box area, Nanos time) {
    return area.x +
           (double)(time - context->range.from) / (double)length_of(context->range) * area.width;
}

Nanos plot_time_at(const ChartContext *context, int width, int column) {
    TimeRange range = context->range;
    return range.from + nanos_scale(range.to - range.from, 2 * column + 1, 2 * width);
}

/* In the unit that suits `end`, with just the decimals that multiples of `step` need. */
static ShortText time_label(Nanos time, Nanos end, Nanos step) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    size_t unit = 0;
    Nanos size = 1;
    for (; unit + 1 < COUNT_OF(units) && end / 1000 >= size; unit++)
        size *= 1000;
    int decimals = 0;
    Nanos last_digit = size;
    for (; step % last_digit != 0; last_digit /= 10)
        decimals++;
    ShortText label = {{0}};
    text_append(label.text, sizeof label.text, "%" PRId64, time / size);
    if (time != 0 && decimals > 0)
        text_append(label.text, sizeof label.text, ".%0*" PRId64, decimals,
                    time % size / last_digit);
    if (time != 0)
        text_append(label.text, sizeof label.text, " %s", units[unit]);
    return label;
}

void plot_time_axis(const Plot *plot) {
    const ChartContext *context = plot->context;
    TimeRange range = context->range;
    double per_pixel = (double)length_of(range) / plot->area.width, taken = 0;
    double room = 64 * context->scale;
    Nanos step = 1;
    /* The step decides how long the labels are, and that in turn how much room they need. */
    for (int round = 0; round < 2; round++) {
        step = (Nanos)fmin(ticks_round_step(fmax(room * per_pixel, 1)) + 0.5, 1e18);
        ShortText longest = time_label(GREATER(range.to, 1), range.to, step);
        room = fmax(room, plot_text_width(context, longest.text) * 1.5 + 8 * context->scale);
    }
    plot_baseline(plot);
    for (Nanos time = (range.from + step - 1) / step * step; time <= range.to; time += step)
        plot_mark(plot, plot_x_of(context, plot->area, time), time_label(time, range.to, step).text,
                  true, &taken);
}

void plot_cursor(const Plot *plot) {
    const ChartContext *context = plot->context;
    Nanos time = sampler_time(context->sampler);
    if (context->no_cursor || time < context->range.from || time > context->range.to)
        return;
    Box area = plot->area;
    int width = plot_pixels(context, 1.5);
    int x = (int)lround(plot_x_of(context, area, time) - width / 2.0);
    const Theme *theme = chart_theme(plot->context);
    canvas_fill_box(plot->canvas, (Box){x - 1, area.y, width + 2, area.height}, theme->background,
                    0.5);
    canvas_fill_box(plot->canvas, (Box){x, area.y - 1, width, area.height + 1}, theme->accent, 1);
    double middle = x + width / 2.0, half = 4.5 * context->scale, top = area.y - 1.4 * half;
    const Point head[] = {{middle - half, top}, {middle + half, top}, {middle, area.y + 1}};
    canvas_fill_convex(plot->canvas, head, COUNT_OF(head), theme->accent, 1);
}

bool plot_pick_time(const ChartContext *context, Box area, int x, Pick *pick) {
    pick->has_time = x >= area.x && x < area.x + area.width;
    if (pick->has_time)
        pick->time = plot_time_at(context, area.width, x - area.x);
    return pick->has_time;
}
