/* What `seecube record` preloads. Open MPI and MPICH differ in their binary interfaces, and the
 * wrong collector would crash the program. So this library, which needs no MPI, stands in for the
 * wrapped calls. At the first of them it loads the collector that fits the program's MPI, and from
 * then on passes each call on. Launchers and shells never get that far.
 *
 * A Fortran call goes on to MPI's own Fortran layer, which converts the arguments and calls C.
 * Where it calls PMPI_Send, the reference is redirected to MPI_Send. So every call passes through
 * one wrapper once, and the Fortran stand-in has only to note where the call was made. */
#include "imports.h"
#include "intercept.h"
#include "libraries.h"
#include "seecube.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every argument of those calls is a pointer or a whole number, and so is passed as a word. The
 * longest list is Fortran's for MPI_Rget_accumulate. A function ignores the words after its own. */
typedef intptr_t Word;
#define PARAMETERS                                                                                 \
    Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k,        \
        Word l, Word m, Word n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n

typedef Word AnyCall(PARAMETERS);

typedef union {
    void *address;
    AnyCall *call;
    void (*phase)(const char *);
} CodeAddress;

#define C_STAND_IN(name) AnyCall name;
#define FORTRAN_STAND_IN(name) AnyCall name;
#include "stand_ins.h"
#undef C_STAND_IN
#undef FORTRAN_STAND_IN

typedef struct {
    const char *name;
    AnyCall *stand_in;
} WrappedCall;

/* In the order of their names. */
static const WrappedCall calls[] = {
#define C_STAND_IN(name) {#name, name},
#define FORTRAN_STAND_IN(name)
#include "stand_ins.h"
#undef C_STAND_IN
#undef FORTRAN_STAND_IN
    {NULL}};

static const size_t call_count = sizeof calls / sizeof *calls - 1;
static bool is_absent[sizeof calls / sizeof *calls]; /* from the program's MPI */
static _Atomic(void *) phase_target;

_Thread_local const void *seecube_call_site;
static _Thread_local const void *fortran_site; /* NULL outside a Fortran call */

static int compare_name(const void *name, const void *call) {
    return strcmp(name, ((const WrappedCall *)call)->name);
}

static const WrappedCall *call_named(const char *name) {
    return bsearch(name, calls, call_count, sizeof *calls, compare_name);
}

static bool is_fortran_layer(const char *library) {
    static const char *const names[] = {"libmpi_mpifh", "libmpi_usempi", "libmpifort",
                                        "libmpichfort"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strncmp(library, names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

static void *lead_fortran_to_stand_in(const Import *import) {
    bool bypasses = import->symbol[0] == 'P' && is_fortran_layer(import->library);
    const WrappedCall *call = bypasses ? call_named(import->symbol + 1) : NULL;
    return call ? (CodeAddress){.call = call->stand_in}.address : import->address;
}

/* A program may ask by a weak reference whether its MPI has a call, as mpi4py does. A stand-in must
 * not make it seem so. */
static void *hide_absent_call(const Import *import) {
    const WrappedCall *call = import->weak ? call_named(import->symbol) : NULL;
    return call && is_absent[call - calls] ? NULL : import->address;
}

static void redirect(ImportRule *rule) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!imports_redirect(rule))
        perror("seecube: warning: some calls of MPI will not be recorded");
    pthread_mutex_unlock(&lock);
}

static void choose(void) {
    libraries_load_collector();
    phase_target = libraries_find_wrapper("seecube_collect_phase");
    for (size_t i = 0; i < call_count; i++)
        is_absent[i] = !libraries_find_wrapper(calls[i].name) && !libraries_find(calls[i].name);
    redirect(hide_absent_call);
    redirect(lead_fortran_to_stand_in);
}

static void *find_c_target(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    void *wrapper = libraries_find_wrapper(name);
    return wrapper ? wrapper : libraries_find(name);
}

/* The layer may have been loaded since the last call. */
static void *find_fortran_target(const char *name) {
    redirect(lead_fortran_to_stand_in);
    return libraries_find(name);
}

typedef struct {
    const char *name;
    bool is_fortran;
    _Atomic(void *) target; /* NULL until the first call */
} StandIn;

/* With no MPI at all behind it, a call fails. */
__attribute__((noinline)) static Word pass_on(StandIn *self, const void *site, const Word *words) {
    CodeAddress target = {self->target};
    if (!target.address) {
        target.address = (self->is_fortran ? find_fortran_target : find_c_target)(self->name);
        self->target = target.address;
    }
    if (!target.address)
        return 1;
    const void *outer_site = seecube_call_site, *outer_fortran_site = fortran_site;
    seecube_call_site = fortran_site ? fortran_site : site;
    if (self->is_fortran)
        fortran_site = seecube_call_site;
    Word result =
        target.call(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7],
                    words[8], words[9], words[10], words[11], words[12], words[13]);
    seecube_call_site = outer_site;
    fortran_site = outer_fortran_site;
    return result;
}

#define STAND_IN(name, is_fortran)                                                                 \
    Word name(PARAMETERS) {                                                                        \
        static StandIn self = {#name, is_fortran};                                                 \
        return pass_on(&self, __builtin_return_address(0), (const Word[]){ARGUMENTS});             \
    }

#define C_STAND_IN(name) STAND_IN(name, false)
#define FORTRAN_STAND_IN(name) STAND_IN(name, true)
#include "stand_ins.h"

void seecube_collect_phase(const char *name) {
    CodeAddress target = {phase_target};
    if (target.address)
        target.phase(name);
}
