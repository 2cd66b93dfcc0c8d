#include "formats/inputs/classify.h"

#include "formats/reader.h"
#include "text/content.h"
#include "text/encoding.h"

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
    for (size_t i = 0; probe.head.length && i < reader_count(); i++) {
        Claim claim = reader_at(i)->probe(&probe);
        if (claim != CLAIM_NONE) {
            input->kind = claim == CLAIM_TRACE ? INPUT_TRACE : INPUT_COMPANION;
            input->format = reader_at(i);
            return true;
        }
    }
    input->lacks_bom = encoding_lacks_bom(probe.head);
    input->kind = input->lacks_bom ? INPUT_UNKNOWN : unclaimed_kind(probe.head);
    input->cut_off = input->kind != INPUT_UNKNOWN && is_cut_off(input->path);
    return true;
}
