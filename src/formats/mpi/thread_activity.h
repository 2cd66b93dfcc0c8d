/* Combines the activities of a rank's threads into one. The rank has the activity with the highest
 * priority among its threads: collective, then wait, send, io, idle and compute. Threads other than
 * the main one count only while they communicate, so that a sleeping worker does not hide a busy
 * process. */
#ifndef SEECUBE_FORMATS_MPI_THREAD_ACTIVITY_H
#define SEECUBE_FORMATS_MPI_THREAD_ACTIVITY_H

#include "formats/context/reader_context.h"

static inline int activity_priority(unsigned activity) {
    static const int8_t priority[ACTIVITY_COUNT] = {[ACTIVITY_IDLE] = 1,
                                                    [ACTIVITY_IO] = 2,
                                                    [ACTIVITY_SEND] = 3,
                                                    [ACTIVITY_WAIT] = 4,
                                                    [ACTIVITY_COLLECTIVE] = 5};
    return priority[activity];
}

static inline bool activity_communicates(unsigned activity) {
    return activity_priority(activity) >= activity_priority(ACTIVITY_SEND);
}

/* The state events of one rank's threads. Zeroed, it is empty and ready. */
typedef struct {
    Event *states;
    size_t count, capacity;

} ActivityFold;

/* The first state must be the last one that the main thread delivered by itself. Each thread's
 * states must be added in time order. */
bool fold_add(ActivityFold *fold, const Event *state, Error *error);

bool fold_deliver(ActivityFold *fold, ReaderContext *reader, Error *error);
void fold_free(ActivityFold *fold);

#endif
