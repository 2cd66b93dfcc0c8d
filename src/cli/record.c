/* seecube record: runs an MPI job with the collector preloaded. */
#include "base/memory.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/watch.h"
#include "replay/resources.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { OPTION_OUTPUT, OPTION_REPLACE, OPTION_MPI, OPTION_WATCH };

static const Option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "DIR", "the folder for the traces, one a rank"},
    [OPTION_REPLACE] = {"replace", 0, NULL, "delete an earlier recording in that folder"},
    [OPTION_MPI] = {"mpi", 0, "openmpi|mpich",
                    "use this collector, whichever MPI the program seems to have"},
    [OPTION_WATCH] = {"watch", 0, NULL, "show the run in the window while it happens"},
};

static bool is_rank_file(const char *name) {
    size_t digits = strncmp(name, "rank-", 5) == 0 ? strspn(name + 5, "0123456789") : 0;
    return digits > 0 && strcmp(name + 5 + digits, ".csv") == 0;
}

/* Counts the ranks' files in a folder, or deletes them. */
static bool visit_rank_files(const char *folder, bool delete, size_t *count, Error *error) {
    DIR *listing = opendir(folder);
    if (!listing)
        return FAIL_SYSTEM(error, folder, "read the folder");
    bool ok = true;
    *count = 0;
    for (struct dirent *entry; ok && (entry = readdir(listing));) {
        if (is_rank_file(entry->d_name) && delete)
            ok = unlinkat(dirfd(listing), entry->d_name, 0) == 0 ||
                 FAIL_SYSTEM(error, folder, "delete the earlier recording");
        else if (is_rank_file(entry->d_name))
            ++*count;
    }
    closedir(listing);
    return ok;
}

static bool prepare_folder(const char *folder, bool replace, Error *error) {
    size_t old_files = 0;
    char whole[PATH_MAX];
    if (!output_make_folder(folder, error) || !visit_rank_files(folder, replace, &old_files, error))
        return false;
    if (old_files > 0)
        return FAIL_AT(error, folder, 0,
                       "it holds an earlier recording; name another folder, or give --replace");
    return (realpath(folder, whole) && setenv("SEECUBE_RECORD", whole, 1) == 0) ||
           FAIL_SYSTEM(error, folder, "use the folder");
}

static bool set_preload(const char *mpi, Error *error) {
    static const char *const families[] = {"openmpi", "mpich"};
    static const char *const folders[] = {".", "../lib/seecube"};
    size_t family = 0;
    if (mpi && !span_choose(span_of(mpi), families, COUNT_OF(families), "MPI", &family, error))
        return false;
    char name[64];
    snprintf(name, sizeof name, "libseecube-%s.so", mpi ? families[family] : "record");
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

static volatile sig_atomic_t job, told_to_leave;

/* The terminal sends its signals to the job too, and a second Ctrl-C makes mpirun skip its
 * clean-up. */
static void pass_on(int number, siginfo_t *origin, void *context) {
    (void)context;
    told_to_leave |= number != SIGINT;
    if (job > 0 && origin->si_code == SI_USER)
        kill(job, number);
}

static bool start_job(char *const *arguments, Error *error) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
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

/* False if there is nothing to show. */
static bool sum_up(const char *folder) {
    Error ignored;
    size_t ranks = 0;
    if (visit_rank_files(folder, false, &ranks, &ignored) && ranks > 0)
        fprintf(stderr, "Recorded %zu rank%s. To replay: seecube %s\n", ranks, number_plural(ranks),
                folder);
    else
        fputs("warning: no rank was recorded. The program must call a shared MPI library through "
              "its C interface.\n",
              stderr);
    return ranks > 0;
}

static bool run(Invocation *invocation, Error *error) {
    const char *folder = invocation->values[OPTION_OUTPUT];
    if (!folder || !folder[0])
        return FAIL_USAGE(error, "name a folder for the traces with -o DIR");
    if (!set_preload(invocation->values[OPTION_MPI], error) ||
        !prepare_folder(folder, invocation->values[OPTION_REPLACE] != NULL, error))
        return false;
    Watch watch = invocation->values[OPTION_WATCH] ? watch_start(invocation, folder) : (Watch){0};
    bool started = start_job((char *const *)invocation->inputs.paths, error);
    if (started)
        invocation->status = wait_for_job();
    watch_end(watch, started && sum_up(folder) && !told_to_leave);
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
