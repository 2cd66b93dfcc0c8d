/* Breakpoints and comparison, in the real window. */
#include "ui/desktop.h"
#include "ui/sample.h"

#include <string.h>

enum { MOST_TRIES = 2000 };

static void play_stops_on_the_event_and_selects_its_object(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--speed", "1000s", "--break", "tag == 9"));
    desktop_open_dialog("ctrl+b", "Breakpoints");
    desktop_enter("channel.messages >= 2");
    desktop_await("break", "tag == 9; channel.messages >= 2");
    desktop_enter("channel.messages >");
    PRESS("Escape");
    desktop_await("dialog", "");
    assert_string_equal(desktop_state("break"), "tag == 9; channel.messages >= 2");

    PRESS("space");
    desktop_await("selection", "Channel 0 → 1");
    desktop_await("time", "2000000");
    desktop_await("playing", "0");
    PRESS("space");
    desktop_await("selection", "Message 2 → 0");
    desktop_await("time", "6000000");
    PRESS("r");
    desktop_await("time", "2000000");
    PRESS("k");
    desktop_await("time", "6000000");
    /* A notice expires, so the key is pressed until the notice is seen. */
    for (int tries = 0; !strstr(desktop_state("notice"), "No breakpoint is hit after"); tries++) {
        desktop_check(tries == MOST_TRIES ? "no notice came" : NULL);
        PRESS("k");
    }
    PRESS("shift+k");
    desktop_await("time", "2000000");

    desktop_open_dialog("ctrl+b", "Breakpoints");
    PRESS("Tab", "space");
    desktop_await("break", "channel.messages >= 2");
    PRESS("Tab", "Tab", "Tab", "space");
    desktop_await("break", "");
    PRESS("Escape");
    desktop_await("dialog", "");
    PRESS("space");
    desktop_await("time", "10000000");
    desktop_quit();
}

static void a_jam_is_seen_from_its_first_moment(void **state) {
    (void)state;
    const char *jam = test_write("jam.csv", "time_ms,node,event,peer\n0,0,mark,\n1,0,send,1\n"
                                            "1,0,send,1\n9,1,recv,0\n9,1,recv,0\n");
    desktop_launch(WORDS(jam, "--speed", "1000s", "--break", "channel.messages >= 2", "--play"));
    desktop_await("selection", "Channel 0 → 1");
    PRESS("Escape");
    Box picture = desktop_box(NULL, "picture");
    desktop_await_render(picture, 0, WORDS(jam, "--at", "1ms", "--channel", "messages"));
    PRESS("space");
    desktop_await_render(picture, 0, WORDS(jam, "--at", "end"));
    desktop_quit();
}

static void a_second_side_opens_as_render_draws_it_and_closes_again(void **state) {
    (void)state;
    const char *longer =
        test_write("longer.csv", "time_ms,node,event,peer\n0,0,send,7\n40,7,recv,0\n");
    desktop_launch(WORDS(sample_trace(), "--view", "timeline"));
    desktop_open_dialog("ctrl+shift+o", "Compare");
    desktop_enter(longer);
    desktop_await("versus", "longer.csv");
    desktop_await("to", "40000000");
    Box picture = desktop_box(NULL, "picture");
    desktop_await_render(picture, 0,
                         WORDS(sample_trace(), "--view", "timeline", "--versus", longer));

    PRESS("p");
    desktop_await_render(
        picture, 0,
        WORDS(sample_trace(), "--view", "timeline", "--versus", longer, "--critical-path"));
    PRESS("p");
    desktop_await_render(picture, 0,
                         WORDS(sample_trace(), "--view", "timeline", "--versus", longer));

    desktop_point(picture, 0.6, 0.79);
    CLICK();
    desktop_await("versus_selection", "Node 7");
    assert_string_equal(desktop_state("selection"), "");
    PRESS("End", "comma");
    desktop_await("time", "10000000");

    PRESS("End", "ctrl+shift+w");
    desktop_await("versus", "");
    desktop_await("to", "10000000");
    desktop_await_render(picture, 0, WORDS(sample_trace(), "--view", "timeline", "--at", "end"));
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(play_stops_on_the_event_and_selects_its_object),
        DESKTOP_TEST(a_jam_is_seen_from_its_first_moment),
        DESKTOP_TEST(a_second_side_opens_as_render_draws_it_and_closes_again),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
