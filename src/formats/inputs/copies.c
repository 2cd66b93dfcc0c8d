#include "formats/inputs/copies.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "formats/common/filename.h"
#include "text/content.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 32 << 10 };

/* A copy comes after its original, with no other trace between them. */
static int compare_heads_and_stems(const void *left, const void *right) {
    const Input *a = *(Input *const *)left, *b = *(Input *const *)right;
    if (a->head_hash != b->head_hash)
        return COMPARED(a->head_hash, b->head_hash);
    Span a_stem = filename_stem(a->name), b_stem = filename_stem(b->name);
    int order = memcmp(a_stem.start, b_stem.start, LESSER(a_stem.length, b_stem.length));
    if (!order)
        order = COMPARED(a_stem.length, b_stem.length);
    return order ? order : COMPARED(a, b);
}

static bool compare_files(const char *a_path, const char *b_path, const Progress *progress,
                          bool *same, Error *error) {
    Content *a = content_open(a_path, error), *b = a ? content_open(b_path, error) : NULL;
    char a_block[BLOCK_SIZE], b_block[BLOCK_SIZE];
    size_t a_size = BLOCK_SIZE, b_size = 0;
    bool ok = b != NULL;
    for (*same = true; ok && *same && a_size == BLOCK_SIZE;) {
        ok = content_read(a, a_block, BLOCK_SIZE, &a_size, error) &&
             content_read(b, b_block, BLOCK_SIZE, &b_size, error) &&
             progress_step(progress, "Reading", 0, 1, error);
        *same = ok && a_size == b_size && memcmp(a_block, b_block, a_size) == 0;
    }
    content_close(a);
    content_close(b);
    return ok;
}

bool copies_mark(Inputs *inputs, const Progress *progress, Error *error) {
    Input **traces = memory_new(inputs->count, sizeof(Input *), error);
    if (!traces)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].kind == INPUT_TRACE)
            traces[count++] = &inputs->items[i];
    qsort(traces, count, sizeof(Input *), compare_heads_and_stems);
    bool ok = true;
    const Input *original = NULL;
    for (size_t i = 0; ok && i < count; i++) {
        Input *input = traces[i];
        bool same = false;
        if (original && input->head_hash == original->head_hash &&
            filename_suggests_copy(input->name, original->name))
            ok = compare_files(original->path, input->path, progress, &same, error);
        if (same) {
            input->kind = INPUT_COPY;
            input->original = original;
        } else {
            original = input;
        }
    }
    free(traces);
    return ok;
}
