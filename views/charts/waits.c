/* Who waits for whom now: the wait-for graph on a ring, and its cycles and chains in words. */
#include "base/memory.h"
#include "base/minmax.h"
#include "views/charts/activities.h"
#include "views/charts/plot.h"
#include "views/charts/wait_ring.h"

#include <stdarg.h>
#include <stdio.h>

/* In pixels at scale 1. */
enum { HEADLINE_HEIGHT = 28, KEY_HEIGHT = 22, LINE_HEIGHT = 19, LIST_GAP = 24 };
enum { LEAST_LIST_WIDTH = 210, MOST_LIST_WIDTH = 480, MOST_LIST_HEIGHT = 230 };

enum { MOST_MEMBERS_LISTED = 6, LINE_SIZE = 400 };

typedef struct {
    WaitSnapshot snapshot;
    WaitRing ring;
} WaitsChart;

/* Writes lines down a box for as long as they fit. */
typedef struct {
    const ChartContext *context;
    const WaitSnapshot *snapshot;
    Canvas canvas;
    double scale; /* more than the context's where there is room */
    double y;
} GroupList;

static const TraceInfo *info_of(const ChartContext *context) {
    return trace_info(index_trace(sampler_index(context->sampler)));
}

static int lines_left(const GroupList *list) {
    return (int)((list->canvas.height - list->y) / (LINE_HEIGHT * list->scale));
}

static void add_line(GroupList *list, Rgb color, bool bold, const char *format, ...)
    PRINTF_LIKE(4, 5);

