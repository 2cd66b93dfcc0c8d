/* The traces that were opened lately, in any window. Each has the options that it needs to be read
 * and laid on its network again. */
#ifndef SEECUBE_SESSION_RECENT_H
#define SEECUBE_SESSION_RECENT_H

#include "session/store.h"

enum { RECENT_MOST = 9 };

typedef struct {
    StoredInputs inputs;
    Settings settings; /* only the options for reading and the model count; there is no filter */
} RecentTrace;

/* The newest is first. Zeroed, it is empty. */
typedef struct {
    RecentTrace traces[RECENT_MOST];
    size_t count;
} RecentTraces;

/* Replaces the list by the stored one. Entries that are damaged are left out. */
void recent_load(RecentTraces *recent);
void recent_free(RecentTraces *recent);

/* Puts a trace first in the stored list. */
bool recent_add(InputPaths inputs, const Settings *settings, Error *error);
bool recent_clear(Error *error);

#endif
