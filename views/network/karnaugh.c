/* The Karnaugh view: one grid, Gray-coded both ways, so that cells side by side are neighbours in
 * the cube. Each node's outgoing channels are drawn as spokes, one for each dimension. */
#include "base/minmax.h"
#include "network/cycles.h"
#include "views/network/network_view.h"

#include <math.h>
#include <stdio.h>

enum { KEY_ROOM = 96 }; /* pixels at scale 1 */

/* In layout coordinates. */
typedef struct {
    uint32_t column_bits, row_bits;
    Point corner;
    double pitch;
    uint32_t first_column, end_column, first_row, end_row; /* the visible cells */
} KarnaughMap;

static NodeId node_at(const KarnaughMap *map, uint32_t column, uint32_t row) {
    return gray_encode(row) << map->column_bits | gray_encode(column);
}

static Point place_of(const KarnaughMap *map, double column, double row) {
    return (Point){map->corner.x + column * map->pitch, map->corner.y + row * map->pitch};
}

static Figure spoke(Point centre, double inner, double outer, double turn, double breadth) {
    return figure_arrow(layout_on_circle(centre, inner, turn),
                        layout_on_circle(centre, outer, turn), breadth,
                        outer - inner < 9 ? FIGURE_HEADLESS : 0);
}

static void draw_nodes(Scene *scene, const KarnaughMap *map) {
    const Network *network = scene->request.network;
    double pitch = map->pitch * scene->request.camera.zoom;
    NodeSize node_size = layout_disc_size(scene, pitch, 0.44);
    double inner = node_size.height / 2 + fmin(0.03 * pitch, 6 * scene->request.scale),
           outer = 0.46 * pitch;
    double breadth = fmin(layout_breadth(scene, pitch), 1.9 * pitch / fmax(network->dimensions, 9));
    for (uint32_t row = map->first_row; row < map->end_row; row++)
        for (uint32_t column = map->first_column; column < map->end_column; column++) {
            NodeId node = node_at(map, column, row);
            Point centre = scene_snap(scene, place_of(map, column + 0.5, row + 0.5));
            double side = 2 * floor(0.485 * pitch - 0.5) + 1;
            scene_guide(scene, figure_box(centre, side, side, 0.08 * side));
            layout_node(scene, node, centre, node_size);
            for (uint32_t i = 0; i < network->dimensions; i++)
                scene_channel(
                    scene, network_channel_between(network, node, node ^ 1u << i),
                    spoke(centre, inner, outer, (double)i / network->dimensions, breadth));
        }
}

static void draw_aggregates(Scene *scene, const KarnaughMap *map) {
    uint32_t ports = scene->request.network->dimensions;
    uint32_t side = layout_aggregate_side(scene, map->pitch * scene->request.camera.zoom);
    side = LESSER(side, 1u << map->row_bits);
    for (uint32_t top = map->first_row / side * side; top < map->end_row; top += side)
        for (uint32_t left = map->first_column / side * side; left < map->end_column;
             left += side) {
            for (uint32_t i = 0; i < side * side; i++) {
                NodeId node = node_at(map, left + i % side, top + i / side);
                scene_add_member(scene, LAYER_NODES, node);
                for (uint32_t port = 0; port < ports; port++)
                    scene_add_member(scene, LAYER_CHANNELS, node * ports + port);
            }
            Point from = place_of(map, left, top), to = place_of(map, left + side, top + side);
            layout_aggregate_cell(scene, (Bounds){from.x, from.y, to.x, to.y});
        }
}