static void add_line(GroupList *list, Rgb color, bool bold, const char *format, ...) {
    if (lines_left(list) < 1)
        return;
    char text[LINE_SIZE], clean[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    utf8_clean(span_of(text), clean, sizeof clean);
    double scale = list->scale;
    TextStyle style = {(bold ? 13 : 12.5) * scale, color, ALIGN_LEFT, bold, list->canvas.width};
    typeface_draw(list->context->typeface, &list->canvas,
                  (Point){0, list->y + LINE_HEIGHT * scale / 2}, &style, clean);
    list->y += LINE_HEIGHT * scale;
}

/* As much of a chain as fits on a line. */
static WaitChainText fitted_chain(const GroupList *list, uint32_t first, uint32_t edges) {
    TextStyle style = {13 * list->scale, .bold = true};
    uint32_t most = 12;
    WaitChainText chain = wait_chain_text(list->snapshot, first, edges, most);
    while (most > 3 &&
           typeface_width(list->context->typeface, &style, chain.text) > list->canvas.width)
        chain = wait_chain_text(list->snapshot, first, edges, --most);
    return chain;
}

static const char *doing(const ChartContext *context, uint32_t number) {
    static const char *const words[ACTIVITY_COUNT] = {[ACTIVITY_NONE] = "is not running",
                                                      [ACTIVITY_COMPUTE] = "computes",
                                                      [ACTIVITY_SEND] = "sends",
                                                      [ACTIVITY_WAIT] = "waits",
                                                      [ACTIVITY_COLLECTIVE] = "is in a collective",
                                                      [ACTIVITY_IO] = "uses a file",
                                                      [ACTIVITY_IDLE] = "is idle"};
    Rank rank = rank_of_number(number, info_of(context)->rank_count);
    return words[sampler_rank_activity(context->sampler, rank)];
}

/* "Rank 1 waits for 2 (solve)", of a rank with an edge. */
static void describe_edge(const ChartContext *context, const WaitSnapshot *snapshot, uint32_t rank,
                          char *text, size_t size) {
    const WaitEdge *edge = &snapshot->edges[rank];
    bool sends = sampler_rank_activity(context->sampler,
                                       rank_of_number(rank, snapshot->rank_count)) == ACTIVITY_SEND;
    text_append(text, size, "Rank %s %s %s", wait_rank_text(snapshot, rank).text,
                sends                         ? "waits to send to"
                : edge->kind == EDGE_TRANSFER ? "waits for a transfer with"
                                              : "waits for",
                wait_rank_text(snapshot, edge->awaited).text);
    if (edge->region != NAME_NONE)
        text_append(text, size, " (%s)", names_text(info_of(context)->names, edge->region));
}

static void list_cycle(GroupList *list, const WaitGroup *group) {
    const Theme *theme = chart_theme(list->context);
    add_line(list, wait_ring_alarm(theme), true, "%s",
             fitted_chain(list, group->head, group->cycle_length).text);
    uint32_t rank = group->head;
    bool lists_members =
        group->cycle_length <= MOST_MEMBERS_LISTED && lines_left(list) > (int)group->cycle_length;
    for (uint32_t i = 0; lists_members && i < group->cycle_length; i++) {
        char text[LINE_SIZE] = "";
        describe_edge(list->context, list->snapshot, rank, text, sizeof text);
        add_line(list, theme->text, false, "%s", text);
        rank = list->snapshot->edges[rank].awaited;
    }
    if (!lists_members)
        add_line(list, theme->text, false, "A cycle of %s ranks",
                 number_grouped(group->cycle_length).text);
    if (group->behind > 0)
        add_line(list, theme->faint_text, false, "%s more rank%s behind them",
                 number_grouped(group->behind).text, group->behind == 1 ? " waits" : "s wait");
}

static void list_tree(GroupList *list, const WaitGroup *group) {
    const Theme *theme = chart_theme(list->context);
    add_line(list, theme->text, true, "Rank %s %s, and holds up %s",
             wait_rank_text(list->snapshot, group->head).text, doing(list->context, group->head),
             number_grouped(group->behind).text);
    uint32_t depth = list->snapshot->edges[group->farthest].depth;
    add_line(list, theme->faint_text, false, "%s%s",
             fitted_chain(list, group->farthest, depth).text,
             depth < group->behind ? ", and others" : "");
}

static void list_groups(GroupList *list) {
    const WaitSnapshot *snapshot = list->snapshot;
    size_t shown = 0;
    for (; shown < snapshot->group_count && (shown == 0 || lines_left(list) >= 4); shown++) {
        const WaitGroup *group = &snapshot->groups[shown];
        (group->cycle_length ? list_cycle : list_tree)(list, group);
        list->y += 8 * list->scale;
    }
    if (shown < snapshot->group_count)
        add_line(list, chart_theme(list->context)->faint_text, false, "and %s more",
                 number_grouped(snapshot->group_count - shown).text);
}

static void draw_headline(const ChartContext *context, const WaitSnapshot *snapshot,
                          Nanos deadlock_time, Canvas *canvas) {
    const Theme *theme = chart_theme(context);
    uint32_t blocked = 0, stuck = 0, held_up = 0, in_cycles = 0;
    for (uint32_t rank = 0; rank <= snapshot->rank_count; rank++) {
        blocked += snapshot->edges[rank].is_blocked;
        stuck += snapshot->edges[rank].is_stuck;
        held_up += snapshot->edges[rank].kind >= EDGE_LATE;
        in_cycles += snapshot->edges[rank].kind == EDGE_DEADLOCK;
    }
    char text[LINE_SIZE] = "", more[LINE_SIZE] = "";
    if (in_cycles > 0)
        text_append(text, sizeof text, "%s of %s rank%s since %s",
                    info_of(context)->growing ? "A cycle" : "Deadlock",
                    number_grouped(in_cycles).text, number_plural(in_cycles),
                    nanos_brief(deadlock_time).text);
    else if (held_up > 0)
        text_append(text, sizeof text, "%s of %s ranks wait%s for a late rank",
                    number_grouped(held_up).text, number_grouped(snapshot->rank_count).text,
                    held_up == 1 ? "s" : "");
    else if (stuck > 0 && !info_of(context)->growing)
        text_append(text, sizeof text, "%s rank%s stuck; the trace does not say on whom",
                    number_grouped(stuck).text, stuck == 1 ? " is" : "s are");
    else
        text_append(text, sizeof text, "%s",
                    blocked ? "No rank is known to be late" : "Nobody waits");
    if (in_cycles == 0 && deadlock_time != NANOS_NEVER)
        text_append(more, sizeof more, "a deadlock forms at %s", nanos_brief(deadlock_time).text);
    else if (blocked > 0)
        text_append(more, sizeof more, "%s blocked in all", number_grouped(blocked).text);
    double scale = context->scale;
    TextStyle style = {14 * scale, in_cycles ? wait_ring_alarm(theme) : theme->text, ALIGN_LEFT,
                       true, canvas->width};
    Point at = {0, HEADLINE_HEIGHT * scale / 2};
    at.x += typeface_draw(context->typeface, canvas, at, &style, text) + 12 * scale;
    style = plot_style(context, ALIGN_LEFT);
    if (at.x + plot_text_width(context, more) <= canvas->width)
        typeface_draw(context->typeface, canvas, at, &style, more);
}

static void draw_key(const ChartContext *context, bool has_deadlock, Canvas *canvas) {
    static const struct {
        WaitEdgeKind kind;
        const char *text;
    } entries[] = {{EDGE_LATE, "waits for"},
                   {EDGE_DEADLOCK, "deadlock"},
                   {EDGE_TRANSFER, "message in transit"}};
    double scale = context->scale;
    TextStyle style = plot_style(context, ALIGN_LEFT);
    Point at = {0, canvas->height - KEY_HEIGHT * scale / 2};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if ((entries[i].kind == EDGE_DEADLOCK && !has_deadlock) ||
            at.x + 36 * scale + plot_text_width(context, entries[i].text) > canvas->width)
            continue;
        wait_ring_sample(context, entries[i].kind, at, (Point){at.x + 30 * scale, at.y}, canvas);
        at.x += 36 * scale;
        at.x += typeface_draw(context->typeface, canvas, at, &style, entries[i].text) + 16 * scale;
    }
}

