/* The last session, recent traces and examples, in the real window. */
#include "ui/desktop.h"
#include "ui/sample.h"

#include <string.h>
#include <unistd.h>

#define RAMP(low) "[count]\nscale = linear\nrange = 0 to 4\nstop = 0%: " low "\nstop = 100%: blue\n"

static void drag_by(const char *divider, int across, int down) {
    Box box = desktop_box(NULL, divider);
    desktop_drag(box.x + box.width / 2, box.y + box.height / 2, across, down);
}

static void alone_it_resumes_and_what_is_named_wins(void **state) {
    (void)state;
    desktop_remember();
    const char *plain = SEECUBE("config").out;
    desktop_launch(WORDS(sample_trace(), "--view", "circle,matrix", "--topology", "mesh:4",
                         "-geometry", "1100x700"));
    PRESS("Home", "period", "period", "h", "e", "v");
    desktop_await("current", "1");
    desktop_box(NULL, "events");
    drag_by("panel-divider", -60, 0);
    desktop_await_part("size", "765x");
    const char *size = desktop_state("size"), *selection = desktop_state("selection");
    assert_contains(selection, "Channel");
    desktop_quit();
    assert_string_equal(SEECUBE("config").out, plain);

    desktop_launch(NULL);
    assert_string_equal(desktop_state("trace"), "sample.csv");
    assert_string_equal(desktop_state("topology"), "mesh:4");
    assert_string_equal(desktop_state("views"), "circle,matrix");
    assert_string_equal(desktop_state("time"), "2000000");
    assert_string_equal(desktop_state("selection"), selection);
    desktop_await("current", "1");
    desktop_await("size", size);
    desktop_quit();

    desktop_launch(WORDS("--at", "5ms"));
    assert_string_equal(desktop_state("time"), "5000000");
    assert_string_equal(desktop_state("views"), "circle,matrix");
    desktop_quit();

    desktop_launch(WORDS(sample_trace()));
    desktop_await_part("size", "765x");
    desktop_await_render(desktop_box(NULL, "picture"), 0, WORDS(sample_trace()));
    desktop_quit();
}

static void a_kill_loses_nothing_and_a_lost_trace_does_not_stop_the_start(void **state) {
    (void)state;
    const char *file = test_format("%s/session.conf", desktop_remember());
    const char *trace = test_write("brief.csv", test_read(sample_trace(), NULL));
    desktop_launch(WORDS(trace, "--topology", "mesh:4"));
    DESKTOP_UNTIL(access(file, F_OK) == 0) {
    }
    desktop_kill();
    assert_int_equal(unlink(trace), 0);
    desktop_launch(NULL);
    assert_string_equal(desktop_state("topology"), "hypercube:8");
    desktop_await_part("notice", "brief.csv");
    desktop_quit();

    assert_int_equal(RUN("cp", test_program("seecube-generate"), file).status, 0);
    desktop_launch(NULL);
    assert_string_equal(desktop_state("topology"), "hypercube:8");
    desktop_quit();
}

static void expect_colors(const char *colors) {
    desktop_await_render(desktop_box(NULL, "picture"), 0,
                         WORDS(sample_trace(), "--colors", test_write("expected.colors", colors)));
}

static void unsaved_colours_outlast_the_window_until_they_are_replaced(void **state) {
    (void)state;
    const char *file = test_format("%s/unsaved.colors", desktop_remember());
    desktop_launch(WORDS(sample_trace(), "--colors", test_write("start.colors", RAMP("red"))));
    PRESS("ctrl+k");
    desktop_point(desktop_box("Colours", "remark"), 0.5, 0.5);
    PRESS("Return");
    desktop_enter("gold");
    desktop_quit();

    desktop_launch(WORDS(sample_trace(), "--colors", "light"));
    expect_colors("[scheme]\nbase = light\n");
    desktop_quit();

    desktop_launch(WORDS(sample_trace()));
    expect_colors(RAMP("gold"));
    desktop_open_menu("c");
    desktop_menu_key("s");
    PRESS("Return");
    desktop_await("dialog", "Unsaved colours");
    PRESS("shift+Tab", "space"); /* Discard */
    desktop_quit();
    assert_int_not_equal(access(file, F_OK), 0);
}

