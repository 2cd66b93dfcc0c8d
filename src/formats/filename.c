#include "formats/filename.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char digits[] = "0123456789";

const char *filename_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool filename_ends_with(const char *path, const char *ending) {
    return span_ends_with(span_of(path), ending);
}

static const char *const compression_endings[] = {".gz", ".xz", ".zst", ".bz2", NULL};

Span filename_uncompressed(const char *path) {
    Span whole = span_of(path);
    for (const char *const *ending = compression_endings; *ending; ending++)
        if (span_ends_with(whole, *ending))
            return (Span){path, whole.length - strlen(*ending)};
    return whole;
}

bool filename_is_compressed(const char *path) {
    return path[filename_uncompressed(path).length] != '\0';
}

Span filename_stem(const char *path) {
    Span name = filename_uncompressed(filename_base(path));
    for (size_t i = name.length; i-- > 1;)
        if (name.start[i] == '.')
            return (Span){name.start, i};
    return name;
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool filename_is_descriptor(const char *path) {
    Span folder = {path, (size_t)(filename_base(path) - path)};
    return span_is(folder, "/dev/fd/") || span_is(folder, "/proc/self/fd/");
}

int64_t filename_node(const char *path) {
    if (filename_is_descriptor(path))
        return RANK_NONE;
    int64_t node = RANK_NONE;
    Span name = filename_uncompressed(filename_base(path));
    for (const char *at = name.start; at < name.start + name.length;) {
        Span run = {at, strspn(at, digits)};
        if (run.length && !number_parse_integer(run, 0, INT64_MAX, &node))
            node = INT64_MAX;
        if (!run.length) {
            while (is_letter(at[run.length]))
                run.length++;
            if (span_is(run, "host"))
                node = RANK_FRONT_END;
        }
        at += GREATER(run.length, 1);
    }
    return node;
}

bool filename_same_series(const char *a, const char *b) {
    const char *a_end = a + filename_uncompressed(a).length;
    const char *b_end = b + filename_uncompressed(b).length;
    while (a < a_end && b < b_end) {
        size_t a_run = strspn(a, digits), b_run = strspn(b, digits);
        if (!(a_run && b_run) && *a != *b)
            return false;
        a += GREATER(a_run, 1);
        b += GREATER(b_run, 1);
    }
    return a == a_end && b == b_end;
}

bool filename_suggests_copy(const char *name, const char *original) {
    Span stem = filename_stem(name), first = filename_stem(original);
    if (stem.length < first.length || memcmp(stem.start, first.start, first.length) != 0)
        return false;
    /* In trace.1 and trace.2 the extension is the node. */
    return stem.length == first.length ? filename_node(name) == filename_node(original)
                                       : strchr(" (", stem.start[first.length]) != NULL;
}

int filename_compare(const char *a, const char *b) {
    while (*a || *b) {
        if (strspn(a, digits) && strspn(b, digits)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            size_t a_run = strspn(a, digits), b_run = strspn(b, digits);
            int order = a_run != b_run ? COMPARED(a_run, b_run) : strncmp(a, b, a_run);
            if (order)
                return order;
            a += a_run;
            b += b_run;
        } else if (*a != *b) {
            return COMPARED((unsigned char)*a, (unsigned char)*b);
        } else {
            a++;
            b++;
        }
    }
    return 0;
}

bool filename_is_auxiliary(const char *path) {
    static const char *const stems[] = {"readme",  "note",     "notes",   "license",
                                        "licence", "makefile", "copying", "thumbs"};
    static const char *const endings[] = {"~",    ".md",   ".rst",  ".html", ".pdf", ".png",
                                          ".gif", ".svg",  ".mp4",  ".sh",   ".ini", ".conf",
                                          ".bak", ".desc", ".orig", "#"};
    if (filename_base(path)[0] == '.')
        return true;
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (span_is(filename_stem(path), stems[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (span_ends_with(filename_uncompressed(path), endings[i]))
            return true;
    return false;
}

bool filename_has_extension(const char *path, const char *ending) {
    return span_ends_with(filename_uncompressed(path), ending);
}

PathBuffer filename_beside(const char *path, const char *format, ...) {
    PathBuffer result = {""};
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

PathBuffer filename_with_extension(const char *path, const char *extension) {
    Span stem = filename_stem(path);
    return filename_beside(path, "%.*s%s", (int)stem.length, stem.start, extension);
}

bool filename_find(PathBuffer *path) {
    if (access(path->text, F_OK) == 0)
        return true;
    for (const char *const *ending = compression_endings; *ending; ending++) {
        PathBuffer compressed =
            filename_beside(path->text, "%s%s", filename_base(path->text), *ending);
        if (access(compressed.text, F_OK) == 0) {
            *path = compressed;
            return true;
        }
    }
    return false;
}
