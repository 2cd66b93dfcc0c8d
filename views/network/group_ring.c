#include "views/network/group_ring.h"

#include "network/fabric.h"
#include "views/network/glyphs.h"
#include "views/network/network_view.h"

enum { MOST_ROUTERS = 36, MOST_HOSTS = 80, OVAL_STEPS = 360 };

/* Lengths are in layout coordinates. A place on the ring is a share of the way round. */
typedef struct {
    Scene *scene;
    const Dragonfly *fly;
    VertexId routers[MOST_ROUTERS];
    double places[MOST_ROUTERS];
    uint32_t router_count, group_count, most_hosts;
    Point centre, radii;            /* of the oval on which the hosts stand */
    double lengths[OVAL_STEPS + 1]; /* along it, at equal steps of angle */
    double router_share, depth;     /* of the ring for one router, and how far inside it stands */
    Point host_size, router_size;   /* in pixels */
} GroupRing;

static uint32_t group_of(const GroupRing *ring, VertexId router) {
    return (router - ring->scene->request.network->node_count) /
           (ring->fly->chassis * ring->fly->routers);
}

static NodeId first_host(const GroupRing *ring, VertexId router) {
    return (router - ring->scene->request.network->node_count) * ring->fly->nodes;
}

static uint32_t host_count(const GroupRing *ring, VertexId router) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < ring->fly->nodes; i++)
        count += part_has_vertex(&ring->scene->request.part, first_host(ring, router) + i);
    return count;
}

static bool starts_group(const GroupRing *ring, uint32_t i) {
    return i == 0 || group_of(ring, ring->routers[i]) != group_of(ring, ring->routers[i - 1]);
}

static bool list_routers(GroupRing *ring) {
    const SceneRequest *request = &ring->scene->request;
    for (VertexId router = request->network->node_count;
         router < network_vertex_count(request->network); router++) {
        if (!part_has_vertex(&request->part, router))
            continue;
        if (ring->router_count == MOST_ROUTERS)
            return false;
        ring->routers[ring->router_count] = router;
        ring->group_count += starts_group(ring, ring->router_count++);
        ring->most_hosts = GREATER(ring->most_hosts, host_count(ring, router));
    }
    return ring->router_count > 0 && ring->most_hosts * ring->router_count <= MOST_HOSTS;
}

static Point oval_point(const GroupRing *ring, double turn, double inside) {
    return (Point){ring->centre.x - (ring->radii.x - inside) * cos(2 * M_PI * turn),
                   ring->centre.y - (ring->radii.y - inside) * sin(2 * M_PI * turn)};
}

/* The pixel at a share of the oval's length, clockwise from the left, and so far inside it. */
static Point ring_point(const GroupRing *ring, double place, double inside) {
    double length = (place - floor(place)) * ring->lengths[OVAL_STEPS];
    size_t step = 0;
    while (step + 1 < OVAL_STEPS && ring->lengths[step + 1] < length)
        step++;
    double rest = (length - ring->lengths[step]) / (ring->lengths[step + 1] - ring->lengths[step]);
    return scene_place(ring->scene, oval_point(ring, ((double)step + rest) / OVAL_STEPS, inside));
}

static void plan_ring(GroupRing *ring) {
    Scene *scene = ring->scene;
    Bounds area = layout_inner_area(scene);
    double width = area.right - area.left, height = area.bottom - area.top;
    double scale = scene->request.scale, zoom = scene->request.camera.zoom;
    bool ranks = glyph_most_ranks(scene) > 1;
    double rim = fmin((ranks ? 44 : 34) * scale, 0.15 * fmin(width, height));
    ring->centre = layout_centre(scene);
    ring->radii =
        (Point){fmin(width / 2 - 2.4 * rim, 0.9 * height), fmin(height / 2 - rim, 0.6 * width)};
    for (size_t step = 1; step <= OVAL_STEPS; step++)
        ring->lengths[step] = ring->lengths[step - 1] +
                              point_distance(oval_point(ring, (double)(step - 1) / OVAL_STEPS, 0),
                                             oval_point(ring, (double)step / OVAL_STEPS, 0));
    double gap = 0.6, at = -gap / 2;
    ring->router_share = 1 / (ring->router_count + gap * ring->group_count);
    for (uint32_t i = 0; i < ring->router_count; i++) {
        at += starts_group(ring, i) ? gap : 0;
        ring->places[i] = (at++ + 0.5) * ring->router_share;
    }
    double router_pitch = ring->router_share * ring->lengths[OVAL_STEPS];
    scene->pitch = router_pitch / GREATER(ring->most_hosts, 1);
    ring->depth = 0.27 * fmin(ring->radii.x, ring->radii.y);
    double side = fmin(0.74 * scene->pitch, 2 * rim) * zoom;
    ring->host_size =
        (Point){fmin(side, fmax((ranks ? 70 : 36) * scale, 1.2 * glyph_name_width(scene))),
                fmin(fmin(0.75 * side, rim * zoom), (ranks ? 44 : 22) * scale)};
    ring->router_size = (Point){fmin(0.6 * router_pitch * zoom, 48 * scale),
                                fmin(0.3 * router_pitch * zoom, 20 * scale)};
    glyph_fit_names(scene, ring->host_size.x, ring->host_size.y);
}

