/* Long work on a thread of its own, one job at a time, so that the window never freezes. */
#ifndef SEECUBE_UI_JOB_H
#define SEECUBE_UI_JOB_H

#include "base/progress.h"
#include "ui/widgets/widgets.h"

typedef struct {
    const char *title; /* a literal, as "Exporting" */
    bool replaceable;  /* the next job may cancel this one */

    /* On the worker's thread: it must touch neither X nor anything that the window changes. */
    bool (*work)(void *context, const Progress *progress, Error *error);

    /* On the window's thread, exactly once. `error` is NULL after success. Frees the context. */
    void (*finish)(void *context, const Error *error);
    void *context;
    bool yields; /* it is replaceable, even by a job that is not */
    bool saves;  /* it writes a file for the user, who is asked before the window quits */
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
void worker_withdraw(Worker *worker);

/* Waits for the job, if it ends that soon. */
void worker_wait(Worker *worker, int milliseconds);

typedef struct {
    const char *title; /* NULL when there is no job */
    const char *stage;
    double fraction;
    bool yields;
    bool saves; /* false once it has been cancelled */
} JobProgress;

JobProgress worker_progress(const Worker *worker);

#endif
