/* What all tests share. Include it first: it brings cmocka. Tests run from the project's root.
 * A helper that fails also fails the test. */
#ifndef SEECUBE_TESTS_SUPPORT_H
#define SEECUBE_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/memory.h"

#include <stdlib.h>

/* Fails the test with the error's text unless `result` is true or not NULL. */
#define assert_ok(result, error)                                                                   \
    do {                                                                                           \
        if (!(result))                                                                             \
            support_fail((error).text, __FILE__, __LINE__);                                        \
    } while (0)

#define assert_contains(text, part) support_contains(text, part, __FILE__, __LINE__)

_Noreturn void support_fail(const char *message, const char *file, int line);
void support_contains(const char *text, const char *part, const char *file, int line);

/* The texts that these return live until the program ends. */

const char *test_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* A path in a folder that is this program's own and is removed at its end. Folders in `name` are
 * made; the file is not. */
const char *test_path(const char *name);

/* These return test_path(name). */
const char *test_write(const char *name, const char *text);
const char *test_write_bytes(const char *name, const void *bytes, size_t size);
const char *test_write_gzip(const char *name, const char *text);

/* A file's bytes, with a NUL after them. `size` may be NULL. */
const char *test_read(const char *path, size_t *size);

/* The path of a program of the build under test: "seecube" or "seecube-generate". */
const char *test_program(const char *name);

typedef struct {
    int status; /* the exit status, or 128 + the signal */
    const char *out, *err;
} Outcome;

/* Runs a program, found on PATH if need be, with no shell. `arguments` ends with NULL. */
Outcome test_run(const char *const *arguments);

#define RUN(...) test_run((const char *const[]){__VA_ARGS__, NULL})
#define SEECUBE(...) RUN(test_program("seecube"), __VA_ARGS__)
#define GENERATE(...) RUN(test_program("seecube-generate"), __VA_ARGS__)

#endif
