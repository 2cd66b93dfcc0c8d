/* The window of `record --watch`. It is a process of its own that only reads the job's files, so
 * whatever becomes of it or of its display, the job and its exit status are untouched. */
#ifndef SEECUBE_CLI_WATCH_H
#define SEECUBE_CLI_WATCH_H

#include "cli/command.h"

#include <sys/types.h>

/* Zeroed, there is no window. */
typedef struct {
    pid_t viewer;
    int job_pipe; /* closing it tells the viewer that the job has ended */
} Watch;

/* Call it while the process has one thread. A failure is only a warning. */
Watch watch_start(Invocation *invocation, const char *folder);

/* Once the job has ended: waits until the user closes the window or, unless `keep`, closes it. */
void watch_end(Watch watch, bool keep);

#endif
