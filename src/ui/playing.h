/* What the user does to the clock. All of it needs an open trace. A direction is 1 or -1. */
#ifndef SEECUBE_UI_PLAYING_H
#define SEECUBE_UI_PLAYING_H

#include "query/summary.h"
#include "ui/app.h"

/* Sets the sequencer from the settings, and the settings from the sequencer. */
void playing_reset(App *app);
void playing_store(const App *app, Settings *settings);

/* Where a run is mostly start-up and the settings name no time, narrows the range to its traffic.
 */
void playing_fit_traffic(App *app, TrafficSpan traffic);

/* Plays in `direction`, or pauses if it is playing. */
void playing_toggle(App *app, int direction);
void playing_pause(App *app);
void playing_seek(App *app, Nanos time);

void playing_to_end(App *app, int direction);
void playing_nudge(App *app, int direction); /* by 1/100 of the range */
void playing_step_event(App *app, int direction);
void playing_step_mark(App *app, int direction);
void playing_to_busiest(App *app);

void playing_change_speed(App *app, int direction); /* doubles or halves it */
void playing_toggle_loop(App *app);

/* The range that time axes show and that play keeps to. */
void playing_set_range(App *app, TimeRange range);
void playing_zoom_range(App *app, double factor, Nanos about);
void playing_cut_range(App *app, int direction); /* moves that end of it to the clock */
void playing_whole_range(App *app);

/* A range is being dragged out between two times. Once `done`, it is zoomed to and looped over. */
void playing_pick_range(App *app, Nanos one, Nanos other, bool done);

/* These ask for a value. */
void playing_ask_time(App *app);
void playing_ask_speed(App *app);
void playing_ask_window(App *app);

#endif
