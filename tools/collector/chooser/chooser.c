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
static bool is_optional[sizeof calls / sizeof *calls]; /* a weak reference names it */
static bool is_absent[sizeof calls / sizeof *calls];   /* that, and the program's MPI lacks it */
static _Atomic(void *) phase_target;

_Thread_local const void *seecube_call_site, *seecube_fortran_site;

static pthread_mutex_t imports_lock = PTHREAD_MUTEX_INITIALIZER;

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

static const WrappedCall *optional_call(const Import *import) {
    return import->weak && import->symbol[0] == 'M' ? call_named(import->symbol) : NULL;
}

static void *note_optional_call(const Import *import) {
    const WrappedCall *call = optional_call(import);
    if (call)
        is_optional[call - calls] = true;
    return import->address;
}

static void *hide_absent_call(const Import *import) {
    const WrappedCall *call = optional_call(import);
    return call && is_absent[call - calls] ? NULL : import->address;
}

static void redirect(LibraryFilter *filter, ImportRule *rule) {
    pthread_mutex_lock(&imports_lock);
    if (!imports_redirect(filter, rule))
        perror("seecube: warning: some calls of MPI will not be recorded");
    pthread_mutex_unlock(&imports_lock);
}

/* A program may ask by a weak reference whether its MPI has a call, as mpi4py does. A stand-in must
 * not make it seem so. */
static void hide_absent_calls(void) {
    bool any = false;
    redirect(NULL, note_optional_call);
    for (size_t i = 0; i < call_count; i++) {
        is_absent[i] = is_optional[i] && libraries_mpi_lacks(calls[i].name);
        any |= is_absent[i];
    }
    if (any)
        redirect(NULL, hide_absent_call);
}

static void choose(void) {
    libraries_load_collector();
    phase_target = libraries_find_wrapper("seecube_collect_phase");
    hide_absent_calls();
    redirect(is_fortran_layer, lead_fortran_to_stand_in);
}

/* With no MPI at all behind it, a call fails. */
static int fail(void) {
    return 1;
}

static Function or_failure(void *address) {
    return address ? (CodeAddress){address}.function : (Function)fail;
}

static bool is_direct(const char *call) {
    static const char *const names[] = {DIRECT_CALLS};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(call, names[i]) == 0)
            return true;
    return false;
}

/* Only references that lead to the stand-in change, so a tool that comes before it keeps its place.
 */
static void bypass_stand_in(const char *name, void *wrapper) {
    pthread_mutex_lock(&imports_lock);
    imports_replace_calls((CodeAddress){.function = call_named(name)->stand_in}.address, wrapper);
    pthread_mutex_unlock(&imports_lock);
}

__attribute__((noinline, cold)) static Function find_c_target(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    void *wrapper = libraries_find_wrapper(name);
    if (wrapper && is_direct(name))
        bypass_stand_in(name, wrapper);
    return or_failure(wrapper ? wrapper : libraries_find(name));
}

/* It ends in a jump, so it costs no frame. */
#define C_STAND_IN(name, parameters, arguments)                                                    \
    int name parameters {                                                                          \
        static _Atomic(Function) found;                                                            \
        Function target = found;                                                                   \
        if (!target)                                                                               \
            found = target = find_c_target(#name);                                                 \
        seecube_call_site = CALL_SITE();                                                           \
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
    const void *outer_site = seecube_fortran_site;
    seecube_fortran_site = outer_site ? outer_site : site;
    Word (*target)(PARAMETERS) = (Word(*)(PARAMETERS)) * found;
    Word result = target(words[0], words[1], words[2], words[3], words[4], words[5], words[6],
                         words[7], words[8], words[9], words[10], words[11], words[12], words[13]);
    seecube_fortran_site = outer_site;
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
