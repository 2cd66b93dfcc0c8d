/* Commands that change the list of views, the size of text and which panels are shown. A view is a
 * position in the settings' views. A direction is 1 or -1. */
#ifndef SEECUBE_UI_CONTROLLERS_VIEWS_H
#define SEECUBE_UI_CONTROLLERS_VIEWS_H

#include "ui/app.h"

/* The position after or before `position`, wrapping round at `count`. */
static inline size_t ring_step(size_t position, int direction, size_t count) {
    return (position + (direction > 0 ? 1 : count - 1)) % count;
}

/* Call it after views were replaced or removed. It keeps at least one in the main window, and keeps
 * the current view valid. */
void views_normalize(App *app);

/* `kind` is a position in the table of kinds. */
void views_set_kind(App *app, int kind);
void views_add(App *app, int kind);
void views_duplicate(App *app);

/* Adds the wait-for graph, or closes it. */
void views_toggle_waits(App *app);
bool views_show_waits(const App *app);

bool views_has_several(const App *app);
void views_make_current(App *app, size_t view);
void views_cycle(App *app, int direction);

/* Moves the current view to a window of its own, or back. */
void views_toggle_detached(App *app);

/* While one view is maximised, the main picture shows whichever of its views is current. */
bool views_can_maximize(const App *app);
void views_toggle_maximized(App *app);
bool views_is_tiled(const App *app, size_t view); /* the main picture shows it now */

/* If a view is maximised, leaves only that in a copy of the app's settings. */
void views_keep_shown(const App *app, Settings *settings);

/* These reorder the views of the main window. The one that moves is then current. */
void views_move(App *app, size_t from, size_t to);
void views_move_current(App *app, int direction);
bool views_can_move_back(const App *app);
bool views_can_move_on(const App *app);

/* The first gives the views their usual shares again, and the second the panels too. */
void views_reset_sizes(App *app);
void views_reset_dividers(App *app);

/* A direction of 0 restores the normal size. */
void views_resize_text(App *app, int direction);
void views_toggle_panel(App *app);
void views_toggle_log(App *app);

/* Load is a mean over the recent past, so it is still low at the first moment of a jam. If that is
 * so for the selected channel, the first function makes views of load show the messages in flight
 * instead, and returns a notice that says so; else NULL. The second undoes that. */
const char *views_reveal_jam(App *app);
void views_return_to_load(App *app);

#endif
