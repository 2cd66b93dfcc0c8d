/* Runs MPI programs under `seecube record`, on this machine only. */
#ifndef SEECUBE_TESTS_COLLECTOR_JOB_H
#define SEECUBE_TESTS_COLLECTOR_JOB_H

#include "support/support.h"

/* `mpi` is openmpi or mpich; the test is skipped if it is absent. The traces go to
 * test_path(folder). `argument` may be NULL. */
Outcome job_record(const char *mpi, const char *folder, const char *ranks, const char *name,
                   const char *argument);

#endif
