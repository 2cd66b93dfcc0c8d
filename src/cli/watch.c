#include "cli/watch.h"

#include "base/memory.h"
#include "ui/ui.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NICENESS = 5 }; /* where cores are short, the job comes first */

static void warn(const Error *error) {
    fprintf(stderr, "warning: --watch: %s. The job is recorded all the same.\n", error->text);
}

static _Noreturn void run_viewer(Invocation *invocation, const char *folder, int job_pipe) {
    /* Ctrl-C is for the job. The window stays, to show where it was stuck. */
    signal(SIGINT, SIG_IGN);
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    UiRequest request = {.follow = folder,
                         .job_pipe = job_pipe,
                         .settings = &invocation->settings,
                         .toolkit_count = invocation->toolkit_count,
                         .toolkit_arguments = invocation->toolkit_arguments};
    Error error;
    if (!ui_run(&request, &error))
        warn(&error);
    _exit(0);
}

WatchWindow watch_start(Invocation *invocation, const char *folder) {
    int ends[2] = {-1, -1};
    pid_t viewer = pipe(ends) == 0 ? fork() : -1;
    if (viewer == 0) {
        close(ends[1]);
        run_viewer(invocation, folder, ends[0]);
    }
    if (viewer < 0) {
        Error error;
        error_set_system(&error, "the window", "start");
        warn(&error);
        close(ends[1]);
    }
    close(ends[0]);
    if (viewer < 0)
        return (WatchWindow){0};
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return (WatchWindow){viewer, ends[1]};
}

static volatile sig_atomic_t awaited;

static void close_window(int number) {
    (void)number;
    if (awaited > 0)
        kill(awaited, SIGTERM);
}

void watch_end(WatchWindow watch, bool keep) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    if (watch.viewer == 0)
        return;
    awaited = watch.viewer;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = close_window}, NULL);
    if (!keep)
        close_window(0);
    close(watch.job_pipe);
    while (waitpid(watch.viewer, NULL, 0) < 0 && errno == EINTR)
        continue;
    awaited = 0;
}
