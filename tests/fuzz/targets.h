/* The fuzz targets. libFuzzer (tools/fuzz) and the test of kept inputs both run them.
 * An input may hold several files, with FUZZ_DIVIDER between them. */
#ifndef SEECUBE_TESTS_FUZZ_TARGETS_H
#define SEECUBE_TESTS_FUZZ_TARGETS_H

#include "base/error.h"
#include "base/span.h"

#include <limits.h>

#define FUZZ_DIVIDER "\n=====\n"

enum { FUZZ_MOST_FILES = 4 };

typedef struct {
    Span input;
    const char *folder; /* holds the input's files, and nothing else */
    char paths[FUZZ_MOST_FILES][PATH_MAX];
    size_t file_count;
} FuzzCase;

/* Refusing an input is no fault. A fault is a broken promise, which `fault` then describes. */
typedef enum { FUZZ_REFUSED, FUZZ_ACCEPTED, FUZZ_FAULT } Verdict;

typedef struct {
    const char *name;
    Verdict (*run)(const FuzzCase *sample, Error *fault);
    const char *files[FUZZ_MOST_FILES]; /* the names that the input's files get */
    bool sealed;                        /* a .sct file, whose checksums are made right first */
} FuzzTarget;

size_t fuzz_target_count(void);
const FuzzTarget *fuzz_target_at(size_t position);

/* `folder` is an empty one, and is left so. */
Verdict fuzz_run(const FuzzTarget *target, Span input, const char *folder, Error *fault);

#endif
