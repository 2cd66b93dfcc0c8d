/* The commands of a talk: they show scenes and edit their list, step by rounds, and switch full
 * screen. A position is one among the settings' scenes, and a direction is 1 or -1. */
#ifndef SEECUBE_UI_CONTROLLERS_TALK_H
#define SEECUBE_UI_CONTROLLERS_TALK_H

#include "ui/app.h"

/* Puts in the app's settings what the App holds apart from them: the trace, the time and the
 * selection. */
bool talk_store(App *app, Error *error);

bool talk_has_scenes(const App *app);
bool talk_shows_scene(const App *app);
void talk_show(App *app, size_t position);

/* Goes to the next scene or, if there are none, to the next round. */
void talk_step(App *app, int direction);

/* These take the scene from what the window shows now, and need an open trace. If `as_heading`,
 * its name also becomes the picture's heading. */
bool talk_add(App *app, size_t position, const char *name, bool as_heading, Error *error);
bool talk_update(App *app, size_t position, Error *error);
void talk_update_shown(App *app);

bool talk_rename(App *app, size_t position, const char *name, Error *error);
void talk_move(App *app, size_t position, int direction); /* there must be a scene to pass */
void talk_remove(App *app, size_t position);

/* Finds the rounds in the background the first time. */
void talk_step_round(App *app, int direction);
bool talk_can_step_round(const App *app);

void talk_toggle_full_screen(App *app);
bool talk_is_full_screen(const App *app);

/* Goes to full screen, and shows the first scene if none is shown. */
void talk_begin(App *app);

#endif
