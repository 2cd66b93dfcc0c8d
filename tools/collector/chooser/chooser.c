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

/* Every argument of those calls is a pointer or a whole number, and so is passed as a word. */
typedef intptr_t Word;

/* The longest list in Fortran is MPI_Rget_accumulate's. A function ignores words after its own. */
#define PARAMETERS                                                                                 \
    Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k,        \
        Word l, Word m, Word n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n

typedef void (*Function)(void);

typedef union {
    void *address;
    Function function;
} CodeAddress;

#define C_STAND_IN(name, parameters, arguments) int name parameters;
#define FORTRAN_STAND_IN(name) Word name(PARAMETERS);
#include "stand_ins.h"
#undef C_STAND_IN
#undef FORTRAN_STAND_IN

typedef struct {
    const char *name;
    Function stand_in;
} WrappedCall;

/* In the order of their names. */
static const WrappedCall calls[] = {
#define C_STAND_IN(name, parameters, arguments) {#name, (Function)(name)},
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
    const WrappedCall *call = import->symbol[0] == 'P' ? call_named(import->symbol + 1) : NULL;
    return call ? (CodeAddress){.function = call->stand_in}.address : import->address;
}

/* A program may ask by a weak reference whether its MPI has a call, as mpi4py does. A stand-in must
 * not make it seem so. */
static void *hide_absent_call(const Import *import) {
    const WrappedCall *call = import->weak ? call_named(import->symbol) : NULL;
    return call && is_absent[call - calls] ? NULL : import->address;
}

static void redirect(LibraryFilter *filter, ImportRule *rule) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!imports_redirect(filter, rule))
        perror("seecube: warning: some calls of MPI will not be recorded");
    pthread_mutex_unlock(&lock);
}

static void choose(void) {
    libraries_load_collector();
    phase_target = libraries_find_wrapper("seecube_collect_phase");
    for (size_t i = 0; i < call_count; i++)
        is_absent[i] = libraries_mpi_lacks(calls[i].name);
    redirect(NULL, hide_absent_call);
    redirect(is_fortran_layer, lead_fortran_to_stand_in);
}

/* With no MPI at all behind it, a call fails. */
static int fail(void) {
    return 1;
}

static Function or_failure(void *address) {
    return address ? (CodeAddress){address}.function : (Function)fail;
}

__attribute__((noinline, cold)) static Function find_c_target(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    void *wrapper = libraries_find_wrapper(name);
    return or_failure(wrapper ? wrapper : libraries_find(name));
}

/* It ends in a jump, so it costs no frame. */
#define C_STAND_IN(name, parameters, arguments)                                                    \
    int name parameters {                                                                          \
        static _Atomic(Function) found;                                                            \
        Function target = found;                                                                   \
        if (!target)                                                                               \
            found = target = find_c_target(#name);                                                 \
        seecube_call_site = fortran_site ? fortran_site : __builtin_return_address(0);             \
        return ((__typeof__(name) *)target)(LIST arguments);                                       \
    }

#define LIST(...) __VA_ARGS__

__attribute__((noinline)) static Word pass_to_fortran(const char *name, _Atomic(Function) *found,
                                                      const void *site, const Word *words) {
    if (!*found) {
        /* The layer may have been loaded since the last call. */
        redirect(is_fortran_layer, lead_fortran_to_stand_in);
        *found = or_failure(libraries_find(name));
    }
    const void *outer_site = fortran_site;
    fortran_site = outer_site ? outer_site : site;
    Word (*target)(PARAMETERS) = (Word(*)(PARAMETERS)) * found;
    Word result = target(words[0], words[1], words[2], words[3], words[4], words[5], words[6],
                         words[7], words[8], words[9], words[10], words[11], words[12], words[13]);
    fortran_site = outer_site;
    return result;
}

#define FORTRAN_STAND_IN(name)                                                                     \
    Word name(PARAMETERS) {                                                                        \
        static _Atomic(Function) found;                                                            \
        return pass_to_fortran(#name, &found, __builtin_return_address(0),                         \
                               (const Word[]){ARGUMENTS});                                         \
    }

#include "stand_ins.h"

void seecube_collect_phase(const char *name) {
    CodeAddress target = {phase_target};
    if (target.address)
        ((void (*)(const char *))target.function)(name);
}
