#include "views/network/switch_rows.h"

#include "base/memory.h"
#include "views/network/cell_grid.h"
#include "views/network/glyphs.h"

#include <stdlib.h>

#define LEAF_SPACE 0.3 /* between two leaves, in columns of hosts */
enum { BAR_HEIGHT = 22, WIDEST_HOST = 480, TALLEST_ROW = 480, LEAST_ARROWS = 13 }; /* at scale 1 */

typedef struct {
    uint32_t order; /* of the peer, from left to right */
    ChannelId channel;
} RowPort;

/* Lengths are in layout coordinates. */
typedef struct {
    Scene *scene;
    const FabricMap *map;
    RowsDirection direction;
    bool nested; /* it is a true tree, so each switch can span its children and nothing crosses */
    uint32_t host_rows;
    double host_width, host_height; /* of a host with its arrows */
    double leaf_top, row_height, bar_height;
    Bounds *bars;  /* by place in the map */
    float *tails;  /* by channel: where along its switch it starts */
    float *spaces; /* by channel: the distance to the next port */
    RowPort *ports;
    ChannelId *hosts;
    CellGrid grid;
} SwitchRows;

static uint32_t leaf_columns(const FabricMap *map, uint32_t leaf, uint32_t rows) {
    return GREATER((fabric_map_hosts(map, map->switches[leaf], NULL) + rows - 1) / rows, 1);
}

static double all_columns(const FabricMap *map, uint32_t rows) {
    double columns = 0;
    for (uint32_t leaf = 0; leaf < map->leaf_count; leaf++)
        columns += leaf_columns(map, leaf, rows) + LEAF_SPACE;
    return columns;
}

static bool top_has_arcs(const FabricMap *map) {
    for (uint32_t i = map->first[map->height]; i < map->first[map->height + 1]; i++) {
        uint32_t count;
        const ChannelId *own = fabric_channels_of(map->network, map->switches[i], &count);
        for (uint32_t k = 0; k < count; k++)
            if (part_has_channel(map->part, own[k]) &&
                fabric_direction(map->network, own[k]) == DIRECTION_ACROSS)
                return true;
    }
    return false;
}

/* Hosts take as few rows as give room for their names, or else as make them largest. */
static void plan_heights(SwitchRows *rows, Bounds area) {
    const FabricMap *map = rows->map;
    double scale = rows->scene->request.scale, width = area.right - area.left;
    double height = area.bottom - area.top, gaps = map->height - 1 + 0.9 * top_has_arcs(map);
    bool ranks = glyph_most_ranks(rows->scene) > 1;
    rows->bar_height = fmin(BAR_HEIGHT * scale, height / (3 * gaps + 6));
    double room = height - rows->bar_height;
    double zone = room * (gaps == 0 ? 1 : rows->nested ? 0.62 : 0.5), best = 0;
    double wanted = fmax(glyph_name_width(rows->scene) / 0.88, (ranks ? 44 : 24) * scale);
    for (uint32_t tried = 1; tried <= GREATER(map->most_hosts, 1); tried += 1 + tried / 32) {
        double across = fmin(width / all_columns(map, tried), WIDEST_HOST * scale);
        double worth = fmin(fmin(across / wanted, zone / tried / ((ranks ? 52 : 30) * scale)), 1);
        if (worth > 1.05 * best) {
            best = worth;
            rows->host_rows = tried;
            rows->host_width = across;
        }
    }
    double tallest = rows->host_rows > 1
                         ? (ranks ? 130 : 90) * scale
                         : fmin(room / (gaps + 1), TALLEST_ROW * scale) + (ranks ? 50 : 0) * scale;
    rows->host_height = fmin(zone / rows->host_rows, tallest);
    zone = rows->host_height * rows->host_rows;
    rows->row_height =
        fmin((room - zone) / fmax(gaps, 0.1), (rows->nested ? 1 : 2) * TALLEST_ROW * scale);
    rows->leaf_top = area.top + (room - zone + gaps * rows->row_height) / 2;
}

static Bounds *bar_of(const SwitchRows *rows, VertexId vertex) {
    return &rows->bars[rows->map->places[vertex]];
}

