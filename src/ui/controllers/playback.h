/* Playback commands: play, pause, seek, speed and range. They need an open trace. A direction is 1
 * for forward or -1 for back. Times are trace times. */
#ifndef SEECUBE_UI_CONTROLLERS_PLAYBACK_H
#define SEECUBE_UI_CONTROLLERS_PLAYBACK_H

#include "query/summary.h"
#include "ui/app.h"

/* The first sets the sequencer from the settings. The second stores its time in `settings`. */
void playback_reset(App *app);
void playback_store(const App *app, Settings *settings);

/* If the run is mostly start-up and the settings name no time, narrows the range to its traffic. */
void playback_fit_traffic(App *app, TrafficSpan traffic);

/* Plays in `direction`, or pauses if it is playing. */
void playback_toggle(App *app, int direction);
void playback_pause(App *app);
void playback_seek(App *app, Nanos time);

void playback_to_end(App *app, int direction);
void playback_nudge(App *app, int direction); /* by 1/100 of the range */
void playback_step_event(App *app, int direction);
void playback_step_mark(App *app, int direction);
void playback_to_busiest(App *app);

void playback_change_speed(App *app, int direction); /* doubles or halves it */
void playback_toggle_loop(App *app);

/* These set the range, which time axes show and within which play stays. */
void playback_set_range(App *app, TimeRange range);
void playback_zoom_range(App *app, double factor, Nanos about);
void playback_cut_range(App *app, int direction); /* moves the start (-1) or end (1) to the clock */
void playback_whole_range(App *app);

/* Call it while a range is dragged out between two times. When `done`, it zooms to the range and
 * turns looping on. */
void playback_pick_range(App *app, Nanos one, Nanos other, bool done);

/* For a live run. The present is the end of the latest snapshot. Going there scrolls a zoomed
 * range, which keeps its length. The questions may also be asked with no trace open. */
bool playback_shows_snapshot(const App *app);
bool playback_is_at_end(const App *app);     /* paused at the end of the trace */
bool playback_is_at_present(const App *app); /* and advancing with each new snapshot */
void playback_to_present(App *app);

/* Reads a time such as "2.5ms", "30%" or "end". */
bool playback_parse_time(const App *app, const char *text, Nanos *time, Error *error);

/* These prompt for a value in a dialog. */
void playback_ask_time(App *app);
void playback_ask_speed(App *app);
void playback_ask_window(App *app);

#endif
