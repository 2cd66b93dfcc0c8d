#include "formats/path.h"

#include "base/memory.h"
#include "formats/common/filename.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool foreign_has_ending(const char *path, const char *ending) {
    return span_ends_with(filename_uncompressed(path), ending);
}

Path foreign_beside(const char *path, const char *format, ...) {
    Path result = {""};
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

Path foreign_with_extension(const char *path, const char *extension) {
    Span stem = filename_stem(path);
    return foreign_beside(path, "%.*s%s", (int)stem.length, stem.start, extension);
}

bool foreign_find(Path *path) {
    if (access(path->text, F_OK) == 0)
        return true;
    for (const char *const *ending = filename_compression_endings; *ending; ending++) {
        Path compressed = foreign_beside(path->text, "%s%s", filename_base(path->text), *ending);
        if (access(compressed.text, F_OK) == 0) {
            *path = compressed;
            return true;
        }
    }
    return false;
}

bool foreign_read_companion(ReaderContext *intake, const char *path, LineParser parse,
                            void *context, Error *error) {
    LineReader *reader = reader_open_text(intake, path, error);
    if (!reader)
        return false;
    Line line;
    Next next = NEXT_ITEM;
    bool ok = true;
    while (ok && (next = lines_next(reader, &line, error)) == NEXT_ITEM) {
        LineVerdict verdict = parse(context, &line, error);
        if (verdict == LINE_BAD)
            error_locate(error, filename_base(path), line.number);
        ok = verdict == LINE_GOOD ||
             (verdict == LINE_BAD && reader_bad_record(intake, 0, line.unfinished, error));
    }
    lines_close(reader);
    return ok && next == NEXT_END;
}

bool foreign_tally_bad_peer(ReaderContext *intake, uint64_t line, Error *error) {
    return reader_tally(intake, FINDING_WARNING, "Message records with an impossible peer skipped",
                        "The tracer named no rank of this run, so their other ends stay unmatched.",
                        line, error);
}

bool foreign_tally_one_sided(ReaderContext *intake, uint64_t line, Error *error) {
    return reader_tally(intake, FINDING_WARNING, "One-sided transfers skipped",
                        "Their traffic is missing from the channels.", line, error);
}

bool foreign_list_world(ReaderContext *intake, uint32_t id, uint32_t size, Error *error) {
    Rank *members = memory_new(size, sizeof *members, error);
    if (!members)
        return false;
    for (uint32_t i = 0; i < size; i++)
        members[i] = (Rank)i;
    bool ok = reader_comm(intake, id, members, size, error);
    free(members);
    return ok;
}
