#include "replay/destination.h"

#include "base/output.h"
#include "formats/common/filename.h"
#include "formats/reader.h"
#include "trace/trace.h"

#include <sys/stat.h>

static bool is_in_known_format(const char *path) {
    char head[PROBE_SIZE + 1] = "";
    Probe probe = {path, {head, 0}};
    Error ignored;
    bool readable = lines_peek(path, head, PROBE_SIZE, &probe.head.length, &ignored);
    bool known = false;
    for (size_t i = 0; readable && probe.head.length > 0 && !known && i < reader_count(); i++)
        known = reader_at(i)->probe(&probe) != CLAIM_NONE;
    return known;
}

bool destination_check_merge(const char *path, Error *error) {
    if (output_is_stream(path))
        return FAIL_AT(error, path, 0, "a merged trace can be written only to a regular file");
    struct stat status;
    if (stat(path, &status) != 0 || status.st_size == 0 || trace_is_merged_file(path))
        return true;
    if (!protected_check(path, FILE_KIND_OTHER, error))
        return false;
    if (!filename_ends_with(path, ".sct") || is_in_known_format(path))
        return FAIL_AT(error, path, 0,
                       "it is not a merged trace, and would be lost; name a .sct file after -o");
    protected_remove(path); /* looking into it did not make it an input */
    return true;
}
