#include "trace/read_ahead.h"

#include "base/parallel.h"
#include "base/task.h"

enum { RUNS_A_BATCH = 8 };

/* Each run stays in the reader that decoded it. */
typedef struct {
    const Trace *trace;
    uint64_t position; /* of the next event to decode */
    size_t count;
    struct {
        EventReader *reader;
        const Event *events;
        size_t count;
    } runs[RUNS_A_BATCH];
} Batch;

static bool is_at_end(const Batch *batch) {
    return batch->position >= trace_info(batch->trace)->event_count;
}

static bool decode_batch(void *context, Error *error) {
    Batch *batch = context;
    for (batch->count = 0; batch->count < RUNS_A_BATCH && !is_at_end(batch); batch->count++) {
        EventReader **reader = &batch->runs[batch->count].reader;
        if ((!*reader && !(*reader = event_reader_new(batch->trace, error))) ||
            !event_reader_seek(*reader, batch->position, error) ||
            event_reader_next_run(*reader, &batch->runs[batch->count].events,
                                  &batch->runs[batch->count].count, error) != NEXT_ITEM)
            return false;
        batch->position = event_reader_position(*reader);
    }
    return true;
}

bool read_ahead_visit(const Trace *trace, uint64_t position, EventRunVisitor visit, void *context,
                      Error *error) {
    Batch batches[2] = {{trace, position}, {trace}};
    Task errand = {0};
    bool ok = decode_batch(&batches[0], error);
    for (size_t turn = 0; ok && batches[turn].count > 0; turn = !turn) {
        Batch *now = &batches[turn], *next = &batches[!turn];
        bool in_parallel = !is_at_end(now) && parallel_workers() > 1;
        next->position = now->position;
        if (in_parallel)
            task_start(&errand, decode_batch, next);
        for (size_t i = 0; ok && i < now->count; i++)
            ok = visit(context, now->runs[i].events, now->runs[i].count, error);
        ok = ok && (in_parallel ? task_wait(&errand, error) : decode_batch(next, error));
    }
    task_end(&errand);
    for (size_t i = 0; i < RUNS_A_BATCH; i++) {
        event_reader_free(batches[0].runs[i].reader);
        event_reader_free(batches[1].runs[i].reader);
    }
    return ok;
}
