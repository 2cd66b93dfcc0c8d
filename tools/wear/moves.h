/* The things that the wear-out driver does to the window. A move need not succeed: whatever it
 * leaves open is closed before the next. It names no file outside the current folder. */
#ifndef SEECUBE_WEAR_MOVES_H
#define SEECUBE_WEAR_MOVES_H

#include "base/random.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    void (*make)(Random *random);
} Move;

size_t move_count(void);
const Move *move_at(size_t position);

/* It quits the window and starts another, so it is not among the rest. */
extern const Move move_follow;

/* Closes dialogs and menus, and has the window playing, or keeping up with a run that it follows.
 * It fails if the window does not answer. */
void moves_settle(void);

/* Saves the colours, so that no question is asked, and requires that the window quits well. */
void moves_quit(void);

#endif
