#include "ui/controllers/views.h"

#include "base/minmax.h"
#include "compose/tiling.h"
#include "ui/sides.h"
#include "views/table.h"

#define TEXT_STEP 0.25

static size_t count_tiled(const Settings *settings) {
    size_t count = 0;
    for (size_t i = 0; i < settings->view_count; i++)
        count += !settings->views[i].detached;
    return count;
}

void views_normalize(App *app) {
    Settings *settings = app->settings;
    if (count_tiled(settings) == 0)
        settings->views[0].detached = false;
    app->maximized = false;
    app->current_view = LESSER(app->current_view, settings->view_count - 1);
    app_changed(app, CHANGED_VIEWS);
}

void views_set_kind(App *app, int kind) {
    ViewSpec *view = app_view(app);
    view->kind = view_kind_at((size_t)kind);
    view->automatic = false;
    view->camera = view_spec_default(view->kind).camera;
    app_changed(app, CHANGED_VIEWS);
}

static bool add(App *app, ViewSpec view) {
    Error error;
    if (!settings_add_view(app->settings, view, &error)) {
        app_show_error(app, "Cannot add a view", &error);
        return false;
    }
    app->maximized = false;
    views_make_current(app, app->settings->view_count - 1);
    return true;
}

void views_add(App *app, int kind) {
    add(app, view_spec_default(view_kind_at((size_t)kind)));
}

void views_duplicate(App *app) {
    ViewSpec view = *app_view(app);
    view.detached = false;
    add(app, view);
}

bool views_show_waits(const App *app) {
    return views_need_waits(app->settings->views, app->settings->view_count);
}

void views_toggle_waits(App *app) {
    Error ignored; /* the name is one of the table's */
    Settings *settings = app->settings;
    if (!views_show_waits(app)) {
        add(app, view_spec_default(view_kind_find(span_of("waits"), &ignored)));
        return;
    }
    for (size_t i = settings->view_count; i-- > 0;)
        if (views_need_waits(&settings->views[i], 1) && settings->view_count > 1)
            settings_remove_view(settings, i);
        else if (views_need_waits(&settings->views[i], 1))
            settings->views[i] = view_spec_automatic();
    views_follow_network(settings->views, settings->view_count, &app_model(app)->placement);
    views_normalize(app);
}

bool views_has_several(const App *app) {
    return app->settings->view_count > 1;
}

void views_make_current(App *app, size_t view) {
    if (view != app->current_view)
        app_changed(app, CHANGED_VIEWS);
    app->current_view = view;
    if (!app_view(app)->detached)
        app->maximized_view = view;
}

void views_cycle(App *app, int direction) {
    views_make_current(app, ring_step(app->current_view, direction, app->settings->view_count));
}

void views_toggle_detached(App *app) {
    /* The main window's last view stays there, and a copy leaves. */
    if (!app_view(app)->detached && count_tiled(app->settings) == 1 && !add(app, *app_view(app)))
        return;
    app_view(app)->detached = !app_view(app)->detached;
    app->maximized = false;
    app_changed(app, CHANGED_VIEWS);
}

bool views_can_maximize(const App *app) {
    return !app_view(app)->detached && count_tiled(app->settings) > 1;
}

void views_toggle_maximized(App *app) {
    app->maximized = !app->maximized;
    app->maximized_view = app->current_view;
    app_notice(app, "%s", app->maximized ? "Press X to see all views again" : "");
    app_changed(app, CHANGED_VIEWS);
}

bool views_is_tiled(const App *app, size_t view) {
    return app->maximized ? view == app->maximized_view : !app->settings->views[view].detached;
}

void views_keep_shown(const App *app, Settings *settings) {
    if (app->maximized) {
        settings->views[0] = app->settings->views[app->maximized_view];
        settings->view_count = 1;
    }
}

/* The views of the main window, as a list of their own. */
typedef struct {
    ViewSpec *views;
    size_t *positions;
    size_t count;
} TiledViews;

static TiledViews tiled_views(const Settings *settings) {
    Cardinal most = (Cardinal)settings->view_count;
    TiledViews tiled = {(void *)XtCalloc(most, sizeof(ViewSpec)),
                        (void *)XtCalloc(most, sizeof(size_t))};
    for (size_t i = 0; i < most; i++) {
        if (!settings->views[i].detached) {
            tiled.views[tiled.count] = settings->views[i];
            tiled.positions[tiled.count++] = i;
        }
    }
    return tiled;
}

