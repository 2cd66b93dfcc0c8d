/* Errors. The library never prints or exits: a function that can fail takes an `Error *` last,
 * returns false or NULL, and leaves there a text for the user, such as "a.csv:12: no time". */
#ifndef SEECUBE_BASE_ERROR_H
#define SEECUBE_BASE_ERROR_H

#include "base/hints.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    ERROR_NONE,
    ERROR_FAILURE,   /* bad input, or the system refused: exit status 1 */
    ERROR_USAGE,     /* a bad option or value: exit status 2 */
    ERROR_CANCELLED, /* the user stopped the work */
} ErrorKind;

enum { ERROR_TEXT_SIZE = 2048 };

typedef struct {
    ErrorKind kind;
    char text[ERROR_TEXT_SIZE]; /* valid UTF-8, no control characters but line feeds */
} Error;

void error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* "file:line: cause", or "file: cause" when `line` is 0. */
void error_set_at(Error *error, const char *file, uint64_t line, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* "file: cannot <action>: <what errno says>". */
void error_set_system(Error *error, const char *file, const char *action);

/* Puts a context and ": " before the cause that a lower layer left. */
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts file and line before a cause. A bad value in a file is bad input, not bad usage. */
void error_locate(Error *error, const char *file, uint64_t line);

/* For `return FAIL(...)`. They are macros so that the compiler sees the false. */
#define FAIL(error, ...) (error_set(error, ERROR_FAILURE, __VA_ARGS__), false)
#define FAIL_USAGE(error, ...) (error_set(error, ERROR_USAGE, __VA_ARGS__), false)
#define FAIL_AT(error, file, line, ...) (error_set_at(error, file, line, __VA_ARGS__), false)
#define FAIL_SYSTEM(error, file, action) (error_set_system(error, file, action), false)

#endif
