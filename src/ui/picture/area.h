/* What the two halves of a picture share: picture.c paints, picture_pointer.c follows the pointer.
 */
#ifndef SEECUBE_UI_PICTURE_AREA_H
#define SEECUBE_UI_PICTURE_AREA_H

#include "compose/frame.h"
#include "ui/app.h"
#include "ui/widgets/surface.h"

typedef struct PictureArea {
    App *app;
    struct PictureArea *next; /* in the app's list */
    Surface *surface;
    const size_t *only;
    Composer *composer;

    Frame frame;       /* the last one painted */
    bool painted;      /* and it succeeded */
    ViewSpec *views;   /* the frame's: copies of some of the settings' */
    size_t *positions; /* where each of them is in the settings */
    uint64_t paint_count;

    bool hovering; /* the pointer rests at (hover_x, hover_y) */
    int hover_x, hover_y;
    bool grabbed; /* a button went down on `grabbed_view`, at `grip` */
    size_t grabbed_view, grabbed_side;
    Pick grab;
    int band_from, band_to; /* the pixel columns of a range that is being dragged out */

    /* Where a move of the camera is slow to paint, a drag only slides the picture until it ends. */
    bool camera_moved, slow_camera;
    bool sliding;
    Camera held_camera; /* the gripped view's, as the slide began */
} PictureArea;

/* Whether the composer may be asked about the last frame: the trace and the list of views are
 * still those that it was painted of. */
bool picture_is_ready(const PictureArea *picture);

/* Sets the camera of one of the frame's views. */
void picture_set_camera(PictureArea *picture, size_t view, Camera camera);

/* The two callbacks of its surface. `context` is the PictureArea. */
void picture_paint(void *context, Canvas *canvas);
void picture_point(void *context, const Pointer *pointer);

/* Tells, in the tip, what the resting pointer is on. */
void picture_update_tip(PictureArea *picture);

#endif