static void draw_hosts(const GroupRing *ring, uint32_t i, Point router) {
    Scene *scene = ring->scene;
    uint32_t count = host_count(ring, ring->routers[i]), drawn = 0;
    double breadth =
        CLAMPED(0.16 * scene->pitch * scene->request.camera.zoom, 3, 9 * scene->request.scale);
    for (NodeId node = first_host(ring, ring->routers[i]); drawn < count; node++) {
        if (!part_has_vertex(&scene->request.part, node))
            continue;
        double offset = (drawn++ - (count - 1) / 2.0) / ring->most_hosts;
        Point host = ring_point(ring, ring->places[i] + offset * ring->router_share, 0);
        glyph_host(scene, node, bounds_about(host, ring->host_size.x, ring->host_size.y));
        Point outer = glyph_edge(host, ring->host_size, router),
              inner = glyph_edge(router, ring->router_size, host);
        ChannelId up = network_channel_between(scene->request.network, node, ring->routers[i]);
        scene_channel(scene, up, figure_arrow(outer, inner, breadth, FIGURE_KEEP_RIGHT));
        scene_channel(scene, fabric_reverse(up),
                      figure_arrow(inner, outer, breadth, FIGURE_KEEP_RIGHT));
    }
}

static void draw_link(const GroupRing *ring, uint32_t i, uint32_t k) {
    Scene *scene = ring->scene;
    ChannelId channel =
        network_channel_between(scene->request.network, ring->routers[i], ring->routers[k]);
    if (channel == CHANNEL_NONE || !part_has_channel(&scene->request.part, channel))
        return;
    Point from = ring_point(ring, ring->places[i], ring->depth),
          to = ring_point(ring, ring->places[k], ring->depth);
    Point middle = point_between(from, to, 0.5), centre = scene_place(scene, ring->centre);
    bool global = group_of(ring, ring->routers[i]) != group_of(ring, ring->routers[k]);
    double bow = (i + 1 == k || k + 1 == i ? 0.1 : 0.42) * point_distance(from, to);
    double room = point_distance(middle, centre);
    Point bend = point_towards(middle, centre, global ? 0.85 * room : fmin(bow, 0.7 * room));
    double breadth =
        (global ? 10 : 6.5) * scene->request.scale * fmin(sqrt(scene->request.camera.zoom), 1.6);
    scene_channel(scene, channel,
                  figure_curve(glyph_edge(from, ring->router_size, bend), bend,
                               glyph_edge(to, ring->router_size, bend), breadth,
                               FIGURE_KEEP_RIGHT));
}

static void name_group(const GroupRing *ring, uint32_t first) {
    uint32_t last = first;
    while (last + 1 < ring->router_count && !starts_group(ring, last + 1))
        last++;
    double place = (ring->places[first] + ring->places[last]) / 2,
           size = 11.5 * ring->scene->request.scale;
    Point at = ring_point(ring, place, 0), outside = ring_point(ring, place, -1000);
    Point clear = {ring->host_size.x + 6.5 * size, ring->host_size.y + 3 * size};
    scene_name(ring->scene, glyph_edge(at, clear, outside), size, "group %u",
               group_of(ring, ring->routers[first]));
}

bool group_ring_draw(Scene *scene, const Dragonfly *fly) {
    GroupRing ring = {scene, fly};
    if (!list_routers(&ring))
        return false;
    plan_ring(&ring);
    scene->idle_opacity = 0.8;
    for (uint32_t i = 0; i < ring.router_count; i++) {
        Point router = ring_point(&ring, ring.places[i], ring.depth);
        glyph_switch(scene, ring.routers[i],
                     bounds_about(router, ring.router_size.x, ring.router_size.y));
        draw_hosts(&ring, i, router);
        for (uint32_t k = 0; k < ring.router_count; k++)
            draw_link(&ring, i, k);
        if (starts_group(&ring, i))
            name_group(&ring, i);
    }
    text_append(scene->note, sizeof scene->note, "global links cross the middle");
    return true;
}
