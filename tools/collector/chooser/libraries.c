#define _GNU_SOURCE /* dladdr, dlinfo, RTLD_NEXT */

#include "libraries.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *mpi, *collector;
static char collector_path[PATH_MAX];

static const char *file_of(const void *address) {
    Dl_info info = {0};
    return dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

/* A program such as Python loads MPI as it runs, out of sight of all other libraries. The library
 * that has the symbol is left open, so that the address stays good. */
void *libraries_find(const char *symbol) {
    void *address = dlsym(RTLD_NEXT, symbol);
    const char *self = file_of(collector_path);
    struct link_map *library = NULL;
    dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, (void *)&library);
    for (; library && !address; library = library->l_next) {
        const char *name = library->l_name;
        if (!name[0] || strcmp(name, self) == 0 || strcmp(name, collector_path) == 0)
            continue;
        void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
        if (handle && !(address = dlsym(handle, symbol)))
            dlclose(handle);
    }
    return address;
}

static const char *family_of_mpi(void) {
    const char *named = getenv("SEECUBE_MPI");
    if (named && named[0])
        return named;
    if (dlsym(mpi, "ompi_mpi_comm_world"))
        return "openmpi";
    return dlsym(mpi, "MPIR_Dup_fn") ? "mpich" : NULL;
}

void libraries_load_collector(void) {
    /* A stand-in for MPI, as serial builds of some programs have, has no profiling interface. */
    const void *init = libraries_find("PMPI_Init");
    if (!init)
        return;
    /* Once the program's MPI is global, the collector calls it, and not the copy that it was built
     * with. */
    mpi = dlopen(file_of(init), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    const char *family = mpi ? family_of_mpi() : NULL;
    const char *self = file_of(collector_path), *slash = strrchr(self, '/');
    snprintf(collector_path, sizeof collector_path, "%.*slibseecube-%s.so",
             slash ? (int)(slash + 1 - self) : 0, self, family ? family : "");
    collector = family ? dlopen(collector_path, RTLD_NOW) : NULL;
    if (!collector)
        fprintf(stderr,
                "seecube: warning: no collector was built for the MPI that %s uses (%s). It goes "
                "on unrecorded.\n",
                program_invocation_name, family ? family : "neither Open MPI nor MPICH");
}

bool libraries_mpi_lacks(const char *symbol) {
    return mpi && !dlsym(mpi, symbol);
}

void *libraries_find_wrapper(const char *symbol) {
    void *address = collector ? dlsym(collector, symbol) : NULL;
    return address && strcmp(file_of(address), collector_path) == 0 ? address : NULL;
}