/* The low bits of the node numbers along the top, and the high bits down the side. */
static void draw_codes(Scene *scene, const KarnaughMap *map) {
    double text = layout_margin_text(scene), pitch = map->pitch * scene->request.camera.zoom;
    Point corner = scene_place(scene, map->corner);
    uint32_t step = 1;
    while (step * pitch < (LABEL_DIGIT_WIDTH * map->column_bits + 0.5) * text)
        step *= 2;
    double top = corner.y - 0.9 * text, left = corner.x - 0.5 * text;
    for (uint32_t column = map->first_column / step * step; column < map->end_column;
         column += step)
        scene_caption(
            scene,
            (Point){scene_place(scene, place_of(map, column + 0.5, 0)).x, fmax(top, 0.7 * text)},
            text, ALIGN_CENTRE, top < 0.7 * text, "%s",
            label_bits(gray_encode(column), map->column_bits).text);
    while (step > 1 && step * pitch > 2.8 * text)
        step /= 2;
    double least = (LABEL_DIGIT_WIDTH * map->row_bits + 0.3) * text;
    for (uint32_t row = map->first_row / step * step; map->row_bits && row < map->end_row;
         row += step)
        scene_caption(scene,
                      (Point){fmax(left, least), scene_place(scene, place_of(map, 0, row + 0.5)).y},
                      text, ALIGN_RIGHT, left < least, "%s",
                      label_bits(gray_encode(row), map->row_bits).text);
}

/* Which spoke is which dimension. */
static void draw_key(Scene *scene, Point centre) {
    uint32_t dimensions = scene->request.network->dimensions;
    double scale = scene->request.scale, text = layout_margin_text(scene);
    for (uint32_t i = 0; i < dimensions; i++) {
        double turn = (double)i / dimensions;
        scene_guide(scene, spoke(centre, 6 * scale, 24 * scale, turn, 2.5 * scale));
        scene_caption(scene, layout_on_circle(centre, 33 * scale, turn), text, ALIGN_CENTRE, false,
                      "%u", i);
    }
    scene_caption(scene, (Point){centre.x, centre.y + 52 * scale}, text, ALIGN_CENTRE, false,
                  "dimension");
}

static uint32_t cell_from(double place, double start, double pitch, uint32_t bits) {
    return (uint32_t)CLAMPED(floor((place - start) / pitch), 0, 1u << bits);
}

static bool lay_out(Scene *scene) {
    if (!layout_needs_cube(scene, "karnaugh", NETWORK_MOST_DIMENSIONS))
        return true;
    uint32_t dimensions = scene->request.network->dimensions;
    KarnaughMap map = {.column_bits = (dimensions + 1) / 2, .row_bits = dimensions / 2};
    double scale = scene->request.scale, text = layout_margin_text(scene);
    double columns = 1u << map.column_bits, rows = 1u << map.row_bits;
    Point margin = {(LABEL_DIGIT_WIDTH * map.row_bits + 1) * text, 1.8 * text};
    map.pitch = fmin(fmax(1, scene->area.right - scene->area.left - margin.x) / columns,
                     fmax(1, scene->area.bottom - scene->area.top - margin.y) / rows);
    map.pitch = map.pitch >= 12 ? floor(map.pitch) : map.pitch;
    Point centre = layout_centre(scene);
    map.corner = (Point){centre.x + (margin.x - columns * map.pitch) / 2,
                         centre.y + (margin.y - rows * map.pitch) / 2};
    scene->pitch = map.pitch;
    scene->left_edge = map.corner.x - margin.x;

    Bounds visible = scene_visible(scene);
    map.first_column = cell_from(visible.left, map.corner.x, map.pitch, map.column_bits);
    map.end_column = cell_from(visible.right + map.pitch, map.corner.x, map.pitch, map.column_bits);
    map.first_row = cell_from(visible.top, map.corner.y, map.pitch, map.row_bits);
    map.end_row = cell_from(visible.bottom + map.pitch, map.corner.y, map.pitch, map.row_bits);
    draw_codes(scene, &map);
    if (map.pitch * scene->request.camera.zoom < 1.6 * layout_least_pitch(scene)) {
        draw_aggregates(scene, &map);
        return true;
    }
    draw_nodes(scene, &map);
    Point key = scene_place(scene, place_of(&map, columns, rows / 2));
    if (dimensions && key.x + KEY_ROOM * scale <= scene->request.width)
        draw_key(scene, (Point){key.x + 0.56 * KEY_ROOM * scale, key.y});
    snprintf(scene->note, sizeof scene->note, "spokes are channels out; dimension 0 is up");
    return true;
}

const ViewKind karnaugh_view = {
    .name = "karnaugh",
    .title = "Karnaugh map",
    .question = "Which subcube is at work, and along which dimensions does each node send?",
    .uses = VIEW_USES_NETWORK,
    .network = &(const NetworkView){lay_out},
};
