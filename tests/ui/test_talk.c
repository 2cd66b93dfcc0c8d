/* Full screen, scenes and rounds, in the real window. */
#include "ui/desktop.h"
#include "ui/sample.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool has_controls(void) {
    Box box;
    return desktop_find_box(NULL, "strip", &box);
}

static void assert_fills_screen(void) {
    desktop_await("size", "1366x768");
    Box picture = desktop_box(NULL, "picture");
    assert_true(picture.x == 0 && picture.y == 0 && !has_controls());
}

static void full_screen_hides_the_controls_and_keeps_the_keys(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace()));
    const char *size = test_format("%s", desktop_state("size"));
    Box before = desktop_box(NULL, "picture");
    PRESS("F11");
    assert_fills_screen();
    PRESS("End");
    desktop_await("time", "10000000");
    desktop_open_dialog("t", "Go to time");
    desktop_enter("3ms");
    desktop_await("time", "3000000");
    desktop_await("dialog", "");
    PRESS("h");
    desktop_await("selection", "Channel 0 → 1");
    assert_fills_screen();
    PRESS("Escape");
    desktop_await("size", size);
    Box after = desktop_box(NULL, "picture");
    assert_true(after.x == before.x && after.y == before.y && has_controls());
    assert_string_equal(desktop_state("selection"), "Channel 0 → 1");
    desktop_quit();
}

static void add_scene(const char *name) {
    desktop_open_dialog("ctrl+t", "Add a scene");
    desktop_enter(name);
    desktop_await_part("scenes", name);
    desktop_await("dialog", "");
}

static void save_as(const char *path) {
    desktop_open_dialog("ctrl+s", "Save settings");
    desktop_enter(path);
    desktop_await_done();
}

