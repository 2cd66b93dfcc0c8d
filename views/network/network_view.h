/* The interface of a network view, which lists shapes in a Scene (draw/scene/scene.h) and leaves
 * the drawing to the painter. The layout_ functions are helpers that such views share. A pitch is
 * the distance between neighbouring nodes. Lengths are in pixels, after the zoom, unless a comment
 * says otherwise. */
#ifndef SEECUBE_VIEWS_NETWORK_NETWORK_VIEW_H
#define SEECUBE_VIEWS_NETWORK_NETWORK_VIEW_H

#include "draw/scene/scene.h"
#include "views/view.h"

typedef struct NetworkView {
    /* Adds the shapes for scene->request, or calls scene_refuse. Both are success. It returns false
     * only on an error, with the cause in scene->error. */
    bool (*lay_out)(Scene *scene);
    bool orders_dimensions; /* it reads the request's dimension_order */
} NetworkView;

enum {
    VIEW_USES_NETWORK = VIEW_USES_NODE | VIEW_USES_CHANNEL | VIEW_USES_LABELS | VIEW_USES_CAMERA
};

/* Lays out a network view in a scene that is zeroed or was used before. The caller frees the
 * scene. */
bool network_view_build(const ViewKind *kind, const SceneRequest *request, Scene *scene,
                        Error *error);

/* Refuses the network, as in "The tree view needs switches", and names a view that can draw it. It
 * returns true, for lay_out to return. */
bool layout_refuse(Scene *scene, const char *view, const char *reason);

/* These return false, and refuse the network, if it is not a hypercube or is too large. `view` is
 * the name to use in the message. */
bool layout_needs_cube(Scene *scene, const char *view, uint32_t most_dimensions);
bool layout_needs_at_most(Scene *scene, const char *view, uint32_t most_nodes);

/* The size of a node. */
typedef struct {
    double width, height;
    double corner; /* the radius of its corners */
} NodeSize;

/* Chooses the size of box-shaped nodes, which may grow to `share` of the pitch to hold a label. It
 * also sets scene->label_size, to 0 if labels are off or would be too small to read. */
NodeSize layout_node_size(Scene *scene, double pitch, double share);

/* The least size of a label that can be read, in pixels per em. */
double layout_least_label(const Scene *scene);

/* Like layout_node_size, for round nodes. */
NodeSize layout_disc_size(Scene *scene, double pitch, double share);

/* The room that round nodes need outside a ring through their centres. It and `pitch` are in layout
 * coordinates. */
double layout_disc_margin(const Scene *scene, double pitch);

void layout_node(Scene *scene, NodeId node, Point centre, NodeSize node_size);

/* Adds an arrow from the node at path[0] to the node at path[2], which stops short of both and
 * curves towards path[1]. `flags` are the FIGURE_ flags. */
void layout_link(Scene *scene, ChannelId channel, const Point path[3], NodeSize node_size,
                 double breadth, uint32_t flags);

/* Convert between a node and its position in the requested order, natural or Gray. */
NodeId layout_node_at(const Scene *scene, uint32_t position);
uint32_t layout_position_of(const Scene *scene, NodeId node);

/* Nodes that are too small for labels are named in a margin. Given the space that a name needs,
 * this returns n so that every nth node is named, or 0 if none is. */
uint32_t layout_naming_step(const Scene *scene, double pitch, double needed);

/* Names some nodes of a ring, outside it. `nodes` lists them clockwise, or is NULL for the
 * requested order. */
void layout_name_ring(Scene *scene, Point centre, double radius, const NodeId *nodes);

/* The width of the longest node name in a margin. */
double layout_name_width(const Scene *scene);

/* The breadth of the hottest arrow between nodes `pitch` pixels apart. */
double layout_breadth(const Scene *scene, double pitch);

/* The size of text in margins. */
double layout_margin_text(const Scene *scene);

/* The least pitch, in pixels, at which single channels can be told apart. */
double layout_least_pitch(const Scene *scene);

/* Below that pitch a view draws square cells that aggregate nodes. This returns the number of nodes
 * along a cell's side, and explains the cells in scene->note. */
uint32_t layout_aggregate_side(Scene *scene, double pitch);

/* Ends a cell whose members were added with scene_add_member. Its channels become a tile, and its
 * nodes a dot on the tile. `cell` is in layout coordinates. */
void layout_aggregate_cell(Scene *scene, Bounds cell);

/* Divides an area into `count` equal panels, row by row, with the last row centred. */
typedef struct {
    Bounds area;
    uint32_t count, across, down;
} PanelGrid;

PanelGrid panel_grid(Bounds area, uint32_t count, uint32_t across);
Point panel_size(const PanelGrid *panels);

/* The centre of a panel, if panels of `size` are packed around the middle of the area. */
Point panel_centre(const PanelGrid *panels, uint32_t panel, Point size);

/* scene->area less a thin margin. */
Bounds layout_inner_area(const Scene *scene);

/* The centre of scene->area, in layout coordinates. */
Point layout_centre(const Scene *scene);

/* The point on a circle that is `turn` (0 to 1) of the way round, clockwise from the top. */
Point layout_on_circle(Point centre, double radius, double turn);

#endif