static void span_children(const SwitchRows *rows, VertexId vertex, Bounds *bar) {
    const Network *network = rows->map->network;
    uint32_t count;
    const ChannelId *own = fabric_channels_of(network, vertex, &count);
    Bounds span = {INFINITY, bar->top, -INFINITY, bar->bottom};
    for (uint32_t i = 0; i < count; i++)
        if (part_has_channel(rows->map->part, own[i]) &&
            fabric_direction(network, own[i]) == DIRECTION_DOWN) {
            const Bounds *child = bar_of(rows, network_channel_to(network, own[i]));
            span.left = fmin(span.left, child->left);
            span.right = fmax(span.right, child->right);
        }
    if (span.left < span.right)
        *bar = span;
}

static void place_switches(SwitchRows *rows, Bounds area) {
    const FabricMap *map = rows->map;
    double width = rows->host_width * all_columns(map, rows->host_rows);
    double left = (area.left + area.right - width) / 2,
           x = left + rows->host_width * LEAF_SPACE / 2;
    for (uint32_t leaf = 0; leaf < map->leaf_count; leaf++) {
        double span = rows->host_width * leaf_columns(map, leaf, rows->host_rows);
        rows->bars[leaf] = (Bounds){x, rows->leaf_top, x + span, rows->leaf_top + rows->bar_height};
        x += span + rows->host_width * LEAF_SPACE;
    }
    for (uint32_t level = 2; level <= map->height; level++) {
        uint32_t first = map->first[level], count = map->first[level + 1] - first;
        double middle = rows->leaf_top - (level - 1) * rows->row_height + rows->bar_height / 2;
        for (uint32_t i = 0; i < count; i++) {
            double pitch = width / count;
            double span = fmin(0.86 * pitch, fmax(0.55 * pitch, 110 * rows->scene->request.scale));
            rows->bars[first + i] =
                bounds_about((Point){left + (i + 0.5) * pitch, middle}, span, rows->bar_height);
            if (rows->nested)
                span_children(rows, map->switches[first + i], &rows->bars[first + i]);
        }
    }
}

static int compare_ports(const void *one, const void *other) {
    const RowPort *a = one, *b = other;
    return a->order != b->order ? COMPARED(a->order, b->order) : COMPARED(a->channel, b->channel);
}

/* Spreads the cables to other switches along the top or the bottom of a bar, in the order that
 * makes them cross least. Arcs within a level nest, with the longest outermost. */
static void place_ports(SwitchRows *rows, VertexId vertex, bool top) {
    const FabricMap *map = rows->map;
    uint32_t count, found = 0, place = map->places[vertex], all = map->first[map->height + 1];
    const ChannelId *own = fabric_channels_of(map->network, vertex, &count);
    for (uint32_t i = 0; i < count; i++) {
        VertexId peer = network_channel_to(map->network, own[i]);
        ChannelDirection direction = fabric_direction(map->network, own[i]);
        if (peer < map->network->node_count || !part_has_channel(map->part, own[i]) ||
            top == (direction == DIRECTION_DOWN))
            continue;
        uint32_t order = all + map->places[peer];
        if (direction == DIRECTION_ACROSS)
            order =
                map->places[peer] < place ? place - map->places[peer] : 3 * all - map->places[peer];
        rows->ports[found++] = (RowPort){order, own[i]};
    }
    qsort(rows->ports, found, sizeof *rows->ports, compare_ports);
    const Bounds *bar = &rows->bars[place];
    for (uint32_t i = 0; i < found; i++) {
        double space = (bar->right - bar->left) / found;
        rows->tails[rows->ports[i].channel] = (float)(bar->left + (i + 0.5) * space);
        rows->spaces[rows->ports[i].channel] = (float)space;
    }
}

static bool is_shown(const SwitchRows *rows, bool up) {
    return rows->direction == ROWS_BOTH_WAYS || (rows->direction == ROWS_UP) == up;
}

/* The breadth in pixels of the hottest arrow in a lane of this width. */
static double lane_breadth(const SwitchRows *rows, double lane, double most) {
    double share = rows->direction == ROWS_BOTH_WAYS ? 0.25 : 0.45;
    return fmin(share * lane * rows->scene->request.camera.zoom, most * rows->scene->request.scale);
}

static uint32_t arrow_flags(const SwitchRows *rows) {
    return rows->direction == ROWS_BOTH_WAYS ? FIGURE_KEEP_RIGHT : 0;
}

/* An upright arrow. If both directions are shown, each has a lane, so that their heads do not meet.
 */
