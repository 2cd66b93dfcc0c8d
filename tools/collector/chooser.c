/* What `seecube record` preloads. Open MPI and MPICH differ in their binary interfaces, and the
 * wrong collector would crash the program. So this library, which needs no MPI, looks at each
 * process as it starts. Launchers and shells are left alone; an MPI program is started again with
 * the collector that fits it. */
#define _GNU_SOURCE /* dladdr, RTLD_DEFAULT */

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char marker[] = "";

static const char *mpi_family(void) {
    if (dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world"))
        return "openmpi";
    return dlsym(RTLD_DEFAULT, "MPIR_Dup_fn") ? "mpich" : NULL;
}

/* Puts the collector in this library's place in LD_PRELOAD, so that it happens only once. */
static int swap_preload(const char *self, const char *collector) {
    const char *old = getenv("LD_PRELOAD");
    const char *place = old ? strstr(old, self) : NULL;
    char *preload = NULL;
    if (!place || asprintf(&preload, "%.*s%s%s", (int)(place - old), old, collector,
                           place + strlen(self)) < 0)
        return -1;
    int result = setenv("LD_PRELOAD", preload, 1);
    free(preload);
    return result;
}

__attribute__((constructor)) static void choose(int argc, char **argv) {
    (void)argc;
    Dl_info self;
    if (!dlsym(RTLD_DEFAULT, "PMPI_Init") || !dladdr(marker, &self) ||
        !strrchr(self.dli_fname, '/'))
        return;
    const char *family = mpi_family();
    char collector[PATH_MAX];
    snprintf(collector, sizeof collector, "%.*s/libseecube-%s.so",
             (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname,
             family ? family : "mpi");
    char program[PATH_MAX] = "";
    if (family && access(collector, R_OK) == 0 &&
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
        swap_preload(self.dli_fname, collector) == 0)
        execv(program, argv);
    fprintf(stderr,
            "seecube: warning: no collector was built for the MPI that %s uses (%s). It goes on "
            "unrecorded.\n",
            argv[0], family ? family : "neither Open MPI nor MPICH");
}
