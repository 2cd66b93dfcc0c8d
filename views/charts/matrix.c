/* Traffic by sender (rows) and receiver (columns). Where nodes outnumber the pixels, a cell stands
 * for a square of pairs and shows the worst of them. On a network with switches the lines are
 * ranks, grouped by host, and not nodes. */
#include "base/memory.h"
#include "base/minmax.h"
#include "network/cycles.h"
#include "views/charts/plot.h"
#include "views/charts/rank_axis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In pixels. */
#define LEAST_CELL 2.0
#define LEAST_SPACED_CELL 7

typedef struct {
    double value;
    NodeId from, to; /* the worst pair */
    bool marked;     /* one of its pairs crosses the selected channel */
} MatrixCell;

typedef struct {
    Box area;
    AxisNumbering senders, receivers; /* the places that are shown */
    uint32_t shift;                   /* a cell is 2^shift nodes a side */
    uint32_t side;                    /* in cells */
    MatrixCell *cells;
    size_t capacity;
    uint32_t *places; /* by rank, if the numberings have an order */
    size_t place_capacity;
} MatrixChart;

/* The row or column of a node or a rank. It is `side` or more if that is not shown. */
static uint32_t line_of(const MatrixChart *matrix, const AxisNumbering *numbering, NodeId node) {
    uint32_t place = numbering->order  ? matrix->places[node]
                     : numbering->gray ? gray_decode(node)
                                       : node;
    return (place - numbering->first) >> matrix->shift;
}

static NodeId node_at(const MatrixChart *matrix, const AxisNumbering *numbering, uint32_t line) {
    uint32_t place = numbering->first + (line << matrix->shift);
    if (numbering->order)
        return (NodeId)numbering->order[LESSER(place, numbering->total - 1)];
    return numbering->gray ? gray_encode(place) : place;
}

static int edge(const MatrixChart *matrix, uint32_t line) {
    return (int)((uint64_t)line * (uint64_t)matrix->area.width / matrix->side);
}

static Box cell_box(const MatrixChart *matrix, uint32_t row, uint32_t column) {
    int x = edge(matrix, column), y = edge(matrix, row);
    return (Box){matrix->area.x + x, matrix->area.y + y, edge(matrix, column + 1) - x,
                 edge(matrix, row + 1) - y};
}

static int gap_of(const MatrixChart *matrix) {
    int cell = matrix->area.width / (int)matrix->side;
    return cell < LEAST_SPACED_CELL ? 0 : 1 + (cell >= 40);
}

static uint32_t first_shown(const MatrixChart *matrix, uint32_t nodes, double middle) {
    double lines = ((nodes - 1) >> matrix->shift) + 1;
    double first = round(middle * nodes / (1u << matrix->shift) - matrix->side / 2.0);
    return (uint32_t)fmax(0, fmin(first, lines - matrix->side)) << matrix->shift;
}

static double label_width(const ChartContext *context, const AxisNumbering *numbering) {
    return plot_numbering_width(context, numbering) + rank_axis_name_width(context);
}

static Plot lay_out(MatrixChart *matrix, const ChartContext *context, Canvas *canvas) {
    const Placement *placement = chart_placement(context);
    uint32_t total = GREATER(pair_end_count(placement), 1);
    AxisNumbering numbering = plot_numbering(context, total);
    numbering.gray =
        !pairs_are_ranks(placement) && order_is_gray(context->spec->order, placement->network);
    numbering.order = rank_axis_order(placement);
    Plot plot = plot_new(context, canvas, label_width(context, &numbering));
    int height = GREATER(plot.area.height - plot_pixels(context, PLOT_TITLE_HEIGHT) -
                             (int)rank_axis_name_height(context),
                         1);
    int size = LESSER(plot.area.width, height);
    Camera camera = context->spec->camera;
    uint32_t shown = (uint32_t)fmax(1, ceil(total / fmax(camera.zoom, 1)));
    matrix->shift = 0;
    for (matrix->side = shown; matrix->side > 1 && matrix->side * LEAST_CELL > size;)
        matrix->side = ((shown - 1) >> ++matrix->shift) + 1;
    /* Cells of unequal size make patterns that are not in the data, so some space is left
     * unused. */
    if (size % (int)matrix->side <= size / 5)
        size -= size % (int)matrix->side;
    plot.area = (Box){plot.area.x + (plot.area.width - size) / 2, plot.area.y + (height - size) / 2,
                      size, size};
    matrix->area = plot.area;
    numbering.count = matrix->side << matrix->shift;
    matrix->senders = matrix->receivers = numbering;
    matrix->senders.first = first_shown(matrix, total, camera.y);
    matrix->receivers.first = first_shown(matrix, total, camera.x);
    return plot;
}

