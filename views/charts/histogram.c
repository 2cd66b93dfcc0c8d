/* How a parameter's values are spread now, or the sizes or flight times of the messages so far. */
#include "base/minmax.h"
#include "views/charts/bins.h"
#include "views/charts/plot.h"

#include <math.h>

/* With more to count, the axis is logarithmic, or one hot channel would be lost among the idle. */
enum { MOST_LINEAR_COUNT = 64 };

typedef struct {
    BinCache cache;
    Bins bins;
    Box area;
    double single_width, range_width, ranges_x; /* in pixels */
    double top;                                 /* the count at the top of the area */
    bool logarithmic;
} Histogram;

static void choose_count_axis(Histogram *chart, bool messages) {
    const Bins *bins = &chart->bins;
    uint64_t least = messages ? bins->ceiling : 1;
    for (size_t i = 0; i < bins->count; i++)
        if (bins->bins[i].final_count > 0)
            least = LESSER(least, bins->bins[i].final_count);
    chart->top = fmax((double)bins->ceiling, 1);
    chart->logarithmic = bins->type != TYPE_CATEGORY && bins->ceiling > least * MOST_LINEAR_COUNT;
}

static double height_share(const Histogram *chart, double count) {
    /* One stands a step above none, which has no place on a logarithmic axis. */
    double share = !chart->logarithmic ? count / chart->top
                   : count > 0         ? log(2 * count) / log(2 * chart->top)
                                       : 0;
    return fmin(share, 1);
}

static ShortText count_text(double count) {
    return count < 1e5 ? number_grouped((uint64_t)count) : number_brief(count);
}

static Plot lay_out(Histogram *chart, const ChartContext *context, Canvas *canvas) {
    const Bins *bins = &chart->bins;
    Plot plot = plot_new(context, canvas,
                         plot_text_width(context, count_text(fmin(chart->top, 99999)).text));
    /* The highest bar needs room for its count. */
    int headroom = plot_pixels(context, 8);
    plot.area.height =
        GREATER(plot.area.height - headroom - plot_pixels(context, PLOT_TITLE_HEIGHT), 1);
    chart->area = plot.area;
    chart->area.y += headroom;
    double singles = (double)bins->singles, ranges = (double)(bins->count - bins->singles);
    double width = plot.area.width, gap = 0;
    chart->single_width = width / (double)bins->count;
    if (singles > 0 && ranges > 0) {
        chart->single_width = fmin(fmax(chart->single_width, 16 * context->scale), width / 4);
        gap = fmin(20 * context->scale, width / 4);
    }
    chart->ranges_x = plot.area.x + singles * chart->single_width + gap;
    chart->range_width = (plot.area.x + width - chart->ranges_x) / fmax(ranges, 1);
    return plot;
}

/* The whole height of a bin's place, with no gap to its neighbours. */
static Box slot_of(const Histogram *chart, size_t bin) {
    bool single = bin < chart->bins.singles;
    double width = single ? chart->single_width : chart->range_width;
    double x = single ? chart->area.x + (double)bin * width
                      : chart->ranges_x + (double)(bin - chart->bins.singles) * width;
    return (Box){(int)lround(x), chart->area.y, (int)(lround(x + width) - lround(x)),
                 chart->area.height};
}

static Box bar_of(const Histogram *chart, const ChartContext *context, size_t bin, uint64_t count) {
    Box slot = slot_of(chart, bin);
    int height = (int)lround(height_share(chart, (double)count) * slot.height);
    height = count > 0 ? GREATER(height, plot_pixels(context, 2)) : 0;
    int gap = chart->bins.singles == chart->bins.count ? (int)(chart->single_width / 5)
              : slot.width > 3                         ? plot_pixels(context, 1)
                                                       : 0;
    int width =
        LESSER(slot.width - gap, bin < chart->bins.singles ? plot_pixels(context, 90) : slot.width);
    return (Box){slot.x + (slot.width - width + 1) / 2, slot.y + slot.height - height, width,
                 height};
}

static void draw_levels(const Histogram *chart, const Plot *plot) {
    Ticks ticks = plot_count_ticks(plot, chart->top, chart->logarithmic);
    for (size_t i = 0; i < ticks.count; i++)
        plot_level(plot, height_share(chart, ticks.values[i]), count_text(ticks.values[i]).text);
}

static void draw_bar(const Histogram *chart, const Plot *plot, size_t place) {
    const ChartContext *context = plot->context;
    const Theme *theme = chart_theme(context);
    const Bin *bin = &chart->bins.bins[place];
    Box bar = bar_of(chart, context, place, bin->count);
    canvas_fill_box(plot->canvas, bar_of(chart, context, place, bin->final_count), bin->color, 0.2);
    canvas_fill_box(plot->canvas, bar, bin->color, 1);
    if (rgb_distance(bin->color, theme->background) < 0.15)
        canvas_outline_box(plot->canvas, bar, 1, theme->rule, 1);
    if (place == chart->bins.selected)
        canvas_outline_box(plot->canvas, bar, plot_pixels(context, 2), theme->accent, 1);
}

