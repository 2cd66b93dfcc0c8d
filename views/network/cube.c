/* The cube view: the familiar projection. A 4-cube is a cube within a cube; beyond that, every
 * three more dimensions make a cube whose corners are the cubes so far. */
#include "views/network/network_view.h"

#include <math.h>
#include <stdio.h>

enum { MOST_DIMENSIONS = 10, TESSERACT = 4 };

#define INNER_CUBE 0.44 /* of the outer one, in a tesseract */

typedef struct {
    uint32_t dimensions;
    Point steps[MOST_DIMENSIONS]; /* along each dimension, in edges of the smallest cube */
    Point extent;
    Point centre; /* in layout coordinates */
    double edge;
} Projection;

/* Every three dimensions form a level. This is the distance between the corners of the level that
 * starts at dimension `first`, in widths of the level inside it. A level with depth needs room for
 * its far corners between its near ones. */
static double spacing(uint32_t first, uint32_t dimensions) {
    if (dimensions - first < 3)
        return first == 3 ? 1.5 : 1.2;
    return first == 3 ? 2.4 : 2.1;
}

static Projection project(uint32_t dimensions) {
    static const Point directions[] = {{1, 0}, {0, -1}, {0.46, -0.34}};
    static const Point tesseract[] = {{1, 0}, {0, -1}, {0.56, -0.22}}; /* no two corners meet */
    static const Point apart[] = {{1, 0}, {0, -0.8}, {0.5, -0.34}};
    Projection projection = {.dimensions = dimensions};
    double length = 1;
    for (uint32_t i = 0; i < (dimensions == TESSERACT ? 3 : dimensions); i++) {
        if (i && i % 3 == 0)
            length = spacing(i, dimensions) * projection.extent.x;
        Point step = (dimensions == TESSERACT ? tesseract : i < 3 ? directions : apart)[i % 3];
        projection.steps[i] = (Point){step.x * length, step.y * length};
        projection.extent.x += fabs(projection.steps[i].x);
        projection.extent.y += fabs(projection.steps[i].y);
    }
    return projection;
}

static Point place_of(const Scene *scene, const Projection *projection, NodeId node) {
    bool inner = projection->dimensions == TESSERACT && node >> 3;
    Point at = projection->centre;
    for (uint32_t i = 0; i < projection->dimensions; i++) {
        double along = (node >> i & 1 ? 0.5 : -0.5) * projection->edge * (inner ? INNER_CUBE : 1);
        at = (Point){at.x + along * projection->steps[i].x, at.y + along * projection->steps[i].y};
    }
    return scene_snap(scene, at);
}

/* A link between cubes is an arc, since a straight one would run along the edges in its way. */
static bool is_arc(const Projection *projection, uint32_t dimension) {
    return dimension >= 3 && projection->dimensions != TESSERACT;
}

static Point bend_of(const Projection *projection, uint32_t dimension, Point low, Point high) {
    Point middle = point_between(low, high, 0.5);
    double bow = is_arc(projection, dimension) ? 0.13 : 0;
    return (Point){middle.x + bow * (high.y - low.y), middle.y - bow * (high.x - low.x)};
}

static bool lay_out(Scene *scene) {
    if (!layout_needs_cube(scene, "cube", MOST_DIMENSIONS))
        return true;
    const Network *network = scene->request.network;
    uint32_t dimensions = network->dimensions;
    double scale = scene->request.scale, zoom = scene->request.camera.zoom;
    Projection projection = project(dimensions);
    double padding = dimensions > TESSERACT ? 0.2 + 0.12 * projection.extent.y : 0.2;
    projection.centre = layout_centre(scene);
    projection.edge =
        fmin((scene->area.right - scene->area.left) / (projection.extent.x + padding),
             (scene->area.bottom - scene->area.top) / (projection.extent.y + padding));
    scene->left_edge = projection.centre.x - (projection.extent.x + padding) * projection.edge / 2;
    scene->pitch = projection.edge * (dimensions == TESSERACT ? 0.21 : 0.5);
    NodeSize node_size = layout_disc_size(scene, scene->pitch * zoom, 0.66);
    double breadth = fmax(4 * scale, 0.9 * layout_breadth(scene, scene->pitch * zoom));
    scene->idle_opacity = fmin(1, fmax(0.4, sqrt(zoom * 900 / (network->channel_count + 1.0))));

    /* The longest links go first, so that among equals the small cubes are on top. */
    for (uint32_t dimension = dimensions; dimension-- > 0;)
        for (NodeId node = 0; node < network->node_count; node++) {
            NodeId peer = node ^ 1u << dimension;
            Point from = place_of(scene, &projection, node),
                  to = place_of(scene, &projection, peer);
            Point bend = node < peer ? bend_of(&projection, dimension, from, to)
                                     : bend_of(&projection, dimension, to, from);
            layout_link(scene, network_channel_between(network, node, peer),
                        (Point[]){from, bend, to}, node_size, breadth,
                        FIGURE_KEEP_RIGHT | (is_arc(&projection, dimension) ? FIGURE_FAINT : 0));
        }
    for (NodeId node = 0; node < network->node_count; node++)
        layout_node(scene, node, place_of(scene, &projection, node), node_size);
    if (dimensions > TESSERACT)
        snprintf(scene->note, sizeof scene->note,
                 "small cubes are dimensions 0 to 2; arcs are higher");
    return true;
}

const ViewKind cube_view = {
    .name = "cube",
    .title = "Cube",
    .question = "What does the algorithm look like on the textbook drawing of a hypercube?",
    .uses = VIEW_USES_NETWORK,
    .shape = SHAPE_SQUARE,
    .network = &(const NetworkView){lay_out},
};
