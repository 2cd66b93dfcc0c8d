/* What the window showed when it was last used, and its size. Loading never fails: what is missing
 * or damaged takes its default. */
#ifndef SEECUBE_SESSION_SESSION_H
#define SEECUBE_SESSION_SESSION_H

#include "session/store.h"

/* 0 stands for the default. */
typedef struct {
    int width, height; /* in pixels, when the window is not maximised */
    int maximized;     /* 1 if the window manager had maximised it */
    int text_percent;
    int panel, answers, log; /* two widths and a height, in pixels at the normal size of text */
} WindowSizes;

WindowSizes window_sizes_load(void);
bool window_sizes_save(const WindowSizes *sizes, Error *error);

/* What is shown, beyond the settings. A flag is 0 or 1. */
typedef struct {
    int current_view, view_maximized;
    int panel_hidden, log_shown, answers_shown, answer;
    int scenes_unsaved; /* they are in no settings file as they are now */
} SessionDisplay;

typedef struct {
    Settings settings; /* they name the trace; the caller frees them */
    SessionDisplay display;
    char missing[256]; /* a file that the settings named, which has gone and was left out; or "" */
} LastSession;

/* False, with nothing to free, if there is none that can be read. */
bool session_load(LastSession *session);

bool session_save(InputPaths inputs, const Settings *settings, const SessionDisplay *display,
                  Error *error);

/* Colours that were edited but not saved are kept apart from the session, so that a window which
 * never showed them cannot lose them. `*known` identifies those that this window has loaded or
 * stored, and starts at 0. */

/* NULL if there are none. The caller frees the result. */
Scheme *unsaved_colors_load(uint64_t *known);

/* Replaces the known colours, or removes them if `scheme` is NULL. It fails rather than replace
 * those of another window. */
bool unsaved_colors_store(const Scheme *scheme, uint64_t *known, Error *error);

#endif
