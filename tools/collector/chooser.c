/* What `seecube record` preloads. Open MPI and MPICH differ in their binary interfaces, and the
 * wrong collector would crash the program. So this library, which needs no MPI, stands in for the
 * wrapped calls. At the first of them it loads the collector that fits the program's MPI, and from
 * then on passes each call on. Launchers and shells never get that far. */
#define _GNU_SOURCE /* dladdr, dlinfo, RTLD_NEXT */

#include "seecube.h"
#include "wrapped.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Every argument of those calls is a pointer or a whole number, and so is passed as a word. */
typedef intptr_t Word;
typedef void (*Function)(void);

#define AS_NUMBER(name, count) CALL_##name,
#define AS_TEXT(name, count) #name,

enum { WRAPPED_CALLS(AS_NUMBER) CALL_PHASE, CALL_COUNT };

static const char *const names[CALL_COUNT] = {WRAPPED_CALLS(AS_TEXT) "seecube_collect_phase"};
static _Atomic(Function) targets[CALL_COUNT];

/* Where the program's MPI is found, and `self` is not. A program such as Python loads it as it
 * runs, out of sight of all other libraries. */
static void *find_mpi(const char *self) {
    if (dlsym(RTLD_NEXT, "MPI_Init"))
        return RTLD_NEXT;
    struct link_map *library = NULL;
    dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, (void *)&library);
    for (; library; library = library->l_next) {
        if (!library->l_name[0] || strcmp(library->l_name, self) == 0)
            continue;
        void *handle = dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD);
        if (handle && dlsym(handle, "MPI_Init"))
            return handle;
        if (handle)
            dlclose(handle);
    }
    return RTLD_NEXT;
}

static const char *family_of(void *mpi) {
    if (dlsym(mpi, "ompi_mpi_comm_world"))
        return "openmpi";
    return dlsym(mpi, "MPIR_Dup_fn") ? "mpich" : NULL;
}

/* It lies beside this library. NULL if there is none that would call the program's own MPI. */
static void *load_collector(const char *self, void *mpi) {
    const char *family = family_of(mpi), *slash = strrchr(self, '/');
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*slibseecube-%s.so", slash ? (int)(slash + 1 - self) : 0, self,
             family ? family : "");
    void *collector = family ? dlopen(path, RTLD_NOW) : NULL;
    if (collector && (mpi == RTLD_NEXT || dlsym(collector, "PMPI_Init") == dlsym(mpi, "PMPI_Init")))
        return collector;
    fprintf(stderr,
            "seecube: warning: no collector was built for the MPI that %s uses (%s). It goes on "
            "unrecorded.\n",
            program_invocation_name, family ? family : "neither Open MPI nor MPICH");
    return NULL;
}

static void choose(void) {
    Dl_info self = {.dli_fname = ""};
    dladdr((const void *)names, &self);
    void *mpi = find_mpi(self.dli_fname);
    /* A stand-in for MPI, as serial builds of some programs have, has no profiling interface. */
    void *collector = dlsym(mpi, "PMPI_Init") ? load_collector(self.dli_fname, mpi) : NULL;
    for (size_t call = 0; call < CALL_COUNT; call++) {
        union {
            void *address;
            Function function;
        } found = {dlsym(collector ? collector : mpi, names[call])};
        targets[call] = found.function;
    }
}

static Function choose_target(size_t call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    return targets[call];
}

#define PARAMETER(number) Word word##number
#define PARAMETER_NONE void
#define ARGUMENT(number) word##number
#define ARGUMENT_NONE

/* With no MPI at all behind it, a call fails. */
#define STAND_IN(name, count)                                                                      \
    int name(ARGUMENTS_##count(PARAMETER));                                                        \
    int name(ARGUMENTS_##count(PARAMETER)) {                                                       \
        Function target = targets[CALL_##name];                                                    \
        if (!target && !(target = choose_target(CALL_##name)))                                     \
            return 1;                                                                              \
        return ((int (*)(ARGUMENTS_##count(PARAMETER)))target)(ARGUMENTS_##count(ARGUMENT));       \
    }

WRAPPED_CALLS(STAND_IN)

void seecube_collect_phase(const char *name) {
    Function target = targets[CALL_PHASE];
    if (target)
        ((void (*)(const char *))target)(name);
}
