#include "ui/picture/picture.h"

#include "compose/navigate.h"
#include "ui/picture/area.h"

#include <inttypes.h>

static void on_change(void *context, unsigned changes) {
    PictureArea *picture = context;
    if (picture->app->replay && !(changes & (CHANGED_PICTURE | CHANGED_LAYOUT)) &&
        !picture->app->settings->full_screen)
        return;
    surface_redraw(picture->surface);
    if (picture->hovering && picture->app->settings->full_screen &&
        changes & (CHANGED_OPENED | CHANGED_LAYOUT)) { /* a pointer that was left there */
        picture->hovering = false;
        tip_hide(picture->app->tip);
    }
    if (picture->hovering)
        picture_update_tip(picture);
}

static void release(void *state) {
    PictureArea *picture = state;
    PictureArea **link = &picture->app->pictures;
    while (*link != picture)
        link = &(*link)->next;
    *link = picture->next;
    if (picture->hovering && !picture->app->quitting)
        tip_hide(picture->app->tip);
    if (picture->composer)
        composer_free(picture->composer);
    XtFree((char *)picture->views);
    XtFree((char *)picture->positions);
    XtFree((char *)picture->arranging.tiles);
    XtFree((char *)picture->arranging.views);
}

Widget picture_new(Widget parent, const size_t *only, int width, int height) {
    App *app = app_of(parent);
    PictureArea *picture = XtNew(PictureArea);
    *picture = (PictureArea){.app = app, .next = app->pictures, .only = only};
    app->pictures = picture;
    picture->surface = surface_new(parent, "picture", width, height,
                                   (SurfaceClient){picture_paint, picture_point, picture});
    Widget widget = surface_widget(picture->surface);
    XtVaSetValues(widget, XmNtraversalOn, True, NULL);
    picture->menu = context_menu_new(picture);
    widget_adopt(widget, picture, release);
    app_watch(widget, CHANGED_PICTURE | CHANGED_JOB | CHANGED_LAYOUT, on_change, picture);
    return widget;
}

Widget pictures_beside(Widget widget) {
    for (const PictureArea *picture = app_of(widget)->pictures; picture; picture = picture->next)
        if (widget_shell(surface_widget(picture->surface)) == widget_shell(widget))
            return surface_widget(picture->surface);
    return NULL;
}

bool pictures_take_focus(Widget widget) {
    Widget picture = pictures_beside(widget);
    return picture && XmProcessTraversal(picture, XmTRAVERSE_CURRENT);
}

void pictures_describe(const App *app, char *text, size_t size) {
    for (const PictureArea *picture = app->pictures; picture; picture = picture->next) {
        if (picture->only || !picture->painted)
            continue;
        Box box = surface_box(picture->surface);
        text_append(text, size, "size=%dx%d\nframes=%" PRIu64 "\nshared=%d\n", box.width,
                    box.height, picture->paint_count, surface_is_shared(picture->surface));
        text_append(text, size, "tiles=");
        for (size_t i = 0; i < picture->frame.view_count; i++) {
            box = composer_tile_box(picture->composer, 0, i);
            text_append(text, size, "%s%dx%d+%d+%d", i ? "," : "", box.width, box.height, box.x,
                        box.y);
        }
        text_append(text, size, "\n");
    }
}
