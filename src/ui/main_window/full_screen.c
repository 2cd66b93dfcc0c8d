/* Makes the main window fill the screen while the settings say so. It asks the window manager, as
 * the Extended Window Manager Hints describe. Where none knows of them, it moves the window itself.
 * layout.c hides the controls. */
#include "ui/main_window/main_window.h"

#include <X11/Xatom.h>

enum { MOST_ATOMS = 1024 };
enum { STATE_REMOVE, STATE_ADD }; /* the actions of a _NET_WM_STATE message */
enum { SOURCE_APPLICATION = 1 };

typedef struct {
    App *app;
    Atom state, full_screen;
    bool applied;  /* what the window and its controls were last set to */
    bool reported; /* what the window manager last said */
    Box former;    /* of a window that was moved with no window manager's help */
} FullScreen;

static bool lists_atom(Display *display, Window window, Atom property, Atom wanted) {
    Atom type;
    int format;
    unsigned long count = 0, left;
    unsigned char *data = NULL;
    XGetWindowProperty(display, window, property, 0, MOST_ATOMS, False, XA_ATOM, &type, &format,
                       &count, &left, &data);
    bool found = false;
    for (unsigned long i = 0; data && format == 32 && i < count; i++)
        found |= ((const Atom *)(void *)data)[i] == wanted;
    XFree(data);
    return found;
}

bool main_window_has_state(const App *app, const char *name) {
    Display *display = app->skin.display;
    return lists_atom(display, XtWindow(app->shell), XInternAtom(display, "_NET_WM_STATE", False),
                      XInternAtom(display, name, False));
}

/* A window manager that has ended leaves its list of hints behind. */
static bool manager_can_help(const FullScreen *self) {
    Display *display = self->app->skin.display;
    XWindowAttributes root;
    XGetWindowAttributes(display, RootWindowOfScreen(XtScreen(self->app->shell)), &root);
    return root.all_event_masks & SubstructureRedirectMask &&
           lists_atom(display, root.root, XInternAtom(display, "_NET_SUPPORTED", False),
                      self->full_screen);
}

/* The property speaks for a window that is not yet mapped, and the message for one that is. */
static void ask_manager(const FullScreen *self, bool is_mapped) {
    Widget shell = self->app->shell;
    Display *display = XtDisplay(shell);
    if (!is_mapped) {
        XChangeProperty(display, XtWindow(shell), self->state, XA_ATOM, 32, PropModeReplace,
                        (const unsigned char *)&self->full_screen, self->applied);
        return;
    }
    XEvent event = {.xclient = {.type = ClientMessage,
                                .window = XtWindow(shell),
                                .message_type = self->state,
                                .format = 32,
                                .data.l = {self->applied ? STATE_ADD : STATE_REMOVE,
                                           (long)self->full_screen, 0, SOURCE_APPLICATION}}};
    XSendEvent(display, RootWindowOfScreen(XtScreen(shell)), False,
               SubstructureRedirectMask | SubstructureNotifyMask, &event);
}

static void move_window(FullScreen *self) {
    Widget shell = self->app->shell;
    Box box = self->former;
    if (self->applied) {
        Position x, y;
        Dimension width, height;
        XtVaGetValues(shell, XmNwidth, &width, XmNheight, &height, NULL);
        XtTranslateCoords(shell, 0, 0, &x, &y);
        self->former = (Box){x, y, width, height};
        box = (Box){0, 0, WidthOfScreen(XtScreen(shell)), HeightOfScreen(XtScreen(shell))};
    }
    XtVaSetValues(shell, XmNx, box.x, XmNy, box.y, XmNwidth, box.width, XmNheight, box.height,
                  NULL);
    XRaiseWindow(XtDisplay(shell), XtWindow(shell));
}

/* The panels' keys still work in full screen. Afterwards the panels are as they were before. */
static void switch_controls(FullScreen *self) {
    App *app = self->app;
    self->applied = app->settings->full_screen;
    ShownPanels panels = self->applied ? (ShownPanels){0} : app->before_full_screen;
    app->before_full_screen = (ShownPanels){app->show_panel, app->show_log, app->show_answers};
    app->show_panel = panels.side;
    app->show_log = panels.log;
    app->show_answers = panels.answers;
    app_changed(app, CHANGED_LAYOUT);
}

static void on_layout(void *context, unsigned changes) {
    (void)changes;
    FullScreen *self = context;
    App *app = self->app;
    if (self->applied == app->settings->full_screen)
        return;
    switch_controls(self);
    XWindowAttributes window;
    XGetWindowAttributes(app->skin.display, XtWindow(app->shell), &window);
    if (manager_can_help(self))
        ask_manager(self, window.map_state != IsUnmapped);
    else
        move_window(self);
    if (self->applied && !app->notice[0])
        app_notice(app, "Escape leaves full screen");
}

/* The window manager has a key or a menu of its own for full screen. */
static void on_property(Widget shell, XtPointer context, XEvent *event, Boolean *proceed) {
    (void)proceed;
    FullScreen *self = context;
    if (event->xproperty.atom != self->state || self->app->quitting)
        return;
    bool reported = lists_atom(XtDisplay(shell), XtWindow(shell), self->state, self->full_screen);
    if (reported != self->reported && reported != self->applied) {
        self->app->settings->full_screen = reported;
        switch_controls(self);
    }
    self->reported = reported;
}

void full_screen_watch(App *app) {
    FullScreen *self = widget_state(app->shell, sizeof *self, NULL);
    *self = (FullScreen){app, XInternAtom(app->skin.display, "_NET_WM_STATE", False),
                         XInternAtom(app->skin.display, "_NET_WM_STATE_FULLSCREEN", False)};
    XtAddEventHandler(app->shell, PropertyChangeMask, False, on_property, self);
    app_watch(app->shell, CHANGED_LAYOUT, on_layout, self);
}
