#include "formats/inputs/classify.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "formats/filename.h"
#include "formats/registry.h"
#include "text/content.h"
#include "text/encoding.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static InputKind unclaimed_kind(Span head) {
    if (head.length == PROBE_SIZE)
        return INPUT_UNKNOWN;
    const char *end = head.start + head.length;
    for (Span line; span_next_field(&head, '\n', &line);) {
        bool blank = line.length == 0 || line.start[0] == '#' || span_is(line, "\r");
        if (!blank)
            return memchr(line.start, '\n', (size_t)(end - line.start)) ? INPUT_UNKNOWN
                                                                        : INPUT_STUB;
    }
    return INPUT_EMPTY;
}

static bool is_cut_off(const char *path) {
    Error ignored;
    LineReader *lines = lines_open(path, &ignored);
    for (Line line; lines && lines_next(lines, &line, &ignored) == NEXT_ITEM;)
        continue;
    bool cut_off = lines && lines_truncated(lines);
    lines_close(lines);
    return cut_off;
}

/* The file may be binary, so it is not decoded. */
bool classify_for_description(Input *input, Error *error) {
    char bytes[PROBE_SIZE];
    Span head = {bytes, 0};
    Content *content = content_open(input->path, error);
    bool ok = content && content_read(content, bytes, sizeof bytes, &head.length, error);
    content_close(content);
    if (ok) {
        input->head_hash = XXH3_64bits(head.start, head.length);
        input->kind = unpack_is_archive(head) ? INPUT_ARCHIVE : INPUT_TRACE;
    }
    return ok;
}

bool classify_input(Input *input, Error *error) {
    char head[PROBE_SIZE + 1];
    Probe probe = {input->path, {head, 0}, !input->named};
    if (!lines_peek(input->path, head, PROBE_SIZE, &probe.head.length, error))
        return false;
    head[probe.head.length] = '\0';
    input->head_hash = XXH3_64bits(head, probe.head.length);
    if (unpack_is_archive(probe.head)) {
        input->kind = INPUT_ARCHIVE;
        return true;
    }
    for (size_t i = 0; probe.head.length && i < format_count(); i++) {
        Claim claim = format_at(i)->probe(&probe);
        if (claim != CLAIM_NONE) {
            input->kind = claim == CLAIM_TRACE ? INPUT_TRACE : INPUT_COMPANION;
            input->format = format_at(i);
            return true;
        }
    }
    input->lacks_bom = encoding_lacks_bom(probe.head);
    input->kind = input->lacks_bom ? INPUT_UNKNOWN : unclaimed_kind(probe.head);
    input->cut_off = input->kind != INPUT_UNKNOWN && is_cut_off(input->path);
    return true;
}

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

bool classify_copies(Inputs *inputs, const Progress *progress, Error *error) {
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
