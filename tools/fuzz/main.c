/* libFuzzer's way into the targets. run.sh sets FUZZ_TARGET, and FUZZ_FOLDER to an empty folder. */
#include "fuzz/targets.h"

#include "base/minmax.h"
#include "tools/fuzz/mutate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's own. */
int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

static const FuzzTarget *target;
static const char *folder;

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    const char *name = getenv("FUZZ_TARGET");
    folder = getenv("FUZZ_FOLDER");
    for (size_t i = 0; i < fuzz_target_count(); i++)
        if (name && strcmp(name, fuzz_target_at(i)->name) == 0)
            target = fuzz_target_at(i);
    if (target && folder)
        return 0;
    fputs("Run this through tools/fuzz/run.sh, with a folder of tests/fuzz/inputs as the target.\n",
          stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Error fault = {0};
    if (fuzz_run(target, (Span){(const char *)bytes, size}, folder, &fault) != FUZZ_FAULT)
        return 0;
    fprintf(stderr, "FAULT: %s\n", fault.text);
    abort();
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    Random random = {seed};
    uint64_t way = random_below(&random, 16);
    if (size == 0 || way == 0 || (!target->sealed && way < 7))
        return LLVMFuzzerMutate(bytes, size, most);
    if (!target->sealed)
        return mutate_text((char *)bytes, size, most, &random);

    /* A .sct file is full of offsets, so a change of length nearly always ends in a refusal. */
    size_t start = random_below(&random, size), length = LESSER(size - start, 16);
    LLVMFuzzerMutate(bytes + start, length, length);
    return size;
}
/* NOLINTEND(readability-identifier-naming,readability-non-const-parameter) */