/* Takes the list's box from the room, beside the ring or below it. It is empty if neither fits. */
static Box take_list_box(const ChartContext *context, Box *room) {
    int gap = plot_pixels(context, LIST_GAP), least = plot_pixels(context, LEAST_LIST_WIDTH);
    int width =
        LESSER(room->width - room->height * 4 / 5 - gap, plot_pixels(context, MOST_LIST_WIDTH));
    if (width >= least) {
        width = CLAMPED(room->width - room->height - gap, least, width);
        int ring = LESSER(room->width - width - gap, room->height);
        room->x += (room->width - ring - gap - width) / 2;
        room->width = ring;
        return (Box){room->x + ring + gap, room->y + gap / 2, width, room->height - gap / 2};
    }
    int height =
        LESSER(room->height - room->width * 9 / 10, plot_pixels(context, MOST_LIST_HEIGHT));
    if (height < 2 * plot_pixels(context, LINE_HEIGHT + 1))
        return (Box){0};
    room->height -= height;
    return (Box){room->x, room->y + room->height, room->width, height};
}

static bool paint(void *memory, const ChartContext *context, Canvas *canvas, Error *error) {
    WaitsChart *chart = memory;
    const TraceInfo *info = info_of(context);
    const WaitGraph *graph = wait_graph_of(sampler_index(context->sampler), NULL, error);
    Rgb colors[ACTIVITY_COUNT];
    chart->ring = (WaitRing){0};
    if (!graph || !activities_colors(context, colors, error) ||
        !wait_snapshot_take(&chart->snapshot, graph, sampler_time(context->sampler), error))
        return false;
    canvas_clear(canvas, chart_theme(context)->background);
    if (info->rank_count == 0 || wait_graph_is_empty(graph)) {
        plot_notice(&(Plot){context, canvas, {0, 0, canvas->width, canvas->height}},
                    "The trace records no waiting");
        return true;
    }
    int top = plot_pixels(context, HEADLINE_HEIGHT);
    Box room = {0, top, canvas->width,
                GREATER(canvas->height - top - plot_pixels(context, KEY_HEIGHT), 1)};
    Box list = take_list_box(context, &room);
    chart->ring = wait_ring_plan(context, room,
                                 info->rank_count + ((info->flags & TRACE_HAS_FRONT_END) != 0));
    wait_ring_draw(&chart->ring, context, &chart->snapshot, colors, canvas);
    double roominess = fmin(list.width / 380.0, list.height / 200.0);
    list_groups(&(GroupList){context, &chart->snapshot, canvas_part(canvas, list),
                             CLAMPED(roominess, context->scale, 1.25 * context->scale)});
    draw_headline(context, &chart->snapshot, wait_graph_deadlock_time(graph), canvas);
    draw_key(context, wait_graph_deadlock_time(graph) != NANOS_NEVER, canvas);
    return true;
}

static void pick_at(void *memory, const ChartContext *context, int x, int y, Pick *pick) {
    const WaitsChart *chart = memory;
    const WaitSnapshot *snapshot = &chart->snapshot;
    uint32_t first = 0;
    if (snapshot->rank_count != info_of(context)->rank_count ||
        !wait_ring_pick(&chart->ring, context, (Point){x + 0.5, y + 0.5}, &first))
        return;
    uint32_t rank = first; /* of several, the one that is most deeply stuck */
    for (uint32_t i = first; i < LESSER(first + chart->ring.per_place, chart->ring.ranks); i++)
        rank = snapshot->edges[i].kind > snapshot->edges[rank].kind ? i : rank;
    pick->target =
        (Target){TARGET_NODE, placement_node(chart_placement(context),
                                             rank_of_number(rank, snapshot->rank_count))};
    if (snapshot->edges[rank].kind != EDGE_NONE)
        describe_edge(context, snapshot, rank, pick->text, sizeof pick->text);
    else
        text_append(pick->text, sizeof pick->text, "Rank %s %s",
                    wait_rank_text(snapshot, rank).text, doing(context, rank));
}

static void release(void *memory) {
    wait_snapshot_free(&((WaitsChart *)memory)->snapshot);
}

static const Chart waits_chart = {
    .memory_size = sizeof(WaitsChart),
    .release = release,
    .paint = paint,
    .pick = pick_at,
    .legends = activities_legend,
};

const ViewKind waits_view = {
    .name = "waits",
    .title = "Wait-for graph",
    .question = "Who waits for whom now, and is there a deadlock?",
    .uses = VIEW_USES_WAITS,
    .chart = &waits_chart,
};
