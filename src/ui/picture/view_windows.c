/* A window of its own for each detached view. */
#include "ui/picture/picture.h"

#include "base/minmax.h"
#include "ui/controllers/views.h"

#include <X11/Shell.h>

enum { WIDTH = 760, HEIGHT = 620 };

#define NO_VIEW SIZE_MAX

typedef struct ViewWindow {
    App *app;
    struct ViewWindow *next;
    Widget shell;
    size_t view;           /* its position in the settings, or NO_VIEW once it has been closed */
    const ViewKind *named; /* the kind that the title names */
} ViewWindow;

static void close_view(App *app, size_t view) {
    if (!views_has_several(app))
        return;
    settings_remove_view(app->settings, view);
    for (ViewWindow *window = app->detached; window; window = window->next)
        if (window->view != NO_VIEW && window->view >= view)
            window->view = window->view == view ? NO_VIEW : window->view - 1;
    app->current_view -= app->current_view > view;
    views_normalize(app);
}

void view_windows_close_current(App *app) {
    close_view(app, app->current_view);
}

static void close_window(void *context) {
    const ViewWindow *window = context;
    if (window->view < window->app->settings->view_count)
        close_view(window->app, window->view);
}

static void on_focus(Widget shell, XtPointer context, XEvent *event, Boolean *proceed) {
    (void)shell, (void)proceed;
    const ViewWindow *window = context;
    if (widget_gains_focus(event) && event->xfocus.mode == NotifyNormal &&
        window->view < window->app->settings->view_count)
        views_make_current(window->app, window->view);
}

static ViewWindow *open_window(App *app, size_t view) {
    Widget shell = XtVaCreatePopupShell("view", topLevelShellWidgetClass, app->shell, NULL);
    ViewWindow *window = widget_state(shell, sizeof *window, NULL);
    *window = (ViewWindow){app, app->detached, shell, view};
    app->detached = window;
    int room = (int)(screen_room(shell) / app->skin.scale);
    picture_new(shell, &window->view, WIDTH, LESSER(HEIGHT, room));
    shell_on_close(shell, close_window, window);
    XtAddEventHandler(shell, FocusChangeMask, False, on_focus, window);
    return window;
}

static void show_view(App *app, size_t view) {
    ViewWindow *window = app->detached;
    while (window && window->view != view)
        window = window->next;
    if (!window)
        window = open_window(app, view);
    const ViewKind *kind = app->settings->views[view].kind;
    if (window->named == kind)
        return;
    char title[128] = "";
    text_append(title, sizeof title, "%s - Seecube", kind->title);
    shell_set_title(window->shell, title);
    window->named = kind;
    XtPopup(window->shell, XtGrabNone);
}

static void on_change(void *context, unsigned changes) {
    (void)changes;
    App *app = context;
    const Settings *settings = app->settings;
    for (ViewWindow **link = &app->detached; *link;) {
        ViewWindow *window = *link;
        if (window->view < settings->view_count && settings->views[window->view].detached) {
            link = &window->next;
        } else {
            *link = window->next;
            XtDestroyWidget(window->shell);
        }
    }
    for (size_t view = 0; app->replay && view < settings->view_count; view++)
        if (settings->views[view].detached)
            show_view(app, view);
}

void view_windows_watch(App *app) {
    app_watch(app->shell, CHANGED_VIEWS | CHANGED_TRACE, on_change, app);
}
