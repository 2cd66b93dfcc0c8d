/* What is particular to processes that Slurm's srun starts. */
#ifndef SEECUBE_CLI_SRUN_H
#define SEECUBE_CLI_SRUN_H

#include "base/error.h"

/* Whether the variables of a job step were only inherited, so that no other task runs this command:
 * it was typed into the shell of `srun --pty`, or is in a batch script that a task submitted. */
bool srun_step_is_inherited(void);

/* By default srun lets the other tasks run on when one is killed, and they would wait for it until
 * the job's time limit. So this forks, and returns only in the child. The parent ends as the child
 * does, and cancels the job step if the child is killed before it calls srun_release_guard.
 * Call it before any thread is started. */
bool srun_start_guard(uint32_t task, Error *error);
void srun_release_guard(void);

#endif
