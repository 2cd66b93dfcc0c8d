/* The levels view, for any fabric: switches in rows by their distance from the hosts. Where hosts
 * are joined to each other there are no such rows, so a few vertices form a ring, and more stand in
 * columns by their distance from the first. */
#include "base/memory.h"
#include "views/network/glyphs.h"
#include "views/network/network_view.h"
#include "views/network/switch_rows.h"

#include <stdlib.h>

enum { MOST_IN_RING = 24 };

typedef struct {
    uint32_t column; /* 1 + the distance from the first vertex; 0 until that is known */
    uint32_t row;
    Point at; /* in pixels */
} GraphPlace;

typedef struct {
    GraphPlace *places; /* by vertex */
    VertexId *order;    /* column by column */
    uint32_t *heights;  /* by column */
    uint32_t count, columns, tallest;
} GraphColumns;

static void add_to_column(GraphColumns *graph, VertexId vertex, uint32_t column) {
    graph->places[vertex] = (GraphPlace){column, graph->heights[column]++};
    graph->order[graph->count++] = vertex;
    graph->columns = GREATER(graph->columns, column);
    graph->tallest = GREATER(graph->tallest, graph->heights[column]);
}

/* A breadth-first search from each vertex that no earlier one reached. */
static void find_columns(const Scene *scene, GraphColumns *graph) {
    const Network *network = scene->request.network;
    for (VertexId start = 0, next = 0; start < network_vertex_count(network); start++) {
        if (part_has_vertex(&scene->request.part, start) && !graph->places[start].column)
            add_to_column(graph, start, 1);
        for (; next < graph->count; next++) {
            uint32_t count;
            const ChannelId *own = fabric_channels_of(network, graph->order[next], &count);
            for (uint32_t i = 0; i < count; i++) {
                VertexId peer = network_channel_to(network, own[i]);
                if (part_has_channel(&scene->request.part, own[i]) && !graph->places[peer].column)
                    add_to_column(graph, peer, graph->places[graph->order[next]].column + 1);
            }
        }
    }
}

/* Returns the room for one vertex, in layout coordinates. */
static Point place_vertices(Scene *scene, GraphColumns *graph) {
    Bounds area = layout_inner_area(scene);
    double width = area.right - area.left, height = area.bottom - area.top;
    Point centre = layout_centre(scene), room = {width / graph->columns, height / graph->tallest};
    bool ring = graph->count <= MOST_IN_RING;
    double radius = 0.43 * fmin(width, height), stretch = CLAMPED(width / height, 1, 1.6);
    for (VertexId vertex = 0, i = 0; i < graph->count; vertex++) {
        GraphPlace *place = &graph->places[vertex];
        if (!place->column)
            continue;
        Point at = {area.left + (place->column - 0.5) * room.x,
                    centre.y + (place->row - (graph->heights[place->column] - 1) / 2.0) * room.y};
        if (ring) {
            at = layout_on_circle(centre, radius, (i + 0.5) / graph->count);
            at.x = centre.x + stretch * (at.x - centre.x);
        }
        place->at = scene_snap(scene, at);
        i++;
    }
    double arc = radius * fmin(2 * M_PI / graph->count, 0.55);
    if (!ring)
        text_append(scene->note, sizeof scene->note, "columns count the links from %s",
                    network_name(scene->request.network, graph->order[0]).text);
    return ring ? (Point){1.2 * arc, arc} : room;
}

