#include "base/error.h"

#include "base/span.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Errors quote the user's files, which may hold anything, terminal escapes included. */
static void store(Error *error, const char *text) {
    Span rest = span_of(text);
    size_t length = 0;
    for (;;) {
        const char *line_end = memchr(rest.start, '\n', rest.length);
        Span line = {rest.start, line_end ? (size_t)(line_end - rest.start) : rest.length};
        length += utf8_clean(line, error->text + length, sizeof error->text - length);
        if (!line_end || length + 1 >= sizeof error->text)
            return;
        error->text[length++] = '\n';
        rest = (Span){line_end + 1, rest.length - line.length - 1};
    }
}

static PRINTF_LIKE(3, 0) void set(Error *error, ErrorKind kind, const char *format, va_list list) {
    char text[ERROR_TEXT_SIZE];
    vsnprintf(text, sizeof text, format, list);
    error->kind = kind;
    store(error, text);
}

void error_set(Error *error, ErrorKind kind, const char *format, ...) {
    va_list list;
    va_start(list, format);
    set(error, kind, format, list);
    va_end(list);
}

void error_set_at(Error *error, const char *file, uint64_t line, const char *format, ...) {
    va_list list;
    va_start(list, format);
    set(error, ERROR_FAILURE, format, list);
    va_end(list);
    error_locate(error, file, line);
}

void error_set_system(Error *error, const char *file, const char *action) {
    char reason[128] = "unknown error";
    strerror_r(errno, reason, sizeof reason);
    error_set_at(error, file, 0, "cannot %s: %s", action, reason);
}

void error_prefix(Error *error, const char *format, ...) {
    char context[ERROR_TEXT_SIZE];
    va_list list;
    va_start(list, format);
    vsnprintf(context, sizeof context, format, list);
    va_end(list);
    error_set(error, error->kind, "%s: %s", context, error->text);
}

void error_locate(Error *error, const char *file, uint64_t line) {
    if (error->kind == ERROR_CANCELLED)
        return;
    error->kind = ERROR_FAILURE;
    if (line > 0)
        error_prefix(error, "%s:%" PRIu64, file, line);
    else
        error_prefix(error, "%s", file);
}
