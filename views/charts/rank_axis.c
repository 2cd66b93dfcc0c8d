#include "views/charts/rank_axis.h"

#include "base/minmax.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* In pixels at scale 1. */
#define NAME_SIZE 11.5
#define WIDEST_NAME 120
#define BRACKET_ROOM 10
#define LEAST_GROUP 7
#define LINE_HEIGHT 13

const Rank *rank_axis_order(const Placement *placement) {
    for (uint32_t i = 0; ranks_are_grouped(placement) && i < placement->rank_count; i++)
        if (placement->ranks[i] != (Rank)i)
            return placement->ranks;
    return NULL;
}

uint32_t rank_axis_place(const Placement *placement, Rank rank) {
    if (!ranks_are_grouped(placement) || placement->ranks[rank] == rank)
        return (uint32_t)rank;
    const uint32_t *first = &placement->first_rank[placement->node_of[rank]];
    uint32_t low = first[0];
    for (uint32_t high = first[1]; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (placement->ranks[middle] < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Rank rank_axis_rank(const Placement *placement, uint32_t place) {
    return ranks_are_grouped(placement) ? placement->ranks[place] : (Rank)place;
}

/* Nameless nodes that each hold the rank of their number would only repeat the ranks. */
static bool shows_names(const ChartContext *context) {
    const Placement *placement = chart_placement(context);
    char *const *names = placement->network->names;
    return ranks_are_grouped(placement) && placement->rank_count > 0 &&
           context->spec->labels != LABELS_NONE && (!placement->identity || (names && names[0]));
}

static TextStyle name_style(const ChartContext *context, Align align) {
    return (TextStyle){NAME_SIZE * context->scale, chart_theme(context)->text, align,
                       .most_width = WIDEST_NAME * context->scale};
}

/* A long name loses its domain. */
static VertexName name_of(const Network *network, NodeId node) {
    enum { LONGEST_WITH_DOMAIN = 16 };
    VertexName name = {""};
    if (network->names && network->names[node])
        name = network_name(network, node);
    else
        text_append(name.text, sizeof name.text, "node %" PRIu32, node);
    char *dot = strchr(name.text, '.');
    if (dot && dot > name.text && strlen(name.text) > LONGEST_WITH_DOMAIN)
        *dot = '\0';
    return name;
}

static double width_of(const ChartContext *context, const char *text) {
    TextStyle style = name_style(context, ALIGN_LEFT);
    return fmin(typeface_width(context->typeface, &style, text) + context->scale, style.most_width);
}

/* A sample of the hosts is measured, since this runs in every frame. */
static double widest_name(const ChartContext *context) {
    enum { SAMPLES = 32 };
    const Placement *placement = chart_placement(context);
    double widest = 0;
    for (uint64_t i = 0; i <= SAMPLES; i++) {
        NodeId node =
            placement->node_of[placement->ranks[i * (placement->rank_count - 1) / SAMPLES]];
        widest = fmax(widest, width_of(context, name_of(placement->network, node).text));
    }
    return widest;
}

double rank_axis_name_width(const ChartContext *context) {
    return shows_names(context) ? widest_name(context) + BRACKET_ROOM * context->scale : 0;
}

double rank_axis_name_height(const ChartContext *context) {
    return shows_names(context) ? (LINE_HEIGHT + BRACKET_ROOM / 2.0) * context->scale : 0;
}

/* Fills a box that is given along the axis, and outwards from the area's side. */
static void fill(Canvas *canvas, const RankAxis *axis, int along, int length, int out, int depth,
                 Rgb color, double opacity) {
    Box area = axis->area;
    canvas_fill_box(canvas,
                    axis->upright
                        ? (Box){area.x - out - depth, area.y + along, depth, length}
                        : (Box){area.x + along, area.y + area.height + out, length, depth},
                    color, opacity);
}

static void draw_name(const ChartContext *context, Canvas *canvas, const RankAxis *axis,
                      double along, double room, NodeId node) {
    Box area = axis->area;
    TextStyle style = name_style(context, axis->upright ? ALIGN_RIGHT : ALIGN_CENTRE);
    VertexName name = name_of(chart_placement(context)->network, node);
    Point at = {area.x - axis->offset - BRACKET_ROOM * context->scale, area.y + along};
    if (axis->upright) {
        style.most_width = fmax(fmin(style.most_width, at.x + 1), 1);
    } else {
        double half = width_of(context, name.text) / 2;
        style.most_width = fmin(style.most_width, room);
        at = (Point){fmin(area.x + along, canvas->width - half),
                     area.y + area.height + axis->offset + (BRACKET_ROOM + 1) * context->scale};
    }
    typeface_draw(context->typeface, canvas, at, &style, name.text);
}

void rank_axis_draw_hosts(const ChartContext *context, Canvas *canvas, const RankAxis *axis) {
    const Placement *placement = chart_placement(context);
    const Theme *theme = chart_theme(context);
    if (!shows_names(context) || axis->count == 0)
        return;
    double scale = context->scale, next_name = -INFINITY;
    double pitch = (double)(axis->upright ? axis->area.height : axis->area.width) / axis->count;
    double room = axis->upright ? LINE_HEIGHT * scale : widest_name(context) + 8 * scale;
    int line = (int)fmax(1, round(scale)), out = (int)(axis->offset + 2 * scale);
    int across = axis->upright ? axis->area.width : axis->area.height;
    uint32_t end = LESSER(axis->first + axis->count, placement->rank_count);
    for (uint32_t place = axis->first, past; place < end; place = past) {
        NodeId node = placement->node_of[placement->ranks[place]];
        past = LESSER(placement->first_rank[node + 1], end);
        int from = (int)lround((place - axis->first) * pitch),
            to = (int)lround((past - axis->first) * pitch);
        double size = (past - place) * pitch, middle = (place - axis->first) * pitch + size / 2;
        bool bracketed = size >= LEAST_GROUP * scale;
        if (bracketed)
            fill(canvas, axis, from + line, to - from - 3 * line, out, line, theme->faint_text,
                 0.8);
        if (bracketed && place > axis->first && !placement->identity)
            fill(canvas, axis, from - line, line, -across, across, theme->text,
                 size >= 4 * LEAST_GROUP * scale ? 0.45 : 0.18);
        if (middle < next_name)
            continue;
        draw_name(context, canvas, axis, middle, fmax(room, size), node);
        if (size < room)
            fill(canvas, axis, (int)middle, line, out, 4 * line, theme->faint_text, 0.8);
        /* Where not all can be named, a few names read better than as many as fit. */
        next_name = middle + room * (size >= room ? 1 : axis->upright ? 2 : 1.3) - 0.01;
    }
}
