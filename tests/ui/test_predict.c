/* Predicting a run in the window, and saving a better placement. */
#include "ui/desktop.h"

#include <string.h>

#define HALO "traces/recorded-halo.csv.gz", "--topology", "doc/samples/four-hosts/topology.conf"

enum { SCREEN_HEIGHT = 768, TITLE_BAR = 30, FROM_A_FILE = 7, LAST_PLACEMENT = 6 };

static void a_faster_network_plays_beside_the_recorded_run(void **state) {
    (void)state;
    desktop_launch(WORDS(HALO, "--at", "100ms"));
    desktop_open_dialog("ctrl+shift+p", "Predict");
    PRESS("Tab", "Tab", "Tab");
    desktop_enter("fast");
    assert_string_equal(desktop_state("dialog"), "Predict");
    PRESS("BackSpace", "BackSpace", "BackSpace", "BackSpace");
    desktop_enter("1Gbit/s");
    desktop_await_part("versus", "predicted run (");
    desktop_await_done();
    assert_contains(desktop_state("versus"), "replay error");
    assert_contains(desktop_state("versus"), "125 MB/s");
    desktop_await_render(desktop_box(NULL, "picture"), 0,
                         WORDS(HALO, "--at", "100ms", "--versus-bandwidth", "1Gbit/s"));
    PRESS("ctrl+shift+w");
    desktop_await("versus", "");
    desktop_quit();
}

static void a_better_placement_is_saved_as_the_command_would_write_it(void **state) {
    (void)state;
    const char *rankfile = test_path("rankfile"), *settings = test_path("better.conf");
    desktop_launch(WORDS(HALO, "--at", "100ms"));
    desktop_open_dialog("ctrl+shift+p", "Predict");
    PRESS("Tab", "Tab", "space", "Return");
    desktop_await_part("versus", "with a better placement");
    desktop_await_done();
    desktop_open_menu("a");
    PRESS("s");
    desktop_await("dialog", "Save placement");
    desktop_choose(1);
    PRESS("Return");
    desktop_await("dialog", "Save placement as");
    desktop_enter(rankfile);
    desktop_await_part("dialog_note", "Saved.");
    assert_string_equal(test_read(rankfile, NULL),
                        SEECUBE("place", HALO, "--format", "rankfile", "-o", "-").out);
    PRESS("Escape");
    desktop_await("dialog", "");
    desktop_open_dialog("ctrl+s", "Save settings");
    desktop_enter(settings);
    desktop_await_done();
    desktop_await_render(desktop_box(NULL, "picture"), 0, WORDS(HALO, "--config", settings));
    desktop_quit();
}

static void the_dialog_fits_a_small_screen_with_large_text(void **state) {
    (void)state;
    desktop_launch(WORDS(HALO, "--better-placement"));
    PRESS("ctrl+plus", "ctrl+plus");
    desktop_open_dialog("ctrl+shift+p", "Predict");
    PRESS("Tab");
    desktop_choose(LAST_PLACEMENT);
    PRESS("shift+Tab");
    desktop_choose(FROM_A_FILE);
    desktop_await_part("dialog_note", "Choose a network");
    assert_in_range(desktop_box(NULL, "Predict").height, 400, SCREEN_HEIGHT - TITLE_BAR);
    PRESS("Escape");
    desktop_await("dialog", "");
    desktop_quit();
}

static void a_deadlock_gets_its_cause(void **state) {
    (void)state;
    desktop_launch(WORDS("tests/inputs/must-load/deadlock.csv"));
    desktop_open_dialog("ctrl+shift+p", "Predict");
    PRESS("Return");
    desktop_await("dialog", "Cannot predict");
    assert_string_equal(desktop_state("versus"), "");
    PRESS("Escape");
    desktop_await("dialog", "");
    desktop_quit();
}

static int set_up_small_screen(void **state) {
    (void)state;
    desktop_start("1366x768x24", NULL);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(a_faster_network_plays_beside_the_recorded_run),
        DESKTOP_TEST(a_better_placement_is_saved_as_the_command_would_write_it),
        DESKTOP_TEST(the_dialog_fits_a_small_screen_with_large_text),
        DESKTOP_TEST(a_deadlock_gets_its_cause),
    };
    return cmocka_run_group_tests(tests, set_up_small_screen, desktop_teardown);
}
