/* seecube record: runs an MPI job with the collector preloaded. */
#include "base/memory.h"
#include "base/minmax.h"
#include "base/resources.h"
#include "base/storage/output.h"
#include "cli/command.h"
#include "cli/recording.h"
#include "cli/watch.h"
#include "text/choice.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { OPTION_OUTPUT, OPTION_REPLACE, OPTION_MPI, OPTION_WATCH, OPTION_PAUSED, OPTION_TABLES };

static const Option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "DIR", "the folder for the traces, one a rank"},
    [OPTION_REPLACE] = {"replace", 0, NULL,
                        "replace an earlier recording, once the new one is written"},
    [OPTION_MPI] = {"mpi", 0, "openmpi|mpich",
                    "use this collector, whichever MPI the program seems to have"},
    [OPTION_WATCH] = {"watch", 0, NULL, "show the run in the window while it happens"},
    [OPTION_PAUSED] = {"paused", 0, NULL, "record nothing until the program calls MPI_Pcontrol(1)"},
    [OPTION_TABLES] = {"tables", 0, NULL, "leave tables (rank-N.csv), which have no call sites"},
};

static bool export_folder(const char *folder, Error *error) {
    char whole[PATH_MAX];
    return (realpath(folder, whole) && setenv("SEECUBE_RECORD", whole, 1) == 0) ||
           FAIL_SYSTEM(error, folder, "use the folder");
}

static bool set_preload(const char *mpi, Error *error) {
    static const char *const families[] = {"openmpi", "mpich"};
    static const char *const folders[] = {".", "../lib/seecube"};
    size_t family = 0;
    if (mpi && !span_choose(span_of(mpi), families, COUNT_OF(families), "MPI", &family, error))
        return false;
    const char *name = "libseecube-record.so";
    if (mpi && setenv("SEECUBE_MPI", families[family], 1) != 0)
        return FAIL_SYSTEM(error, name, "preload");
    char *library = resource_find(name, folders, COUNT_OF(folders), error);
    if (!library)
        return false;
    const char *old = getenv("LD_PRELOAD");
    char preload[4 * PATH_MAX] = "";
    text_append(preload, sizeof preload, "%s%s%s", old ? old : "", old ? ":" : "", library);
    bool ok = !strpbrk(library, " :") ||
              FAIL_AT(error, library, 0,
                      "a library cannot be preloaded from a path with a blank or a colon");
    free(library);
    return ok && (setenv("LD_PRELOAD", preload, 1) == 0 || FAIL_SYSTEM(error, name, "preload"));
}

static volatile sig_atomic_t job, asked_to_exit;

/* The terminal sends its signals to the job too, and a second Ctrl-C makes mpirun skip its
 * clean-up. */
static void forward_signal(int number, siginfo_t *origin, void *context) {
    (void)context;
    asked_to_exit |= number != SIGINT;
    if (job > 0 && origin->si_code == SI_USER)
        kill(job, number);
}

static bool start_job(char *const *arguments, Error *error) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_sigaction = forward_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction old;
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    /* main() ignores this signal, which the job would inherit. */
    signal(SIGXFSZ, SIG_DFL);
    pid_t child = 0;
    errno = posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ);
    job = child;
    return errno == 0 || FAIL_SYSTEM(error, arguments[0], "run");
}

/* Returns the job's exit status as a shell would give it. */
static int wait_for_job(void) {
    int status = 0;
    while (waitpid(job, &status, 0) < 0 && errno == EINTR)
        continue;
    job = 0;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void print_outcome(const char *folder, const RecordingState *state) {
    size_t ranks = GREATER(state->ranks, state->files);
    if (state->files == 0)
        fputs("warning: no rank was recorded. The program must call a shared MPI library.\n",
              stderr);
    else if (state->begun == 0)
        fprintf(stderr, "warning: no rank was recorded: the files in %s could not be written.\n",
                folder);
    else if (state->complete == ranks)
        fprintf(stderr, "Recorded %zu rank%s. To replay: seecube %s\n", ranks, number_plural(ranks),
                folder);
    else if (state->complete < state->files)
        fprintf(stderr,
                "warning: the recording is incomplete: %zu of %zu ranks were stopped, or could not "
                "write to the end. To replay what there is: seecube %s\n",
                ranks - state->complete, ranks, folder);
    else
        fprintf(stderr,
                "warning: the recording is incomplete: %s has the files of %zu of %zu ranks. The "
                "others could not write, or wrote on other hosts.\n",
                folder, state->files, ranks);
}

/* A job that succeeded and yet left files unfinished could not write them, perhaps because the
 * earlier recording takes the disk space. In that case both are kept. */
static bool keep_or_delete_earlier(const char *folder, const RecordingState *state, int status,
                                   Error *error) {
    if (!recording_has_earlier(folder))
        return true;
    if (state->begun == 0) {
        if (!recording_restore_earlier(folder, error))
            return false;
        fprintf(stderr, "The earlier recording in %s is kept.\n", folder);
    } else if (status == 0 && state->complete < state->files) {
        fprintf(stderr, "The earlier recording is kept in %s/" RECORDING_EARLIER ".\n", folder);
    } else {
        return recording_delete_earlier(folder, error);
    }
    return true;
}

static bool run(Invocation *invocation, Error *error) {
    const char *folder = invocation->values[OPTION_OUTPUT];
    if (!folder || !folder[0])
        return FAIL_USAGE(error, "name a folder for the traces with -o DIR");
    if (!set_preload(invocation->values[OPTION_MPI], error) || !output_make_folder(folder, error) ||
        !export_folder(folder, error) ||
        !recording_prepare(folder, invocation->values[OPTION_REPLACE] != NULL, error))
        return false;
    if (invocation->values[OPTION_PAUSED] && setenv("SEECUBE_PAUSED", "1", 1) != 0)
        return FAIL_SYSTEM(error, folder, "start paused");
    WatchWindow watch =
        invocation->values[OPTION_WATCH] ? watch_start(invocation, folder) : (WatchWindow){0};
    bool started = start_job((char *const *)invocation->inputs.paths, error);
    if (started)
        invocation->status = wait_for_job();
    RecordingState state;
    Error failure, warning;
    bool inspected = recording_finish(folder, invocation->values[OPTION_TABLES] != NULL, &state,
                                      &warning, &failure);
    if (warning.kind)
        fprintf(stderr, "warning: %s\n", warning.text);
    if (started && inspected)
        print_outcome(folder, &state);
    if (!inspected || !keep_or_delete_earlier(folder, &state, invocation->status, &failure))
        fprintf(stderr, "warning: %s\n", failure.text);
    watch_end(watch, state.begun > 0 && !asked_to_exit);
    return started;
}

const Command record_command = {
    .name = "record",
    .arguments = "-o DIR -- mpirun -np 8 ./program",
    .summary = "Record an unmodified MPI program: one trace a rank.",
    .details =
        "The exit status is the program's. The settings below are for the window of --watch.\n",
    .inputs = INPUTS_PROGRAM,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_ALL,
    .opens_window = true,
    .run = run,
};
