#include "ui/picture/area.h"

#include "base/minmax.h"
#include "compose/navigate.h"
#include "ui/controllers/answers.h"
#include "ui/controllers/follower.h"
#include "ui/controllers/pairs_job.h"
#include "ui/controllers/views.h"
#include "ui/picture/notice.h"

#include <math.h>
#include <stdlib.h>

enum { PLAIN_HEIGHT = 800 }; /* pixels, of a frame whose text has the normal size */

#define SLOW_NANOS (NANOS_PER_SECOND / 15)

static bool shows(const PictureArea *picture, size_t position) {
    return picture->only ? *picture->only == position : views_is_tiled(picture->app, position);
}

/* A frame's text grows with the frame. On a high-dpi screen that may not be enough, and this is the
 * factor that is missing. */
static double density_boost(const Skin *skin, const Canvas *canvas) {
    double growth = GREATER((double)canvas->height / PLAIN_HEIGHT, 1);
    return GREATER(skin->density / growth, 1);
}

static void compose_frame(PictureArea *picture, const Canvas *canvas) {
    const App *app = picture->app;
    const Settings *settings = app->settings;
    Cardinal most = (Cardinal)settings->view_count;
    picture->views = (void *)XtRealloc((char *)picture->views, most * (Cardinal)sizeof(ViewSpec));
    picture->positions =
        (void *)XtRealloc((char *)picture->positions, most * (Cardinal)sizeof(size_t));
    picture->names = side_names(&settings->figure, app->replay->title, app->second.versus);
    Frame frame = {.sampler = app->sampler,
                   .title = picture->names.sides[0],
                   .heading = settings->figure.title,
                   .round = settings_round_text(settings),
                   .views = picture->views,
                   .scheme = settings->scheme,
                   .text_scale = settings->text_scale * density_boost(&app->skin, canvas),
                   .range = app->sequencer.range,
                   .window = app_timing(app).window,
                   .selection = app->selection,
                   .path = answers_path(app)};
    const SecondSide *second = &app->second;
    if (second->versus) {
        frame.versus = (FrameSide){second->sampler, picture->names.sides[1], second->selection};
        frame.versus.path = answers_side_path(app, 1);
    }
    for (size_t i = 0; i < settings->view_count; i++) {
        if (!shows(picture, i))
            continue;
        if (i == app->current_view) {
            frame.mark_current = true;
            frame.current = frame.view_count;
        }
        picture->views[frame.view_count] = settings->views[i];
        picture->positions[frame.view_count++] = i;
    }
    frame.mark_current &= frame.view_count > 1 && !settings->full_screen;
    picture->frame = frame;
}

static void paint_message(const PictureArea *picture, Canvas *canvas, const char *words) {
    const Skin *skin = &picture->app->skin;
    TextStyle style = skin_text(skin, skin->theme.faint_text);
    style.align = ALIGN_CENTRE;
    style.most_width = canvas->width * 0.8;
    canvas_clear(canvas, skin->theme.background);
    typeface_draw_wrapped(skin->typeface, canvas,
                          (Point){canvas->width / 2.0, canvas->height / 2.0}, &style, words);
}

static void paint_band(const PictureArea *picture, Canvas *canvas) {
    Box box = composer_view_box(picture->composer, picture->grabbed_view);
    box.x = LESSER(picture->band_from, picture->band_to);
    box.width = abs(picture->band_to - picture->band_from);
    canvas_fill_box(canvas, box, scheme_theme(picture->frame.scheme)->accent, 0.25);
}

/* In the middle of the gap, wherever the drag has taken that. */
static Box divider_line(const PictureArea *picture, int thickness) {
    const Arranging *state = &picture->arranging;
    Box before = composer_tile_box(picture->composer, state->side, state->divider.before);
    Box gap = state->divider.gap;
    if (state->divider.vertical)
        return (Box){before.x + before.width + (gap.width - thickness) / 2, before.y, thickness,
                     before.height};
    return (Box){gap.x, before.y + before.height + (gap.height - thickness) / 2, gap.width,
                 thickness};
}

