#include "base/pipeline.h"

#include "base/parallel.h"

static size_t pending(const Pipeline *pipeline) {
    return pipeline->submitted - pipeline->processed;
}

/* Waking a thread is slow, so each is woken only when half of the batches are ready for it. */
static void wake_if_half_full(Pipeline *pipeline) {
    if (pending(pipeline) == pipeline->depth / 2)
        pthread_cond_signal(&pipeline->changed);
}

/* Called with the lock held, which it releases during the work. */
static void process_next(Pipeline *pipeline) {
    size_t number = pipeline->processed;
    bool ok = pipeline->succeeded == number;
    pthread_mutex_unlock(&pipeline->lock);
    ok = ok && pipeline->work(pipeline->context, number % pipeline->depth, &pipeline->error);
    pthread_mutex_lock(&pipeline->lock);
    pipeline->succeeded += ok;
    pipeline->processed++;
    wake_if_half_full(pipeline);
}

static bool process_until_closed(void *context, Error *unused) {
    (void)unused;
    Pipeline *pipeline = context;
    pthread_mutex_lock(&pipeline->lock);
    while (pending(pipeline) > 0 || !pipeline->closed) {
        if (pending(pipeline) > 0)
            process_next(pipeline);
        else
            pthread_cond_wait(&pipeline->changed, &pipeline->lock);
    }
    pthread_mutex_unlock(&pipeline->lock);
    return true;
}

void pipeline_start(Pipeline *pipeline, size_t depth, PipelineWork work, void *context) {
    *pipeline = (Pipeline){depth, work, context, .lock = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER};
    Error ignored;
    if (parallel_workers() > 1)
        task_try_start(&pipeline->task, process_until_closed, pipeline, &ignored);
}

bool pipeline_submit(Pipeline *pipeline, Error *error) {
    pthread_mutex_lock(&pipeline->lock);
    pipeline->submitted++;
    wake_if_half_full(pipeline);
    if (!pipeline->task.has_thread)
        process_next(pipeline);
    while (pending(pipeline) == pipeline->depth)
        pthread_cond_wait(&pipeline->changed, &pipeline->lock);
    bool ok = pipeline->submitted - pipeline->succeeded < pipeline->depth;
    pthread_mutex_unlock(&pipeline->lock);
    if (!ok)
        *error = pipeline->error;
    return ok;
}

bool pipeline_finish(Pipeline *pipeline, Error *error) {
    if (pipeline->work && !pipeline->closed) {
        pthread_mutex_lock(&pipeline->lock);
        pipeline->closed = true;
        pthread_cond_signal(&pipeline->changed);
        pthread_mutex_unlock(&pipeline->lock);
        task_end(&pipeline->task);
        pthread_cond_destroy(&pipeline->changed);
        pthread_mutex_destroy(&pipeline->lock);
    }
    bool ok = pipeline->succeeded == pipeline->submitted;
    if (!ok && error)
        *error = pipeline->error;
    return ok;
}
