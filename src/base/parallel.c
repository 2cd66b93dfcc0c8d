#define _GNU_SOURCE /* sched_getaffinity */

#include "base/parallel.h"

#include "base/minmax.h"
#include "text/number.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { STACK_SIZE = 2 << 20 }; /* the default of 8 MiB would count against a limit on data */

typedef struct {
    ParallelJob job;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
} Work;

typedef struct {
    Work *work;
    size_t number;
    pthread_t thread;
    size_t failed_job; /* SIZE_MAX if none */
    Error error;
} Worker;

size_t parallel_workers(void) {
    int64_t count = 0;
    if (!number_parse_integer(span_of(getenv("SEECUBE_THREADS")), 1, INT32_MAX, &count)) {
        count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
        cpu_set_t allowed;
        if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
            count = CPU_COUNT(&allowed);
#endif
    }
    return (size_t)CLAMPED(count, 1, PARALLEL_MOST_WORKERS);
}

static void *run_jobs(void *argument) {
    Worker *worker = argument;
    Work *work = worker->work;
    while (!atomic_load(&work->failed)) {
        size_t job = atomic_fetch_add(&work->next, 1);
        if (job >= work->count)
            break;
        if (!work->job(work->context, job, worker->number, &worker->error)) {
            worker->failed_job = job;
            atomic_store(&work->failed, true);
        }
    }
    return NULL;
}

bool parallel_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

bool parallel_run(size_t count, size_t workers, ParallelJob job, void *context, Error *error) {
    Work work = {.job = job, .context = context, .count = count};
    Worker crew[PARALLEL_MOST_WORKERS];
    size_t wanted = LESSER(LESSER(workers, count), PARALLEL_MOST_WORKERS);
    size_t started = 0;
    /* Where the system refuses a thread, the others take on its share. */
    do {
        crew[started].work = &work;
        crew[started].number = started;
        crew[started].failed_job = SIZE_MAX;
        if (started > 0 && !parallel_start(&crew[started].thread, run_jobs, &crew[started]))
            break;
    } while (++started < wanted);
    run_jobs(&crew[0]);

    const Worker *first = &crew[0];
    for (size_t i = 1; i < started; i++) {
        pthread_join(crew[i].thread, NULL);
        if (crew[i].failed_job < first->failed_job)
            first = &crew[i];
    }
    if (first->failed_job == SIZE_MAX)
        return true;
    *error = first->error;
    return false;
}

typedef struct {
    ParallelJob job, sequel;
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t moved;
    size_t turn; /* the job whose sequel is next */
    bool failed;
} Queue;

static bool run_in_turn(void *context, size_t job, size_t worker, Error *error) {
    Queue *queue = context;
    bool ok = queue->job(queue->context, job, worker, error);
    pthread_mutex_lock(&queue->lock);
    while (queue->turn != job)
        pthread_cond_wait(&queue->moved, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    ok = ok && (queue->failed || queue->sequel(queue->context, job, worker, error));
    queue->failed |= !ok;
    pthread_mutex_lock(&queue->lock);
    queue->turn++;
    pthread_cond_broadcast(&queue->moved);
    pthread_mutex_unlock(&queue->lock);
    return ok;
}

bool parallel_run_ordered(size_t count, size_t workers, ParallelJob job, ParallelJob sequel,
                          void *context, Error *error) {
    Queue queue = {job, sequel, context, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    bool ok = parallel_run(count, workers, run_in_turn, &queue, error);
    pthread_cond_destroy(&queue.moved);
    pthread_mutex_destroy(&queue.lock);
    return ok;
}
