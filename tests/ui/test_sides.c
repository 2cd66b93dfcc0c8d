/* Both sides of a comparison, and the help on hover, in the real window on a laptop's screen. */
#include "ui/desktop.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TRIES = 2000 };

/* On the left one message crosses 0 → 1. On the right three share 2 → 3 from 2 ms to 8 ms. */
static void launch(const char *const *more) {
    const char *arguments[16] = {
        test_write("calm.csv", "time_ms,node,event,peer,tag\n0,3,mark,,\n1,0,send,1,1\n"
                               "9,1,recv,0,1\n10,0,mark,,\n"),
        "--versus",
        test_write("jam.csv",
                   "time_ms,node,event,peer,tag\n0,0,mark,,\n2,2,send,3,5\n2,2,send,3,5\n"
                   "2,2,send,3,5\n8,3,recv,2,5\n8,3,recv,2,5\n8,3,recv,2,5\n10,0,mark,,\n")};
    for (size_t i = 0; more[i]; i++)
        arguments[3 + i] = more[i];
    desktop_launch(arguments);
}

/* A notice expires, so the key is pressed until the notice is seen. */
static void press_for_notice(const char *key, const char *notice) {
    for (int tries = 0; !strstr(desktop_state("notice"), notice); tries++) {
        desktop_check(tries == MOST_TRIES ? "no notice came" : NULL);
        PRESS(key);
    }
}

static void the_hottest_channel_and_the_rankings_are_of_both_sides(void **state) {
    (void)state;
    launch(WORDS("--at", "5ms"));
    press_for_notice("h",
                     "Channel 2 → 3 on the right is hottest, at 3. The most on the left is 1.");
    desktop_await("versus_selection", "Channel 2 → 3");
    PRESS("2");
    desktop_await_part("answer_row", "0 → 1\t8 ms");
    desktop_await_part("versus_answer_row", "2 → 3\t18 ms");
    PRESS("1");
    desktop_await("answer", "findings");
    desktop_await("answer_state", "ready");
    PRESS("ctrl+shift+w");
    desktop_await("versus", "");
    desktop_await("answer_state", "ready");
    assert_string_equal(desktop_state("versus_answer_row"), "");
    desktop_quit();
}

static void play_stops_for_a_message_of_the_right_side(void **state) {
    (void)state;
    launch(WORDS("--speed", "1000s", "--break", "tag == 5; right: tag == 1"));
    PRESS("space");
    desktop_await("versus_selection", "Message 2 → 3");
    desktop_await("time", "2000000");
    assert_string_equal(desktop_state("selection"), "");
    PRESS("c");
    desktop_await_part("versus_selection", "Channel 0 → ");
    desktop_quit();
}

static void a_row_of_the_right_log_selects_on_the_right(void **state) {
    (void)state;
    launch(WORDS("--at", "0"));
    PRESS("e");
    Box list = desktop_box(NULL, "versus_events");
    list.height = 82; /* the second row is halfway down this */
    desktop_point(list, 0.5, 0.5);
    CLICK();
    desktop_await("versus_selection", "Message 2 → 3");
    desktop_await("time", "2000000");
    assert_string_equal(desktop_state("selection"), "");
    desktop_quit();
}

static void the_report_is_of_the_side_that_is_chosen(void **state) {
    (void)state;
    launch(WORDS("--at", "0"));
    desktop_open_dialog("ctrl+p", "Report on which side?");
    PRESS("Return");
    desktop_await("dialog", "Save report");
    desktop_enter(test_path("right.html"));
    desktop_await_done();
    assert_contains(test_read(test_path("right.html"), NULL), "<h1>jam");
    desktop_quit();
}

/* The networks differ, so only the right side has node 200. */
static void going_to_a_node_of_the_right_side_centres_it_there(void **state) {
    (void)state;
    launch(WORDS("--at", "0", "--versus-topology", "torus:16x16", "--view", "torus"));
    desktop_open_dialog("g", "Go to node");
    desktop_enter("200");
    desktop_await_part("versus_selection", "Node 200");
    desktop_await("dialog", "");
    PRESS("plus", "Escape");
    desktop_await("versus_selection", "");
    char *rest; /* the left tile is "WIDTHxHEIGHT+X+Y", and the right one mirrors it */
    int width = (int)strtol(desktop_state("tiles"), &rest, 10);
    int height = (int)strtol(rest + 1, &rest, 10);
    int x = (int)strtol(rest, &rest, 10), y = (int)strtol(rest, NULL, 10);
    enum { CAPTION = 24 };
    Box picture = desktop_box(NULL, "picture");
    desktop_point((Box){picture.x + picture.width - x - width, picture.y + y + CAPTION, width,
                        height - CAPTION},
                  0.5, 0.5);
    CLICK();
    desktop_await_part("versus_selection", "Node 200");
    desktop_quit();
}

static void await_no_tip(void) {
    Box box;
    for (int tries = 0; desktop_find_box(NULL, "tip", &box); tries++)
        desktop_check(tries == 100 * MOST_TRIES ? "the tip stayed" : NULL);
}

static void legends_and_choosers_explain_themselves(void **state) {
    (void)state;
    launch(WORDS("--at", "5ms"));
    Box picture = desktop_box(NULL, "picture"), strip = desktop_box(NULL, "strip");
    desktop_point((Box){picture.x + 60, picture.y + picture.height - 45, 1, 1}, 0, 0);
    assert_true(desktop_box(NULL, "tip").height > 80);
    desktop_point((Box){strip.x, 2, 1, 1}, 0, 0);
    await_no_tip();

    /* The third chooser of the side panel. */
    Box chooser = {picture.x + picture.width + 180, picture.y + 124, 1, 1};
    desktop_point(chooser, 0, 0);
    Box tip = desktop_box(NULL, "tip");
    assert_true(tip.height > 60 && tip.x + tip.width < chooser.x);
    desktop_point((Box){strip.x, 2, 1, 1}, 0, 0);
    await_no_tip();
    desktop_point(picture, 0.5, 0.01);
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(the_hottest_channel_and_the_rankings_are_of_both_sides),
        DESKTOP_TEST(play_stops_for_a_message_of_the_right_side),
        DESKTOP_TEST(a_row_of_the_right_log_selects_on_the_right),
        DESKTOP_TEST(the_report_is_of_the_side_that_is_chosen),
        DESKTOP_TEST(going_to_a_node_of_the_right_side_centres_it_there),
        DESKTOP_TEST(legends_and_choosers_explain_themselves),
    };
    return cmocka_run_group_tests(tests, desktop_setup_laptop, desktop_teardown);
}