static bool find_places(MatrixChart *matrix, Error *error) {
    const AxisNumbering *numbering = &matrix->senders;
    if (numbering->order &&
        !ARRAY_RESERVE(matrix->places, matrix->place_capacity, numbering->total, error))
        return false;
    for (uint32_t place = 0; numbering->order && place < numbering->total; place++)
        matrix->places[numbering->order[place]] = place;
    return true;
}

static bool fill_cells(MatrixChart *matrix, const ChartContext *context, Error *error) {
    const Pair *pairs = NULL;
    size_t count = 0, cell_count = (size_t)matrix->side * matrix->side;
    if (!ARRAY_RESERVE(matrix->cells, matrix->capacity, cell_count, error) ||
        !sampler_pairs(context->sampler, &pairs, &count, error))
        return false;
    memset(matrix->cells, 0, cell_count * sizeof *matrix->cells);
    const Target *selection = context->selection;
    bool by_channel = selection && selection->kind == TARGET_CHANNEL;
    const Placement *placement = chart_placement(context);
    bool of_ranks = pairs_are_ranks(placement);
    for (const Pair *pair = pairs; pair < pairs + count; pair++) {
        uint32_t row = line_of(matrix, &matrix->senders, pair->from);
        uint32_t column = line_of(matrix, &matrix->receivers, pair->to);
        if (row >= matrix->side || column >= matrix->side)
            continue;
        MatrixCell *cell = &matrix->cells[(size_t)row * matrix->side + column];
        double value = pair_value(pair, context->spec->pair);
        if (value > cell->value)
            *cell = (MatrixCell){value, pair->from, pair->to, cell->marked};
        if (by_channel && value > 0 && !cell->marked)
            cell->marked = route_crosses(
                of_ranks ? placement_route(placement, (Rank)pair->from, (Rank)pair->to)
                         : route_between(placement->network, pair->from, pair->to),
                selection->channel);
    }
    return true;
}

static void write_value(const Plot *plot, Box box, ValueType type, double value, Rgb color) {
    TextStyle style = plot_style(plot->context, ALIGN_CENTRE);
    style.color = rgb_ink_on(color);
    ShortText text = value_brief(type, value);
    double fit = 0.88 * box.width / plot_text_width(plot->context, text.text);
    if (fit < 0.7)
        return;
    style.size *= fmin(fit, 1);
    Point middle = {box.x + box.width / 2.0, box.y + box.height / 2.0};
    typeface_draw(plot->context->typeface, plot->canvas, middle, &style, text.text);
}

/* A dark line within the bright one sets it off from any colour of the ramp. */
static void mark_cell(const Plot *plot, Box box) {
    const Theme *theme = chart_theme(plot->context);
    int thickness = plot_pixels(plot->context, 2);
    if (box.width > 6 * thickness)
        canvas_outline_box(plot->canvas, box, thickness + thickness / 2, theme->background, 1);
    canvas_outline_box(plot->canvas, box, thickness, theme->accent, 1);
}

static void draw_cells(const MatrixChart *matrix, const Plot *plot, const Palette *palette) {
    const Theme *theme = chart_theme(plot->context);
    Box area = matrix->area;
    int gap = gap_of(matrix);
    ValueType type = palette_parameter(palette)->type;
    int room = type == TYPE_COUNT ? 26 : type == TYPE_BYTES ? 38 : 50;
    bool written = edge(matrix, 1) >= plot_pixels(plot->context, room);
    canvas_fill_box(plot->canvas, area, palette_idle_color(palette), 1);
    for (uint32_t row = 0; row < matrix->side; row++) {
        for (uint32_t column = 0; column < matrix->side; column++) {
            const MatrixCell *cell = &matrix->cells[(size_t)row * matrix->side + column];
            if (cell->value == 0)
                continue;
            Box box = cell_box(matrix, row, column);
            Rgb color = palette_color(palette, cell->value);
            canvas_fill_box(plot->canvas, box, color, 1);
            box = (Box){box.x, box.y, box.width - gap, box.height - gap};
            if (written)
                write_value(plot, box, type, cell->value, color);
            if (cell->marked)
                mark_cell(plot, box);
        }
    }
    for (uint32_t line = 1; gap > 0 && line <= matrix->side; line++) {
        int at = edge(matrix, line) - gap;
        canvas_fill_box(plot->canvas, (Box){area.x + at, area.y, gap, area.height},
                        theme->background, 1);
        canvas_fill_box(plot->canvas, (Box){area.x, area.y + at, area.width, gap},
                        theme->background, 1);
    }
}

