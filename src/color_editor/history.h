/* The schemes that an editor has passed through, for undo and redo. */
#ifndef SEECUBE_COLOR_EDITOR_HISTORY_H
#define SEECUBE_COLOR_EDITOR_HISTORY_H

#include "color/scheme.h"

enum { HISTORY_MOST_STEPS = 200 }; /* older ones are forgotten */

typedef enum {
    SCOPE_TYPE,     /* the map of the parameter's type */
    SCOPE_OVERRIDE, /* the parameter's own */
    SCOPE_THEME,
} ColorScope;

/* A place in a scheme. */
typedef struct {
    ColorScope scope;
    ParameterId parameter; /* whose values are shown */
    size_t swatch;
} ColorPlace;

typedef struct {
    Scheme *scheme;
    ColorPlace before, after; /* where the user was when making it */
} ColorStep;

/* It owns its schemes. It starts zeroed, and needs history_restart before any other use. */
typedef struct {
    ColorStep steps[HISTORY_MOST_STEPS + 1];
    size_t count, current;
    bool open; /* the current step is a gesture that may go on */
} ColorHistory;

void history_free(ColorHistory *history);

/* Forgets everything, and takes ownership of `scheme`. */
void history_restart(ColorHistory *history, Scheme *scheme);

const Scheme *history_scheme(const ColorHistory *history);

/* Takes ownership of the step's scheme. A `gradual` change is merged into the current step while
 * that is open. A step that changes nothing is dropped. */
void history_record(ColorHistory *history, ColorStep step, bool gradual);

/* A direction of -1 undoes and 1 redoes. `*place` is set to where the change was made. */
bool history_can_move(const ColorHistory *history, int direction);
void history_move(ColorHistory *history, int direction, ColorPlace *place);

#endif
