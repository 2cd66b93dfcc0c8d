#include "ui/viewing.h"

#include "base/minmax.h"
#include "ui/panels/picture.h"
#include "ui/parts.h"
#include "ui/playing.h"

#include <math.h>

#define ZOOM_STEP 1.5
#define TEXT_STEP 0.25

static size_t count_tiled(const Settings *settings) {
    size_t count = 0;
    for (size_t i = 0; i < settings->view_count; i++)
        count += !settings->views[i].detached;
    return count;
}

void viewing_settle(App *app) {
    Settings *settings = app->settings;
    if (count_tiled(settings) == 0)
        settings->views[0].detached = false;
    app->current_view = LESSER(app->current_view, settings->view_count - 1);
    app_changed(app, CHANGED_VIEWS);
}

void viewing_set_kind(App *app, int kind) {
    ViewSpec *view = app_view(app);
    view->kind = view_kind_at((size_t)kind);
    view->camera = view_spec_default(view->kind).camera;
    app_changed(app, CHANGED_VIEWS);
}

static bool add(App *app, ViewSpec view) {
    Error error;
    if (!settings_add_view(app->settings, view, &error)) {
        app_complain(app, "Cannot add a view", &error);
        return false;
    }
    viewing_make_current(app, app->settings->view_count - 1);
    return true;
}

void viewing_add(App *app, int kind) {
    add(app, view_spec_default(view_kind_at((size_t)kind)));
}

void viewing_duplicate(App *app) {
    ViewSpec view = *app_view(app);
    view.detached = false;
    add(app, view);
}

bool viewing_has_several(const App *app) {
    return app->settings->view_count > 1;
}

void viewing_make_current(App *app, size_t view) {
    if (view != app->current_view)
        app_changed(app, CHANGED_VIEWS);
    app->current_view = view;
}

void viewing_cycle(App *app, int direction) {
    viewing_make_current(app, ring_step(app->current_view, direction, app->settings->view_count));
}

void viewing_close(App *app, size_t view) {
    if (!viewing_has_several(app))
        return;
    settings_remove_view(app->settings, view);
    detached_forget_view(app, view);
    app->current_view -= app->current_view > view;
    viewing_settle(app);
}

void viewing_close_current(App *app) {
    viewing_close(app, app->current_view);
}

void viewing_toggle_detached(App *app) {
    /* The main window's last view stays there, and a copy leaves. */
    if (!app_view(app)->detached && count_tiled(app->settings) == 1 && !add(app, *app_view(app)))
        return;
    app_view(app)->detached = !app_view(app)->detached;
    app_changed(app, CHANGED_VIEWS);
}

void viewing_zoom(App *app, int direction) {
    double factor = pow(ZOOM_STEP, direction);
    TimeRange range = app->sequencer.range;
    if (app_view(app)->kind->uses & VIEW_USES_TIME_AXIS)
        playing_zoom_range(app, factor, CLAMPED(app->sequencer.time, range.from, range.to));
    else
        pictures_zoom(app, app->current_view, factor);
}

void viewing_pan_across(App *app, int direction) {
    pictures_pan(app, app->current_view, -direction / 8.0, 0);
}

void viewing_pan_down(App *app, int direction) {
    pictures_pan(app, app->current_view, 0, -direction / 8.0);
}

void viewing_fit(App *app) {
    ViewSpec *view = app_view(app);
    view->camera = view_spec_default(view->kind).camera;
    if (view->kind->uses & VIEW_USES_TIME_AXIS)
        playing_whole_range(app);
    app_changed(app, CHANGED_VIEWS);
}

void viewing_resize_text(App *app, int direction) {
    double scale = direction ? app->settings->text_scale + direction * TEXT_STEP : 1;
    app->settings->text_scale = CLAMPED(scale, 0.5, 3);
    app_changed(app, CHANGED_LAYOUT | CHANGED_VIEWS);
}

void viewing_toggle_panel(App *app) {
    app->show_panel = !app->show_panel;
    app_changed(app, CHANGED_LAYOUT);
}

void viewing_toggle_log(App *app) {
    app->show_log = !app->show_log;
    app_changed(app, CHANGED_LAYOUT);
}

static bool replace_channel_parameter(App *app, ParameterId from, ParameterId to) {
    bool replaced = false;
    for (size_t i = 0; i < app->settings->view_count; i++) {
        ViewSpec *view = &app->settings->views[i];
        if (view->channel == to)
            return false; /* the user's own choice, which could not be told from ours later */
        replaced |= view->channel == from;
    }
    for (size_t i = 0; i < app->settings->view_count; i++)
        if (app->settings->views[i].channel == from)
            app->settings->views[i].channel = to;
    app_changed(app, CHANGED_VIEWS);
    return replaced;
}

void viewing_reveal_jam(App *app) {
    Sampler *sampler = app->sampler;
    Error ignored; /* drawing this moment reports it */
    if (app->counting || app->selection.kind != TARGET_CHANNEL ||
        !sampler_seek(sampler, app->sequencer.time, app_timing(app).window, &ignored))
        return;
    double now = sampler_value(sampler, PARAM_CHANNEL_MESSAGES, app->selection.channel).real;
    if (sampler_value(sampler, PARAM_CHANNEL_LOAD, app->selection.channel).real < now / 2)
        app->counting = replace_channel_parameter(app, PARAM_CHANNEL_LOAD, PARAM_CHANNEL_MESSAGES);
}

void viewing_return_to_load(App *app) {
    if (app->counting)
        replace_channel_parameter(app, PARAM_CHANNEL_MESSAGES, PARAM_CHANNEL_LOAD);
    app->counting = false;
}
