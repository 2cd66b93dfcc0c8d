/* Breakpoints: conditions at which play stops. The trace is searched in slices of a bounded number
 * of events, so that a search can pause or be cancelled after any slice. Use a Breakpoints on one
 * thread only.
 *
 * In a comparison a condition is tested on both sides, unless it begins with "left:" or "right:". A
 * side on which it means nothing, such as one that lacks a host that it names, is left out. */
#ifndef SEECUBE_REPLAY_BREAKPOINTS_H
#define SEECUBE_REPLAY_BREAKPOINTS_H

#include "analysis/search/search.h"
#include "replay/sequencer.h"

typedef struct {
    char *text;
    bool enabled;
    bool prepared;       /* the searches have been made, which is done when they are first needed */
    Search *searches[2]; /* NULL for a side on which it is not tested */
} Breakpoint;

/* Zeroed, it is empty and ready. It owns its items; `enabled` may be changed freely. */
typedef struct {
    Breakpoint *items;
    size_t count, capacity;
    const Index *sides[2]; /* borrowed; NULL while it is not bound, or has no second side */
    Nanos window;
    EventReader *events[2];
    bool start_seen; /* the clock has stopped at the start of its range, and is still there */
} Breakpoints;

void breakpoints_free(Breakpoints *breakpoints);

/* Adds the conditions in `text`, which are separated by semicolons. They are not checked. */
bool breakpoints_add(Breakpoints *breakpoints, const char *text, Error *error);
void breakpoints_remove(Breakpoints *breakpoints, size_t position);

/* Checks each condition of such a text. `second` may be NULL. */
bool breakpoints_check_in(const char *text, const Index *first, const Index *second, Error *error);

/* The condition_warning of one breakpoint, if it has one on every side on which it is tested. */
FilterWarning breakpoint_warning(const char *text, const Index *first, const Index *second);

/* The enabled ones, as breakpoints_add takes them. Release it with free(). */
char *breakpoints_text(const Breakpoints *breakpoints, Error *error);
bool breakpoints_any_enabled(const Breakpoints *breakpoints);

/* Sets the indexes to search and the averaging window. `second` may be NULL. It costs nothing if
 * they have not changed. Bind to NULL before an index is closed. */
void breakpoints_bind(Breakpoints *breakpoints, const Index *first, const Index *second,
                      Nanos window);

typedef struct {
    Nanos time;        /* NANOS_NEVER if there is none */
    Target target;     /* of the first breakpoint hit then: the object with the highest value */
    size_t breakpoint; /* the position of the breakpoint that it hit */
    size_t side;       /* of that object; the left if both sides have a hit */
    uint64_t hits[2];  /* how many hits all breakpoints have at that time, on each side */
    double value;      /* of the object, if the condition is on a parameter */
} Stop;

/* The first stop in `range`, or for a negative `direction` the last. */
bool breakpoints_find(Breakpoints *breakpoints, TimeRange range, int direction,
                      const Progress *progress, Stop *stop, Error *error);

/* What is left of the sequencer's range in `direction`. The present moment is left out, unless it
 * is where the range starts and the clock has not stopped there. */
TimeRange breakpoints_ahead(const Breakpoints *breakpoints, const Sequencer *sequencer,
                            int direction);

/* Pauses the sequencer at a stop. */
void breakpoints_stop_at(Breakpoints *breakpoints, Sequencer *sequencer, Nanos time);

/* Like sequencer_tick, but pauses at the first stop that it would pass. If the search takes more
 * than `budget` of wall time, the clock advances only as far as has been searched. */
bool breakpoints_tick(Breakpoints *breakpoints, Sequencer *sequencer, Nanos budget, Stop *stop,
                      Error *error);

#endif
