#include "views/network/network_view.h"

#include "base/minmax.h"
#include "network/cycles.h"
#include "views/network/fabric_map.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define LEAST_LABEL 8.0    /* pixels per em */
#define SPARSE_PITCH 150.0 /* pixels at scale 1 */
#define MOST_GROWTH 2.4

bool network_view_build(const ViewKind *kind, const SceneRequest *request, Scene *scene,
                        Error *error) {
    scene_begin(scene, request, error);
    bool ok = kind->network->lay_out(scene);
    return scene_end(scene) && ok;
}

bool layout_refuse(Scene *scene, const char *view, const char *reason) {
    const Network *network = scene->request.network;
    scene_refuse(scene, "The %s view %s. The %s view can draw this network (%s).", view, reason,
                 suitable_view_name(network, &scene->request.part), network->title.text);
    return true;
}

bool layout_needs_cube(Scene *scene, const char *view, uint32_t most_dimensions) {
    if (scene->request.network->is_hypercube)
        return layout_needs_at_most(scene, view, UINT32_C(1) << most_dimensions);
    return !layout_refuse(scene, view, "needs a hypercube");
}

bool layout_needs_at_most(Scene *scene, const char *view, uint32_t most_nodes) {
    if (scene->request.network->node_count <= most_nodes)
        return true;
    char reason[64] = "";
    text_append(reason, sizeof reason, "stops at %s nodes", number_grouped(most_nodes).text);
    return !layout_refuse(scene, view, reason);
}

/* An odd number of pixels about a pixel's centre has sharp edges. */
static double odd(double length) {
    return 2 * floor(length / 2) + 1;
}

double layout_least_label(const Scene *scene) {
    return fmax(fmax(LEAST_LABEL, 0.45 * LEAST_LABEL * scene->request.scale),
                scene->request.least_label);
}

/* Nodes, labels and arrows stop growing with the pitch at a size that suits a screen. They grow
 * again by this factor where so few nodes fill the picture that they would look lost in it. */
static double sparse_growth(const Scene *scene, double pitch) {
    double unzoomed = pitch / scene->request.camera.zoom;
    return CLAMPED(unzoomed / (SPARSE_PITCH * scene->request.scale), 1, MOST_GROWTH);
}

/* `ems` is the space that a node with its label takes. */
static double choose_label_size(Scene *scene, double pitch, double share, double ems) {
    double scale = scene->request.scale;
    double least = layout_least_label(scene);
    double preferred =
        fmax(least, CLAMPED(0.13 * pitch, 9 * scale, 18 * scale * sparse_growth(scene, pitch)));
    double size = floor(2 * fmin(preferred, share * pitch / ems)) / 2;
    bool shown = scene->request.labels != LABELS_NONE && size >= least;
    scene->label_size = shown ? size : 0;
    return scene->label_size;
}

static double bare_node_side(const Scene *scene, double pitch) {
    return fmin(0.25 * pitch, 30 * scene->request.scale * sparse_growth(scene, pitch));
}

NodeSize layout_node_size(Scene *scene, double pitch, double share) {
    Point ems = label_extent(scene->request.network, scene->request.labels);
    double size = choose_label_size(scene, pitch, share, fmax(ems.x, ems.y) + 0.3);
    double side = odd(fmax(bare_node_side(scene, pitch), 2));
    if (size == 0)
        return (NodeSize){side, side, side > 3 ? 0.28 * side : 0};
    double height = fmax(side, odd((ems.y + 0.3) * size));
    double width = fmin((ems.x + 0.7) * size, share * pitch);
    return (NodeSize){fmax(height, odd(width)), height, 0.28 * height};
}

NodeSize layout_disc_size(Scene *scene, double pitch, double share) {
    Point ems = label_extent(scene->request.network, scene->request.labels);
    double across = hypot(ems.x, ems.y - 0.3) + 0.35;
    double size = choose_label_size(scene, pitch, share, across);
    double side =
        fmax(fmax(bare_node_side(scene, pitch), across * size), fmin(0.6 * share * pitch, 5));
    side = fmax(side, 2);
    return (NodeSize){side, side, side / 2};
}

double layout_disc_margin(const Scene *scene, double pitch) {
    return 24 * scene->request.scale * sparse_growth(scene, pitch * scene->request.camera.zoom);
}

void layout_node(Scene *scene, NodeId node, Point centre, NodeSize node_size) {
    scene_node(scene, node,
               figure_box(centre, node_size.width, node_size.height, node_size.corner));
}

void layout_link(Scene *scene, ChannelId channel, const Point path[3], NodeSize node_size,
                 double breadth, uint32_t flags) {
    double clear = node_size.height / 2 + fmin(0.15 * node_size.height, 3 * scene->request.scale);
    Point from =
        point_towards(path[0], path[1], fmin(clear, 0.7 * point_distance(path[0], path[1])));
    Point to = point_towards(path[2], path[1], fmin(clear, 0.7 * point_distance(path[2], path[1])));
    bool straight = point_distance(path[1], point_between(path[0], path[2], 0.5)) < 0.25;
    scene_channel(scene, channel,
                  straight ? figure_arrow(from, to, breadth, flags)
                           : figure_curve(from, path[1], to, breadth, flags));
}

