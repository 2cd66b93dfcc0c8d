#include "index/build/change_queue.h"

#include "base/memory.h"
#include "base/pipeline.h"

#include <stdlib.h>
#include <string.h>

/* A batch is long enough to be worth a lock, and all of them together stay in a shared cache. */
enum { BATCH_CHANGES = 8 * BLOCK_CHANGES, BATCH_COUNT = 16 };

typedef struct {
    size_t count;
    Change changes[BATCH_CHANGES];
} ChangeBatch;

struct ChangeQueue {
    ChangeSink sink;
    void *context;
    Pipeline pipeline;
    ChangeBatch batches[BATCH_COUNT];
};

static bool drain_batch(void *context, size_t slot, Error *error) {
    ChangeQueue *queue = context;
    ChangeBatch *batch = &queue->batches[slot];
    size_t count = batch->count;
    batch->count = 0;
    return queue->sink(queue->context, batch->changes, count, error);
}

ChangeQueue *change_queue_new(ChangeSink sink, void *context, Error *error) {
    ChangeQueue *queue = memory_new(1, sizeof *queue, error);
    if (!queue)
        return NULL;
    queue->sink = sink;
    queue->context = context;
    pipeline_start(&queue->pipeline, BATCH_COUNT, drain_batch, queue);
    return queue;
}

void change_queue_free(ChangeQueue *queue) {
    if (queue)
        pipeline_finish(&queue->pipeline, NULL);
    free(queue);
}

bool change_queue_add(void *context, const Change *changes, size_t count, Error *error) {
    ChangeQueue *queue = context;
    if (!queue->pipeline.task.has_thread)
        return queue->sink(queue->context, changes, count, error);
    ChangeBatch *batch = &queue->batches[pipeline_slot(&queue->pipeline)];
    memcpy(batch->changes + batch->count, changes, count * sizeof *changes);
    batch->count += count;
    return batch->count + BLOCK_CHANGES <= BATCH_CHANGES ||
           pipeline_submit(&queue->pipeline, error);
}

bool change_queue_finish(ChangeQueue *queue, Error *error) {
    return (!queue->pipeline.task.has_thread || pipeline_submit(&queue->pipeline, error)) &&
           pipeline_finish(&queue->pipeline, error);
}
