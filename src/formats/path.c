#include "formats/path.h"

#include "base/memory.h"
#include "formats/common/filename.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool filename_has_extension(const char *path, const char *ending) {
    return span_ends_with(filename_uncompressed(path), ending);
}

FilePath filename_beside(const char *path, const char *format, ...) {
    FilePath result = {""};
    size_t folder = (size_t)(filename_base(path) - path);
    if (folder >= sizeof result.text)
        return result;
    memcpy(result.text, path, folder);
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(result.text + folder, sizeof result.text - folder, format, arguments);
    va_end(arguments);
    if (length < 0 || folder + (size_t)length >= sizeof result.text)
        result.text[0] = '\0';
    return result;
}

FilePath filename_with_extension(const char *path, const char *extension) {
    Span stem = filename_stem(path);
    return filename_beside(path, "%.*s%s", (int)stem.length, stem.start, extension);
}

bool filename_find(FilePath *path) {
    if (access(path->text, F_OK) == 0)
        return true;
    for (const char *const *ending = filename_compression_endings; *ending; ending++) {
        FilePath compressed =
            filename_beside(path->text, "%s%s", filename_base(path->text), *ending);
        if (access(compressed.text, F_OK) == 0) {
            *path = compressed;
            return true;
        }
    }
    return false;
}

bool reader_read_companion(ReaderContext *reader, const char *path, LineParser parse, void *context,
                           Error *error) {
    LineReader *lines = reader_open_text(reader, path, error);
    if (!lines)
        return false;
    Line line;
    Next next = NEXT_ITEM;
    bool ok = true;
    while (ok && (next = lines_next(lines, &line, error)) == NEXT_ITEM) {
        LineVerdict verdict = parse(context, &line, error);
        if (verdict == LINE_BAD)
            error_locate(error, filename_base(path), line.number);
        ok = verdict == LINE_GOOD ||
             (verdict == LINE_BAD && reader_bad_record(reader, 0, line.unfinished, error));
    }
    lines_close(lines);
    return ok && next == NEXT_END;
}

bool reader_skip_bad_peer(ReaderContext *reader, uint64_t line, Error *error) {
    return reader_tally(reader, FINDING_WARNING, "Message records with an impossible peer skipped",
                        "The tracer named no rank of this run, so their other ends stay unmatched.",
                        line, error);
}

bool reader_skip_one_sided(ReaderContext *reader, uint64_t line, Error *error) {
    return reader_tally(reader, FINDING_WARNING, "One-sided transfers skipped",
                        "Their traffic is missing from the channels.", line, error);
}

bool foreign_list_world(ReaderContext *reader, uint32_t id, uint32_t size, Error *error) {
    Rank *members = memory_new(size, sizeof *members, error);
    if (!members)
        return false;
    for (uint32_t i = 0; i < size; i++)
        members[i] = (Rank)i;
    bool ok = reader_add_comm(reader, id, members, size, error);
    free(members);
    return ok;
}
