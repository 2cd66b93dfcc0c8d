/* The steps of doc/tutorial.md that need keys or the pointer, in the real window on a laptop's
 * screen. tests/docs/test_manual.c runs its commands. */
#include "ui/desktop.h"

#include <string.h>

#define XOR "traces/alltoall-xor-6.csv.gz"
#define NAIVE "traces/alltoall-naive-6.csv.gz"

/* How many times Tab leads on in the export dialog. */
enum { FILE_TO_WIDTH = 9, WIDTH_TO_LIGHT = 4, FILE_TO_PIXELS = 6, PIXELS_TO_LENGTH = 3 };

static void assert_taught(const char *words) {
    assert_contains(test_read("doc/tutorial.md", NULL), words);
}

static void tab(int times) {
    while (times-- > 0)
        PRESS("Tab");
}

static void type(const char *text) {
    PRESS("ctrl+a");
    desktop_do(WORDS("type", "--delay", "0", text));
}

static void the_hottest_channel_leads_to_its_messages(void **state) {
    (void)state;
    assert_taught("goes to 1 ms, when 32 messages start on the channel 32 → 0");
    desktop_launch(WORDS(NAIVE));
    PRESS("2");
    desktop_await_part("answer_row", "32 → 0");
    Box list = desktop_box(NULL, "answer");
    list.height = 190; /* the first row is halfway down this */
    desktop_point(list, 0.3, 0.5);
    /* A notice expires, so it is repeated until it is seen. A round brings the load back. */
    DESKTOP_UNTIL(strstr(desktop_state("notice"), "Showing messages in flight")) {
        PRESS("End", "shift+j");
        desktop_await_part("round", "round");
        CLICK();
        desktop_await("round", "");
    }
    desktop_await("time", "1000000");
    desktop_await("selection", "Channel 32 → 0");
    desktop_await_render(
        desktop_box(NULL, "picture"), 0,
        WORDS(NAIVE, "--at", "1ms", "--channel", "messages", "--select", "channel:32,0"));
    desktop_point(desktop_box(NULL, "inspector"), 0.5, 0.5);
    desktop_do(WORDS("click", "--repeat", "6", "--delay", "0", "5"));
    desktop_await_number("rows_inspector", 14, 28);
    CLICK();
    desktop_await_part("selection", "Message ");
    assert_contains(desktop_state("selection"), " → 0");
    desktop_quit();
}

static void the_comparison_has_its_hottest_channel_on_the_right(void **state) {
    (void)state;
    desktop_launch(WORDS(XOR, "--versus", NAIVE));
    PRESS("1", "h");
    desktop_await("answer_state", "ready");
    desktop_await("versus_selection", "Channel 32 → 0");
    desktop_quit();
}

static void play_stops_where_it_says_and_the_dialog_exports_what_the_command_does(void **state) {
    (void)state;
    const char *exported = test_path("figure.pdf"), *rendered = test_path("rendered.pdf");
    assert_taught("the fullest is selected: 32 → 0 again");
    assert_taught("79.07 ms on the opposite channel, 0 → 32");
    desktop_launch(WORDS(NAIVE, "--break", "channel.messages >= 12", "--play", "--speed", "1s"));
    desktop_await("selection", "Channel 32 → 0");
    desktop_await("time", "1000000");
    PRESS("space");
    desktop_await("selection", "Channel 0 → 32");
    desktop_await("time", "79065200");

    desktop_open_dialog("ctrl+e", "Export");
    type(exported);
    tab(FILE_TO_WIDTH);
    type("85mm");
    tab(WIDTH_TO_LIGHT);
    PRESS("space", "Return");
    desktop_await_done();
    SEECUBE("render", NAIVE, "--at", "79065200ns", "--width", "85mm", "--light", "-o", rendered);
    assert_int_equal(RUN("cmp", exported, rendered).status, 0);

    /* The film is short and small to save time. It must not take the figure's shape. */
    if (RUN("sh", "-c", "command -v ffmpeg").status == 0) {
        desktop_open_dialog("ctrl+e", "Export");
        type(test_path("film.mp4"));
        tab(FILE_TO_PIXELS);
        type("320x180");
        tab(PIXELS_TO_LENGTH);
        type("0.1s");
        PRESS("Return");
        desktop_await_done();
        assert_contains(RUN("ffmpeg", "-i", test_path("film.mp4")).err, " 320x180");
    }
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(the_hottest_channel_leads_to_its_messages),
        DESKTOP_TEST(the_comparison_has_its_hottest_channel_on_the_right),
        DESKTOP_TEST(play_stops_where_it_says_and_the_dialog_exports_what_the_command_does),
    };
    return cmocka_run_group_tests(tests, desktop_setup_laptop, desktop_teardown);
}
