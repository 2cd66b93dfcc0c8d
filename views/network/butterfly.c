/* The butterfly view: the nodes in a row, once for each stage, and a band between two rows for each
 * dimension. An arrow across a band is a channel, from its sender above to its receiver below.
 * The bands are in the order in which the run uses the dimensions. */
#include "query/dimension_order.h"
#include "views/network/network_view.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    Point first; /* the first node of the first row, in layout coordinates */
    Point pitch;
    NodeSize node_size;
} Butterfly;

static Point place_of(const Scene *scene, const Butterfly *butterfly, double position, double row) {
    Point at = {butterfly->first.x + position * butterfly->pitch.x,
                butterfly->first.y + row * butterfly->pitch.y};
    Point snapped = scene_snap(scene, at);
    if (butterfly->pitch.x * scene->request.camera.zoom < 8)
        snapped.x = scene_place(scene, at).x;
    return snapped;
}

static void draw_band(Scene *scene, const Butterfly *butterfly, uint32_t band) {
    const Network *network = scene->request.network;
    const uint8_t *order = scene->request.dimension_order;
    uint32_t dimension = order ? order[band] : band;
    if (dimension != band)
        snprintf(scene->note, sizeof scene->note, "dimensions in the order of their use");
    double scale = scene->request.scale, text = layout_margin_text(scene);
    double pitch = scene->pitch * scene->request.camera.zoom;
    Point corner = place_of(scene, butterfly, -0.5, band);
    Point opposite = place_of(scene, butterfly, network->node_count - 0.5, band + 1);
    Point middle = point_between(corner, opposite, 0.5);
    if (band % 2 == 0)
        scene_guide(scene, figure_box(middle, opposite.x - corner.x, opposite.y - corner.y, 0));
    double margin = corner.x - 1.5 * text;
    scene_caption(scene, (Point){fmax(margin, text), middle.y}, text, ALIGN_CENTRE, margin < text,
                  "d%u", dimension);

    double breadth = fmax((pitch < 8 ? 3.4 : 5) * scale, layout_breadth(scene, pitch));
    for (uint32_t position = 0; position < network->node_count; position++) {
        NodeId node = layout_node_at(scene, position), peer = node ^ 1u << dimension;
        Point from = place_of(scene, butterfly, position, band);
        Point to = place_of(scene, butterfly, layout_position_of(scene, peer), band + 1);
        from.y += butterfly->node_size.height / 2 + 1.5 * scale;
        to.y -= butterfly->node_size.height / 2 + 1.5 * scale;
        scene_channel(scene, network_channel_between(network, node, peer),
                      figure_arrow(from, to, breadth, pitch < 8 ? FIGURE_HEADLESS : 0));
    }
}

static void draw_rows(Scene *scene, const Butterfly *butterfly) {
    const Network *network = scene->request.network;
    for (uint32_t row = 0; row <= network->dimensions; row++)
        for (uint32_t position = 0; position < network->node_count; position++)
            layout_node(scene, layout_node_at(scene, position),
                        place_of(scene, butterfly, position, row), butterfly->node_size);
    double text = layout_margin_text(scene);
    uint32_t step = layout_naming_step(scene, butterfly->pitch.x * scene->request.camera.zoom,
                                       layout_name_width(scene) + text);
    for (uint32_t position = 0; step && position < network->node_count; position += step) {
        Point at = place_of(scene, butterfly, position, 0);
        at.y -= butterfly->node_size.height / 2 + 0.9 * text;
        scene_caption(
            scene, (Point){at.x, fmax(at.y, 0.7 * text)}, text, ALIGN_CENTRE, at.y < 0, "%s",
            label_text(network, layout_node_at(scene, position), scene->request.labels).text);
    }
}

static bool lay_out(Scene *scene) {
    if (!layout_needs_cube(scene, "butterfly", DIMENSION_ORDER_MOST))
        return true;
    const Network *network = scene->request.network;
    double scale = scene->request.scale, zoom = scene->request.camera.zoom;
    double margin = 3 * layout_margin_text(scene);
    double width = fmax(1, scene->area.right - scene->area.left - margin);
    double height = fmax(1, scene->area.bottom - scene->area.top - 42 * scale);
    Butterfly butterfly = {.pitch = {width / network->node_count,
                                     fmin(height / fmax(1, network->dimensions),
                                          (height + 42 * scale) / (network->dimensions + 0.3))}};
    Point centre = layout_centre(scene);
    butterfly.first =
        (Point){centre.x + (margin - (network->node_count - 1) * butterfly.pitch.x) / 2,
                centre.y + 2 * scale - network->dimensions * butterfly.pitch.y / 2};
    scene->pitch = fmin(butterfly.pitch.x, 0.7 * butterfly.pitch.y);
    butterfly.node_size = layout_node_size(scene, scene->pitch * zoom, 0.88);
    if (scene->label_size == 0 && scene->pitch * zoom < 24 * scale) {
        double pitch = scene->pitch * zoom;
        butterfly.node_size =
            (NodeSize){pitch < 4 ? pitch : 0.7 * pitch, 2 * floor(2.5 * scale) + 1, 0};
    }
    scene->idle_opacity = fmin(1, fmax(0.14, scene->pitch * zoom / 20));
    for (uint32_t band = 0; band < network->dimensions; band++)
        draw_band(scene, &butterfly, band);
    draw_rows(scene, &butterfly);
    return true;
}

const ViewKind butterfly_view = {
    .name = "butterfly",
    .title = "Butterfly",
    .question = "Which stage is the algorithm in? Each dimension's channels make one band.",
    .uses = VIEW_USES_NETWORK | VIEW_USES_ORDER,
    .shape = SHAPE_WIDE,
    .network = &(const NetworkView){lay_out, .orders_dimensions = true},
};