static void paint_handle(const PictureArea *picture, Canvas *canvas) {
    const Arranging *state = &picture->arranging;
    Rgb accent = scheme_theme(picture->frame.scheme)->accent;
    int thickness = skin_pixels(&picture->app->skin, 2);
    if (state->count != picture->frame.view_count)
        return;
    if (state->handle == HANDLE_DIVIDER)
        canvas_fill_box(canvas, divider_line(picture, thickness), accent, 1);
    if (state->handle == HANDLE_TITLE && state->held && state->target != state->view) {
        Box target = composer_tile_box(picture->composer, state->side, state->target);
        canvas_fill_box(canvas, target, accent, 0.2);
        canvas_outline_box(canvas, target, thickness, accent, 1);
    }
}

/* Paints the dragged view with its old camera, which needs no new layout, and shifts its pixels. */
static bool paint_shifted(PictureArea *picture, Canvas *canvas, Error *error) {
    Camera *camera = &picture->views[picture->grabbed_view].camera;
    Camera wanted = *camera, held = picture->held_camera;
    *camera = held;
    bool painted = composer_paint(picture->composer, &picture->frame, canvas, error);
    *camera = wanted;
    Canvas view = canvas_part(canvas, composer_view_box(picture->composer, picture->grabbed_view));
    canvas_slide(&view, (int)lround((held.x - wanted.x) * held.zoom * view.width),
                 (int)lround((held.y - wanted.y) * held.zoom * view.height),
                 scheme_theme(picture->frame.scheme)->background);
    return painted;
}

static bool paint_frame(PictureArea *picture, Canvas *canvas, Error *error) {
    if (picture->sliding && picture->grabbed_view < picture->frame.view_count)
        return paint_shifted(picture, canvas, error);
    Nanos start = wall_clock_now();
    bool painted = composer_paint(picture->composer, &picture->frame, canvas, error);
    if (picture->camera_moved)
        picture->slow_camera = wall_clock_now() - start > SLOW_NANOS;
    picture->camera_moved = false;
    return painted;
}

void picture_paint(void *context, Canvas *canvas) {
    PictureArea *picture = context;
    App *app = picture->app;
    picture->painted = false;
    if (!app->replay) {
        paint_message(picture, canvas,
                      app_is_busy(app) ? "Opening…"
                      : app->follower  ? follower_status(app)
                                       : "Open a trace with File › Open (Ctrl+O).");
        return;
    }
    Error error = {ERROR_NONE, ""};
    compose_frame(picture, canvas);
    const char *words = pairs_job_placeholder(app, picture->views, picture->frame.view_count);
    if (words) {
        paint_message(picture, canvas, words);
        return;
    }
    picture->painted = picture->frame.view_count > 0 &&
                       (picture->composer || (picture->composer = composer_new(&error))) &&
                       paint_frame(picture, canvas, &error);
    if (!picture->painted)
        paint_message(picture, canvas, error.text);
    else if (picture->grabbed && app->picking && picture->grabbed_view < picture->frame.view_count)
        paint_band(picture, canvas);
    else
        paint_handle(picture, canvas);
    if (!picture->only)
        picture_paint_notice(picture->app, canvas);
    picture->paint_count++;
    app_changed(app, CHANGED_WINDOWS);
}

bool picture_is_ready(const PictureArea *picture) {
    const App *app = picture->app;
    if (!picture->painted || app->pending & CHANGED_TRACE ||
        picture->frame.scheme != app->settings->scheme)
        return false;
    for (size_t i = 0; i < picture->frame.view_count; i++)
        if (picture->positions[i] >= app->settings->view_count ||
            app->settings->views[picture->positions[i]].kind != picture->views[i].kind)
            return false;
    return true;
}

void picture_set_camera(PictureArea *picture, size_t view, Camera camera) {
    if (!(picture->views[view].kind->uses & VIEW_USES_CAMERA))
        return;
    /* Update the frame's copy too, so that several moves between two frames add up. */
    picture->views[view].camera = camera;
    picture->camera_moved = true;
    picture->app->settings->views[picture->positions[view]].camera = camera;
    app_changed(picture->app, CHANGED_VIEWS);
}

PictureArea *picture_of_current(const App *app, size_t *view) {
    for (PictureArea *picture = app->pictures; picture; picture = picture->next)
        for (*view = 0; picture_is_ready(picture) && *view < picture->frame.view_count; ++*view)
            if (picture->positions[*view] == app->current_view)
                return picture;
    return NULL;
}
