/* Resumes the last session, and keeps it, the recent traces and the window's sizes up to date. */
#include "ui/main_window/main_window.h"

#include "base/minmax.h"
#include "session/recent.h"
#include "settings/selection.h"
#include "ui/color_editor/editor.h"
#include "ui/controllers/answers.h"
#include "ui/controllers/loader.h"
#include "ui/controllers/recent_files.h"
#include "ui/controllers/stops.h"
#include "ui/controllers/views.h"
#include "ui/examples.h"
#include "ui/sides.h"

#include <X11/Xatom.h>
#include <stdlib.h>
#include <string.h>

/* The state is stored this long after a change, so that it outlasts a kill or a logout. */
enum { STORE_MILLISECONDS = 1500 };

typedef struct Keeper {
    App *app;
    bool play;
    Settings plain; /* while a session is resumed: what the command line alone asks for */
    SessionDisplay display;
    enum { NOT_OPEN, RESUMING, OPEN_AS_EXAMPLE, OPEN } stage;
    char notice[256]; /* to show when the first trace has opened */
    uint64_t known_colors;
    XtIntervalId timer;
} Keeper;

static const char *given_option(const UiRequest *request, const char *key) {
    for (size_t i = 0; request->options && i < settings_key_count(); i++)
        if (strcmp(settings_key_at(i)->name, key) == 0)
            return request->options[i];
    return NULL;
}

static void swap_settings(Settings *one, Settings *other) {
    Settings swapped = *one;
    *one = *other;
    *other = swapped;
}

static bool apply_options(const UiRequest *request, Settings *settings) {
    Error ignored; /* they have been applied once already */
    for (size_t i = 0; i < settings_key_count(); i++)
        if (request->options[i] &&
            !settings_set(settings, settings_key_at(i)->name, request->options[i], &ignored))
            return false;
    return true;
}

static void take_session(Keeper *self, const UiRequest *request) {
    LastSession session;
    if (!session_load(&session))
        return;
    if (!apply_options(request, &session.settings)) {
        settings_free(&session.settings);
        return;
    }
    App *app = self->app;
    self->plain = session.settings;
    swap_settings(app->settings, &self->plain);
    self->stage = RESUMING;
    self->display = session.display;
    if (given_option(request, "view"))
        self->display.current_view = self->display.view_maximized = 0;
    app->show_panel = !session.display.panel_hidden;
    app->show_log = session.display.log_shown;
    app->scenes_unsaved = session.display.scenes_unsaved;
    if (session.missing[0])
        text_append(self->notice, sizeof self->notice, "Resumed without %.200s, which is gone",
                    session.missing);
}

void keeper_prepare(App *app, const UiRequest *request) {
    if (request->forgetful)
        return;
    Keeper *self = app->keeper = XtNew(Keeper);
    *self = (Keeper){.app = app, .play = request->play};
    app->sizes = window_sizes_load();
    if (!request->options)
        return;
    if (app->sizes.text_percent && !given_option(request, "text-scale"))
        app->settings->text_scale = CLAMPED(app->sizes.text_percent / 100.0, 0.5, 3);
    if (request->inputs.count == 0 && !request->follow)
        take_session(self, request);
}

void keeper_open_example(App *app, bool play) {
    /* Where the examples are not installed, the window opens empty. */
    Error error;
    char *example = examples_default(&error);
    if (app->keeper && example)
        app->keeper->stage = OPEN_AS_EXAMPLE;
    if (example)
        loader_start(app, (InputPaths){&(const char *){example}, 1}, play);
    free(example);
}

/* The example opens instead, with all that did not depend on the trace. */
static void give_up_session(App *app, const Error *error) {
    Keeper *self = app->keeper;
    Settings *settings = app->settings, *last = &self->plain;
    self->notice[0] = '\0';
    text_append(self->notice, sizeof self->notice, "Cannot resume: %s", error->text);
    swap_settings(settings, last);
    settings_take_talk(settings, last);
    Scheme *scheme = settings->scheme;
    settings->scheme = last->scheme;
    last->scheme = scheme;
    app->current_view = 0;
    app->description_is_local = false;
    views_normalize(app);
    stops_load(app);
    app_changed(app, CHANGED_ALL);
    keeper_open_example(app, self->play);
}

bool keeper_resume(App *app) {
    if (!app->keeper || app->keeper->stage != RESUMING)
        return false;
    const Settings *settings = app->settings;
    app->description_is_local = true;
    loader_try(app, (InputPaths){(const char *const *)settings->traces, settings->trace_count},
               app->keeper->play, give_up_session);
    return true;
}

static void show_as_before(const Keeper *self) {
    App *app = self->app;
    SessionDisplay display = self->display;
    if ((size_t)display.current_view < app->settings->view_count)
        views_make_current(app, (size_t)display.current_view);
    if (display.view_maximized && !app->maximized && views_can_maximize(app))
        views_toggle_maximized(app);
    if (display.answers_shown && display.answer < ANSWER_COUNT)
        answers_ask(app, (Question){.id = (AnswerId)display.answer});
}

static InputPaths open_inputs(const App *app) {
    return (InputPaths){(const char *const *)app->paths, app->path_count};
}

static void on_opened(Keeper *self) {
    App *app = self->app;
    Error ignored; /* a trace from a pipe is not listed, and a home may be read-only */
    if (self->stage == RESUMING)
        show_as_before(self);
    if (self->stage != OPEN_AS_EXAMPLE && !app_trace_grows(app))
        recent_add(open_inputs(app), app->settings, &ignored);
    if (self->notice[0])
        app_notice(app, "%s", self->notice);
    self->notice[0] = '\0';
    self->stage = OPEN;
}

