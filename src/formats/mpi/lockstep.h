/* Checks whether the collective calls of some ranks can all be on one communicator, so that each
 * rank's k-th call matches the k-th of every other. This is needed for traces that do not name the
 * communicator, or that may have been cut in the middle of a collective. */
#ifndef SEECUBE_FORMATS_MPI_LOCKSTEP_H
#define SEECUBE_FORMATS_MPI_LOCKSTEP_H

#include "formats/mpi/calls.h"

/* The k-th call of all ranks. */
typedef struct {
    Nanos last_entry, first_exit;
    NameId operation;
    uint32_t callers;
    Rank root;         /* for the reader to fill in */
    bool synchronizes; /* no member can leave before all have entered */
} LockstepCall;

/* Zeroed, it is empty and ready. */
typedef struct {
    LockstepCall *steps;
    size_t count, capacity;
    bool differs; /* the ranks call different operations */
} Lockstep;

/* `step` is the number of collective calls that this rank made before this one. */
bool lockstep_enter(Lockstep *lockstep, size_t step, const CallInfo *call, Nanos time,
                    Error *error);
void lockstep_leave(Lockstep *lockstep, size_t step, Nanos time);

/* Whether exactly `size` ranks made the same calls, though some may have stopped early. */
bool lockstep_agrees(const Lockstep *lockstep, uint32_t size);

/* Whether, assuming one clock, no rank leaves a synchronizing call before the last has entered it.
 */
bool lockstep_overlaps(const Lockstep *lockstep);

void lockstep_free(Lockstep *lockstep);

#endif
