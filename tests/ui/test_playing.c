/* The clock and the views, in the real window. */
#include "ui/desktop.h"
#include "ui/sample.h"

static const char *clock_now(void) {
    return test_format("%sns", desktop_state("time"));
}

static void it_opens_paused_on_what_render_draws_and_then_rests(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace()));
    assert_string_equal(desktop_state("playing"), "0");
    assert_string_equal(desktop_state("shared"), "1");
    desktop_await_render(desktop_box(NULL, "picture"), 0, WORDS(sample_trace()));
    desktop_await_rest();
    desktop_quit();
}

static void a_long_start_up_is_left_out_of_play_until_asked_for(void **state) {
    (void)state;
    desktop_launch(WORDS(test_write("late.csv", "time_ms,node,event,peer,tag,bytes,name\n"
                                                "0,0,mark,,,,m\n900,0,send,1,0,8,\n"
                                                "902,1,recv,0,0,8,\n1000,1,mark,,,,m\n")));
    desktop_await_number("from", 899000000, 900000000);
    desktop_await_number("to", 902000000, 903000000);
    desktop_await_number("time", 900000000, 902000000);
    PRESS("a");
    desktop_await("from", "0");
    desktop_await("speed", "100000000");
    desktop_quit();
}

static void the_first_space_plays_from_the_start_and_the_second_pauses(void **state) {
    (void)state;
    /* So slow that it cannot get back to where it opened. */
    desktop_launch(WORDS(sample_trace(), "--speed", "1us"));
    int64_t opened = desktop_await_number("time", 1000000, SAMPLE_DURATION);
    PRESS("space");
    desktop_await("playing", "1");
    int64_t early = desktop_await_number("time", 1, opened - 1);
    desktop_await_number("time", early + 1, opened - 1);
    PRESS("space");
    desktop_await("playing", "0");
    int64_t paused = desktop_number("time");
    desktop_await_rest();
    assert_int_equal(desktop_number("time"), paused);

    PRESS("Up", "End", "r");
    desktop_await("speed", "2000");
    desktop_await("playing", "-1");
    desktop_await_number("time", SAMPLE_DURATION / 2, SAMPLE_DURATION - 1);
    desktop_quit();
}

static void keys_and_the_strip_seek(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace()));
    PRESS("Home", "period", "period");
    desktop_await("time", "2000000");
    PRESS("m");
    desktop_await("time", "7000000");
    desktop_open_dialog("t", "Go to time");
    desktop_enter("30%");
    desktop_await("time", "3000000");
    desktop_await_render(desktop_box(NULL, "picture"), 0, WORDS(sample_trace(), "--at", "3ms"));

    Box strip = desktop_box(NULL, "strip");
    desktop_point(strip, 0.5, 0.5);
    CLICK();
    desktop_await_number("time", 4900000, 5100000);
    desktop_point(strip, 0.6, 0.5);
    desktop_do(WORDS("mousedown", "3"));
    desktop_point(strip, 0.8, 0.5);
    desktop_do(WORDS("mouseup", "3"));
    desktop_await("loop", "1");
    assert_in_range(desktop_number("from"), 5900000, 6100000);
    assert_in_range(desktop_number("to"), 7900000, 8200000);
    desktop_quit();
}

static void two_windows_show_the_same_instant(void **state) {
    (void)state;
    desktop_start("2000x800x24", NULL);
    desktop_launch(WORDS(sample_trace(), "--speed", "1us", "--at", "3ms", "-geometry", "1200x700"));
    assert_int_equal(desktop_box(NULL, SAMPLE_TITLE).width, 1200);
    PRESS("ctrl+d");
    desktop_await("views", "torus,torus");
    desktop_box("Torus grids - Seecube", "picture");
    desktop_do(WORDS("search", "--name", "^Torus grids", "windowmove", "1230", "0", "windowsize",
                     "--sync", "%1", "500", "400"));
    PRESS("space");
    desktop_await_number("time", 3000001, SAMPLE_DURATION);
    PRESS("space");
    desktop_await("playing", "0");
    const char *const *same = WORDS(sample_trace(), "--at", clock_now());
    desktop_await_render(desktop_box("Torus grids - Seecube", "picture"), 0, same);
    desktop_await_render(desktop_box(SAMPLE_TITLE, "picture"), 0, same);
    desktop_quit();
}

static void closing_views_while_playing_is_safe(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--view", "torus,timeline,matrix", "--loop", "--play"));
    PRESS("e", "v", "ctrl+d");
    desktop_close_window("Timeline - Seecube");
    desktop_await("views", "torus,matrix");
    PRESS("ctrl+w");
    desktop_await("views", "torus");
    desktop_await_number("frames", desktop_number("frames") + 2, INT64_MAX);
    assert_string_equal(desktop_state("playing"), "1");
    desktop_quit();
}

static void the_keyboard_selects_and_the_inspector_leads_to_messages(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--at", "3ms"));
    PRESS("h");
    desktop_await("selection", "Channel 0 → 1");
    /* Past the four choosers and the filter is the inspector, whose first link is a message. */
    PRESS("Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "Down", "Return");
    desktop_await("selection", "Message 0 → 1");
    PRESS("Escape", "Escape");
    desktop_await("selection", "");

    desktop_open_dialog("g", "Go to node");
    desktop_enter("2");
    desktop_await("selection", "Node 2");
    desktop_quit();
}

static void the_pointer_selects_and_picks_a_range_on_the_timeline(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--view", "timeline"));
    Box picture = desktop_box(NULL, "picture");
    desktop_point(picture, 0.9, 0.22); /* on the first of four rows, after the last message */
    desktop_box(NULL, "tip");
    CLICK();
    desktop_await("selection", "Node 0");
    desktop_await_number("time", 8000000, SAMPLE_DURATION);
    desktop_do(WORDS("mousedown", "1"));
    desktop_point(picture, 0.5, 0.22);
    desktop_do(WORDS("mouseup", "1"));
    desktop_await_number("from", 4000000, 6000000);
    assert_int_equal(desktop_number("to"), desktop_number("time"));
    PRESS("0");
    desktop_await("from", "0");
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(it_opens_paused_on_what_render_draws_and_then_rests),
        DESKTOP_TEST(a_long_start_up_is_left_out_of_play_until_asked_for),
        DESKTOP_TEST(the_first_space_plays_from_the_start_and_the_second_pauses),
        DESKTOP_TEST(keys_and_the_strip_seek),
        DESKTOP_TEST(closing_views_while_playing_is_safe),
        DESKTOP_TEST(the_keyboard_selects_and_the_inspector_leads_to_messages),
        DESKTOP_TEST(the_pointer_selects_and_picks_a_range_on_the_timeline),
        DESKTOP_TEST(two_windows_show_the_same_instant),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
