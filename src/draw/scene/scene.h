/* A scene is the geometry that a network view produces: shapes, each bound to nodes or to channels,
 * and the captions and guides around them. It knows nothing of time or colour; painter.h adds
 * those.
 *
 * There are two coordinate systems. A view lays the whole network out within `area`, as if there
 * were no zoom or pan: these are layout coordinates. scene_place turns them into pixels, and
 * everything that the view adds is in pixels. Shapes that are not visible are dropped, but a view
 * with many shapes should use scene_visible to skip them.
 *
 * The calls that add do not fail. A lack of memory is remembered, and scene_end reports it. */
#ifndef SEECUBE_DRAW_SCENE_SCENE_H
#define SEECUBE_DRAW_SCENE_SCENE_H

#include "draw/camera.h"
#include "draw/labels.h"
#include "draw/scene/figure.h"
#include "draw/typeface.h"
#include "network/part.h"

/* What a view is asked to lay out. */
typedef struct {
    const Network *network; /* the scene retains it */
    bool has_front_end;
    int width, height; /* in pixels */
    double scale;      /* of text and lines: 1 gives text of 13 pixels */
    Camera camera;
    LabelStyle labels;
    NodeOrder order;

    /* These are borrowed while the view lays out. */
    const Placement *placement;     /* for the ranks on each host; may be NULL */
    NetworkPart part;               /* what to show of a network with switches */
    const uint8_t *dimension_order; /* as the run uses those of a hypercube; NULL for ascending */

    double least_label; /* pixels per em: smaller text on nodes could not be read on paper; or 0 */
} SceneRequest;

typedef enum { LAYER_CHANNELS, LAYER_NODES, LAYER_COUNT } LayerId;

/* The shapes of all channels, or of all nodes. Shape i is figures[i], and stands for the objects
 * from members[first[i]] up to members[first[i + 1]]. One with several members is an aggregate. */
typedef struct {
    Figure *figures;
    uint32_t *first;
    uint32_t *members; /* ChannelIds or NodeIds; the front end is node_count */
    size_t count, figure_capacity, first_capacity;
    size_t member_count, member_capacity;
} Layer;

typedef struct {
    Point at; /* as typeface_draw takes it */
    double size;
    Align align;
    bool pinned, bright;
    char text[64];
} Caption;

/* One rank's place in the glyph of its host. */
typedef struct {
    Box box;
    NodeId node;
    Rank rank;
} RankCell;

typedef struct {
    /* For the view to read. */
    SceneRequest request;
    Bounds area;

    /* For the view to set. The first two are in layout coordinates. */
    double pitch;        /* the distance between neighbouring nodes; it limits the zoom */
    double left_edge;    /* of the drawing; the front end is placed to the left of it */
    double label_size;   /* of the text on nodes, in pixels per em; 0 for none */
    size_t label_skip;   /* the bytes left out at the start of every name on a node */
    double idle_opacity; /* below 1 if many channels cross; cooler ones may then be hairlines */
    char note[128];      /* how to read the picture, shown beside its title */

    /* Filled in by the calls below. The scene owns the arrays. */
    Layer layers[LAYER_COUNT];
    RankCell *ranks;
    size_t rank_count, rank_capacity;
    Caption *captions;
    size_t caption_count, caption_capacity;
    Figure *guides; /* a box is a panel behind the shapes, and an arrow a line */
    size_t guide_count, guide_capacity;
    char refusal[256];
    bool failed;
    Error *error;
} Scene;

/* Empties a scene, which starts zeroed and keeps its memory. `error` must last until scene_end. */
void scene_begin(Scene *scene, const SceneRequest *request, Error *error);
bool scene_end(Scene *scene);
void scene_free(Scene *scene);

/* Convert layout coordinates to pixels. scene_snap also moves the point to the centre of its pixel,
 * for sharp edges. */
Point scene_place(const Scene *scene, Point point);
Point scene_snap(const Scene *scene, Point point);

/* The part of the layout that the camera shows, in layout coordinates. */
Bounds scene_visible(const Scene *scene);

void scene_node(Scene *scene, NodeId node, Figure figure);
void scene_channel(Scene *scene, ChannelId channel, Figure figure);

/* To make one shape for many objects, add each as a member and then add the aggregate. It shows its
 * busiest member, and is dropped if it has none. In a scene with aggregates, no channel may have
 * two shapes. */
void scene_add_member(Scene *scene, LayerId id, uint32_t object);
void scene_add_aggregate(Scene *scene, LayerId id, Figure figure);

/* The first shape that stands for an object, alone or in an aggregate; NULL if none is visible. */
const Figure *scene_find(const Scene *scene, LayerId id, uint32_t object);

void scene_rank(Scene *scene, RankCell cell);
void scene_guide(Scene *scene, Figure figure);

/* `size` is in pixels per em. A caption is faint and under the shapes. A `pinned` one, for a margin
 * that is out of sight, is bright and over them, on a patch of background. */
void scene_caption(Scene *scene, Point at, double size, Align align, bool pinned,
                   const char *format, ...) PRINTF_LIKE(6, 7);

/* A bright, centred caption under the shapes, such as the name of a switch. */
void scene_name(Scene *scene, Point at, double size, const char *format, ...) PRINTF_LIKE(4, 5);

/* Says why this network cannot be drawn. The text is shown in place of the picture. */
void scene_refuse(Scene *scene, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