static Figure upright_arrow(const SwitchRows *rows, Point from, Point to, double breadth) {
    if (rows->direction == ROWS_BOTH_WAYS)
        from.x = to.x = from.x + copysign(round(0.8 * breadth), from.y - to.y);
    return figure_arrow(from, to, breadth, 0);
}

static void draw_cable_channel(const SwitchRows *rows, ChannelId channel) {
    Scene *scene = rows->scene;
    const Network *network = rows->map->network;
    ChannelDirection direction = fabric_direction(network, channel);
    if (!is_shown(rows, direction == DIRECTION_UP))
        return;
    ChannelId back = fabric_reverse(channel);
    const Bounds *source = bar_of(rows, network_channel_from(network, channel));
    const Bounds *target = bar_of(rows, network_channel_to(network, channel));
    Point from = {rows->tails[channel], direction == DIRECTION_DOWN ? source->bottom : source->top};
    Point to = {rows->tails[back], direction == DIRECTION_UP ? target->bottom : target->top};
    double lane = fmin(fmin(rows->spaces[channel], rows->spaces[back]), rows->row_height / 8);
    if (rows->nested) {
        ChannelId up = direction == DIRECTION_UP ? channel : back;
        from.x = to.x = rows->tails[up];
        lane = rows->spaces[up];
    }
    double breadth =
        fmax(lane_breadth(rows, lane, rows->nested ? 18 : 11), 4.5 * scene->request.scale);
    from = scene_snap(scene, from);
    to = scene_snap(scene, to);
    from.y += direction == DIRECTION_DOWN ? 2 : -3;
    to.y += direction == DIRECTION_UP ? 2 : -3;
    Figure arrow = rows->nested ? upright_arrow(rows, from, to, breadth)
                                : figure_arrow(from, to, breadth, arrow_flags(rows));
    if (direction == DIRECTION_ACROSS) {
        double zoom = scene->request.camera.zoom;
        double share = fabs(to.x - from.x) / (zoom * scene->request.width);
        Point bend = {(from.x + to.x) / 2,
                      from.y - 1.75 * zoom * rows->row_height * pow(share, 0.7)};
        arrow = figure_curve(from, bend, to, breadth, FIGURE_KEEP_RIGHT | FIGURE_SMOOTH);
    }
    scene_channel(scene, channel, arrow);
}

/* Hosts that are too small for arrows are cells, under a matrix for each direction. */
static void draw_host_cells(SwitchRows *rows, uint32_t count, uint32_t columns, Bounds block) {
    double height = (block.bottom - block.top) / (rows->direction == ROWS_BOTH_WAYS ? 3 : 2);
    for (int band = 0; band < 3; band++) {
        if ((band < 2 && !is_shown(rows, band == 0)) ||
            !cell_grid_begin(&rows->grid, rows->scene, columns, rows->host_rows))
            continue;
        for (uint32_t i = 0; i < count; i++) {
            ChannelId down = rows->hosts[i];
            const uint32_t objects[] = {fabric_reverse(down), down,
                                        network_channel_to(rows->map->network, down)};
            cell_grid_set(&rows->grid, i % columns, i / columns, objects[band]);
        }
        cell_grid_draw(
            &rows->grid, rows->scene, band < 2 ? LAYER_CHANNELS : LAYER_NODES,
            (Bounds){block.left, block.top + 0.06 * height, block.right, block.top + height});
        block.top += height;
    }
}

/* The size of a host's glyph, in pixels. */
static Point host_size(const SwitchRows *rows) {
    double zoom = rows->scene->request.camera.zoom, scale = rows->scene->request.scale;
    double width = 0.88 * rows->host_width * zoom, height = rows->host_height * zoom;
    if (glyph_most_ranks(rows->scene) > 1)
        return (Point){width, fmin(0.56 * height, fmax(0.6 * width, 56 * scale))};
    return (Point){fmin(width, fmax(44 * scale, 1.4 * glyph_name_width(rows->scene))),
                   fmin(fmin(0.42 * height, 26 * scale), 1.2 * width)};
}

