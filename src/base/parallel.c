#define _GNU_SOURCE /* sched_getaffinity */

#include "base/parallel.h"

#include "base/minmax.h"
#include "base/task.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    ParallelJob job;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
} Loop;

typedef struct {
    Loop *loop;
    size_t number;
    size_t failed_job; /* SIZE_MAX if none */
    Task task;
} LoopWorker;

static atomic_size_t host_processes = 1;

void parallel_share_host(size_t processes) {
    host_processes = GREATER(processes, 1);
}

size_t parallel_workers(void) {
    const char *setting = getenv("SEECUBE_THREADS");
    char *end = NULL;
    long count = setting ? strtol(setting, &end, 10) : 0;
    if (count < 1 || *end) {
        count = sysconf(_SC_NPROCESSORS_ONLN) / (long)host_processes;
#ifdef CPU_COUNT
        cpu_set_t allowed;
        if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
            count = LESSER(count, CPU_COUNT(&allowed));
#endif
    }
    return (size_t)CLAMPED(count, 1, PARALLEL_MOST_WORKERS);
}

static bool run_jobs(void *context, Error *error) {
    LoopWorker *worker = context;
    Loop *loop = worker->loop;
    for (size_t job; !loop->failed && (job = loop->next++) < loop->count;) {
        if (!loop->job(loop->context, job, worker->number, error)) {
            worker->failed_job = job;
            loop->failed = true;
        }
    }
    return worker->failed_job == SIZE_MAX;
}

bool parallel_run(size_t count, size_t workers, ParallelJob job, void *context, Error *error) {
    Loop loop = {.job = job, .context = context, .count = count};
    LoopWorker pool[PARALLEL_MOST_WORKERS];
    size_t wanted = LESSER(LESSER(workers, count), PARALLEL_MOST_WORKERS), started = 1;
    Error own_error;
    /* If the system refuses a thread, the others take on its share. */
    for (; started < wanted; started++) {
        pool[started] = (LoopWorker){&loop, started, SIZE_MAX};
        if (!task_try_start(&pool[started].task, run_jobs, &pool[started], &own_error))
            break;
    }
    pool[0] = (LoopWorker){&loop, 0, SIZE_MAX};
    if (!run_jobs(&pool[0], &own_error))
        *error = own_error;

    size_t first_failed = pool[0].failed_job;
    for (size_t i = 1; i < started; i++) {
        if (!task_wait(&pool[i].task, &own_error) && pool[i].failed_job < first_failed) {
            first_failed = pool[i].failed_job;
            *error = own_error;
        }
    }
    return first_failed == SIZE_MAX;
}

typedef struct {
    ParallelJob job, commit;
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    size_t turn; /* the job whose commit is next */
    bool failed;
} OrderedLoop;

static bool run_in_turn(void *context, size_t job, size_t worker, Error *error) {
    OrderedLoop *loop = context;
    bool ok = loop->job(loop->context, job, worker, error);
    pthread_mutex_lock(&loop->lock);
    while (loop->turn != job)
        pthread_cond_wait(&loop->turn_changed, &loop->lock);
    pthread_mutex_unlock(&loop->lock);
    ok = ok && (loop->failed || loop->commit(loop->context, job, worker, error));
    loop->failed |= !ok;
    pthread_mutex_lock(&loop->lock);
    loop->turn++;
    pthread_cond_broadcast(&loop->turn_changed);
    pthread_mutex_unlock(&loop->lock);
    return ok;
}

bool parallel_run_ordered(size_t count, size_t workers, ParallelJob job, ParallelJob commit,
                          void *context, Error *error) {
    OrderedLoop loop = {job, commit, context, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    bool ok = parallel_run(count, workers, run_in_turn, &loop, error);
    pthread_cond_destroy(&loop.turn_changed);
    pthread_mutex_destroy(&loop.lock);
    return ok;
}
