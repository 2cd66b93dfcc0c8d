/* A network view: a kind of view that is geometry only. Also the helpers that such views share. */
#ifndef SEECUBE_VIEWS_NETWORK_NETWORK_VIEW_H
#define SEECUBE_VIEWS_NETWORK_NETWORK_VIEW_H

#include "draw/scene/scene.h"
#include "views/view.h"

typedef struct NetworkView {
    /* Lists the shapes of scene->request, or refuses. False only for a failure, with the cause in
     * scene->error. */
    bool (*lay_out)(Scene *scene);
} NetworkView;

enum {
    VIEW_USES_NETWORK = VIEW_USES_NODE | VIEW_USES_CHANNEL | VIEW_USES_LABELS | VIEW_USES_CAMERA
};

/* Fills a scene, which starts zeroed, with a kind of network view. */
bool network_view_build(const ViewKind *kind, const SceneRequest *request, Scene *scene,
                        Error *error);

/* These refuse, and say what to use instead, unless the network is a hypercube of at most so many
 * dimensions, or has at most so many nodes. */
bool layout_needs_cube(Scene *scene, const char *view, uint32_t most_dimensions);
bool layout_needs_at_most(Scene *scene, const char *view, uint32_t most_nodes);

/* How nodes are drawn, in pixels. */
typedef struct {
    double width, height, corner;
} NodeLook;

/* For nodes `pitch` pixels apart, that may take `share` of that for the sake of a label. It sets
 * the scene's size of labels: 0 if they are off or would be too small to read. */
NodeLook layout_node_look(Scene *scene, double pitch, double share);

/* The same for discs. */
NodeLook layout_disc_look(Scene *scene, double pitch, double share);

void layout_node(Scene *scene, NodeId node, Point centre, NodeLook look);

/* A channel between the centres of two nodes, the first and the last point of `path`, that stops
 * short of both. It curves towards the middle point. */
void layout_link(Scene *scene, ChannelId channel, const Point path[3], NodeLook look,
                 double breadth, uint32_t flags);

/* The node at a place in the request's order. Only a hypercube has a Gray order. */
NodeId layout_node_at(const Scene *scene, uint32_t position);
uint32_t layout_position_of(const Scene *scene, NodeId node);

/* For nodes in a row that are too small for labels: every how many to name beside them, given the
 * pixels that a name needs. 0 for none. */
uint32_t layout_naming_step(const Scene *scene, double pitch, double needed);

/* Names some of the nodes of a ring, outside it. In pixels. `nodes` is NULL for the request's
 * order. */
void layout_name_ring(Scene *scene, Point centre, double radius, const NodeId *nodes);

/* The width of the longest name in the text of margins. */
double layout_name_width(const Scene *scene);

/* The breadth of the hottest arrow between nodes `pitch` pixels apart. */
double layout_breadth(const Scene *scene, double pitch);

/* The size of text in margins. */
double layout_margin_text(const Scene *scene);

/* The least pitch, in pixels, at which single channels can be told apart. */
double layout_least_pitch(const Scene *scene);

/* For a pitch below that: how many nodes along each side make a cell that is easy to see. It notes
 * in the scene that cells stand for many. */
uint32_t layout_crowd_side(Scene *scene, double pitch);

/* Closes the crowds of channels and of nodes that fill a part of `room`: a tile and a dot on it. */
void layout_crowd_cell(Scene *scene, Bounds cell);

/* `count` equal parts of the room, row by row, with the last row centred. */
typedef struct {
    Bounds room;
    uint32_t count, across, down;
} Shelves;

Shelves shelves_of(Bounds room, uint32_t count, uint32_t across);
Point shelves_part_size(const Shelves *shelves);

/* The centre of a part, where parts of `size` are packed about the middle of the room. */
Point shelves_centre(const Shelves *shelves, uint32_t part, Point size);

Point layout_centre(const Scene *scene);

/* On a circle, `turn` (0 to 1) of the way round, clockwise from the top. */
Point layout_on_circle(Point centre, double radius, double turn);

#endif