static void choose_from(const char *list, const char *const *keys) {
    desktop_open_menu("f");
    desktop_menu_key(list);
    desktop_press(keys);
    PRESS("Return");
}

static void described_examples_open_from_the_menu_and_again_as_recent_traces(void **state) {
    (void)state;
    const char *folder = desktop_remember();
    desktop_launch(WORDS(sample_trace(), "--topology", "mesh:4"));
    choose_from("x", WORDS("Up"));
    desktop_await("trace", "monitor");
    choose_from("x", WORDS("Up", "Up"));
    desktop_await("trace", "broadcast.log");

    /* The example's description is not applied to the next trace. */
    desktop_open_dialog("ctrl+o", "Open a trace");
    desktop_enter("traces/ring-gray-4");
    desktop_await("trace", "ring-gray-4");

    choose_from("t", WORDS("Down", "Down"));
    desktop_await("trace", "monitor");
    choose_from("t", WORDS("Down", "Down", "Down"));
    desktop_await("topology", "mesh:4");
    desktop_open_dialog("ctrl+o", "Open a trace");
    desktop_enter("traces/described/broadcast.log");
    desktop_await("trace", "broadcast.log");
    choose_from("t", WORDS("Up")); /* Clear this list */
    desktop_await("menus", "0");
    desktop_quit();
    assert_string_equal(test_read(test_format("%s/recent", folder), NULL), "");
}

static void with_no_session_it_writes_nothing(void **state) {
    (void)state;
    const char *folder = desktop_remember();
    desktop_launch(WORDS(sample_trace(), "--no-session"));
    desktop_quit();
    assert_int_not_equal(access(folder, F_OK), 0);
}

static void the_chooser_filters_and_makes_a_folder(void **state) {
    (void)state;
    test_write("many/Run10.csv", "time,node,event\n0,0,mark\n3,0,mark\n");
    test_write("many/run9.csv", "time,node,event\n0,0,mark\n2,0,mark\n");
    test_write("many/notes.conf", "");
    test_write("many/.hidden.csv", "");
    test_write("many/old/other.csv", "");
    desktop_launch(WORDS(sample_trace()));
    desktop_open_dialog("ctrl+o", "Open a trace");
    desktop_enter(test_path("many/"));
    desktop_await("dialog_note", "1 folder and 3 files");
    PRESS("shift+Tab", "shift+Tab");
    desktop_enter("RUN");
    desktop_await("dialog_note", "0 folders and 2 files; the filter hides 2");
    PRESS("Return");
    desktop_await("trace", "run9.csv");

    desktop_open_dialog("ctrl+s", "Save settings");
    desktop_await("dialog_note", "1 folder and 1 file; the filter hides 2");
    PRESS("shift+Tab", "shift+Tab", "shift+Tab", "space");
    desktop_await("dialog", "New folder");
    desktop_enter("notes.conf");
    desktop_await_part("dialog_error", "cannot make the folder");
    PRESS("ctrl+a");
    desktop_enter("my talk");
    desktop_await("dialog_note", "0 folders and 0 files");
    PRESS("Return");
    desktop_await_done();
    assert_contains(test_read(test_path("many/my talk/seecube.conf"), NULL), "[view]");
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(alone_it_resumes_and_what_is_named_wins),
        DESKTOP_TEST(a_kill_loses_nothing_and_a_lost_trace_does_not_stop_the_start),
        DESKTOP_TEST(unsaved_colours_outlast_the_window_until_they_are_replaced),
        DESKTOP_TEST(described_examples_open_from_the_menu_and_again_as_recent_traces),
        DESKTOP_TEST(with_no_session_it_writes_nothing),
        DESKTOP_TEST(the_chooser_filters_and_makes_a_folder),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