/* Around a block of cells, if it is shown. */
static void outline(const MatrixChart *matrix, const Plot *plot, uint32_t row, uint32_t column,
                    uint32_t rows, uint32_t columns) {
    if (row >= matrix->side || column >= matrix->side)
        return;
    int thickness = plot_pixels(plot->context, 1.5), more = 2 * thickness - gap_of(matrix);
    Box first = cell_box(matrix, row, column),
        past = cell_box(matrix, row + rows, column + columns);
    Box box = {first.x - thickness, first.y - thickness, past.x - first.x + more,
               past.y - first.y + more};
    canvas_outline_box(plot->canvas, box, thickness, chart_theme(plot->context)->accent, 1);
}

typedef struct {
    uint32_t first, count;
} MatrixLines;

/* The lines that show a host's ranks, or one of them if `rank` is not RANK_NONE. */
static MatrixLines lines_of(const MatrixChart *matrix, const AxisNumbering *numbering,
                            const Placement *placement, NodeId node, Rank rank) {
    uint32_t from = rank < 0 ? placement->first_rank[node] : rank_axis_place(placement, rank);
    uint32_t end = rank < 0 ? placement->first_rank[node + 1] : from + 1;
    from = GREATER(from, numbering->first);
    end = LESSER(end, numbering->first + numbering->count);
    if (from >= end)
        return (MatrixLines){matrix->side, 0};
    uint32_t first = (from - numbering->first) >> matrix->shift;
    return (MatrixLines){first, ((end - 1 - numbering->first) >> matrix->shift) - first + 1};
}

static void outline_ranks(const MatrixChart *matrix, const Plot *plot, Target target) {
    const Placement *placement = chart_placement(plot->context);
    Rank from = RANK_NONE, to = RANK_NONE;
    if (target.kind == TARGET_MESSAGE || (target.kind == TARGET_PAIR && target.of_ranks)) {
        from = target.kind == TARGET_PAIR ? target.source : target.flight.message.source;
        to = target.kind == TARGET_PAIR ? target.destination : target.flight.message.destination;
        if (GREATER((uint32_t)from, (uint32_t)to) >= placement->rank_count)
            return;
    }
    NodeId peer = target.kind == TARGET_NODE ? target.node : target.peer;
    if (GREATER(target.node, peer) >= placement->network->node_count)
        return;
    MatrixLines rows = lines_of(matrix, &matrix->senders, placement, target.node, from);
    MatrixLines columns = lines_of(matrix, &matrix->receivers, placement, peer, to);
    if (target.kind == TARGET_NODE) {
        outline(matrix, plot, rows.first, 0, rows.count, matrix->side);
        outline(matrix, plot, 0, columns.first, matrix->side, columns.count);
    } else if (target.kind == TARGET_PAIR || target.kind == TARGET_MESSAGE) {
        outline(matrix, plot, rows.first, columns.first, rows.count, columns.count);
    }
}

static void draw_selection(const MatrixChart *matrix, const Plot *plot, Target target) {
    const Placement *placement = chart_placement(plot->context);
    if (pairs_are_ranks(placement)) {
        outline_ranks(matrix, plot, target);
        return;
    }
    if (target.kind == TARGET_MESSAGE)
        target = (Target){TARGET_PAIR, placement_node(placement, target.flight.message.source),
                          placement_node(placement, target.flight.message.destination)};
    if (target.kind == TARGET_NODE)
        target.peer = target.node;
    if (GREATER(target.node, target.peer) >= placement->network->node_count)
        return;
    uint32_t row = line_of(matrix, &matrix->senders, target.node);
    uint32_t column = line_of(matrix, &matrix->receivers, target.peer);
    if (target.kind == TARGET_PAIR)
        outline(matrix, plot, row, column, 1, 1);
    if (target.kind == TARGET_NODE) {
        outline(matrix, plot, row, 0, 1, matrix->side);
        outline(matrix, plot, 0, column, matrix->side, 1);
    }
}

