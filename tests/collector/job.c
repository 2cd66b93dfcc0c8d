#include "collector/job.h"

#include <string.h>
#include <unistd.h>

Outcome job_record(const char *mpi, const char *folder, const char *ranks, const char *name,
                   const char *argument) {
    const char *program = test_program(test_format("mpi/%s/%s", mpi, name));
    if (access(program, X_OK) != 0)
        skip();
    if (strcmp(mpi, "mpich") == 0)
        return SEECUBE("record", "-o", test_path(folder), "--", "env", "UCX_TLS=self,sm",
                       "mpirun.mpich", "-hosts", "127.0.0.1", "-np", ranks, program, argument);
    return SEECUBE("record", "-o", test_path(folder), "--", "mpirun.openmpi", "--allow-run-as-root",
                   "--oversubscribe", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include",
                   "lo", "--mca", "mpi_yield_when_idle", "1", "-np", ranks, program, argument);
}