static void draw_hosts(SwitchRows *rows, uint32_t leaf, Point size) {
    Scene *scene = rows->scene;
    uint32_t count = fabric_map_hosts(rows->map, rows->map->switches[leaf], rows->hosts);
    uint32_t columns = leaf_columns(rows->map, leaf, rows->host_rows);
    uint32_t used_rows = (count + columns - 1) / columns;
    Bounds bar = rows->bars[leaf];
    double zoom = scene->request.camera.zoom, height = rows->host_height * zoom;
    if (fmin(height, 2 * rows->host_width * zoom) < LEAST_ARROWS) {
        draw_host_cells(rows, count, columns,
                        (Bounds){bar.left, bar.bottom, bar.right,
                                 bar.bottom + rows->host_rows * rows->host_height});
        return;
    }
    Bounds block = {bar.left, bar.top, bar.right, bar.bottom + used_rows * rows->host_height};
    if (rows->host_rows > 1)
        scene_guide(scene, figure_of_bounds(glyph_place(scene, block), 4 * scene->request.scale));
    double margin = rows->host_rows > 1 ? fmax(2, 0.05 * height) : 2;
    double length = height - size.y - 3 * margin;
    double breadth = fmin(lane_breadth(rows, rows->host_width, 18), fmax(0.6 * length, 2));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / columns;
        Point top = scene_snap(scene, (Point){bar.left + (i % columns + 0.5) * rows->host_width,
                                              bar.bottom + row * rows->host_height});
        top.y += round(margin) - 0.5;
        Point bottom = {top.x, top.y + round(length)};
        if (is_shown(rows, true))
            scene_channel(scene, fabric_reverse(rows->hosts[i]),
                          upright_arrow(rows, bottom, top, breadth));
        if (is_shown(rows, false))
            scene_channel(scene, rows->hosts[i], upright_arrow(rows, top, bottom, breadth));
        glyph_host(scene, network_channel_to(rows->map->network, rows->hosts[i]),
                   bounds_about((Point){top.x, bottom.y + margin + size.y / 2}, size.x, size.y));
    }
}

static void draw_rows(SwitchRows *rows, Bounds area) {
    Scene *scene = rows->scene;
    const FabricMap *map = rows->map;
    const Network *network = map->network;
    uint32_t switches = map->first[map->height + 1];
    plan_heights(rows, area);
    place_switches(rows, area);
    Point size = host_size(rows);
    glyph_fit_names(scene, size.x, size.y);
    scene->pitch = fmin(rows->host_width, rows->host_height);
    if (rows->host_rows > 1 && !scene->note[0])
        text_append(scene->note, sizeof scene->note,
                    "an arrow over a host is its own link to the switch");
    if (!rows->nested)
        scene->idle_opacity = CLAMPED(sqrt(40.0 / map->switch_links), 0.15, 0.99);
    for (uint32_t leaf = 0; leaf < map->leaf_count; leaf++)
        draw_hosts(rows, leaf, size);
    for (uint32_t i = 0; i < switches; i++) {
        place_ports(rows, map->switches[i], true);
        place_ports(rows, map->switches[i], false);
        glyph_switch(scene, map->switches[i], glyph_place(scene, rows->bars[i]));
    }
    for (ChannelId channel = 0; channel < network->channel_count; channel++)
        if (part_has_channel(map->part, channel) &&
            network_channel_from(network, channel) >= network->node_count &&
            network_channel_to(network, channel) >= network->node_count)
            draw_cable_channel(rows, channel);
}

bool switch_rows_draw(Scene *scene, const FabricMap *map, Bounds area, RowsDirection direction) {
    const Network *network = map->network;
    SwitchRows rows = {scene, map, direction, !map->several_parents && !map->links_across, 1};
    rows.bars = memory_new(network->switch_count, sizeof *rows.bars, scene->error);
    rows.tails = memory_new(network->channel_slots, sizeof *rows.tails, scene->error);
    rows.spaces = memory_new(network->channel_slots, sizeof *rows.spaces, scene->error);
    rows.ports = memory_new(network->most_degree, sizeof *rows.ports, scene->error);
    rows.hosts = memory_new(map->most_hosts, sizeof *rows.hosts, scene->error);
    bool ok = rows.bars && rows.tails && rows.spaces && rows.ports && rows.hosts;
    if (ok)
        draw_rows(&rows, area);
    free(rows.bars);
    free(rows.tails);
    free(rows.spaces);
    free(rows.ports);
    free(rows.hosts);
    cell_grid_free(&rows.grid);
    return ok;
}
