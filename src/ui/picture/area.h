/* The state of one picture, private to this folder. area.c paints it, pointer.c handles the
 * pointer, and picture.c creates and frees it. Coordinates are in pixels. */
#ifndef SEECUBE_UI_PICTURE_AREA_H
#define SEECUBE_UI_PICTURE_AREA_H

#include "compose/composer.h"
#include "compose/names.h"
#include "compose/tiling.h"
#include "ui/app.h"
#include "ui/widgets/surface.h"

typedef enum { HANDLE_NONE, HANDLE_DIVIDER, HANDLE_TITLE } ArrangeHandle;

/* The divider or the title that the pointer rests on or holds. */
typedef struct {
    ArrangeHandle handle;
    bool held;
    TileDivider divider;
    size_t view, target; /* whose title it is, and the view that it is dragged over */
    Box *tiles;          /* those of `side`, and the views, as the button went down */
    ViewSpec *views;
    size_t side, count;
} Arranging;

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
    bool was_current;       /* that view, before the button went down */
    int band_from, band_to; /* the pixel columns of a range that is being dragged out */
    Arranging arranging;
    struct ContextMenu *menu;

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

/* The picture that shows the current view, or NULL. `*view` gets its position in that picture. */
PictureArea *picture_of_current(const App *app, size_t *view);

/* Returns whether the pointer works a divider or a title. */
bool arrange_point(PictureArea *picture, const Pointer *pointer);

/* It lives as long as the picture's widget. */
struct ContextMenu *context_menu_new(PictureArea *picture);

/* Opens the menu of the current view and, if `on_object`, of the selection. */
void context_menu_show(struct ContextMenu *menu, bool on_object, int screen_x, int screen_y);

/* Shows in the tooltip what the pointer rests on. */
void picture_update_tip(PictureArea *picture);

#endif