/* Over each bar that is wide enough, or has no taller neighbour in the way. */
static void write_counts(const Histogram *chart, const Plot *plot) {
    const ChartContext *context = plot->context;
    const Bins *bins = &chart->bins;
    TextStyle style = plot_style(context, ALIGN_CENTRE);
    style.size *= 0.92;
    double taken = 0;
    for (size_t i = 0; i < bins->count; i++) {
        uint64_t count = bins->bins[i].count;
        Box bar = bar_of(chart, context, i, count);
        ShortText text = count_text((double)count);
        double half = typeface_width(context->typeface, &style, text.text) / 2;
        Point at = {bar.x + bar.width / 2.0, bar.y - 7 * context->scale};
        bool clear = count > 0 && at.x - half >= taken && at.x + half < plot->canvas->width;
        for (size_t other = 0; clear && other < bins->count; other++) {
            Box slot = slot_of(chart, other);
            clear = bins->bins[other].count <= count || slot.x > at.x + half ||
                    slot.x + slot.width < at.x - half;
        }
        if (clear)
            taken = at.x +
                    typeface_draw(context->typeface, plot->canvas, at, &style, text.text) / 2 +
                    3 * context->scale;
    }
}

static void label_singles(const Histogram *chart, const Plot *plot, double *taken) {
    const ChartContext *context = plot->context;
    const Bins *bins = &chart->bins;
    TextStyle style = plot_style(context, ALIGN_CENTRE);
    style.most_width = chart->single_width - 2;
    size_t stride = (size_t)ticks_round_step(fmax(22 * context->scale / chart->single_width, 1));
    for (size_t i = 0; i < bins->singles; i++) {
        const Bin *bin = &bins->bins[i];
        double x = chart->area.x + ((double)i + 0.5) * chart->single_width;
        Point at = {x, plot->area.y + plot->area.height + 14 * context->scale};
        if (bin->name && style.most_width > 2.5 * style.size)
            typeface_draw(context->typeface, plot->canvas, at, &style, bin->name);
        else if (bin->name || i % stride == 0)
            plot_mark(plot, x, bin->name ? bin->name : number_brief(bin->low).text, bin->name,
                      taken);
    }
}

static void label_values(const Histogram *chart, const Plot *plot) {
    const Bins *bins = &chart->bins;
    double taken = 0, width = chart->area.x + chart->area.width - chart->ranges_x;
    label_singles(chart, plot, &taken);
    if (bins->singles == bins->count)
        return;
    bool bare = bins->type == TYPE_COUNT || bins->type == TYPE_FRACTION;
    double spacing = (bare ? 44 : bins->type == TYPE_RATE ? 76 : 58) * plot->context->scale;
    /* Bins of whole counts start at powers of two, where the ticks of bytes fall. */
    bool binary = bins->type == TYPE_COUNT && bins->whole && bins->scale.logarithmic;
    Ticks ticks = ticks_for(&bins->scale, binary ? TYPE_BYTES : bins->type, bins->whole,
                            fmin(width / spacing, 12));
    for (size_t i = 0; i < ticks.count; i++)
        if (ticks.values[i] > 0)
            plot_mark(plot, chart->ranges_x + scale_position(&bins->scale, ticks.values[i]) * width,
                      value_brief(bins->type, ticks.values[i]).text, true, &taken);
}

static bool paint(void *memory, const ChartContext *context, Canvas *canvas, Error *error) {
    Histogram *chart = memory;
    const Bins *bins = &chart->bins;
    canvas_clear(canvas, chart_theme(context)->background);
    if (!bins_count(&chart->bins, &chart->cache, context, error))
        return false;
    bool messages = context->spec->subject != SUBJECT_PARAMETER;
    choose_count_axis(chart, messages);
    Plot plot = lay_out(chart, context, canvas);
    char heading[48] = "";
    text_append(heading, sizeof heading, "%ss%s", bins->noun,
                chart->logarithmic ? " (log scale)" : "");
    plot_headings(&plot, heading, messages ? "so far; pale: by the end" : "");
    plot.area = chart->area;
    draw_levels(chart, &plot);
    for (size_t i = 0; i < bins->count; i++)
        draw_bar(chart, &plot, i);
    write_counts(chart, &plot);
    plot_baseline(&plot);
    label_values(chart, &plot);
    plot_title_below(&plot, bins->quantity);
    if (bins->ceiling == 0)
        plot_notice(&plot, "There is nothing to count");
    return true;
}

static void describe_bin(const Bins *bins, size_t place, Pick *pick) {
    const Bin *bin = &bins->bins[place];
    text_append(pick->text, sizeof pick->text, "%s %s%s: ", number_grouped(bin->count).text,
                bins->noun, number_plural(bin->count));
    ShortText low = value_brief(bins->type, bin->name ? 0 : bin->low);
    if (place < bins->singles)
        text_append(pick->text, sizeof pick->text, "%s", bin->name ? bin->name : low.text);
    else if (place + 1 == bins->count)
        text_append(pick->text, sizeof pick->text, bins->whole ? "%s or more" : "over %s",
                    low.text);
    else
        text_append(pick->text, sizeof pick->text, "%s to %s%s",
                    place > bins->singles ? low.text : "over 0", bins->whole ? "under " : "",
                    value_brief(bins->type, bin->high).text);
}

static void pick_at(void *memory, const ChartContext *context, int x, int y, Pick *pick) {
    Histogram *chart = memory;
    (void)context;
    for (size_t i = 0; i < chart->bins.count; i++)
        if (box_holds(slot_of(chart, i), x, y))
            describe_bin(&chart->bins, i, pick);
}

static size_t legends(const ViewSpec *spec, ParameterId parameters[CHART_MOST_LEGENDS]) {
    parameters[0] = spec->counted;
    return spec->subject == SUBJECT_PARAMETER;
}

static const Chart histogram_chart = {
    .memory_size = sizeof(Histogram),
    .paint = paint,
    .pick = pick_at,
    .legends = legends,
};

const ViewKind histogram_view = {
    .name = "histogram",
    .title = "Histogram",
    .question = "What is typical, and what stands out?",
    .uses = VIEW_USES_SUBJECT,
    .shape = SHAPE_WIDE,
    .chart = &histogram_chart,
};