NodeId layout_node_at(const Scene *scene, uint32_t position) {
    return order_is_gray(scene->request.order, scene->request.network) ? gray_encode(position)
                                                                       : position;
}

uint32_t layout_position_of(const Scene *scene, NodeId node) {
    return order_is_gray(scene->request.order, scene->request.network) ? gray_decode(node) : node;
}

double layout_name_width(const Scene *scene) {
    const Network *network = scene->request.network;
    ShortText longest = label_text(network, network->node_count - 1, scene->request.labels);
    return LABEL_DIGIT_WIDTH * layout_margin_text(scene) * (double)strlen(longest.text);
}

uint32_t layout_naming_step(const Scene *scene, double pitch, double needed) {
    if (scene->label_size > 0 || scene->request.labels == LABELS_NONE)
        return 0;
    uint32_t step = 1;
    while (step < scene->request.network->node_count && step * pitch < needed)
        step *= 2;
    return step;
}

void layout_name_ring(Scene *scene, Point centre, double radius, const NodeId *nodes) {
    const Network *network = scene->request.network;
    double text = layout_margin_text(scene), width = layout_name_width(scene);
    uint32_t count = network->node_count;
    uint32_t step = layout_naming_step(scene, 2 * M_PI * radius / count, 1.5 * width + 2 * text);
    for (uint32_t position = 0; step && position < count; position += step) {
        double turn = (double)position / count;
        double out = 0.9 * text + fabs(sin(2 * M_PI * turn)) * (width - text) / 2;
        NodeId node = nodes ? nodes[position] : layout_node_at(scene, position);
        scene_caption(scene, layout_on_circle(centre, radius + out, turn), text, ALIGN_CENTRE,
                      false, "%s", label_text(network, node, scene->request.labels).text);
    }
}

double layout_breadth(const Scene *scene, double pitch) {
    double scale = scene->request.scale;
    return fmin(fmin(0.3 * pitch, 5.5 * scale + 0.09 * pitch),
                18 * scale * sqrt(sparse_growth(scene, pitch)));
}

double layout_margin_text(const Scene *scene) {
    return 10.5 * scene->request.scale;
}

double layout_least_pitch(const Scene *scene) {
    return 9 * sqrt(fmax(1, scene->request.scale));
}

uint32_t layout_aggregate_side(Scene *scene, double pitch) {
    uint32_t side = 1;
    while (side < NETWORK_MOST_NODES && side * pitch < 0.7 * layout_least_pitch(scene))
        side *= 2;
    if (side == 1)
        snprintf(scene->note, sizeof scene->note, "a cell is a node's worst channel");
    else
        snprintf(scene->note, sizeof scene->note, "a cell is the worst channel of about %s nodes",
                 number_grouped((uint64_t)side * side).text);
    return side;
}

void layout_aggregate_cell(Scene *scene, Bounds cell) {
    Point corner = scene_snap(scene, (Point){cell.left, cell.top});
    Point opposite = scene_snap(scene, (Point){cell.right, cell.bottom});
    Point middle = point_between(corner, opposite, 0.5);
    double width = fmax(1, opposite.x - corner.x - 1), height = fmax(1, opposite.y - corner.y - 1);
    scene_add_aggregate(scene, LAYER_CHANNELS, figure_box(middle, width, height, 0));
    double dot = fmax(2, floor(fmin(width, height) / 4));
    Point dot_middle = {corner.x - 0.5 + dot / 2, corner.y - 0.5 + dot / 2};
    scene_add_aggregate(scene, LAYER_NODES, figure_box(dot_middle, dot, dot, 0));
}

PanelGrid panel_grid(Bounds area, uint32_t count, uint32_t across) {
    return (PanelGrid){area, count, across, (count + across - 1) / across};
}

Point panel_size(const PanelGrid *panels) {
    return (Point){(panels->area.right - panels->area.left) / panels->across,
                   (panels->area.bottom - panels->area.top) / panels->down};
}

Point panel_centre(const PanelGrid *panels, uint32_t panel, Point size) {
    uint32_t row = panel / panels->across, column = panel % panels->across;
    uint32_t in_row = LESSER(panels->across, panels->count - row * panels->across);
    Bounds area = panels->area;
    return (Point){(area.left + area.right) / 2 + (column - (in_row - 1) / 2.0) * size.x,
                   (area.top + area.bottom) / 2 + (row - (panels->down - 1) / 2.0) * size.y};
}

Bounds layout_inner_area(const Scene *scene) {
    Bounds area = scene->area;
    double margin =
        fmin(6 * scene->request.scale, 0.02 * fmin(area.right - area.left, area.bottom - area.top));
    return (Bounds){area.left + margin, area.top + margin, area.right - margin,
                    area.bottom - margin};
}

Point layout_centre(const Scene *scene) {
    Bounds area = scene->area;
    return (Point){(area.left + area.right) / 2, (area.top + area.bottom) / 2};
}

Point layout_on_circle(Point centre, double radius, double turn) {
    return (Point){centre.x + radius * sin(2 * M_PI * turn),
                   centre.y - radius * cos(2 * M_PI * turn)};
}
