/* The circle view: the nodes round a circle, in natural or Gray order, and each link a chord. */
#include "views/network/network_view.h"

#include <math.h>

enum { MOST_NODES = 1024 };

typedef struct {
    Point centre; /* in pixels */
    double radius;
    NodeSize node_size;
    double breadth;
} Circle;

static Point place_of(const Scene *scene, const Circle *circle, NodeId node) {
    double turn = (double)layout_position_of(scene, node) / scene->request.network->node_count;
    return layout_on_circle(circle->centre, circle->radius, turn);
}

/* A chord bows inwards, or a short one would be lost among the nodes that it passes. */
static void draw_chord(Scene *scene, const Circle *circle, ChannelId channel) {
    const Network *network = scene->request.network;
    Point from = place_of(scene, circle, network_channel_from(network, channel));
    Point to = place_of(scene, circle, network_channel_to(network, channel));
    Point middle = point_between(from, to, 0.5);
    double bow =
        fmin(0.45 * point_distance(from, to), 0.5 * point_distance(middle, circle->centre));
    Point path[] = {from, point_towards(middle, circle->centre, bow), to};
    layout_link(scene, channel, path, circle->node_size, circle->breadth, FIGURE_KEEP_RIGHT);
}

static bool lay_out(Scene *scene) {
    if (!layout_needs_at_most(scene, "circle", MOST_NODES))
        return true;
    const Network *network = scene->request.network;
    if (network->switch_count)
        return layout_refuse(scene, "circle", "draws no switches");
    double scale = scene->request.scale, zoom = scene->request.camera.zoom;
    double side = fmin(scene->area.right - scene->area.left, scene->area.bottom - scene->area.top);
    double margin = layout_disc_margin(scene, fmin(side / 2, M_PI * side / network->node_count));
    double radius = fmax(side / 4, side / 2 - fmax(margin, layout_name_width(scene) + 6 * scale));
    scene->pitch = fmin(radius, 2 * M_PI * radius / network->node_count);
    scene->left_edge = layout_centre(scene).x - side / 2;
    Circle circle = {
        .centre = scene_place(scene, layout_centre(scene)),
        .radius = network->node_count > 1 ? radius * zoom : 0,
        .node_size = layout_disc_size(scene, scene->pitch * zoom, 0.8),
        .breadth = fmax(4.5 * scale, 0.8 * layout_breadth(scene, scene->pitch * zoom)),
    };
    scene->idle_opacity = fmin(1, fmax(0.1, sqrt(zoom * 120 / (network->channel_count + 1.0))));
    for (ChannelId channel = 0; channel < network->channel_slots; channel++)
        if (network_has_channel(network, channel))
            draw_chord(scene, &circle, channel);
    for (NodeId node = 0; node < network->node_count; node++)
        layout_node(scene, node, place_of(scene, &circle, node), circle.node_size);
    layout_name_ring(scene, circle.centre, circle.radius + circle.node_size.height / 2, NULL);

    return true;
}

const ViewKind circle_view = {
    .name = "circle",
    .title = "Circle",
    .question = "How far apart, in number or in Gray order, are the nodes that busy links join?",
    .uses = VIEW_USES_NETWORK | VIEW_USES_ORDER,
    .shape = SHAPE_SQUARE,
    .network = &(const NetworkView){lay_out},
};
