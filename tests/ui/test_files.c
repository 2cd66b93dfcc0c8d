/* Opening, modelling and saving, in the real window. */
#include "ui/desktop.h"
#include "ui/sample.h"

#include "color/scheme.h"

#include <unistd.h>

static void open_trace(const char *path) {
    desktop_open_dialog("ctrl+o", "Open a trace");
    desktop_enter(path);
}

static void with_no_arguments_it_opens_an_example_and_then_a_folder(void **state) {
    (void)state;
    test_write("run/node0.csv", "time,event,peer\n1,send,1\n");
    test_write("run/node1.csv", "time,event,peer\n2,recv,0\n");
    desktop_launch(NULL);
    assert_string_equal(desktop_state("topology"), "hypercube:8");
    open_trace(test_path("run"));
    desktop_await("trace", "run");
    assert_string_equal(desktop_state("topology"), "hypercube:1");
    assert_string_equal(desktop_state("to"), "1000000000");
    desktop_quit();
}

static void several_files_are_chosen_from_the_list(void **state) {
    (void)state;
    test_write("some/node0.csv", "time,event,peer\n1,send,1\n");
    test_write("some/node1.csv", "time,event,peer\n3,recv,0\n");
    test_write("some/node2.csv", "time,event,peer\n9,mark,\n");
    desktop_launch(WORDS(sample_trace()));
    open_trace(test_format("%s/", test_path("some"))); /* with a slash, it looks inside */
    PRESS("shift+Tab", "space", "shift+Down", "Return");
    desktop_await("to", "2000000000");
    desktop_quit();
}

static void a_failing_open_leaves_the_trace_as_it_was(void **state) {
    (void)state;
    const char *bad = test_write("bad.csv", "time,node,event\n1,0,mark\nsoon,0,mark\n3,0,mark\n");
    desktop_launch(WORDS(sample_trace(), "--at", "3ms"));
    open_trace(bad);
    desktop_await("dialog", "Cannot open the trace");
    PRESS("Return");
    desktop_await("dialog", "");
    assert_string_equal(desktop_state("trace"), "sample.csv");
    desktop_await_render(desktop_box(NULL, "picture"), 0, WORDS(sample_trace(), "--at", "3ms"));
    desktop_quit();

    Outcome outcome = SEECUBE(bad);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "bad.csv:3:");
}

static void the_model_and_the_filter_change_on_an_open_trace(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--at", "3ms"));
    desktop_open_dialog("ctrl+m", "Network and model");
    desktop_choose(3); /* a mesh */
    PRESS("Tab");
    desktop_enter("3"); /* too small, so the dialog stays */
    PRESS("BackSpace");
    desktop_enter("4");
    desktop_await("topology", "mesh:4");
    desktop_await("dialog", "");
    PRESS("ctrl+f");
    desktop_enter("bytes > 2k"); /* its blanks and letters are also keys of the picture */
    desktop_await("filter", "bytes > 2k");
    assert_string_equal(desktop_state("playing"), "0");
    desktop_await_render(
        desktop_box(NULL, "picture"), 0,
        WORDS(sample_trace(), "--at", "3ms", "--topology", "mesh:4", "--filter", "bytes > 2k"));
    desktop_quit();
}

static void colours_are_chosen_and_a_file_is_replaced_only_after_asking(void **state) {
    (void)state;
    const char *path = test_write("mine.colors", "precious");
    desktop_launch(WORDS(sample_trace()));
    desktop_open_menu("c");
    desktop_menu_key("s");
    PRESS("Down", "Return");
    desktop_await_render(desktop_box(NULL, "picture"), 0,
                         WORDS(sample_trace(), "--colors", scheme_builtin_name(1)));
    desktop_open_menu("c");
    PRESS("v");
    desktop_await("dialog", "Save colours");
    desktop_enter(path);
    desktop_await("dialog", "Replace this file?");
    assert_string_equal(test_read(path, NULL), "precious");
    PRESS("Return");
    desktop_await_done();
    desktop_await_render(desktop_box(NULL, "picture"), 0, WORDS(sample_trace(), "--colors", path));
    desktop_quit();
}

static void save_over(const char *path) {
    desktop_enter(path);
    desktop_await("dialog", "Replace this file?");
    PRESS("Return");
}

static void settings_and_colours_are_saved_back_but_never_over_the_trace(void **state) {
    (void)state;
    const char *trace = sample_trace(), *events = test_read(trace, NULL);
    const char *settings = test_write("back.conf", "[picture]\nsize = 640x480\n");
    const char *colors = test_write("back.colors", "[scheme]\nbase = light\n");
    desktop_launch(WORDS(trace, "--config", settings, "--colors", colors));
    desktop_open_dialog("ctrl+s", "Save settings");
    save_over(trace);
    desktop_await("dialog", "Save settings");
    PRESS("Escape");
    desktop_open_dialog("ctrl+s", "Save settings");
    save_over(settings);
    desktop_await_done();
    desktop_open_menu("c");
    PRESS("v");
    desktop_await("dialog", "Save colours");
    save_over(colors);
    desktop_await_done();
    desktop_quit();
    assert_string_equal(test_read(trace, NULL), events);
}

static void a_merged_trace_that_is_overwritten_in_play_can_be_read_again(void **state) {
    (void)state;
    const char *events = test_path("long.csv"), *large = test_path("large.sct");
    const char *small = test_path("small.sct");
    GENERATE("exchange", "-d", "6", "-r", "400", "--jitter", "9us", "-o", events);
    SEECUBE("merge", events, "-o", large);
    SEECUBE("merge", sample_trace(), "-o", small);
    desktop_launch(WORDS(large, "--view", "torus,timeline", "--play", "--loop"));
    assert_int_equal(RUN("cp", small, large).status, 0);
    desktop_await("dialog", "The trace has changed");
    PRESS("Escape");
    desktop_await("dialog", "");
    desktop_await_rest();
    desktop_open_dialog("End", "The trace has changed");
    PRESS("Return");
    desktop_await("to", "10000000");

    /* This one is small enough to be held in memory. */
    assert_int_equal(truncate(large, 0), 0);
    desktop_await("dialog", "");
    PRESS("End");
    desktop_await("time", "10000000");
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(with_no_arguments_it_opens_an_example_and_then_a_folder),
        DESKTOP_TEST(several_files_are_chosen_from_the_list),
        DESKTOP_TEST(a_failing_open_leaves_the_trace_as_it_was),
        DESKTOP_TEST(the_model_and_the_filter_change_on_an_open_trace),
        DESKTOP_TEST(colours_are_chosen_and_a_file_is_replaced_only_after_asking),
        DESKTOP_TEST(settings_and_colours_are_saved_back_but_never_over_the_trace),
        DESKTOP_TEST(a_merged_trace_that_is_overwritten_in_play_can_be_read_again),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
