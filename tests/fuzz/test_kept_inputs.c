/* Replays tests/fuzz/inputs: the seeds, and every input with which the fuzzer found a fault. */
#include "support/support.h"

#include "fuzz/seal.h"
#include "fuzz/targets.h"

#include <glob.h>
#include <string.h>

static void replay(const FuzzTarget *target, const char *path) {
    Span input;
    input.start = test_read(path, &input.length);
    Error fault = {0};
    Verdict verdict = fuzz_run(target, input, test_path("work/."), &fault);
    if (verdict == FUZZ_FAULT || (verdict == FUZZ_REFUSED && strstr(path, "/seed-")))
        fail_msg("%s: %s", path, fault.text);
}

static void seeds_are_accepted_and_no_kept_input_finds_a_fault(void **state) {
    (void)state;
    for (size_t i = 0; i < fuzz_target_count(); i++) {
        const FuzzTarget *target = fuzz_target_at(i);
        glob_t found;
        const char *pattern = test_format("tests/fuzz/inputs/%s/*", target->name);
        assert_int_equal(glob(pattern, 0, NULL, &found), 0);
        for (size_t j = 0; j < found.gl_pathc; j++)
            replay(target, found.gl_pathv[j]);
        globfree(&found);
    }
}

/* Were the checksums to differ from the product's, the fuzzer would never get past them. */
static void sealing_leaves_a_sound_file_as_it_is(void **state) {
    (void)state;
    const char *path = test_path("sound.sct");
    assert_int_equal(SEECUBE("merge", "tests/fuzz/inputs/table/seed-events", "-o", path).status, 0);
    size_t size = 0;
    const char *sound = test_read(path, &size);
    char *sealed = (char *)test_read(path, NULL);
    fuzz_seal((uint8_t *)sealed, size);
    assert_memory_equal(sealed, sound, size);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeds_are_accepted_and_no_kept_input_finds_a_fault),
        cmocka_unit_test(sealing_leaves_a_sound_file_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
