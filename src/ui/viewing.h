/* What the user does to the views. A direction is 1 or -1. */
#ifndef SEECUBE_UI_VIEWING_H
#define SEECUBE_UI_VIEWING_H

#include "ui/app.h"

/* The next or the previous of `count` places in a ring. */
static inline size_t ring_step(size_t position, int direction, size_t count) {
    return (position + (direction > 0 ? 1 : count - 1)) % count;
}

/* Call it after the settings' views were replaced: the main window must have at least one. */
void viewing_settle(App *app);

/* `kind` is a position in the table of kinds. */
void viewing_set_kind(App *app, int kind);
void viewing_add(App *app, int kind);
void viewing_duplicate(App *app);

bool viewing_has_several(const App *app);
void viewing_make_current(App *app, size_t view);
void viewing_cycle(App *app, int direction);
void viewing_close(App *app, size_t view);
void viewing_close_current(App *app);

/* Moves the current view to a window of its own, or back. */
void viewing_toggle_detached(App *app);

void viewing_zoom(App *app, int direction);
void viewing_pan_across(App *app, int direction);
void viewing_pan_down(App *app, int direction);
void viewing_fit(App *app);

/* A direction of 0 restores the normal size. */
void viewing_resize_text(App *app, int direction);
void viewing_toggle_panel(App *app);
void viewing_toggle_log(App *app);

/* Load is a mean over the recent past, so at the first moment of a jam it shows nothing. If the
 * selected channel is such a case, views of load count messages until the second call. */
void viewing_reveal_jam(App *app);
void viewing_return_to_load(App *app);

#endif
