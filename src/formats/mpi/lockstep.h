/* Tests whether some ranks' collective calls can be calls on one communicator: each rank's k-th
 * call then belongs with every other's. It is for inputs that do not name the communicator, or that
 * may have been cut between the parts of one call. */
#ifndef SEECUBE_FORMATS_MPI_LOCKSTEP_H
#define SEECUBE_FORMATS_MPI_LOCKSTEP_H

#include "formats/mpi/calls.h"

typedef struct {
    Nanos last_entry, first_exit;
    NameId operation;
    uint32_t callers;
    Rank root;         /* for the reader to fill in */
    bool synchronizes; /* nobody can leave before all have entered */
} LockstepCall;

/* Zeroed, it is empty and ready. */
typedef struct {
    LockstepCall *steps;
    size_t count, capacity;
    bool differs; /* the ranks call different operations */
} Lockstep;

/* `step` counts that rank's calls from 0. */
bool lockstep_enter(Lockstep *lockstep, size_t step, const CallInfo *call, Nanos time,
                    Error *error);
void lockstep_leave(Lockstep *lockstep, size_t step, Nanos time);

/* Whether exactly `size` ranks made the same calls, though some may have stopped early. */
bool lockstep_agrees(const Lockstep *lockstep, uint32_t size);

/* Whether, on one clock, the calls overlap as they must. */
bool lockstep_overlaps(const Lockstep *lockstep);

void lockstep_free(Lockstep *lockstep);

#endif
