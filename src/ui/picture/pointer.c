/* Hovering, clicking, dragging and the wheel over a picture. */
#include "ui/picture/area.h"

#include "base/minmax.h"
#include "inspect/explain.h"
#include "inspect/inspect.h"
#include "ui/controllers/pairs_job.h"
#include "ui/controllers/playback.h"
#include "ui/controllers/views.h"

#include <math.h>

#define WHEEL_STEP 1.25

static Pick pick_at(PictureArea *picture, int x, int y) {
    return composer_pick(picture->composer, &picture->frame, x, y);
}

void picture_update_tip(PictureArea *picture) {
    App *app = picture->app;
    Sheet *sheet = tip_begin(app->tip);
    int x = picture->hover_x, y = picture->hover_y;
    size_t view;
    if (picture->hovering && picture_is_ready(picture) && !menus_posted_count() &&
        composer_view_at(picture->composer, x, y, &view)) {
        Pick pick = pick_at(picture, x, y);
        Error error;
        Sampler *sampler =
            composer_side_at(picture->composer, x) ? app->second.sampler : app->sampler;
        if (!inspect_tooltip(sampler, &pick.target, &picture->views[view], sheet, &error))
            sheet_add(sheet, ROW_WARNING, NULL, "%s", error.text);
        if (pick.text[0])
            sheet_add(sheet, ROW_PLAIN, NULL, "%s", pick.text);
    }
    const Palette *palette;
    if (picture->hovering && picture_is_ready(picture) && !menus_posted_count() &&
        composer_legend_at(picture->composer, &picture->frame, x, y, &palette))
        explain_legend(palette, sheet);
    tip_show(app->tip, surface_widget(picture->surface), x, y);
}

static void turn_wheel(PictureArea *picture, const Pointer *pointer) {
    size_t view;
    if (!composer_view_at(picture->composer, pointer->x, pointer->y, &view))
        return;
    double factor = pow(WHEEL_STEP, pointer->notches);
    Pick pick = pick_at(picture, pointer->x, pointer->y);
    if (pick.has_time && !pointer->modifiers)
        playback_zoom_range(picture->app, factor, pick.time);
    else
        picture_set_camera(picture, view,
                           composer_zoomed(picture->composer, &picture->frame, view, factor,
                                           pointer->x, pointer->y));
}

static void press(PictureArea *picture, const Pointer *pointer) {
    picture->grabbed =
        composer_view_at(picture->composer, pointer->x, pointer->y, &picture->grabbed_view);
    if (!picture->grabbed)
        return;
    picture->grabbed_side = composer_side_at(picture->composer, pointer->x);
    picture->grab = pick_at(picture, pointer->x, pointer->y);
    picture->band_from = picture->band_to = pointer->x;
    picture->was_current = picture->positions[picture->grabbed_view] == picture->app->current_view;
    views_make_current(picture->app, picture->positions[picture->grabbed_view]);
}

static void open_menu(PictureArea *picture, const Pointer *pointer) {
    press(picture, pointer);
    if (!picture->grabbed)
        return;
    picture->grabbed = false;
    bool on_object = picture->grab.target.kind != TARGET_NONE;
    if (on_object)
        app_select(picture->app, picture->grabbed_side, picture->grab.target);
    context_menu_show(picture->menu, on_object, pointer->screen_x, pointer->screen_y);
}

/* Past the end of the axis, the band ends at the last column that has a time. */
static void drag_range(PictureArea *picture, const Pointer *pointer) {
    Box box = composer_side_box(picture->composer, picture->grabbed_side, picture->grabbed_view);
    int x = CLAMPED(pointer->x, box.x, box.x + box.width - 1);
    Pick pick = pick_at(picture, x, pointer->press_y);
    while (!pick.has_time && x != picture->band_from) {
        x += COMPARED(picture->band_from, x);
        pick = pick_at(picture, x, pointer->press_y);
    }
    picture->band_to = x;
    playback_pick_range(picture->app, picture->grab.time,
                        pick.has_time ? pick.time : picture->grab.time,
                        pointer->action == POINTER_DROP);
}

static void drag(PictureArea *picture, const Pointer *pointer) {
    size_t view = picture->grabbed_view;
    if (picture->grab.has_time && pointer->button != Button2 && !pointer->modifiers) {
        drag_range(picture, pointer);
        return;
    }
    if (!picture->sliding)
        picture->held_camera = picture->views[view].camera;
    picture->sliding = picture->slow_camera && picture->views[view].kind->network;
    picture_set_camera(
        picture, view,
        composer_panned(picture->composer, &picture->frame, view, pointer->dx, pointer->dy));
}

/* A click on nothing clears the selection, unless it is there to choose a view or a time. */
static void click(PictureArea *picture) {
    const Pick *pick = &picture->grab;
    bool has_objects = picture->views[picture->grabbed_view].kind->uses & VIEW_USES_CAMERA;
    if (pick->target.kind != TARGET_NONE || (has_objects && picture->was_current))
        app_select(picture->app, picture->grabbed_side, pick->target);
    if (pick->has_time && pick->target.kind != TARGET_MESSAGE)
        playback_seek(picture->app, pick->time);
}

void picture_point(void *context, const Pointer *pointer) {
    PictureArea *picture = context;
    PointerAction action = pointer->action;
    picture->hovering = action == POINTER_MOVE;
    picture->hover_x = pointer->x;
    picture->hover_y = pointer->y;
    picture_update_tip(picture);

    picture->grabbed &= picture->grabbed_view < picture->frame.view_count;
    if (arrange_point(picture, pointer) || !picture_is_ready(picture))
        picture->grabbed = false;
    else if (action == POINTER_WHEEL)
        turn_wheel(picture, pointer);
    else if (action == POINTER_PRESS && pointer->button == Button3)
        open_menu(picture, pointer);
    else if (action == POINTER_PRESS)
        press(picture, pointer);
    else if (picture->grabbed && (action == POINTER_DRAG || action == POINTER_DROP))
        drag(picture, pointer);
    else if (picture->grabbed && action == POINTER_CLICK && pointer->button == Button1)
        click(picture);
    picture->grabbed &= action == POINTER_PRESS || action == POINTER_DRAG;
    if (picture->sliding && !(picture->grabbed && action == POINTER_DRAG)) {
        picture->sliding = false;
        app_changed(picture->app, CHANGED_VIEWS);
    }
    if (action == POINTER_CLICK && !picture->painted)
        pairs_job_retry(picture->app);
}
