/* Finds out whether mpirun or srun has started this process along with others, and joins them. */
#ifndef SEECUBE_CLI_LAUNCHER_H
#define SEECUBE_CLI_LAUNCHER_H

#include "cli/command.h"

/* It must not move once it has joined. */
typedef struct {
    uint32_t self, size; /* as the launcher says; 0 and 1 without one */
    const char *family;  /* of the MPI that goes with it */
    bool by_srun;        /* and not by an mpirun, which ends the job when a process is killed */
    Transport transport;
    Group group; /* of one, unless it has joined */
} Launch;

/* With $SEECUBE_ALONE set, there is taken to be no launcher. */
Launch launch_find(void);

/* Loads the MPI, if there are other processes. Call it before any thread is started. */
bool launch_join(Launch *launch, Error *error);

/* Fails if each of the processes would write the same file. */
bool launch_check_output(const Launch *launch, const Invocation *invocation, Error *error);

/* Waits for the other processes, and returns whether all were `ok`. If not, all get the same error.
 * It ends the job if this process can no longer take part. */
bool launch_agree(Launch *launch, bool ok, Error *error);

/* The last call. No process returns from it until all have made it. */
void launch_leave(Launch *launch);

#endif
