#include "ui/app.h"

#include "analysis/compare/compare.h"
#include "ui/widgets/dialog.h"

#include <X11/Xutil.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { NOTICE_MILLISECONDS = 6000 };

static XContext app_context(void) {
    return (XContext)XrmPermStringToQuark("Seecube.app");
}

void app_attach(App *app) {
    XSaveContext(XtDisplay(app->shell), None, app_context(), (XPointer)app);
}

void app_detach(App *app) {
    if (app->refresh_id)
        XtRemoveWorkProc(app->refresh_id);
    if (app->frame_timer)
        XtRemoveTimeOut(app->frame_timer);
    if (app->notice_timer)
        XtRemoveTimeOut(app->notice_timer);
    XtFree((char *)app->watchers);
    free(app->folder);
    free(app->talk_path);
    breakpoints_free(&app->breakpoints);
}

App *app_of(Widget widget) {
    XPointer found = NULL;
    XFindContext(XtDisplayOfObject(widget), None, app_context(), &found);
    return (App *)(void *)found;
}

const Index *app_index(const App *app) {
    return app->replay->indexed->index;
}

const Model *app_model(const App *app) {
    return &app->replay->indexed->model;
}

bool app_is_busy(const App *app) {
    return worker_progress(app->worker).title;
}

bool app_trace_grows(const App *app) {
    return app->replay && trace_info(app->replay->trace)->growing;
}

Timing app_timing(const App *app) {
    return timing_of(app->settings, app_index(app), versus_index(app->second.versus));
}

ViewSpec *app_view(const App *app) {
    return &app->settings->views[app->current_view];
}

void app_notify_watchers(App *app) {
    unsigned changes = app->pending;
    app->pending = 0;
    app->refresh_id = 0;
    /* A watcher may add and remove watchers, which moves the array. */
    for (size_t i = 0; i < app->watcher_count; i++) {
        Watcher watcher = app->watchers[i];
        if (watcher.owner && watcher.changes & changes)
            watcher.notify(watcher.context, changes);
    }
}

void app_changed(App *app, unsigned changes) {
    app->pending |= changes;
    if (!app->refresh_id)
        app->refresh_id = XtAppAddWorkProc(app->toolkit, app->refresh, app);
}

static void forget_watchers(Widget owner, XtPointer context, XtPointer call) {
    (void)call;
    App *app = context;
    for (size_t i = 0; i < app->watcher_count; i++)
        if (app->watchers[i].owner == owner)
            app->watchers[i].owner = NULL;
}

void app_watch(Widget owner, unsigned changes, void (*notify)(void *context, unsigned changes),
               void *context) {
    App *app = app_of(owner);
    size_t slot = 0;
    while (slot < app->watcher_count && app->watchers[slot].owner)
        slot++;
    if (slot == app->watcher_count)
        app->watchers = (Watcher *)(void *)XtRealloc(
            (char *)app->watchers, (Cardinal)(++app->watcher_count * sizeof(Watcher)));
    app->watchers[slot] = (Watcher){owner, changes, notify, context};
    XtAddCallback(owner, XmNdestroyCallback, forget_watchers, app);
    notify(context, changes);
}

static void redraw(void *surface, unsigned changes) {
    (void)changes;
    surface_redraw(surface);
}

void app_redraw_on(Surface *surface, unsigned changes) {
    app_watch(surface_widget(surface), changes, redraw, surface);
}

void app_set_scheme(App *app, Scheme *scheme) {
    scheme_free(app->settings->scheme);
    app->settings->scheme = scheme;
    app_changed(app, CHANGED_COLORS);
}

void app_before_losing_colors(App *app, Handler proceed, void *context) {
    if (app->guard_colors)
        app->guard_colors(app, proceed, context);
    else
        proceed(context);
}

void app_select(App *app, size_t side, Target target) {
    bool shared = app->second.versus && target.kind != TARGET_MESSAGE &&
                  compare_same_network(app_index(app), versus_index(app->second.versus));
    app->selection = side == 0 || shared ? target : (Target){0};
    app->second.selection = side == 1 || shared ? target : (Target){0};
    app_changed(app, CHANGED_SELECTION);
}

static void on_notice_expired(XtPointer context, XtIntervalId *id) {
    (void)id;
    App *app = context;
    app->notice_timer = 0;
    app->notice[0] = '\0';
    app_changed(app, CHANGED_JOB);
}

void app_notice(App *app, const char *format, ...) {
    char text[sizeof app->notice];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    utf8_clean(span_of(text), app->notice, sizeof app->notice);
    if (app->notice_timer)
        XtRemoveTimeOut(app->notice_timer);
    app->notice_timer = XtAppAddTimeOut(app->toolkit, NOTICE_MILLISECONDS, on_notice_expired, app);
    app_changed(app, CHANGED_JOB);
}

void app_show_error(App *app, const char *title, const Error *error) {
    if (error->kind == ERROR_CANCELLED)
        app_notice(app, "Cancelled");
    else if (!app->quitting && !app->explain_error(app, error))
        dialog_message(app->shell, title, error->text);
}

static void quit(void *context) {
    App *app = context;
    app->quitting = true;
}

static void quit_keeping_colors(App *app) {
    if (app->keep_colors && app->keep_colors(app))
        quit(app);
    else
        app_before_losing_colors(app, quit, app);
}

static bool quit_despite_job(void *context, Error *error) {
    (void)error;
    quit_keeping_colors(context);
    return true;
}

static bool quit_despite_scenes(void *context, Error *error) {
    (void)error;
    App *app = context;
    app->scenes_unsaved = false;
    app_quit(app);
    app->scenes_unsaved = true; /* the session keeps them, and asks again */
    return true;
}

void app_quit(App *app) {
    static const char scenes_title[] = "Quit without saving the scenes?";
    if (app->scenes_unsaved) {
        if (strcmp(dialog_newest_title(), scenes_title) != 0)
            dialog_confirm(app->shell, scenes_title,
                           "The scenes have changed. File › Save settings keeps them.", "Quit",
                           quit_despite_scenes, app);
        return;
    }
    static const char title[] = "Quit before it is written?";
    JobProgress job = worker_progress(app->worker);
    if (!job.saves) {
        quit_keeping_colors(app);
    } else if (strcmp(dialog_newest_title(), title) != 0) {
        char text[128] = "";
        text_append(text, sizeof text, "%s is still under way. If you quit now, nothing is saved.",
                    job.title);
        dialog_confirm(app->shell, title, text, "Quit", quit_despite_job, app);
    }
}