/* Parallel cables bow further and further, and so does a link that would run along a column. */
static void draw_channels_of(Scene *scene, const GraphColumns *graph, VertexId vertex, Point size,
                             double breadth) {
    const Network *network = scene->request.network;
    uint32_t count, parallel = 0;
    const ChannelId *own = fabric_channels_of(network, vertex, &count);
    for (uint32_t i = 0; i < count; i++) {
        VertexId peer = network_channel_to(network, own[i]);
        parallel = i && peer == network_channel_to(network, own[i - 1]) ? parallel + 1 : 0;
        if (!part_has_channel(&scene->request.part, own[i]))
            continue;
        Point from = graph->places[vertex].at, to = graph->places[peer].at;
        double length = fmax(point_distance(from, to), 1), bow = 3 * breadth * parallel;
        if (graph->count > MOST_IN_RING && from.x == to.x)
            bow += fmin(0.3 * length, 2 * size.x);
        Point bend = {(from.x + to.x) / 2 - (to.y - from.y) * bow / length,
                      (from.y + to.y) / 2 + (to.x - from.x) * bow / length};
        from = glyph_edge(from, size, bend);
        to = glyph_edge(to, size, bend);
        scene_channel(scene, own[i],
                      bow > 0 ? figure_curve(from, bend, to, breadth, FIGURE_KEEP_RIGHT)
                              : figure_arrow(from, to, breadth, FIGURE_KEEP_RIGHT));
    }
}

static void draw_vertices(Scene *scene, GraphColumns *graph) {
    const Network *network = scene->request.network;
    double zoom = scene->request.camera.zoom, scale = scene->request.scale;
    Point room = place_vertices(scene, graph);
    bool ranks = glyph_most_ranks(scene) > 1;
    Point size = {
        fmin(0.55 * room.x * zoom, fmax((ranks ? 80 : 44) * scale, 1.4 * glyph_name_width(scene))),
        fmin(0.5 * room.y * zoom, (ranks ? 56 : 24) * scale)};
    size.y = fmin(size.y, size.x);
    scene->pitch = fmin(room.x, room.y);
    scene->idle_opacity = CLAMPED(sqrt(zoom * 200 / (network->channel_count + 1.0)), 0.3, 0.99);
    glyph_fit_names(scene, size.x, size.y);
    double breadth = CLAMPED(0.16 * scene->pitch * zoom, 2.5, 11 * scale);
    for (const VertexId *vertex = graph->order; vertex < graph->order + graph->count; vertex++) {
        Bounds bounds = bounds_about(graph->places[*vertex].at, size.x, size.y);
        if (*vertex < network->node_count)
            glyph_host(scene, *vertex, bounds);
        else
            glyph_switch(scene, *vertex, bounds);
        draw_channels_of(scene, graph, *vertex, size, breadth);
    }
}

static bool draw_graph(Scene *scene) {
    size_t vertices = network_vertex_count(scene->request.network);
    GraphColumns graph = {memory_new(vertices, sizeof *graph.places, scene->error),
                          memory_new(vertices, sizeof *graph.order, scene->error),
                          memory_new(vertices + 1, sizeof *graph.heights, scene->error)};
    bool ok = graph.places && graph.order && graph.heights;
    if (ok) {
        find_columns(scene, &graph);
        draw_vertices(scene, &graph);
    }
    free(graph.places);
    free(graph.order);
    free(graph.heights);
    return ok;
}

static bool draw_fabric(Scene *scene, const FabricMap *map) {
    if (!map->layered)
        return draw_graph(scene);
    if (!fabric_map_fits_lines(map))
        return layout_refuse(scene, "levels", "has no room for so many links");
    text_append(scene->note, sizeof scene->note, "%s",
                map->several_links  ? "a host is drawn once for each of its links"
                : map->links_across ? "arcs join switches of one level"
                                    : "");
    return switch_rows_draw(scene, map, layout_inner_area(scene), ROWS_BOTH_WAYS);
}

static bool lay_out(Scene *scene) {
    if (!network_is_fabric(scene->request.network))
        return layout_refuse(scene, "levels", "needs switches or a table of links");
    FabricMap map;
    bool ok = fabric_map_build(scene->request.network, &scene->request.part, &map, scene->error) &&
              draw_fabric(scene, &map);
    fabric_map_free(&map);
    return ok;
}

const ViewKind levels_view = {
    .name = "levels",
    .title = "Levels",
    .question = "How is an irregular network wired, and which of its cables are busy?",
    .uses = VIEW_USES_NETWORK,
    .shape = SHAPE_WIDE,
    .network = &(const NetworkView){lay_out},
};
