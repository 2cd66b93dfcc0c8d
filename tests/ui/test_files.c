/* Opening, modelling, exporting and saving, in the real window. */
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

static void an_export_equals_render_with_the_saved_settings(void **state) {
    (void)state;
    const char *exported = test_path("exported.png"), *rendered = test_path("rendered.png");
    const char *settings = test_path("saved.conf");
    desktop_launch(WORDS(sample_trace(), "--view", "torus,timeline", "--colors", "light", "--size",
                         "640x400"));
    PRESS("plus", "Home", "period", "i", "Right", "ctrl+n");
    desktop_await("views", "torus,timeline,torus");
    desktop_open_dialog("ctrl+e", "Export");
    desktop_enter(exported);
    desktop_await_done();
    desktop_open_dialog("ctrl+s", "Save settings");
    desktop_enter(settings);
    desktop_await_done();
    const char *time = desktop_state("time");
    desktop_quit();

    assert_int_equal(SEECUBE("render", sample_trace(), "--config", settings, "-o", rendered).status,
                     0);
    size_t exported_size, rendered_size;
    const char *ours = test_read(exported, &exported_size);
    const char *theirs = test_read(rendered, &rendered_size);
    assert_int_equal(exported_size, rendered_size);
    assert_memory_equal(ours, theirs, exported_size);

    desktop_launch(WORDS(sample_trace()));
    desktop_open_dialog("ctrl+l", "Load settings");
    desktop_enter(settings);
    desktop_await("views", "torus,timeline,torus");
    assert_string_equal(desktop_state("time"), time);
    assert_string_equal(desktop_state("from"), "1000000");
    desktop_quit();
}

static void a_figure_for_print_leaves_the_window_dark(void **state) {
    (void)state;
    const char *exported = test_path("print.png"), *rendered = test_path("light.png");
    desktop_launch(WORDS(sample_trace(), "--size", "320x200"));
    desktop_open_dialog("ctrl+e", "Export");
    desktop_do(WORDS("type", "--delay", "0", exported));
    PRESS("Tab", "Tab", "Tab", "Tab");
    desktop_menu_key("space");
    PRESS("Down");
    desktop_menu_key("Return");
    PRESS("shift+Tab", "shift+Tab", "shift+Tab", "Return");
    desktop_await_done();
    desktop_await_render(desktop_box(NULL, "picture"), 0, WORDS(sample_trace()));
    desktop_quit();
    SEECUBE("render", sample_trace(), "--size", "320x200", "--colors", "light", "-o", rendered);
    assert_int_equal(RUN("cmp", exported, rendered).status, 0);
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

static void export_sequence(const char *name, const char *count) {
    desktop_open_dialog("ctrl+e", "Export");
    desktop_do(WORDS("type", "--delay", "0", test_path(name)));
    PRESS("Tab", "Tab", "Tab");
    desktop_menu_key("space");
    PRESS("Down");
    desktop_menu_key("Return");
    PRESS("Tab", "Tab", "Tab", "End", "BackSpace", "BackSpace", "BackSpace");
    desktop_enter(count);
}

static void a_long_export_leaves_the_window_alive_and_can_be_cancelled(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--size", "320x200"));
    export_sequence("frames/f%d.png", "300000");
    desktop_await("job", "Exporting");
    desktop_await("dialog", "");
    PRESS("End");
    desktop_await("time", "10000000");
    PRESS("Escape");
    desktop_await_done();
    assert_string_equal(RUN("ls", "-A", test_path("frames")).out, "");
    desktop_quit();
}

static void quitting_during_an_export_asks_first(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--size", "320x200"));
    export_sequence("unfinished/f%d.png", "300000");
    desktop_await("job", "Exporting");
    desktop_open_dialog("ctrl+q", "Quit before it is written?");
    PRESS("Escape");
    desktop_await("dialog", "");
    assert_string_equal(desktop_state("job"), "Exporting");
    desktop_open_dialog("ctrl+q", "Quit before it is written?");
    desktop_quit_with("Return");
    assert_string_equal(RUN("ls", "-A", test_path("unfinished")).out, "");
}

static void frames_are_replaced_only_after_asking(void **state) {
    (void)state;
    SEECUBE("render", sample_trace(), "--size", "320x200", "--frames", "4", "-o",
            test_path("again/f%d.png"));
    desktop_launch(WORDS(sample_trace(), "--size", "320x200"));
    export_sequence("again/f%d.png", "2");
    desktop_await("dialog", "Replace these frames?");
    assert_int_equal(access(test_path("again/f3.png"), F_OK), 0);
    PRESS("Return");
    desktop_await_done();
    assert_string_equal(RUN("ls", "-A", test_path("again")).out, "f0.png\nf1.png\n");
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
        DESKTOP_TEST(an_export_equals_render_with_the_saved_settings),
        DESKTOP_TEST(a_figure_for_print_leaves_the_window_dark),
        DESKTOP_TEST(colours_are_chosen_and_a_file_is_replaced_only_after_asking),
        DESKTOP_TEST(a_long_export_leaves_the_window_alive_and_can_be_cancelled),
        DESKTOP_TEST(quitting_during_an_export_asks_first),
        DESKTOP_TEST(frames_are_replaced_only_after_asking),
        DESKTOP_TEST(settings_and_colours_are_saved_back_but_never_over_the_trace),
        DESKTOP_TEST(a_merged_trace_that_is_overwritten_in_play_can_be_read_again),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