static void draw_axes(const MatrixChart *matrix, const Plot *plot) {
    const ChartContext *context = plot->context;
    Box area = matrix->area;
    plot_ranks(plot, SIDE_LEFT, &matrix->senders);
    plot_ranks(plot, SIDE_BOTTOM, &matrix->receivers);
    bool of_ranks = pairs_are_ranks(chart_placement(context));
    Plot with_names = *plot;
    with_names.area.height += (int)rank_axis_name_height(context);
    plot_title_below(&with_names, of_ranks ? "receiving rank" : "receiver");
    char note[64] = "";
    if (matrix->shift > 0)
        text_append(note, sizeof note, "worst of %u × %u", 1u << matrix->shift,
                    1u << matrix->shift);
    /* The headings keep to the square, which may be far from the canvas's left edge. */
    int left =
        area.x - plot_new(context, plot->canvas, label_width(context, &matrix->senders)).area.x;
    Canvas beside = canvas_part(plot->canvas, (Box){left, 0, plot->canvas->width, area.y});
    area.x -= left;
    plot_headings(&(Plot){context, &beside, area}, of_ranks ? "sending rank" : "sender", note);
}

static bool paint(void *memory, const ChartContext *context, Canvas *canvas, Error *error) {
    MatrixChart *matrix = memory;
    canvas_clear(canvas, chart_theme(context)->background);
    Plot plot = lay_out(matrix, context, canvas);
    const Palette *palette = palette_set_get(context->palettes, context->spec->pair, error);
    if (!palette || !find_places(matrix, error) || !fill_cells(matrix, context, error)) {
        matrix->side = 0;
        return false;
    }
    draw_cells(matrix, &plot, palette);
    draw_axes(matrix, &plot);
    if (context->selection)
        draw_selection(matrix, &plot, *context->selection);
    return true;
}

/* The row or column at so many pixels from the start: the inverse of `edge`. */
static uint32_t line_at(const MatrixChart *matrix, int offset) {
    return (uint32_t)((((uint64_t)offset + 1) * matrix->side - 1) / (uint64_t)matrix->area.width);
}

static void pick_at(void *memory, const ChartContext *context, int x, int y, Pick *pick) {
    const MatrixChart *matrix = memory;
    Box area = matrix->area;
    int margin = plot_pixels(context, 28);
    int left = margin + (int)rank_axis_name_width(context);
    Box labelled = {area.x - left, area.y, area.width + left,
                    area.height + margin + (int)rank_axis_name_height(context)};
    bool in_row = y < area.y + area.height, in_column = x >= area.x;
    if (matrix->side == 0 || !box_holds(labelled, x, y) || (!in_row && !in_column))
        return;
    uint32_t row = in_row ? line_at(matrix, y - area.y) : 0;
    uint32_t column = in_column ? line_at(matrix, x - area.x) : 0;
    NodeId from = node_at(matrix, &matrix->senders, row);
    NodeId to = node_at(matrix, &matrix->receivers, column);
    const MatrixCell *cell = &matrix->cells[(size_t)row * matrix->side + column];
    const Placement *placement = chart_placement(context);
    if (GREATER(from, to) >= pair_end_count(placement))
        return;
    Target pair = target_of_pair(placement, from, to);
    if (!in_row || !in_column)
        pick->target = (Target){TARGET_NODE, in_row ? pair.node : pair.peer};
    else
        pick->target = cell->value > 0 ? target_of_pair(placement, cell->from, cell->to) : pair;
}

static size_t legends(const ViewSpec *spec, ParameterId parameters[CHART_MOST_LEGENDS]) {
    parameters[0] = spec->pair;
    return 1;
}

static void release(void *memory) {
    MatrixChart *matrix = memory;
    free(matrix->cells);
    free(matrix->places);
}

static const Chart matrix_chart = {
    .memory_size = sizeof(MatrixChart),
    .release = release,
    .paint = paint,
    .pick = pick_at,
    .legends = legends,
};

const ViewKind matrix_view = {
    .name = "matrix",
    .title = "Traffic matrix",
    .question = "Who sends how much to whom?",
    .uses = VIEW_USES_PAIR | VIEW_USES_LABELS | VIEW_USES_ORDER | VIEW_USES_CAMERA,
    .shape = SHAPE_SQUARE,
    .chart = &matrix_chart,
};
