/* Starts the toolkit, runs the window, and tidies up. */
#include "ui/ui.h"

#include "ui/controllers/answers.h"
#include "ui/controllers/follower.h"
#include "ui/controllers/loader.h"
#include "ui/controllers/pairs_job.h"
#include "ui/controllers/stops.h"
#include "ui/controllers/views.h"
#include "ui/dialogs/dialogs.h"
#include "ui/main_window/main_window.h"
#include "ui/picture/picture.h"

#include <X11/Shell.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* A trace that opens, or fails to, within this time does so before the window appears. */
enum { QUICK_OPEN_MILLISECONDS = 200 };

/* Only the character set is taken from the user's locale, and only if it is UTF-8, as our texts
 * are. Numbers are written the same way everywhere. */
static String choose_locale(Display *display, String language, XtPointer context) {
    (void)display, (void)language, (void)context;
    if (!setlocale(LC_CTYPE, "") || strcmp(nl_langinfo(CODESET), "UTF-8") != 0 ||
        !XSupportsLocale())
        if (!setlocale(LC_CTYPE, "C.UTF-8") || !XSupportsLocale())
            setlocale(LC_CTYPE, "C");
    XSetLocaleModifiers("");
    return setlocale(LC_CTYPE, NULL);
}

static Display *open_display(App *app, const UiRequest *request, Error *error) {
    int count = request->toolkit_count;
    char **arguments = (void *)XtCalloc((Cardinal)count + 1, sizeof *arguments); /* Xt edits them */
    for (int i = 0; i < count; i++)
        arguments[i] = request->toolkit_arguments[i];
    XtSetLanguageProc(app->toolkit, choose_locale, NULL);
    Display *display =
        XtOpenDisplay(app->toolkit, NULL, "seecube", "Seecube", NULL, 0, &count, (void *)arguments);
    XtFree((char *)arguments);
    if (!display)
        error_set(error, ERROR_FAILURE,
                  "cannot open the display%s; `seecube render` writes pictures without one",
                  getenv("DISPLAY") ? "" : ", as DISPLAY is not set");
    return display;
}

static void on_job(void *context) {
    app_changed(context, CHANGED_JOB);
}

static void start_loading(App *app, const UiRequest *request) {
    if (request->inputs.count > 0)
        loader_start(app, request->inputs, request->play);
    else if (!keeper_resume(app))
        keeper_open_example(app, request->play);
}

static bool run(App *app, const UiRequest *request, Error *error) {
    app->worker = worker_new(app->toolkit, on_job, app, error);
    if (!app->worker)
        return false;
    app->tip = tip_new(app->shell);
    if (request->settings_path && app->settings->scene_count > 0)
        app->talk_path = realpath(request->settings_path, NULL);
    views_normalize(app);
    stops_load(app);
    if (!request->follow)
        start_loading(app, request);
    else if (!follower_start(app, request->follow, request->job_pipe, &app->failure))
        app->quitting = true;
    pairs_job_watch(app);
    answers_watch(app);
    main_window_build(app);
    full_screen_watch(app);
    view_windows_watch(app);
    publish_watch(app);
    keyboard_install(app);
    keeper_watch(app, request);
    worker_wait(app->worker, QUICK_OPEN_MILLISECONDS);
    if (!app->quitting)
        XtMapWidget(app->shell);
    while (!app->quitting)
        XtAppProcessEvent(app->toolkit, XtIMAll);
    views_return_to_load(app);
    keeper_finish(app);
    XtUnmapWidget(app->shell); /* the threads may take a moment to stop */
    XFlush(app->skin.display);
    follower_stop(app);
    worker_free(app->worker);
    *error = app->failure;
    return app->failure.kind == ERROR_NONE;
}

bool ui_run(const UiRequest *request, Error *error) {
    App app = {.settings = request->settings,
               .show_panel = true,
               .refresh = main_window_refresh,
               .explain_error = lost_file_explains};
    action_table_install(&app);
    XtToolkitInitialize();
    app.toolkit = XtCreateApplicationContext();
    Display *display = open_display(&app, request, error);
    bool ok = display && skin_open(&app.skin, display, error);
    if (ok) {
        keeper_prepare(&app, request);
        skin_set_text_scale(&app.skin, app.settings->text_scale);
        app.shell =
            XtVaAppCreateShell("seecube", "Seecube", applicationShellWidgetClass, display, NULL);
        app_attach(&app);
        ok = run(&app, request, error);
        app.quitting = true;
        XtDestroyWidget(app.shell);
        loader_close(&app);
        keeper_free(&app);
        app_detach(&app);
    }
    skin_close(&app.skin);
    XtDestroyApplicationContext(app.toolkit);
    return ok;
}
