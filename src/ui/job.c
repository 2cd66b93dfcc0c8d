#include "ui/job.h"

#include "base/memory.h"
#include "base/task.h"

#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { REPORT_MILLISECONDS = 100 };

struct Worker {
    XtAppContext toolkit;
    Handler changed;
    void *context;
    int wake[2]; /* a pipe, to which the thread writes one byte as it ends */
    XtInputId input;
    XtIntervalId timer;

    bool running;
    Job job;
    Task task;

    Job next; /* starts when the running, cancelled job ends; its title is NULL if there is none */

    atomic_bool cancelled;
    _Atomic(const char *) stage;
    _Atomic double fraction;
};

static bool report(void *context, const char *stage, double fraction) {
    Worker *worker = context;
    worker->stage = stage;
    worker->fraction = fraction;
    return !worker->cancelled;
}

static bool run(void *context, Error *error) {
    Worker *worker = context;
    bool ok = worker->job.work(worker->job.context, &(Progress){report, worker}, error);
    while (write(worker->wake[1], "", 1) < 0)
        continue;
    return ok;
}

static void finish_cancelled(Job job) {
    Error error;
    error_set(&error, ERROR_CANCELLED, "cancelled");
    job.finish(job.context, &error);
}

static Job take_next(Worker *worker) {
    Job next = worker->next;
    worker->next = (Job){0};
    return next;
}

static void finish(Worker *worker) {
    if (!worker->running)
        return;
    Error error;
    bool succeeded = task_wait(&worker->task, &error);
    char byte;
    while (read(worker->wake[0], &byte, 1) < 0)
        continue;
    XtRemoveTimeOut(worker->timer);
    worker->running = false;
    if (worker->cancelled && (!succeeded || worker->job.replaceable)) {
        error_set(&error, ERROR_CANCELLED, "cancelled");
        succeeded = false;
    }
    worker->job.finish(worker->job.context, succeeded ? NULL : &error);
    if (worker->next.title)
        worker_start(worker, take_next(worker));
    worker->changed(worker->context);
}

void worker_wait(Worker *worker, int milliseconds) {
    struct pollfd ended = {.fd = worker->wake[0], .events = POLLIN};
    if (worker->running && poll(&ended, 1, milliseconds) > 0)
        finish(worker);
}

static void on_wake(XtPointer context, int *descriptor, XtInputId *id) {
    (void)descriptor, (void)id;
    worker_wait(context, 0);
}

static void on_timer(XtPointer context, XtIntervalId *id) {
    (void)id;
    Worker *worker = context;
    worker->timer = XtAppAddTimeOut(worker->toolkit, REPORT_MILLISECONDS, on_timer, worker);
    worker->changed(worker->context);
}

Worker *worker_new(XtAppContext toolkit, Handler changed, void *context, Error *error) {
    Worker *worker = memory_new(1, sizeof *worker, error);
    if (!worker)
        return NULL;
    if (pipe(worker->wake) != 0) {
        error_set_system(error, "the window", "make a pipe");
        free(worker);
        return NULL;
    }
    fcntl(worker->wake[0], F_SETFD, FD_CLOEXEC);
    fcntl(worker->wake[1], F_SETFD, FD_CLOEXEC);
    worker->toolkit = toolkit;
    worker->changed = changed;
    worker->context = context;
    worker->input =
        XtAppAddInput(toolkit, worker->wake[0], (XtPointer)XtInputReadMask, on_wake, worker);
    return worker;
}

void worker_cancel_running(Worker *worker) {
    worker->cancelled = true;
}

void worker_cancel(Worker *worker) {
    worker_cancel_running(worker);
    if (worker->next.title)
        finish_cancelled(take_next(worker));
}

void worker_free(Worker *worker) {
    if (!worker)
        return;
    worker_cancel(worker);
    finish(worker);
    XtRemoveInput(worker->input);
    close(worker->wake[0]);
    close(worker->wake[1]);
    free(worker);
}

/* The job that the user is waiting for. */
static const Job *newest_job(const Worker *worker) {
    return worker->next.title ? &worker->next : &worker->job;
}

void worker_start(Worker *worker, Job job) {
    Error error;
    const Job *current = newest_job(worker);
    if (worker->running && !current->yields && !(current->replaceable && job.replaceable)) {
        error_set(&error, ERROR_FAILURE, "%s is still under way: wait for it, or cancel it",
                  current->title);
        job.finish(job.context, &error);
        return;
    }
    /* A job may take seconds to notice a cancel, and the window must not wait for that. */
    if (worker->running) {
        worker_cancel(worker);
        worker->next = job;
        worker->changed(worker->context);
        return;
    }
    worker->job = job;
    worker->cancelled = false;
    worker->stage = "";
    worker->fraction = 0;
    worker->running = task_try_start(&worker->task, run, worker, &error);
    if (worker->running)
        on_timer(worker, NULL);
    else
        job.finish(job.context, &error);
}

JobProgress worker_progress(const Worker *worker) {
    const Job *job = newest_job(worker);
    if (job == &worker->next)
        return (JobProgress){job->title, "", 0, job->yields, job->saves};
    return (JobProgress){worker->running ? job->title : NULL,
                         worker->cancelled ? "Cancelling…" : worker->stage, worker->fraction,
                         job->yields, worker->running && job->saves && !worker->cancelled};
}
