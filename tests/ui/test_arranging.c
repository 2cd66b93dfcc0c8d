/* Dividers, the order of views, the context menu and long lists, in the real window. */
#include "ui/desktop.h"
#include "ui/sample.h"

#include <string.h>

/* On the screen. */
static Box tile(int position) {
    const char *text = desktop_state("tiles");
    for (; position > 0; position--)
        text = strchr(text, ',') + 1;
    long numbers[4];
    char *rest = (char *)text;
    for (size_t i = 0; i < 4; i++)
        numbers[i] = strtol(rest + (i > 0), &rest, 10);
    Box picture = desktop_box(NULL, "picture");
    return (Box){picture.x + (int)numbers[2], picture.y + (int)numbers[3], (int)numbers[0],
                 (int)numbers[1]};
}

static void to_title(int position) {
    Box box = tile(position);
    desktop_point((Box){box.x + 20, box.y + 8}, 0, 0);
}

static void double_click(void) {
    desktop_do(WORDS("click", "--delay", "1", "--repeat", "2", "1"));
}

static void dividers_resize_views_and_panels(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--view", "circle,circle,timeline"));
    const char *usual = desktop_state("tiles");
    Box first = tile(0);
    desktop_drag(first.x + first.width + 10, first.y + 100, -120, 0);
    desktop_await_part("tiles", test_format("%dx%d+", first.width - 120, first.height));
    desktop_drag(first.x + 50, first.y + first.height + 4, 0, -70);
    desktop_await_part("tiles", test_format("%dx%d+", first.width - 120, first.height - 70));
    desktop_do(WORDS("mousemove", "1000", "8"));
    desktop_open_menu("v");
    PRESS("r");
    desktop_await("tiles", usual);

    PRESS("e", "2");
    Box log = desktop_box(NULL, "log-divider"), answers = desktop_box(NULL, "answers-divider");
    desktop_await("answer_state", "ready");
    Box picture = desktop_box(NULL, "picture");
    desktop_drag(answers.x + 3, answers.y + 200, -90, 0);
    desktop_await("size", test_format("%dx%d", picture.width + 90, picture.height));
    desktop_drag(picture.x + 100, log.y + 3, 0, -50);
    desktop_await("size", test_format("%dx%d", picture.width + 90, picture.height - 50));
    desktop_drag(picture.x + 100, log.y - 47, 0, -2000);
    desktop_await("size", test_format("%dx160", picture.width + 90));
    desktop_point(desktop_box(NULL, "log-divider"), 0.5, 0.5);
    double_click();
    desktop_await("size", test_format("%dx%d", picture.width + 90, picture.height));
    desktop_quit();
}

static void a_title_chooses_moves_and_maximises_its_view(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--view", "torus,matrix,utilization", "--at", "3ms"));
    PRESS("h");
    desktop_await_part("selection", "Channel");
    const char *selection = desktop_state("selection");
    to_title(0);
    CLICK();
    to_title(1);
    CLICK();
    desktop_await("current", "1");
    desktop_point(tile(0), 0.02, 0.5); /* nothing is there, but the view is another */
    CLICK();
    desktop_await("current", "0");
    desktop_point(tile(2), 0.9, 0.5); /* this seeks */
    CLICK();
    desktop_await_number("time", 7000000, 10000000);
    assert_string_equal(desktop_state("selection"), selection);
    PRESS("v");
    desktop_point(tile(0), 0.02, 0.5);
    CLICK();
    desktop_await("selection", "");

    Box from = tile(1), to = tile(0);
    desktop_drag(from.x + 20, from.y + 8, to.x - from.x + 50, 80);
    desktop_await("views", "matrix,torus,utilization");
    PRESS("ctrl+Right", "ctrl+Right");
    desktop_await("views", "utilization,torus,matrix");
    assert_string_equal(desktop_state("current"), "2");

    const char *time = test_format("%sns", desktop_state("time"));
    to_title(1);
    double_click();
    desktop_do(WORDS("mousemove", "1000", "8"));
    Box picture = desktop_box(NULL, "picture");
    desktop_await_render(picture, 0, WORDS(sample_trace(), "--view", "torus", "--at", time));
    PRESS("v");
    desktop_await_render(picture, 0, WORDS(sample_trace(), "--view", "matrix", "--at", time));
    PRESS("x");
    desktop_await_part("tiles", ",");
    desktop_quit();
}