static size_t tiled_find(const TiledViews *tiled, size_t view) {
    size_t found = 0;
    while (found + 1 < tiled->count && tiled->positions[found] != view)
        found++;
    return found;
}

static void tiled_free(TiledViews *tiled) {
    XtFree((char *)tiled->views);
    XtFree((char *)tiled->positions);
}

void views_move(App *app, size_t from, size_t to) {
    TiledViews tiled = tiled_views(app->settings);
    size_t moved = tiling_move_view(tiled.views, tiled.count, tiled_find(&tiled, from),
                                    tiled_find(&tiled, to));
    for (size_t i = 0; i < tiled.count; i++)
        app->settings->views[tiled.positions[i]] = tiled.views[i];
    app->current_view = tiled.positions[moved];
    tiled_free(&tiled);
    app_changed(app, CHANGED_VIEWS);
}

static size_t neighbor(const App *app, int direction) {
    if (app->maximized || app_view(app)->detached)
        return app->current_view;
    TiledViews tiled = tiled_views(app->settings);
    size_t own = tiled_find(&tiled, app->current_view);
    size_t found = tiled.positions[tiling_neighbor(tiled.views, tiled.count, own, direction)];
    tiled_free(&tiled);
    return found;
}

bool views_can_move_back(const App *app) {
    return neighbor(app, -1) != app->current_view;
}

bool views_can_move_on(const App *app) {
    return neighbor(app, 1) != app->current_view;
}

void views_move_current(App *app, int direction) {
    views_move(app, app->current_view, neighbor(app, direction));
}

void views_reset_sizes(App *app) {
    for (size_t i = 0; i < app->settings->view_count; i++)
        app->settings->views[i].tile_width = app->settings->views[i].tile_height = 1;
    app_changed(app, CHANGED_VIEWS);
}

void views_reset_dividers(App *app) {
    views_reset_sizes(app);
    app->sizes.panel = app->sizes.answers = app->sizes.log = 0;
    app_changed(app, CHANGED_LAYOUT);
}

void views_resize_text(App *app, int direction) {
    double scale = direction ? app->settings->text_scale + direction * TEXT_STEP : 1;
    app->settings->text_scale = CLAMPED(scale, 0.5, 3);
    app->sizes.text_percent = (int)(100 * app->settings->text_scale + 0.5);
    app_changed(app, CHANGED_LAYOUT | CHANGED_VIEWS);
}

void views_toggle_panel(App *app) {
    app->show_panel = !app->show_panel;
    app_changed(app, CHANGED_LAYOUT);
}

void views_toggle_log(App *app) {
    app->show_log = !app->show_log;
    app_changed(app, CHANGED_LAYOUT);
}

static bool replace_channel_parameter(App *app, ParameterId from, ParameterId to) {
    bool replaced = false;
    for (size_t i = 0; i < app->settings->view_count; i++) {
        ViewSpec *view = &app->settings->views[i];
        if (view->channel == to)
            return false; /* the user chose it, so it could not be undone safely later */
        replaced |= view->channel == from;
    }
    for (size_t i = 0; i < app->settings->view_count; i++)
        if (app->settings->views[i].channel == from)
            app->settings->views[i].channel = to;
    app_changed(app, CHANGED_VIEWS);
    return replaced;
}

/* Whether the selected channel has a jam that is too young to show in its load. */
static bool load_hides_jam(const App *app, AppSide side) {
    Error ignored; /* drawing this moment reports it */
    if (side.selection->kind != TARGET_CHANNEL ||
        !sampler_seek(side.sampler, app->sequencer.time, app_timing(app).window, &ignored))
        return false;
    double now = sampler_value(side.sampler, PARAM_CHANNEL_MESSAGES, side.selection->channel).real;
    return sampler_value(side.sampler, PARAM_CHANNEL_LOAD, side.selection->channel).real < now / 2;
}

const char *views_reveal_jam(App *app) {
    bool was_counting = app->counting;
    for (size_t i = 0; i < side_count(app) && !app->counting; i++)
        if (load_hides_jam(app, side_get(app, i)))
            app->counting =
                replace_channel_parameter(app, PARAM_CHANNEL_LOAD, PARAM_CHANNEL_MESSAGES);
    return app->counting && !was_counting ? "Showing messages in flight until play goes on" : NULL;
}

void views_return_to_load(App *app) {
    if (app->counting)
        replace_channel_parameter(app, PARAM_CHANNEL_MESSAGES, PARAM_CHANNEL_LOAD);
    app->counting = false;
}
