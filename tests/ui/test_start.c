/* The window shows the start of a large trace while the rest loads. */
#include "replay/large_trace.h"
#include "ui/desktop.h"

#include <stdio.h>

static void the_whole_run_replaces_its_start(void **state) {
    (void)state;
    desktop_launch(WORDS(large_trace("large.csv", false)));
    desktop_await("trace", "large.csv");
    assert_int_equal(desktop_number("to"), 1000 * LARGE_TRACE_MESSAGES - 500);
    desktop_quit();
}

static void the_start_stays_marked_if_the_rest_is_bad(void **state) {
    (void)state;
    const char *path = large_trace("bad.csv", false);
    FILE *file = fopen(path, "a");
    fputs("soon,0,send,1\n1,0,mark\n", file);
    fclose(file);
    desktop_launch(WORDS(path));
    desktop_await("dialog", "Cannot open the trace");
    assert_string_equal(desktop_state("trace"), "bad.csv (partial: start of the run)");
    PRESS("Return");
    desktop_await("dialog", "");
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(the_whole_run_replaces_its_start),
        DESKTOP_TEST(the_start_stays_marked_if_the_rest_is_bad),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
