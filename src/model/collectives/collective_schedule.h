/* The messages of one collective instance, round by round and with no times. */
#ifndef SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_SCHEDULE_H
#define SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_SCHEDULE_H

#include "model/collectives/collective_calls.h"
#include "model/collectives/collective_choice.h"
#include "model/collectives/collective_patterns.h"

typedef struct Scheduler Scheduler;

/* `calls` must outlive it. With `sum_on` NULL, it lists every message. Otherwise, where more than
 * LEAST_SUMMED_MEMBERS would send as many messages each, it gives fewer and larger ones, which put
 * the same bytes on each channel of that placement. */
Scheduler *scheduler_new(const CollectiveCalls *calls, const AlgorithmChoice *choice,
                         const Placement *sum_on, Error *error);
void scheduler_free(Scheduler *self);

enum { LEAST_SUMMED_MEMBERS = 64 };

/* For an instance that has traffic. The transfers are in order of round, which may skip numbers,
 * and are valid until the next call. */
bool scheduler_list(Scheduler *self, const CollectiveInstance *instance, const Transfer **transfers,
                    size_t *count, Error *error);

/* About how many transfers that gives. It is quick. */
uint64_t scheduler_estimate(const Scheduler *self, const CollectiveInstance *instance);

#endif
