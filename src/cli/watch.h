/* The window of `record --watch`. It is a process of its own that only reads the job's files, so
 * a failure of the window or its display cannot affect the job or its exit status. */
#ifndef SEECUBE_CLI_WATCH_H
#define SEECUBE_CLI_WATCH_H

#include "cli/command.h"

#include <sys/types.h>

/* Zeroed, there is no window. */
typedef struct {
    pid_t viewer;
    int job_pipe; /* closing it tells the viewer that the job has ended */
} WatchWindow;

/* Call it while the process has one thread. A failure is only a warning. */
WatchWindow watch_start(Invocation *invocation, const char *folder);

/* Once the job has ended: waits until the user closes the window or, unless `keep`, closes it. */
void watch_end(WatchWindow watch, bool keep);

#endif
