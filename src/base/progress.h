/* Progress reports from long work, and its cancellation. */
#ifndef SEECUBE_BASE_PROGRESS_H
#define SEECUBE_BASE_PROGRESS_H

#include "base/error.h"

typedef struct {
    /* Called from any thread, also from several at once. `stage` is a string literal such as
     * "Reading", and `fraction` is 0 to 1 of that stage. Returns false to cancel. */
    bool (*report)(void *context, const char *stage, double fraction);
    void *context;
} Progress;

/* Call it every few milliseconds of work. False, with ERROR_CANCELLED, means stop.
 * `progress` may be NULL. */
bool progress_step(const Progress *progress, const char *stage, uint64_t done, uint64_t total,
                   Error *error);

#endif
