#include "base/task.h"

enum { STACK_SIZE = 2 << 20 }; /* the default of 8 MiB would count against a limit on data */

static bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static void *run_task(void *argument) {
    Task *task = argument;
    task->failed = !task->work(task->context, &task->error);
    return NULL;
}

bool task_try_start(Task *task, TaskWork work, void *context, Error *error) {
    *task = (Task){.work = work, .context = context};
    task->has_thread = start_thread(&task->thread, run_task, task);
    return task->has_thread || FAIL(error, "cannot start a thread");
}

void task_start(Task *task, TaskWork work, void *context) {
    Error ignored;
    if (!task_try_start(task, work, context, &ignored))
        run_task(task);
}

void task_end(Task *task) {
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    task->has_thread = false;
}

bool task_wait(Task *task, Error *error) {
    task_end(task);
    if (task->failed)
        *error = task->error;
    return !task->failed;
}

bool task_start_detached(void *(*run)(void *), void *argument) {
    pthread_t thread;
    if (!start_thread(&thread, run, argument))
        return false;
    pthread_detach(thread);
    return true;
}
