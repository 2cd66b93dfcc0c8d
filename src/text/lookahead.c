#include "text/lookahead.h"

#include "base/memory.h"
#include "base/task.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH_LINES = 1 << 14, BATCH_TEXT = 1 << 20, LINES_AT_ONCE = 512, SLACK = 1 + 16 };

typedef struct {
    LineRun run;
    LinePlace places[BATCH_LINES];
    char *text;
    size_t size, capacity;
    char *digests;
    Next after;  /* NEXT_ITEM if there are more lines */
    Error error; /* if `after` is NEXT_FAILED */
} Batch;

struct Lookahead {
    LineReader *lines;
    Digester digester;
    Batch *making, *made;
    Task errand;
};

/* Keeps and digests the lines whose places, in `text`, come next in the batch. */
static bool add_lines(const Digester *digester, Batch *batch, Span text, size_t count) {
    LineRun *run = &batch->run;
    if (!ARRAY_RESERVE(batch->text, batch->capacity, batch->size + text.length + SLACK,
                       &batch->error))
        return false;
    memcpy(batch->text + batch->size, text.start, text.length + SLACK);
    Line line = {.number = run->first_number + run->count, .unfinished = run->unfinished};
    char *digest = batch->digests + run->count * digester->size;
    for (LinePlace *place = batch->places + run->count, *end = place + count; place < end;
         place++) {
        line.text = (Span){text.start + place->start, place->length};
        digester->make(digester->context, &line, digest);
        digest += digester->size;
        line.number++;
        place->start += (uint32_t)batch->size;
    }
    run->count += count;
    batch->size += text.length + 1;
    return true;
}

static Next read_more(LineReader *lines, const Digester *digester, Batch *batch) {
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

static bool make_batch(void *context, Error *unused) {
    (void)unused;
    const Lookahead *ahead = context;
    const Digester digester = ahead->digester;
    Batch *batch = ahead->making;
    LineRun *run = &batch->run;
    batch->size = 0;
    do
        batch->after = read_more(ahead->lines, &digester, batch);
    while (batch->after == NEXT_ITEM && run->count + LINES_AT_ONCE <= BATCH_LINES &&
           batch->size < BATCH_TEXT && !run->unfinished);
    run->text = batch->text;
    run->consumed = lines_consumed(ahead->lines);
    return true;
}

static void start_batch(Lookahead *ahead, uint64_t first_number) {
    Batch *batch = ahead->making;
    batch->run = (LineRun){.first_number = first_number,
                           .places = batch->places,
                           .digests = batch->digests,
                           .digest_size = ahead->digester.size};
    task_start(&ahead->errand, make_batch, ahead);
}

static Batch *new_batch(size_t digest_size, Error *error) {
    Batch *batch = memory_new(1, sizeof *batch, error);
    if (batch && !(batch->digests = memory_new(BATCH_LINES, digest_size, error))) {
        free(batch);
        return NULL;
    }
    return batch;
}

static void free_batch(Batch *batch) {
    if (!batch)
        return;
    free(batch->text);
    free(batch->digests);
    free(batch);
}

Lookahead *lookahead_open(LineReader *lines, const Digester *digester, Error *error) {
    Lookahead *ahead = memory_new(1, sizeof *ahead, error);
    if (!ahead)
        return NULL;
    *ahead = (Lookahead){lines, *digester, new_batch(digester->size, error),
                         new_batch(digester->size, error)};
    if (!ahead->making || !ahead->made) {
        lookahead_close(ahead);
        return NULL;
    }
    ahead->made->after = NEXT_ITEM;
    start_batch(ahead, 1);
    return ahead;
}

void lookahead_close(Lookahead *ahead) {
    if (!ahead)
        return;
    task_end(&ahead->errand);
    free_batch(ahead->making);
    free_batch(ahead->made);
    free(ahead);
}

Next lookahead_next(Lookahead *ahead, LineRun *run, Error *error) {
    Batch *spent = ahead->made;
    if (spent->after == NEXT_FAILED)
        *error = spent->error;
    if (spent->after != NEXT_ITEM)
        return spent->after;
    task_wait(&ahead->errand, error);
    ahead->made = ahead->making;
    ahead->making = spent;
    *run = ahead->made->run;
    if (ahead->made->after == NEXT_ITEM)
        start_batch(ahead, run->first_number + run->count);
    return NEXT_ITEM;
}
