#define _DEFAULT_SOURCE /* MAP_ANONYMOUS */
#include "cli/srun.h"

#include "text/number.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ;

enum { STATUS_OF_SIGNAL = 128, STEP_KILL_NANOS = 200000000 };

static volatile bool *is_released; /* shared by the guard and its child */

/* Only the task of --pty has a terminal. A shell there gives each command a process group. */
static bool is_typed_into(pid_t task) {
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (terminal < 0)
        return false;
    close(terminal);
    return getpgrp() != task;
}

/* sbatch passes on all variables, and only this name of its copy of the script tells it apart. */
static bool is_batch_script(pid_t task) {
    char path[64], words[2 * PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)task);
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    size_t size = fread(words, 1, sizeof words - 1, file);
    fclose(file);
    words[size] = '\0';
    for (const char *word = words; word < words + size; word += strlen(word) + 1) {
        const char *slash = strrchr(word, '/');
        if (slash && strcmp(slash, "/slurm_script") == 0)
            return true;
    }
    return false;
}

bool srun_step_is_inherited(void) {
    const char *text = getenv("SLURM_TASK_PID");
    int64_t task;
    return text && number_parse_integer(span_of(text), 1, INT32_MAX, &task) &&
           (is_typed_into((pid_t)task) || is_batch_script((pid_t)task));
}

static void cancel_step(char *step) {
    char name[] = "scancel";
    pid_t scancel;
    int failure = posix_spawnp(&scancel, name, NULL, NULL, (char *[]){name, step, NULL}, environ);
    if (failure)
        fprintf(stderr, "scancel: %s. The other processes wait until step %s is cancelled.\n",
                strerror(failure), step);
    else
        waitpid(scancel, NULL, 0);
}

/* Returns the child's status. Slurm signals every process of a step, so only the signals of others
 * are passed on: a second one would end the child before it has cleaned up. */
static int await_child(pid_t child, const sigset_t *signals, bool *step_is_ending) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t caught;
        if (sigwaitinfo(signals, &caught) < 0 || caught.si_signo == SIGCHLD)
            continue;
        if (caught.si_pid == getppid())
            *step_is_ending = true;
        else
            kill(child, caught.si_signo);
    }
    return status;
}

static _Noreturn void guard(pid_t child, const sigset_t *signals, uint32_t task, char *step) {
    bool step_is_ending = false;
    int status = await_child(child, signals, &step_is_ending);
    if (!WIFSIGNALED(status))
        _exit(WEXITSTATUS(status));
    if (!*is_released) {
        /* If Slurm is killing the whole step, this process goes too, and has nothing to report. */
        nanosleep(&(struct timespec){0, STEP_KILL_NANOS}, NULL);
        if (!step_is_ending)
            fprintf(stderr, "process %u of the merge was ended by signal %d (%s)\n", task,
                    WTERMSIG(status), strsignal(WTERMSIG(status)));
        cancel_step(step);
    }
    _exit(STATUS_OF_SIGNAL + WTERMSIG(status));
}

bool srun_start_guard(uint32_t task, Error *error) {
    const char *job = getenv("SLURM_JOB_ID"), *number = getenv("SLURM_STEP_ID");
    if (!job || !number)
        return true;
    char step[64];
    snprintf(step, sizeof step, "%s.%s", job, number);
    void *shared =
        mmap(NULL, sizeof *is_released, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return FAIL(error, "cannot share memory: %s", strerror(errno));
    is_released = shared;

    sigset_t signals, old;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &old);
    pid_t child = fork();
    if (child > 0)
        guard(child, &signals, task, step);
    bool ok = (child == 0 && prctl(PR_SET_PDEATHSIG, SIGTERM) == 0) ||
              FAIL(error, "cannot start a process: %s", strerror(errno));
    sigprocmask(SIG_SETMASK, &old, NULL);
    return ok;
}

void srun_release_guard(void) {
    if (is_released)
        *is_released = true;
}
