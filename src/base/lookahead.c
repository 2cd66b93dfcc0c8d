#include "base/lookahead.h"

#include "base/errand.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH_LINES = 1 << 14, BATCH_TEXT = 1 << 20, SLACK = 16 };

typedef struct {
    uint32_t starts[BATCH_LINES + 1]; /* in `text`; a NUL ends each line */
    size_t count;
    char *text;
    size_t capacity;
    char *digests;
    uint64_t consumed;
    bool unfinished; /* of its last line */
    Next after;      /* NEXT_ITEM if there are more lines */
    Error error;     /* if `after` is NEXT_FAILED */
} Batch;

struct Lookahead {
    LineReader *lines;
    Digester digester;
    Batch *making, *made;
    Errand errand;
    size_t position; /* in `made` */
    uint64_t number; /* of the last line handed out */
};

static bool make_batch(void *context, Error *unused) {
    (void)unused;
    const Lookahead *ahead = context;
    const Digester digester = ahead->digester;
    LineReader *lines = ahead->lines;
    Batch *batch = ahead->making;
    size_t size = 0, count = 0;
    Next next = NEXT_ITEM;
    Line line = {0};
    while (count < BATCH_LINES && size < BATCH_TEXT && !line.unfinished &&
           (next = lines_next(lines, &line, &batch->error)) == NEXT_ITEM) {
        size_t length = line.text.length + 1;
        if (!ARRAY_RESERVE(batch->text, batch->capacity, size + length + SLACK, &batch->error)) {
            next = NEXT_FAILED;
            line.unfinished = false;
            break;
        }
        memcpy(batch->text + size, line.text.start, length + SLACK);
        digester.make(digester.context, &line, batch->digests + count * digester.size);
        batch->starts[++count] = (uint32_t)(size += length);
    }
    batch->count = count;
    batch->consumed = lines_consumed(lines);
    batch->unfinished = line.unfinished;
    batch->after = next;
    return true;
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
    errand_start(&ahead->errand, make_batch, ahead);
    return ahead;
}

void lookahead_close(Lookahead *ahead) {
    if (!ahead)
        return;
    errand_end(&ahead->errand);
    free_batch(ahead->making);
    free_batch(ahead->made);
    free(ahead);
}

static Next turn_batch(Lookahead *ahead, Error *error) {
    Batch *spent = ahead->made;
    if (spent->after == NEXT_FAILED)
        *error = spent->error;
    if (spent->after != NEXT_ITEM)
        return spent->after;
    errand_wait(&ahead->errand, error);
    ahead->made = ahead->making;
    ahead->making = spent;
    ahead->position = 0;
    if (ahead->made->after == NEXT_ITEM)
        errand_start(&ahead->errand, make_batch, ahead);
    return NEXT_ITEM;
}

Next lookahead_next(Lookahead *ahead, Line *line, Error *error) {
    while (ahead->position == ahead->made->count) {
        Next next = turn_batch(ahead, error);
        if (next != NEXT_ITEM)
            return next;
    }
    const Batch *batch = ahead->made;
    size_t at = ahead->position++;
    *line = (Line){{batch->text + batch->starts[at], batch->starts[at + 1] - batch->starts[at] - 1},
                   ++ahead->number,
                   ahead->position == batch->count && batch->unfinished,
                   batch->digests + at * ahead->digester.size};
    return NEXT_ITEM;
}

uint64_t lookahead_consumed(const Lookahead *ahead) {
    return ahead->made->consumed;
}