static bool store_colors(App *app) {
    Error ignored;
    return unsaved_colors_store(color_editor_last_saved(app) ? app->settings->scheme : NULL,
                                &app->keeper->known_colors, &ignored);
}

static void store_session(const App *app) {
    if (!app->replay || app_trace_grows(app))
        return;
    Settings settings = *app->settings; /* a shallow copy, which is not freed */
    AppSide side = side_get(app, side_selected(app));
    SelectionText selection = selection_text(side.selection, side.index);
    settings.select = selection.text[0] ? selection.text : NULL;
    settings.full_screen = false;
    if (!app->untouched)
        settings.at = (TimeSpec){TIME_ABSOLUTE, app->sequencer.time};
    else if (app->fitted) /* so that it is fitted again */
        settings.window = settings.zoom_from = settings.zoom_to = (TimeSpec){0};
    if (color_editor_last_saved(app))
        settings.scheme = color_editor_last_saved(app);
    ShownPanels panels = {app->show_panel, app->show_log, app->show_answers};
    panels = app->settings->full_screen ? app->before_full_screen : panels;
    SessionDisplay display = {.current_view = (int)app->current_view,
                              .view_maximized = app->maximized,
                              .panel_hidden = !panels.side,
                              .log_shown = panels.log,
                              .answers_shown = panels.answers,
                              .answer = (int)answers_question(app).id,
                              .scenes_unsaved = app->scenes_unsaved};
    Error ignored;
    session_save(open_inputs(app), &settings, &display, &ignored);
}

static Atom atom_named(const App *app, const char *name) {
    return XInternAtom(app->skin.display, name, False);
}

/* A size that the window manager imposed is not the one to come back to. */
static void store_sizes(App *app) {
    WindowSizes *sizes = &app->sizes;
    if (!app->settings->full_screen && !main_window_has_state(app, "_NET_WM_STATE_FULLSCREEN")) {
        Dimension width = 0, height = 0;
        XtVaGetValues(app->shell, XmNwidth, &width, XmNheight, &height, NULL);
        sizes->maximized = main_window_has_state(app, "_NET_WM_STATE_MAXIMIZED_VERT") &&
                           main_window_has_state(app, "_NET_WM_STATE_MAXIMIZED_HORZ");
        sizes->width = sizes->maximized ? sizes->width : width;
        sizes->height = sizes->maximized ? sizes->height : height;
    }
    Error ignored;
    window_sizes_save(sizes, &ignored);
}

static void store_all(App *app) {
    store_colors(app);
    store_session(app);
    store_sizes(app);
}

static void on_timer(XtPointer context, XtIntervalId *id) {
    (void)id;
    Keeper *self = context;
    self->timer = 0;
    store_all(self->app);
}

static void store_soon(void *context) {
    Keeper *self = context;
    if (!self->timer && !self->app->quitting)
        self->timer = XtAppAddTimeOut(self->app->toolkit, STORE_MILLISECONDS, on_timer, self);
}

static void on_change(void *context, unsigned changes) {
    Keeper *self = context;
    const App *app = self->app;
    if (changes & CHANGED_OPENED && app->replay)
        on_opened(self);
    /* Play alone changes the time in every frame. It is stored when play stops. */
    if (!app->sequencer.playing ||
        changes & ~(unsigned)(CHANGED_TIME | CHANGED_WINDOWS | CHANGED_JOB))
        store_soon(self);
}

static void restore_colors(Keeper *self) {
    Scheme *edited = unsaved_colors_load(&self->known_colors);
    if (!edited)
        return;
    color_editor_resume(self->app, edited);
    if (!self->notice[0] && self->stage != RESUMING)
        text_append(self->notice, sizeof self->notice,
                    "These are your unsaved colours. The Colours menu saves or replaces them.");
}

static bool has_toolkit_option(const UiRequest *request, const char *option) {
    for (int i = 0; i < request->toolkit_count; i++)
        if (strcmp(request->toolkit_arguments[i], option) == 0)
            return true;
    return false;
}

void keeper_watch(App *app, const UiRequest *request) {
    Keeper *self = app->keeper;
    if (!self)
        return;
    app->keep_colors = store_colors;
    if (!given_option(request, "colors") && (request->options || !app->settings->scheme_is_chosen))
        restore_colors(self);
    if (app->sizes.maximized && !has_toolkit_option(request, "-geometry")) {
        const Atom states[] = {atom_named(app, "_NET_WM_STATE_MAXIMIZED_VERT"),
                               atom_named(app, "_NET_WM_STATE_MAXIMIZED_HORZ")};
        XChangeProperty(app->skin.display, XtWindow(app->shell), atom_named(app, "_NET_WM_STATE"),
                        XA_ATOM, 32, PropModeAppend, (const unsigned char *)states, 2);
    }
    widget_on_resize(app->shell, store_soon, self);
    app_watch(app->shell, CHANGED_PICTURE | CHANGED_PLAY | CHANGED_LAYOUT | CHANGED_OPENED,
              on_change, self);
}

void keeper_finish(App *app) {
    Keeper *self = app->keeper;
    if (!self)
        return;
    if (self->timer)
        XtRemoveTimeOut(self->timer);
    self->timer = 0;
    if (app->failure.kind == ERROR_NONE)
        store_all(app);
}

void keeper_free(App *app) {
    if (app->keeper)
        settings_free(&app->keeper->plain);
    XtFree((char *)app->keeper);
    recent_files_forget();
}
