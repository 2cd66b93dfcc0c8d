/* A scene: what a network view lists. It has shapes, each bound to nodes or to channels, and the
 * captions and guides around them. It knows nothing of time or colour.
 *
 * A view lays the whole network out in `room`, as if there were no camera, and passes each point
 * through scene_place. Everything that it adds is in the pixels that result. What is out of sight
 * is dropped, but a view of many shapes should not list it: see scene_visible.
 *
 * The calls that add do not fail. Lack of memory is remembered, and scene_end reports it. */
#ifndef SEECUBE_DRAW_SCENE_SCENE_H
#define SEECUBE_DRAW_SCENE_SCENE_H

#include "draw/camera.h"
#include "draw/labels.h"
#include "draw/scene/figure.h"
#include "draw/typeface.h"
#include "network/network.h"

typedef struct {
    Network network;
    bool has_host;
    int width, height;
    double scale; /* of text and lines: 1 gives text of 13 pixels */
    Camera camera;
    LabelStyle labels;
    NodeOrder order;
} SceneRequest;

typedef enum { LAYER_CHANNELS, LAYER_NODES, LAYER_COUNT } LayerId;

/* Shape i stands for members[first[i]] up to members[first[i + 1]]: one object, or a crowd. */
typedef struct {
    Figure *figures;
    uint32_t *first;
    uint32_t *members; /* ChannelIds or NodeIds; the host is node_count */
    size_t count, figure_capacity, first_capacity;
    size_t member_count, member_capacity;
} Layer;

typedef enum {
    CAPTION_PLAIN,
    CAPTION_FAINT,
    CAPTION_PINNED, /* on a patch of background, over the shapes */
} CaptionKind;

typedef struct {
    Point at; /* as typeface_draw takes it */
    double size;
    Align align;
    CaptionKind kind;
    char text[64];
} Caption;

typedef struct {
    /* For the view to read. */
    SceneRequest request;
    Bounds room;

    /* For the view to set. */
    double pitch;        /* between neighbouring nodes, in `room`; it sets the limit of zoom */
    double left_edge;    /* of the drawing, in `room`: the host stands beside it */
    double label_size;   /* of the text on nodes, in pixels an em; 0 for none */
    double idle_opacity; /* less than 1 where so many channels cross that they would be a wall */
    char note[96];       /* how to read the picture, if that is not plain */

    Layer layers[LAYER_COUNT];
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

/* From `room` to pixels. scene_snap also moves it to the centre of its pixel, for sharp edges. */
Point scene_place(const Scene *scene, Point point);
Point scene_snap(const Scene *scene, Point point);

/* The part of the layout that the camera shows, in the terms of `room`. */
Bounds scene_visible(const Scene *scene);

void scene_node(Scene *scene, NodeId node, Figure figure);
void scene_channel(Scene *scene, ChannelId channel, Figure figure);

/* A shape for many objects, which shows the worst of them: join them, then give their figure. A
 * crowd that nobody has joined is dropped. Where there are crowds, no channel has two shapes. */
void scene_join_crowd(Scene *scene, LayerId id, uint32_t object);
void scene_crowd(Scene *scene, LayerId id, Figure figure);

/* The first shape that stands for an object, alone or in a crowd; NULL if none is in sight. */
const Figure *scene_find(const Scene *scene, LayerId id, uint32_t object);

void scene_guide(Scene *scene, Figure figure);

/* `size` is in pixels an em. */
void scene_caption(Scene *scene, Point at, double size, Align align, CaptionKind kind,
                   const char *format, ...) PRINTF_LIKE(6, 7);

/* Says why this network cannot be drawn. The text is shown in place of the picture. */
void scene_refuse(Scene *scene, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
