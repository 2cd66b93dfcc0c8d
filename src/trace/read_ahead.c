#include "trace/read_ahead.h"

#include "base/pipeline.h"

enum { BATCH_BLOCKS = 8, BATCH_COUNT = 2 };

/* The events of one block, which stay in the reader that decoded them. */
typedef struct {
    EventReader *reader;
    const Event *events;
    size_t count;
} DecodedBlock;

typedef struct {
    DecodedBlock blocks[BATCH_BLOCKS];
    size_t count; /* 0 after the end of the trace */
} EventBatch;

typedef struct {
    const Trace *trace;
    uint64_t position; /* of the next event to decode */
    EventBatch batches[BATCH_COUNT];
} ReadAhead;

static bool decode_batch(void *context, size_t slot, Error *error) {
    ReadAhead *ahead = context;
    EventBatch *batch = &ahead->batches[slot];
    uint64_t end = trace_info(ahead->trace)->event_count;
    for (batch->count = 0; batch->count < BATCH_BLOCKS && ahead->position < end; batch->count++) {
        DecodedBlock *block = &batch->blocks[batch->count];
        if ((!block->reader && !(block->reader = event_reader_new(ahead->trace, error))) ||
            !event_reader_seek(block->reader, ahead->position, error) ||
            event_reader_next_run(block->reader, &block->events, &block->count, error) != NEXT_ITEM)
            return false;
        ahead->position += block->count;
    }
    return true;
}

bool read_ahead_visit(const Trace *trace, uint64_t position, EventRunVisitor visit, void *context,
                      Error *error) {
    ReadAhead ahead = {trace, position};
    Pipeline pipeline;
    pipeline_start(&pipeline, BATCH_COUNT, decode_batch, &ahead);
    bool ok = pipeline_submit(&pipeline, error);
    while (ok && (ok = pipeline_submit(&pipeline, error))) {
        const EventBatch *batch = &ahead.batches[pipeline_slot(&pipeline)];
        if (batch->count == 0)
            break;
        for (size_t i = 0; ok && i < batch->count; i++)
            ok = visit(context, batch->blocks[i].events, batch->blocks[i].count, error);
    }
    pipeline_finish(&pipeline, NULL);
    for (size_t slot = 0; slot < BATCH_COUNT; slot++)
        for (size_t i = 0; i < BATCH_BLOCKS; i++)
            event_reader_free(ahead.batches[slot].blocks[i].reader);
    return ok;
}
