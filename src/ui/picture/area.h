/* The state of one picture, private to this folder. area.c paints it, pointer.c handles the
 * pointer, and picture.c creates and frees it. Coordinates are in pixels. */
#ifndef SEECUBE_UI_PICTURE_AREA_H
#define SEECUBE_UI_PICTURE_AREA_H

#include "compose/composer.h"
#include "compose/names.h"
#include "ui/app.h"
#include "ui/widgets/surface.h"

typedef struct PictureArea {
    App *app;
    struct PictureArea *next; /* in the app's list */
    Surface *surface;
    const size_t *only;
    Composer *composer;

    Frame frame;       /* the last one painted */
    SideNames names;   /* the frame's titles */
    bool painted;      /* painting that frame succeeded */
    ViewSpec *views;   /* the frame's views, copied from the settings */
    size_t *positions; /* where each of them is in the settings */
    uint64_t paint_count;

    bool hovering; /* the pointer rests at (hover_x, hover_y) */
    int hover_x, hover_y;
    bool grabbed; /* a button went down on `grabbed_view`, at `grip` */
    size_t grabbed_view, grabbed_side;
    Pick grab;
    int band_from, band_to; /* the pixel columns of a range that is being dragged out */

    /* If repainting after a camera move is slow, a drag only shifts the pixels until it ends. */
    bool camera_moved, slow_camera;
    bool sliding;
    Camera held_camera; /* the gripped view's, as the slide began */
} PictureArea;

/* Whether the composer's last frame is still of the current trace and list of views, so that it may
 * be used for picking. */
bool picture_is_ready(const PictureArea *picture);

/* Sets the camera of one of the frame's views. */
void picture_set_camera(PictureArea *picture, size_t view, Camera camera);

/* The two callbacks of its surface. `context` is the PictureArea. */
void picture_paint(void *context, Canvas *canvas);
void picture_point(void *context, const Pointer *pointer);

/* Shows in the tooltip what the pointer rests on. */
void picture_update_tip(PictureArea *picture);

#endif
