#include "formats/mpi/lockstep.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "trace/collective.h"

#include <stdlib.h>

static bool is_synchronizing(CollectiveKind kind) {
    return kind == COLLECTIVE_BARRIER || kind == COLLECTIVE_ALLREDUCE ||
           kind == COLLECTIVE_ALLGATHER || kind == COLLECTIVE_ALLTOALL;
}

bool lockstep_enter(Lockstep *lockstep, size_t step, const CallInfo *call, Nanos time,
                    Error *error) {
    if (step == lockstep->count) {
        if (!ARRAY_RESERVE(lockstep->steps, lockstep->capacity, step + 1, error))
            return false;
        lockstep->steps[lockstep->count++] =
            (LockstepCall){.last_entry = time,
                           .first_exit = NANOS_NEVER,
                           .operation = call->operation,
                           .root = RANK_NONE,
                           .synchronizes = is_synchronizing((CollectiveKind)call->kind)};
    }
    LockstepCall *shared = &lockstep->steps[step];
    lockstep->differs |= shared->operation != call->operation;
    shared->last_entry = GREATER(shared->last_entry, time);
    shared->callers++;
    return true;
}

void lockstep_leave(Lockstep *lockstep, size_t step, Nanos time) {
    if (step < lockstep->count)
        lockstep->steps[step].first_exit = LESSER(lockstep->steps[step].first_exit, time);
}

bool lockstep_agrees(const Lockstep *lockstep, uint32_t size) {
    for (size_t i = 0; i < lockstep->count; i++) {
        const LockstepCall *step = &lockstep->steps[i];
        bool left_without_all = step->callers < size && step->first_exit != NANOS_NEVER;
        if (step->callers > size || (left_without_all && (step->synchronizes || i == 0)))
            return false;
    }
    return !lockstep->differs;
}

bool lockstep_overlaps(const Lockstep *lockstep) {
    for (size_t i = 0; i < lockstep->count; i++)
        if (lockstep->steps[i].synchronizes &&
            lockstep->steps[i].first_exit < lockstep->steps[i].last_entry)
            return false;
    return true;
}

void lockstep_free(Lockstep *lockstep) {
    free(lockstep->steps);
    *lockstep = (Lockstep){0};
}
