/* Dragging the dividers between a picture's views, and dragging a view by its title. */
#include "ui/picture/area.h"

#include "base/minmax.h"
#include "compose/navigate.h"
#include "ui/controllers/views.h"

#include <X11/cursorfont.h>

enum { REACH_UNITS = 2, LEAST_TILE_UNITS = 70 };

static void note_tiles(PictureArea *picture, size_t side) {
    Arranging *state = &picture->arranging;
    Cardinal count = (Cardinal)picture->frame.view_count;
    state->count = count;
    state->side = side;
    state->tiles = (void *)XtRealloc((char *)state->tiles, count * (Cardinal)sizeof(Box));
    state->views = (void *)XtRealloc((char *)state->views, count * (Cardinal)sizeof(ViewSpec));
    for (size_t i = 0; i < count; i++) {
        state->tiles[i] = composer_tile_box(picture->composer, side, i);
        state->views[i] = picture->views[i];
    }
}

static ArrangeHandle find_handle(PictureArea *picture, int x, int y) {
    Arranging *state = &picture->arranging;
    note_tiles(picture, composer_side_at(picture->composer, x));
    if (tiling_divider_at(state->tiles, state->count, x, y,
                          skin_pixels(&picture->app->skin, REACH_UNITS), &state->divider))
        return HANDLE_DIVIDER;
    bool on_title = composer_view_at(picture->composer, x, y, &state->view) &&
                    y < composer_side_box(picture->composer, state->side, state->view).y;
    return on_title ? HANDLE_TITLE : HANDLE_NONE;
}

static void drag_divider(PictureArea *picture, const Pointer *pointer) {
    App *app = picture->app;
    const Arranging *state = &picture->arranging;
    for (size_t i = 0; i < state->count; i++) {
        picture->views[i].tile_width = state->views[i].tile_width;
        picture->views[i].tile_height = state->views[i].tile_height;
    }
    int distance =
        state->divider.vertical ? pointer->x - pointer->press_x : pointer->y - pointer->press_y;
    tiling_move_divider(picture->views, state->tiles, state->count, state->divider, distance,
                        skin_pixels(&app->skin, LEAST_TILE_UNITS));
    for (size_t i = 0; i < state->count; i++) {
        ViewSpec *view = &app->settings->views[picture->positions[i]];
        view->tile_width = picture->views[i].tile_width;
        view->tile_height = picture->views[i].tile_height;
    }
    app_changed(app, CHANGED_VIEWS);
}

static void drag_title(PictureArea *picture, const Pointer *pointer) {
    Arranging *state = &picture->arranging;
    size_t target = state->view;
    composer_view_at(picture->composer, pointer->x, pointer->y, &target);
    if (pointer->action == POINTER_DROP && target != state->view)
        views_move(picture->app, picture->positions[state->view], picture->positions[target]);
    if (target != state->target)
        app_changed(picture->app, CHANGED_VIEWS);
    state->target = target;
}

static void work_handle(PictureArea *picture, const Pointer *pointer) {
    Arranging *state = &picture->arranging;
    bool on_title = state->handle == HANDLE_TITLE;
    if (pointer->action == POINTER_PRESS && on_title) {
        state->target = state->view;
        views_make_current(picture->app, picture->positions[state->view]);
    } else if (pointer->action == POINTER_DRAG || pointer->action == POINTER_DROP) {
        (on_title ? drag_title : drag_divider)(picture, pointer);
    } else if (pointer->action == POINTER_CLICK && pointer->twice && !on_title) {
        views_reset_sizes(picture->app);
    } else if (pointer->action == POINTER_CLICK && pointer->twice &&
               views_can_maximize(picture->app)) {
        views_toggle_maximized(picture->app);
    }
}

static void show_cursor(PictureArea *picture, PointerAction action) {
    const Arranging *state = &picture->arranging;
    unsigned shape = CURSOR_USUAL;
    if (state->handle == HANDLE_DIVIDER)
        shape = state->divider.vertical ? XC_sb_h_double_arrow : XC_sb_v_double_arrow;
    else if (state->handle == HANDLE_TITLE && action == POINTER_DRAG && state->count > 1)
        shape = XC_fleur;
    surface_set_cursor(picture->surface, shape);
}

bool arrange_point(PictureArea *picture, const Pointer *pointer) {
    Arranging *state = &picture->arranging;
    PointerAction action = pointer->action;
    bool was_on_divider = state->handle == HANDLE_DIVIDER;
    if (!picture_is_ready(picture) || action == POINTER_LEAVE ||
        (state->held && state->count != picture->frame.view_count)) {
        state->handle = HANDLE_NONE;
        state->held = false;
    } else if (action == POINTER_MOVE || action == POINTER_PRESS) {
        state->handle = find_handle(picture, pointer->x, pointer->y);
        state->held = action == POINTER_PRESS && pointer->button == Button1 && state->handle;
    }
    bool taken = state->held;
    if (taken)
        work_handle(picture, pointer);
    if (action == POINTER_DROP || action == POINTER_CLICK) {
        state->handle = HANDLE_NONE;
        state->held = false;
    }
    if (was_on_divider != (state->handle == HANDLE_DIVIDER))
        surface_redraw(picture->surface);
    show_cursor(picture, action);
    return taken;
}
