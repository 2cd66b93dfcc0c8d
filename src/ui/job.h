/* Runs long work on a background thread, one job at a time, so that the window never freezes. */
#ifndef SEECUBE_UI_JOB_H
#define SEECUBE_UI_JOB_H

#include "base/progress.h"
#include "ui/widgets/widgets.h"

typedef struct {
    const char *title; /* a literal, as "Exporting" */
    bool replaceable;  /* a new job that is also replaceable cancels this one */

    /* On the worker's thread: it must touch neither X nor anything that the window changes. */
    bool (*work)(void *context, const Progress *progress, Error *error);

    /* On the window's thread, exactly once. `error` is NULL after success. Frees the context. */
    void (*finish)(void *context, const Error *error);
    void *context;
    bool yields; /* any new job cancels this one */
    bool saves;  /* it writes a file, so the window asks before it quits */
} Job;

typedef struct Worker Worker;

/* `changed` is called when a job starts or ends, and a few times a second between. */
Worker *worker_new(XtAppContext toolkit, Handler changed, void *context, Error *error);

/* Cancels a job that is running, and finishes it. It accepts NULL. */
void worker_free(Worker *worker);

/* If the job cannot start, it is finished at once with the reason. If it replaces one, it starts
 * when that has ended. */
void worker_start(Worker *worker, Job job);

/* Both cancel the job that runs. Only the first also cancels one that waits to replace it. */
void worker_cancel(Worker *worker);
void worker_cancel_running(Worker *worker);

/* Waits at most this long for the job, and finishes it if it has ended. */
void worker_wait(Worker *worker, int milliseconds);

typedef struct {
    const char *title; /* NULL when there is no job */
    const char *stage;
    double fraction; /* of the stage, 0 to 1 */
    bool yields;
    bool saves; /* false once it has been cancelled */
} JobProgress;

JobProgress worker_progress(const Worker *worker);

#endif
