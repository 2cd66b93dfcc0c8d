/* Windows for one-sided calls. Each has a communicator id of its own, so that its fences and
 * flushes are told from those of other windows on the same members. */
#ifndef SEECUBE_COLLECTOR_WINDOWS_H
#define SEECUBE_COLLECTOR_WINDOWS_H

#include "comms.h"

typedef struct {
    Comm *comm;
    /* World ranks from the latest MPI_Win_start and MPI_Win_post; NO_PEER if it named several. */
    int only_target, only_origin;
} TrackedWindow;

/* All members of `parent` call this when they have made a window. */
void window_adopt(MPI_Win handle, MPI_Comm parent);

/* Valid while the handle is. NULL if nothing is being recorded. */
TrackedWindow *window_find(MPI_Win handle);

#endif
