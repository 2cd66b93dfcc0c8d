#include "ui/app.h"

#include "base/minmax.h"
#include "inspect/inspect.h"
#include "ui/comparing.h"
#include "ui/dialogs/lost_file.h"
#include "ui/live.h"
#include "ui/playing.h"
#include "ui/stopping.h"
#include "ui/viewing.h"
#include "ui/widgets/dialog.h"

#include <X11/Xutil.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { FRAME_NANOS = 16666667, NANOS_PER_MILLISECOND = 1000000, NOTICE_MILLISECONDS = 6000 };

static XContext app_context(void) {
    return (XContext)XrmPermStringToQuark("Seecube.app");
}

void app_attach(App *app) {
    XSaveContext(XtDisplay(app->shell), None, app_context(), (XPointer)app);
}

void app_detach(App *app) {
    if (app->refresh)
        XtRemoveWorkProc(app->refresh);
    if (app->frame_timer)
        XtRemoveTimeOut(app->frame_timer);
    if (app->notice_timer)
        XtRemoveTimeOut(app->notice_timer);
    XtFree((char *)app->watchers);
    free(app->folder);
    breakpoints_free(&app->breakpoints);
}

App *app_of(Widget widget) {
    XPointer found = NULL;
    XFindContext(XtDisplayOfObject(widget), None, app_context(), &found);
    return (App *)(void *)found;
}

const Index *app_index(const App *app) {
    return app->replay->interpretation->index;
}

const Model *app_model(const App *app) {
    return &app->replay->interpretation->model;
}

Timing app_timing(const App *app) {
    return timing_of(app->settings, app_index(app), versus_index(app->second.versus));
}

ViewSpec *app_view(const App *app) {
    return &app->settings->views[app->current_view];
}

static void on_frame(XtPointer context, XtIntervalId *id) {
    (void)id;
    App *app = context;
    app->frame_timer = 0;
    if (!app->sequencer.playing)
        return;
    stopping_tick(app);
    app_changed(app, CHANGED_TIME | (app->sequencer.playing ? 0 : CHANGED_PLAY));
}

/* The timer is set only after a frame is shown, so slow frames cannot pile up or shut out input. */
static void schedule_frame(App *app) {
    if (!app->sequencer.playing || app->frame_timer)
        return;
    Nanos now = app->sequencer.clock.now(app->sequencer.clock.context);
    app->next_frame = CLAMPED(app->next_frame + FRAME_NANOS, now, now + FRAME_NANOS);
    unsigned long wait = (unsigned long)((app->next_frame - now) / NANOS_PER_MILLISECOND);
    app->frame_timer = XtAppAddTimeOut(app->toolkit, wait, on_frame, app);
}

static void move_sampler(App *app) {
    Nanos window = app_timing(app).window;
    if (app->sequencer.playing)
        window = sequencer_window(&app->sequencer, window);
    window = GREATER(window, live_stride(app));
    Error error;
    if (sampler_seek(app->sampler, app->sequencer.time, window, &error) &&
        (!app->second.sampler ||
         sampler_seek(app->second.sampler, app->sequencer.time, window, &error)))
        return;
    playing_pause(app);
    if (!*dialog_newest_title())
        app_complain(app, "Cannot show this moment", &error);
}

static Boolean refresh(XtPointer context) {
    App *app = context;
    lost_file_check(app);
    if (app->replay && app->pending & (CHANGED_TRACE | CHANGED_TIME | CHANGED_PLAY))
        move_sampler(app);
    unsigned changes = app->pending;
    app->pending = 0;
    app->refresh = 0;
    /* A watcher may add and remove watchers, which moves the array. */
    for (size_t i = 0; i < app->watcher_count; i++) {
        Watcher watcher = app->watchers[i];
        if (watcher.owner && watcher.changes & changes)
            watcher.notify(watcher.context, changes);
    }
    schedule_frame(app);
    return True;
}

void app_changed(App *app, unsigned changes) {
    app->pending |= changes;
    if (!app->refresh)
        app->refresh = XtAppAddWorkProc(app->toolkit, refresh, app);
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

void app_set_scheme(App *app, Scheme *scheme) {
    scheme_free(app->settings->scheme);
    app->settings->scheme = scheme;
    app_changed(app, CHANGED_COLORS);
}

void app_before_losing_colors(App *app, Handler go_on, void *context) {
    if (app->guard_colors)
        app->guard_colors(app, go_on, context);
    else
        go_on(context);
}

void app_select(App *app, Target target) {
    comparing_select(app, 0, target);
}

void app_follow_row(void *context, const SheetRow *row) {
    App *app = context;
    Target target = row->target;
    Error error;
    if (app->pending & CHANGED_TRACE) /* the row is of the trace before */
        return;
    if (row->message != MESSAGE_NONE &&
        !inspect_find_message(app_index(app), row->message, &target, &error))
        app_complain(app, "Cannot read the message", &error);
    if (target.kind != TARGET_NONE)
        app_select(app, target);
    if (row->time != NANOS_NEVER) {
        playing_pause(app);
        playing_seek(app, row->time);
        viewing_reveal_jam(app);
    }
}

static void on_notice_stale(XtPointer context, XtIntervalId *id) {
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
    app->notice_timer = XtAppAddTimeOut(app->toolkit, NOTICE_MILLISECONDS, on_notice_stale, app);
    app_changed(app, CHANGED_JOB);
}

void app_complain(App *app, const char *title, const Error *error) {
    if (error->kind == ERROR_CANCELLED)
        app_notice(app, "Cancelled");
    else if (!app->quitting && !lost_file_explains(app, error))
        dialog_tell(app->shell, title, error->text);
}

static void quit(void *context) {
    App *app = context;
    app->quitting = true;
}

static bool quit_despite_job(void *context, Error *error) {
    (void)error;
    app_before_losing_colors(context, quit, context);
    return true;
}

void app_quit(App *app) {
    static const char title[] = "Quit before it is written?";
    JobProgress job = worker_progress(app->worker);
    if (!job.saves) {
        app_before_losing_colors(app, quit, app);
    } else if (strcmp(dialog_newest_title(), title) != 0) {
        char text[128] = "";
        text_append(text, sizeof text, "%s is still under way. If you quit now, nothing is saved.",
                    job.title);
        dialog_ask(app->shell, title, text, "Quit", quit_despite_job, app);
    }
}