static void scenes_come_back_as_they_were_made_in_a_folder_that_has_moved(void **state) {
    (void)state;
    const char *first = test_write("talk/first.csv", test_read(sample_trace(), NULL));
    const char *second =
        test_write("talk/runs/second.csv", "time_ms,node,event,peer\n0,0,send,7\n40,7,recv,0\n");
    desktop_launch(WORDS(first, "--view", "cube,timeline", "--colors", "light", "--at", "3ms",
                         "--select", "message:0,3", "--filter", "tag == 7"));
    add_scene("One message");
    desktop_open_dialog("ctrl+o", "Open a trace");
    desktop_enter(second);
    desktop_await("trace", "second.csv");
    PRESS("ctrl+w");
    desktop_open_dialog("ctrl+shift+o", "Compare");
    desktop_enter(first);
    desktop_await("versus", "first.csv");
    PRESS("End");
    add_scene("Both");
    desktop_open_dialog("ctrl+q", "Quit without saving the scenes?");
    PRESS("Escape");
    desktop_await("dialog", "");
    save_as(test_path("talk/talk.conf"));
    desktop_quit();

    assert_int_equal(rename(test_path("talk"), test_path("moved")), 0);
    const char *talk = test_path("moved/talk.conf");
    desktop_launch(WORDS(talk));
    assert_string_equal(desktop_state("trace"), "second.csv");
    assert_string_equal(desktop_state("versus"), "first.csv");
    PRESS("Next");
    desktop_await("selection", "Message 0 → 3");
    static const char *const expected[][2] = {{"trace", "first.csv"}, {"versus", ""},
                                              {"time", "3000000"},    {"views", "cube,timeline"},
                                              {"filter", "tag == 7"}, {"scene", "1"}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(desktop_state(expected[i][0]), expected[i][1]);
    PRESS("Next");
    desktop_await("versus", "first.csv");
    assert_string_equal(desktop_state("selection"), "");
    desktop_await_render(desktop_box(NULL, "picture"), 0, WORDS(talk, "--scene", "both"));
    PRESS("Next", "Prior");
    desktop_await("trace", "first.csv");
    desktop_quit();
}

/* The keyboard starts on the list, and the buttons follow it. */
static void press_in_list(int tabs) {
    desktop_open_dialog("F6", "Scenes");
    for (int i = 0; i < tabs; i++)
        PRESS("Tab");
    PRESS("space");
}

static void close_list(const char *scenes) {
    desktop_await("scenes", scenes);
    desktop_await("dialog", "Scenes");
    PRESS("Escape");
    desktop_await("dialog", "");
}

static void scenes_are_renamed_reordered_updated_and_removed(void **state) {
    (void)state;
    enum { UPDATE = 2, RENAME, UP, DOWN, REMOVE };
    sample_trace();
    const char *talk = test_write("edit.conf", "trace = sample.csv\n[scene]\nname = A\nat = 1ms\n"
                                               "[scene]\nname = B\nat = 2ms\n"
                                               "[scene]\nname = Lost\ntrace = gone.csv\n"
                                               "[scene]\nname = C\nat = 3ms\n");
    desktop_launch(WORDS(talk, "--scene", "B"));
    desktop_open_dialog("Next", "Cannot open the trace");
    PRESS("Escape");
    desktop_await("dialog", "");
    press_in_list(REMOVE);
    close_list("A; B; C");
    press_in_list(RENAME);
    desktop_await("dialog", "Rename the scene");
    desktop_enter("Second");
    close_list("A; Second; C");
    press_in_list(DOWN);
    close_list("A; C; Second");
    PRESS("End", "ctrl+u", "Prior");
    desktop_await("time", "3000000");
    PRESS("Next");
    desktop_await("time", "10000000");
    save_as(test_path("edited.conf"));
    desktop_quit();
    const char *saved = test_read(test_path("edited.conf"), NULL);
    assert_contains(strstr(saved, "name = C\n"),
                    "name = Second\ntrace = sample.csv\ncolors =\nat = 10ms\n");
}

static void rounds_are_stepped_through_and_named(void **state) {
    (void)state;
    const char *trace =
        test_write("x.csv", GENERATE("exchange,rounds=1", "-d", "6", "-o", "-").out);
    desktop_launch(WORDS(trace));
    PRESS("j");
    desktop_await("round", "round 1 of 6");
    PRESS("Next", "j");
    desktop_await("round", "round 3 of 6");
    desktop_await_render(desktop_box(NULL, "picture"), 0, WORDS(trace, "--round", "3"));
    add_scene("Third");
    PRESS("End");
    desktop_await("round", "");
    PRESS("shift+j", "j", "shift+j");
    desktop_await("round", "round 5 of 6");
    PRESS("Prior");
    desktop_await("round", "round 3 of 6");
    desktop_open_dialog("ctrl+q", "Quit without saving the scenes?");
    desktop_quit_with("Return");
}

/* The next session would replace them without a word. */
static void resumed_scenes_are_still_not_saved(void **state) {
    (void)state;
    desktop_remember();
    desktop_launch(WORDS(sample_trace()));
    add_scene("Only here");
    for (int session = 0; session < 2; session++) {
        desktop_open_dialog("ctrl+q", "Quit without saving the scenes?");
        desktop_quit_with("Return");
        desktop_launch((const char *const[]){NULL});
        desktop_await("scenes", "Only here");
    }
    save_as(test_path("kept.conf"));
    desktop_quit();
    desktop_launch((const char *const[]){NULL});
    desktop_quit();
}

static void a_trace_that_ends_blocked_opens_with_its_waits(void **state) {
    (void)state;
    char *example = realpath("traces/deadlock-4.csv.gz", NULL);
    desktop_launch(WORDS(sample_trace()));
    desktop_open_dialog("ctrl+o", "Open a trace");
    desktop_enter(example);
    desktop_await("views", "torus,waits");
    assert_int_equal(desktop_number("time"), desktop_number("to"));
    PRESS("shift+d");
    desktop_await("views", "torus");
    desktop_quit();
    free(example);
}

/* It has an X server of its own, and so comes last. */
static void a_window_manager_is_asked_for_full_screen(void **state) {
    (void)state;
    if (access("/usr/bin/openbox", X_OK) != 0)
        skip();
    desktop_start("1366x768x24", NULL);
    int ready[2];
    char byte;
    assert_int_equal(pipe(ready), 0);
    pid_t manager = fork();
    if (manager == 0) { /* it ends with its X server */
        dup2(ready[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        setenv("XDG_CACHE_HOME", test_path("cache"), 1);
        execlp("openbox", "openbox", "--sm-disable", "--startup", "echo", (char *)NULL);
        _exit(1);
    }
    close(ready[1]);
    assert_int_equal(read(ready[0], &byte, 1), 1);
    desktop_launch(WORDS(sample_trace(), "--full-screen"));
    assert_fills_screen();
    PRESS("Escape");
    desktop_await("full_screen", "0");
    /* The window has its title bar again. */
    for (int tries = 0; desktop_box(NULL, SAMPLE_TITLE).y <= 0; tries++)
        desktop_check(tries == 2000 ? "the window stays at the top of the screen" : NULL);
    PRESS("F11");
    assert_fills_screen();
    desktop_quit();
    kill(manager, SIGTERM);
    waitpid(manager, NULL, 0);
    close(ready[0]);
}

static int set_up(void **state) {
    (void)state;
    desktop_start("1366x768x24", NULL);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(full_screen_hides_the_controls_and_keeps_the_keys),
        DESKTOP_TEST(scenes_come_back_as_they_were_made_in_a_folder_that_has_moved),
        DESKTOP_TEST(scenes_are_renamed_reordered_updated_and_removed),
        DESKTOP_TEST(rounds_are_stepped_through_and_named),
        DESKTOP_TEST(resumed_scenes_are_still_not_saved),
        DESKTOP_TEST(a_trace_that_ends_blocked_opens_with_its_waits),
        DESKTOP_TEST(a_window_manager_is_asked_for_full_screen),
    };
    return cmocka_run_group_tests(tests, set_up, desktop_teardown);
}
