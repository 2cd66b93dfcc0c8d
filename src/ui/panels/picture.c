#include "ui/panels/picture.h"

#include "base/minmax.h"
#include "ui/answers.h"
#include "ui/live.h"
#include "ui/panels/picture_parts.h"
#include "ui/parts.h"
#include "ui/viewing.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { PLAIN_HEIGHT = 800 }; /* of a frame whose text is of the normal size */

#define SLOW_NANOS (NANOS_PER_SECOND / 15)

static bool shows(const PictureArea *picture, size_t position) {
    return picture->only ? *picture->only == position
                         : !picture->app->settings->views[position].detached;
}

/* A frame's text grows with its size. On a dense screen, this makes up what that falls short by. */
static double density_boost(const Look *look, const Canvas *canvas) {
    double growth = GREATER((double)canvas->height / PLAIN_HEIGHT, 1);
    return GREATER(look->density / growth, 1);
}

static void compose_frame(PictureArea *picture, const Canvas *canvas) {
    const App *app = picture->app;
    const Settings *settings = app->settings;
    Cardinal most = (Cardinal)settings->view_count;
    picture->views = (void *)XtRealloc((char *)picture->views, most * (Cardinal)sizeof(ViewSpec));
    picture->positions =
        (void *)XtRealloc((char *)picture->positions, most * (Cardinal)sizeof(size_t));
    Frame frame = {.sampler = app->sampler,
                   .title = app->replay->title,
                   .views = picture->views,
                   .scheme = settings->scheme,
                   .text_scale = settings->text_scale * density_boost(&app->look, canvas),
                   .range = app->sequencer.range,
                   .window = app_timing(app).window,
                   .selection = app->selection,
                   .path = answers_path(app)};
    const SecondSide *second = &app->second;
    if (second->versus) {
        frame.title = second->versus->titles[0];
        frame.versus = (FrameSide){second->sampler, second->versus->titles[1], second->selection};
        if (frame.path && second->has_waits)
            frame.versus.path = &second->waits.path;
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
    frame.mark_current &= frame.view_count > 1;
    picture->frame = frame;
}

static void paint_words(const PictureArea *picture, Canvas *canvas, const char *words) {
    const Look *look = &picture->app->look;
    TextStyle style = look_text(look, look->theme.faint_text);
    style.align = ALIGN_CENTRE;
    style.most_width = canvas->width * 0.8;
    canvas_clear(canvas, look->theme.background);
    typeface_draw_wrapped(look->typeface, canvas,
                          (Point){canvas->width / 2.0, canvas->height / 2.0}, &style, words);
}

static void paint_band(const PictureArea *picture, Canvas *canvas) {
    Box box = composer_view_box(picture->composer, picture->gripped_view);
    box.x = LESSER(picture->band_from, picture->band_to);
    box.width = abs(picture->band_to - picture->band_from);
    canvas_fill_box(canvas, box, scheme_theme(picture->frame.scheme)->accent, 0.25);
}

/* Paints the gripped view as it was, which needs no new layout, and moves its pixels. */
static bool paint_slid(PictureArea *picture, Canvas *canvas, Error *error) {
    Camera *camera = &picture->views[picture->gripped_view].camera;
    Camera wanted = *camera, held = picture->held_camera;
    *camera = held;
    bool painted = composer_paint(picture->composer, &picture->frame, canvas, error);
    *camera = wanted;
    Canvas view = canvas_part(canvas, composer_view_box(picture->composer, picture->gripped_view));
    canvas_slide(&view, (int)lround((held.x - wanted.x) * held.zoom * view.width),
                 (int)lround((held.y - wanted.y) * held.zoom * view.height),
                 scheme_theme(picture->frame.scheme)->background);
    return painted;
}

static bool paint_frame(PictureArea *picture, Canvas *canvas, Error *error) {
    if (picture->sliding && picture->gripped_view < picture->frame.view_count)
        return paint_slid(picture, canvas, error);
    Nanos start = wall_clock_now();
    bool painted = composer_paint(picture->composer, &picture->frame, canvas, error);
    if (picture->camera_moved)
        picture->slow_camera = wall_clock_now() - start > SLOW_NANOS;
    picture->camera_moved = false;
    return painted;
}

static void paint(void *context, Canvas *canvas) {
    PictureArea *picture = context;
    App *app = picture->app;
    picture->painted = false;
    if (!app->replay) {
        paint_words(picture, canvas,
                    worker_progress(app->worker).title ? "Opening…"
                    : app->following                   ? live_words(app)
                                     : "Open a trace with File › Open (Ctrl+O).");
        return;
    }
    Error error = {ERROR_NONE, ""};
    compose_frame(picture, canvas);
    const char *words = pairs_job_words(app, picture->views, picture->frame.view_count);
    if (words) {
        paint_words(picture, canvas, words);
        return;
    }
    picture->painted = picture->frame.view_count > 0 &&
                       (picture->composer || (picture->composer = composer_new(&error))) &&
                       paint_frame(picture, canvas, &error);
    if (!picture->painted)
        paint_words(picture, canvas, error.text);
    else if (picture->gripped && app->picking && picture->gripped_view < picture->frame.view_count)
        paint_band(picture, canvas);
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
    /* The frame's copy too, so that several moves between two paintings add up. */
    picture->views[view].camera = camera;
    picture->camera_moved = true;
    picture->app->settings->views[picture->positions[view]].camera = camera;
    app_changed(picture->app, CHANGED_VIEWS);
}

static void on_change(void *context, unsigned changes) {
    PictureArea *picture = context;
    if (picture->app->replay && !(changes & CHANGED_PICTURE))
        return;
    surface_redraw(picture->surface);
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
}

Widget picture_new(Widget parent, const size_t *only, int width, int height) {
    App *app = app_of(parent);
    PictureArea *picture = XtNew(PictureArea);
    *picture = (PictureArea){.app = app, .next = app->pictures, .only = only};
    app->pictures = picture;
    picture->surface = surface_new(parent, "picture", width, height,
                                   (SurfaceClient){paint, picture_point, picture});
    Widget widget = surface_widget(picture->surface);
    XtVaSetValues(widget, XmNtraversalOn, True, NULL);
    widget_adopt(widget, picture, release);
    app_watch(widget, CHANGED_PICTURE | CHANGED_JOB, on_change, picture);
    return widget;
}

/* Which picture shows a view of the settings, and as which of its own. */
static PictureArea *find_view(const App *app, size_t position, size_t *view) {
    for (PictureArea *picture = app->pictures; picture; picture = picture->next)
        for (*view = 0; picture_is_ready(picture) && *view < picture->frame.view_count; ++*view)
            if (picture->positions[*view] == position)
                return picture;
    return NULL;
}

void pictures_zoom(App *app, size_t view, double factor) {
    PictureArea *picture = find_view(app, view, &view);
    if (picture)
        picture_set_camera(picture, view,
                           composer_closed_in(picture->composer, &picture->frame, view, factor));
}

void pictures_pan(App *app, size_t view, double across, double down) {
    PictureArea *picture = find_view(app, view, &view);
    if (!picture)
        return;
    Box box = composer_view_box(picture->composer, view);
    picture_set_camera(picture, view,
                       composer_panned(picture->composer, &picture->frame, view,
                                       (int)(across * box.width), (int)(down * box.height)));
}

void pictures_centre(App *app, size_t view, NodeId node) {
    PictureArea *picture = find_view(app, view, &view);
    if (picture)
        picture_set_camera(picture, view,
                           composer_centred(picture->composer, &picture->frame, view, node));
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
    }
}
