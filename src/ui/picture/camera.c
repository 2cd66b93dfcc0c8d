/* Zooms and pans the current view from the keyboard and the menus. */
#include "ui/picture/picture.h"

#include "base/minmax.h"
#include "ui/controllers/playback.h"
#include "ui/picture/area.h"

#include <math.h>

#define ZOOM_STEP 1.5

void pictures_zoom(App *app, int direction) {
    double factor = pow(ZOOM_STEP, direction);
    TimeRange range = app->sequencer.range;
    size_t view;
    PictureArea *picture = picture_of_current(app, &view);
    if (app_view(app)->kind->uses & VIEW_USES_TIME_AXIS)
        playback_zoom_range(app, factor, CLAMPED(app->sequencer.time, range.from, range.to));
    else if (picture)
        picture_set_camera(
            picture, view,
            composer_zoomed_to_selection(picture->composer, &picture->frame, view, factor));
}

/* A step is an eighth of the view. */
static void pan(App *app, int across, int down) {
    size_t view;
    PictureArea *picture = picture_of_current(app, &view);
    if (!picture)
        return;
    Box box = composer_view_box(picture->composer, view);
    picture_set_camera(picture, view,
                       composer_panned(picture->composer, &picture->frame, view,
                                       -across * box.width / 8, -down * box.height / 8));
}

void pictures_pan_across(App *app, int direction) {
    pan(app, direction, 0);
}

void pictures_pan_down(App *app, int direction) {
    pan(app, 0, direction);
}

void pictures_centre(App *app, size_t side, NodeId node) {
    size_t view;
    PictureArea *picture = picture_of_current(app, &view);
    if (picture)
        picture_set_camera(picture, view,
                           composer_centred(picture->composer, &picture->frame, side, view, node));
}

void pictures_close_in(App *app, size_t side, NodeId node) {
    size_t view;
    PictureArea *picture = picture_of_current(app, &view);
    if (!picture)
        return;
    /* Centring keeps a zoom that is closer than it would choose. */
    picture->views[view].camera =
        composer_zoomed_to_selection(picture->composer, &picture->frame, view, 2);
    pictures_centre(app, side, node);
}

void pictures_fit(App *app) {
    ViewSpec *view = app_view(app);
    view->camera = view_spec_default(view->kind).camera;
    if (view->kind->uses & VIEW_USES_TIME_AXIS)
        playback_whole_range(app);
    app_changed(app, CHANGED_VIEWS);
}