static void from_the_menu(const char *key) {
    desktop_await("menus", "0");
    desktop_menu_key("shift+F10");
    PRESS(key);
}

static void the_context_menu_acts_on_what_is_under_the_pointer(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--view", "torus,timeline", "--at", "3ms"));
    desktop_point(tile(1), 0.98, 0.23); /* the row of node 0 */
    desktop_do(WORDS("click", "--delay", "0", "3"));
    desktop_await("menus", "1");
    desktop_await("selection", "Node 0");
    assert_string_equal(desktop_state("time"), "3000000");
    PRESS("r");
    desktop_await("filter", "destination == 0");
    from_the_menu("m");
    desktop_await("filter", "(destination == 0) && (source == 0 || destination == 0)");
    from_the_menu("a");
    desktop_await("filter", "");

    PRESS("h");
    desktop_await("selection", "Channel 0 → 1");
    from_the_menu("p");
    desktop_await("selection", "Channel 1 → 0");
    from_the_menu("t");
    desktop_await("selection", "Node 1");
    from_the_menu("c");
    desktop_await("views", "torus");
    desktop_quit();
}

/* Clicks one end of the scroll bar and turns the wheel on past it, until the list shows `rows`. */
static void scroll_until(const char *list, const char *rows, bool down) {
    const char *key = test_format("rows_%s", list);
    desktop_point(desktop_box(NULL, list), 0.995, down ? 0.995 : 0.005);
    DESKTOP_UNTIL(strstr(test_format("=%s", desktop_state(key)), rows)) {
        desktop_do(WORDS("click", "--delay", "0", "1", "click", "--delay", "0", down ? "5" : "4"));
    }
}

static void lists_scroll_to_their_end(void **state) {
    (void)state;
    /* Each of 12 ranks sends once to each other: 132 pairs and 264 events. */
    const char *text = "time_us,node,event,peer\n";
    for (int from = 0, time = 0; from < 12; from++)
        for (int to = 0; to < 12; to++, time += 2)
            if (from != to)
                text = test_format("%s%d,%d,send,%d\n%d,%d,recv,%d\n", text, time, from, to,
                                   time + 1, to, from);
    desktop_launch(WORDS(test_write("all.csv", text), "--at", "50%"));
    PRESS("e", "3");
    desktop_await("answer_state", "ready");
    scroll_until("events", ",264,264", true);
    scroll_until("events", "=1,", false);
    assert_contains(desktop_state("rows_events"), ",264");

    int64_t beside = strtoll(strrchr(desktop_state("rows_answer"), ',') + 1, NULL, 10) - 51;
    scroll_until("answer", test_format(",%d,%d", (int)beside + 132, (int)beside + 132), true);
    desktop_point(desktop_box(NULL, "answer"), 0.99, 0.01); /* the top of the scroll bar */
    CLICK();
    desktop_await_number("rows_answer", 1, 1);
    desktop_quit();
}

static void marks_and_speeds(void **state) {
    (void)state;
    const char *unmarked =
        test_write("unmarked.csv", "time,node,event,peer\n0,0,send,1\n10,1,recv,0\n");
    desktop_launch(WORDS(unmarked, "--at", "4s", "--speed", "3x"));
    assert_string_equal(desktop_state("speed"), "3000000000");
    PRESS("m");
    desktop_await("notice", "This trace has no marks");
    desktop_open_dialog("s", "Speed");
    desktop_enter("2x");
    desktop_await("speed", "2000000000");
    assert_string_equal(desktop_state("time"), "4000000000");

    desktop_open_dialog("ctrl+o", "Open a trace");
    desktop_enter(sample_trace());
    desktop_await("trace", "sample.csv");
    PRESS("Home", "m", "m");
    desktop_await("notice", "There is no later mark");
    PRESS("shift+m");
    desktop_await("notice", "There is no earlier mark");
    assert_string_equal(desktop_state("time"), "7000000");
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(dividers_resize_views_and_panels),
        DESKTOP_TEST(a_title_chooses_moves_and_maximises_its_view),
        DESKTOP_TEST(the_context_menu_acts_on_what_is_under_the_pointer),
        DESKTOP_TEST(lists_scroll_to_their_end),
        DESKTOP_TEST(marks_and_speeds),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
