/* The cycles view: a hypercube's edge-disjoint Hamiltonian cycles, each as a ring. In an odd
 * dimension the links that are left over pair the nodes off, and the pairs make one more ring. */
#include "network/cycles.h"

#include "base/memory.h"
#include "views/network/network_view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DIMENSIONS = 10 };

typedef struct {
    const NodeId *nodes; /* all of them, clockwise from the top */
    bool paired;         /* only every second gap holds a link */
    Point centre;        /* in pixels */
    double radius;
    NodeSize node_size;
    double pitch;
} CycleRing;

static bool is_tight(const Scene *scene, const CycleRing *ring) {
    return ring->pitch < 1.6 * layout_least_pitch(scene);
}

/* Where there is no room for arrows between the nodes, a channel is a bar across the ring: outside
 * it if it runs clockwise, and else inside. */
static double bar_length(const Scene *scene, const CycleRing *ring) {
    return fmin(13 * scene->request.scale, 0.2 * ring->radius);
}

static void draw_link(Scene *scene, const CycleRing *ring, uint32_t gap) {
    const Network *network = scene->request.network;
    uint32_t count = network->node_count;
    NodeId behind = ring->nodes[gap], ahead = ring->nodes[(gap + 1) % count];
    ChannelId clockwise = network_channel_between(network, behind, ahead);
    ChannelId back = network_channel_between(network, ahead, behind);
    double middle = (gap + 0.5) / count;
    if (is_tight(scene, ring)) {
        double clear = ring->node_size.height / 2 + 1.5, length = bar_length(scene, ring);
        double breadth = fmax(0.8 * ring->pitch, 3.5 * scene->request.scale);
        for (int side = -1; side <= 1; side += 2) {
            Point foot = layout_on_circle(ring->centre, ring->radius + side * clear, middle);
            Point tip =
                layout_on_circle(ring->centre, ring->radius + side * (clear + length), middle);
            scene_channel(scene, side > 0 ? clockwise : back,
                          figure_arrow(foot, tip, breadth, FIGURE_HEADLESS));
        }
        return;
    }
    Point from = layout_on_circle(ring->centre, ring->radius, (double)gap / count);
    Point to = layout_on_circle(ring->centre, ring->radius, (gap + 1.0) / count);
    Point bend = count > 2
                     ? layout_on_circle(ring->centre, ring->radius / cos(M_PI / count), middle)
                     : ring->centre;
    double breadth = layout_breadth(scene, ring->pitch);
    layout_link(scene, clockwise, (Point[]){from, bend, to}, ring->node_size, breadth,
                FIGURE_KEEP_RIGHT);
    layout_link(scene, back, (Point[]){to, bend, from}, ring->node_size, breadth,
                FIGURE_KEEP_RIGHT);
}

static void draw_ring(Scene *scene, const CycleRing *ring) {
    uint32_t count = scene->request.network->node_count;
    for (uint32_t position = 0; position < count; position++) {
        if (count > 1 && !(ring->paired && position % 2))
            draw_link(scene, ring, position);
        layout_node(scene, ring->nodes[position],
                    layout_on_circle(ring->centre, ring->radius, (double)position / count),
                    ring->node_size);
    }
    double out = is_tight(scene, ring) ? ring->node_size.height / 2 + bar_length(scene, ring)
                                       : layout_breadth(scene, ring->pitch);
    layout_name_ring(scene, ring->centre, ring->radius + out + 2, ring->nodes);
}

static double part_side(const PanelGrid *panels) {
    Point part = panel_size(panels);
    return fmin(part.x, part.y);
}

/* `pairs` is the last ring, if the cycles leave links over or there are none. */
static void draw_rings(Scene *scene, const CubeCycles *cycles, const NodeId *pairs) {
    uint32_t count = cycles->count + (pairs != NULL), nodes = scene->request.network->node_count;
    PanelGrid panels = panel_grid(scene->area, count, 1);
    for (uint32_t across = 2; across <= count; across++) {
        PanelGrid tried = panel_grid(scene->area, count, across);
        if (part_side(&tried) > part_side(&panels))
            panels = tried;
    }
    double scale = scene->request.scale, zoom = scene->request.camera.zoom;
    double side = part_side(&panels), margin = nodes > 32 ? layout_name_width(scene) : 8 * scale;
    margin += layout_disc_margin(scene, fmin(side / 2, M_PI * side / nodes)) - 2 * scale;
    double radius = fmax(side / 4, side / 2 - margin);
    scene->pitch = fmin(radius, 2 * M_PI * radius / nodes);
    CycleRing ring = {.radius = nodes > 1 ? radius * zoom : 0, .pitch = scene->pitch * zoom};
    ring.node_size = layout_disc_size(scene, ring.pitch, 0.55);
    if (is_tight(scene, &ring))
        snprintf(scene->note, sizeof scene->note, "outer bars run clockwise, inner bars back");
    for (uint32_t i = 0; i < count; i++) {
        ring.paired = i == cycles->count;
        ring.nodes = ring.paired ? pairs : cycles->nodes + (size_t)i * nodes;
        ring.centre = scene_place(scene, panel_centre(&panels, i, (Point){side, side}));
        draw_ring(scene, &ring);
        if (!ring.paired)
            scene_caption(scene, ring.centre, layout_margin_text(scene), ALIGN_CENTRE, false,
                          "cycle %u", i + 1);
        else if (nodes > 2)
            scene_caption(scene, ring.centre, layout_margin_text(scene), ALIGN_CENTRE, false,
                          "left over");
    }
}

static NodeId *pair_off(const CubeCycles *cycles, uint32_t node_count, Error *error) {
    NodeId *pairs = memory_new(node_count, sizeof *pairs, error);
    for (NodeId node = 0, filled = 0; pairs && cycles->partner && node < node_count; node++)
        if (node < cycles->partner[node]) {
            pairs[filled++] = node;
            pairs[filled++] = cycles->partner[node];
        }
    return pairs;
}

static bool lay_out(Scene *scene) {
    if (!layout_needs_cube(scene, "cycles", MOST_DIMENSIONS))
        return true;
    const Network *network = scene->request.network;
    CubeCycles cycles;
    if (!cycles_build(network->dimensions, &cycles, scene->error))
        return false;
    NodeId *pairs = pair_off(&cycles, network->node_count, scene->error);
    bool ok = pairs;
    if (ok)
        draw_rings(scene, &cycles, cycles.partner || !cycles.count ? pairs : NULL);
    free(pairs);
    cycles_free(&cycles);
    return ok;
}

const ViewKind cycles_view = {
    .name = "cycles",
    .title = "Hamiltonian cycles",
    .question = "How does traffic lie along the rings that a cube splits into, link for link?",
    .uses = VIEW_USES_NETWORK,
    .shape = SHAPE_SQUARE,
    .network = &(const NetworkView){lay_out},
};
