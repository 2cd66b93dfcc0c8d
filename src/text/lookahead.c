#include "text/lookahead.h"

#include "base/memory.h"
#include "base/pipeline.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH_LINES = 1 << 14, BATCH_TEXT = 1 << 20, LINES_AT_ONCE = 512, SLACK = 1 + 32 };
enum { BATCH_COUNT = 2 };

typedef struct {
    LineRun run;
    LinePlace places[BATCH_LINES];
    char *text;
    size_t size, capacity;
    char *digests;
    bool is_last, failed; /* the input ends, or cannot be read, after these lines */
    Error error;
} LineBatch;

struct Lookahead {
    LineReader *lines;
    Digester digester;
    bool uses_thread;
    uint64_t lines_read; /* these two belong to the background thread */
    bool ended;
    Pipeline pipeline;
    LineBatch batches[BATCH_COUNT];
};

/* Copies and digests `count` lines. Their places in `text` are already in the batch. */
static bool add_lines(const Digester *digester, LineBatch *batch, Span text, size_t count) {
    LineRun *run = &batch->run;
    if (!ARRAY_RESERVE(batch->text, batch->capacity, batch->size + text.length + SLACK,
                       &batch->error))
        return false;
    memcpy(batch->text + batch->size, text.start, text.length + SLACK);
    LinePlace *places = batch->places + run->count;
    LineRun added = {count, run->first_number + run->count, text.start, places,
                     .unfinished = run->unfinished};
    digester->make(digester->context, &added, batch->digests + run->count * digester->size);
    for (size_t i = 0; i < count; i++)
        places[i].start += (uint32_t)batch->size;
    run->count += count;
    batch->size += text.length + 1;
    return true;
}

static Next read_more(LineReader *lines, const Digester *digester, LineBatch *batch) {
    LinePlace *places = batch->places + batch->run.count;
    Line line = {0};
    size_t count = lines_next_many(lines, places, LINES_AT_ONCE, &line.text);
    if (count == 0) {
        Next next = lines_next(lines, &line, &batch->error);
        if (next != NEXT_ITEM)
            return next;
        places[count++] = (LinePlace){0, (uint32_t)line.text.length};
    }
    batch->run.unfinished = line.unfinished;
    if (add_lines(digester, batch, line.text, count))
        return NEXT_ITEM;
    batch->run.unfinished = false;
    return NEXT_FAILED;
}

/* A failure is kept in the batch, because the lines before it must be delivered first. */
static bool fill_batch(void *context, size_t slot, Error *unused) {
    (void)unused;
    Lookahead *ahead = context;
    if (ahead->ended)
        return true;
    const Digester digester = ahead->digester;
    LineBatch *batch = &ahead->batches[slot];
    LineRun *run = &batch->run;
    *run = (LineRun){
        .first_number = ahead->lines_read + 1, .places = batch->places, .digests = batch->digests};
    batch->size = 0;
    Next next;
    do
        next = read_more(ahead->lines, &digester, batch);
    while (next == NEXT_ITEM && run->count + LINES_AT_ONCE <= BATCH_LINES &&
           batch->size < BATCH_TEXT && !run->unfinished);
    run->text = batch->text;
    run->consumed = lines_consumed(ahead->lines);
    ahead->lines_read += run->count;
    ahead->ended = batch->is_last = next != NEXT_ITEM;
    batch->failed = next == NEXT_FAILED;
    return true;
}

Lookahead *lookahead_open(LineReader *lines, const Digester *digester, bool uses_thread,
                          Error *error) {
    Lookahead *ahead = memory_new(1, sizeof *ahead, error);
    if (!ahead)
        return NULL;
    ahead->lines = lines;
    ahead->digester = *digester;
    ahead->uses_thread = uses_thread;
    for (size_t slot = 0; slot < BATCH_COUNT; slot++) {
        if (!(ahead->batches[slot].digests = memory_new(BATCH_LINES, digester->size, error))) {
            lookahead_close(ahead);
            return NULL;
        }
    }
    if (uses_thread) {
        pipeline_start(&ahead->pipeline, BATCH_COUNT, fill_batch, ahead);
        pipeline_submit(&ahead->pipeline, error);
    }
    return ahead;
}

void lookahead_close(Lookahead *ahead) {
    if (!ahead)
        return;
    pipeline_finish(&ahead->pipeline, NULL);
    for (size_t slot = 0; slot < BATCH_COUNT; slot++) {
        free(ahead->batches[slot].text);
        free(ahead->batches[slot].digests);
    }
    free(ahead);
}

static size_t held_slot(const Lookahead *ahead) {
    return ahead->uses_thread ? pipeline_slot(&ahead->pipeline) : 0;
}

Next lookahead_next(Lookahead *ahead, LineRun *run, Error *error) {
    const LineBatch *used = &ahead->batches[held_slot(ahead)];
    if (used->failed)
        *error = used->error;
    if (used->is_last)
        return used->failed ? NEXT_FAILED : NEXT_END;
    if (ahead->uses_thread)
        pipeline_submit(&ahead->pipeline, error);
    else
        fill_batch(ahead, 0, error);
    *run = ahead->batches[held_slot(ahead)].run;
    return NEXT_ITEM;
}
