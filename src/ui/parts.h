/* The parts of the window. Each watches the app by itself and lives as long as its widget, which
 * the caller lays out. */
#ifndef SEECUBE_UI_PARTS_H
#define SEECUBE_UI_PARTS_H

#include "ui/app.h"
#include "ui/widgets/icons.h"

/* Fills the app's shell, and fills it anew whenever the size of text changes. */
void main_window_build(App *app);

Widget menu_bar_new(Widget parent);
Widget panel_new(Widget parent);
Widget inspector_new(Widget parent);
Widget event_log_new(Widget parent);
Widget transport_new(Widget parent);
Widget strip_new(Widget parent);
Widget status_new(Widget parent);

typedef struct {
    const char *action; /* the id of what it runs, whose label and key make its tip */
    IconPainter icon;
    int facing;
    IconPainter checked_icon; /* while the action is checked; NULL lights `icon` instead */
    bool prominent;
} IconButton;

/* `design` is static. The size is in units. */
Widget icon_button_new(Widget parent, const IconButton *design, int size);

/* Moves the keyboard to the panel's filter field. */
void panel_focus_filter(App *app);

/* Keeps a window open for each detached view. */
void detached_watch(App *app);

/* Call it when a view has been removed from the settings, as those after it move up. */
void detached_forget_view(App *app, size_t view);

/* Indexes pairs when a view needs them. Call it before any picture is made. */
void pairs_job_watch(App *app);

/* What to show in place of these views while they would have to wait for pairs, or else NULL. */
const char *pairs_job_words(const App *app, const ViewSpec *views, size_t count);

/* Whether a breakpoint on pairs must wait for their index. It then sees that the job runs. */
bool pairs_job_holds_up_stops(App *app);

/* After a cancel or a failure, the job starts only when this is called. */
void pairs_job_try_again(App *app);

/* Runs the actions' keys in every window that has a picture. */
void keyboard_install(App *app);

/* Keeps the property _SEECUBE_STATE on the main window up to date, for scripts. */
void publish_watch(App *app);

/* For a list that follows the clock: calls `update` after any of `changes`, but only a few times
 * a second during play, since no one can read faster, and not at all while `widget` is hidden. */
void watch_at_reading_pace(Widget widget, unsigned changes, Handler update, void *context);

#endif
