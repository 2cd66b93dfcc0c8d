/* The panel of answers, in the real window. */
#include "ui/desktop.h"
#include "ui/sample.h"

#include <stdio.h>
#include <string.h>

#define HOTTEST "0 → 1\t6 ms\t5 KiB\t2\t4 ms\t2"

static void a_click_and_the_keyboard_select_and_seek(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--at", "9ms"));
    PRESS("3");
    desktop_await_part("answer_row", "0 → 3\t4 KiB");
    Box list = desktop_box(NULL, "answer");
    list.height = 82; /* the first row is halfway down this */
    desktop_point(list, 0.5, 0.5);
    CLICK();
    desktop_await("selection", "Pair 0 → 3");
    desktop_await("time", "1000000");

    desktop_open_menu("a");
    desktop_menu_key("c");
    desktop_await("answer_row", HOTTEST);
    PRESS("shift+Tab", "Down", "Return");
    desktop_await("selection", "Channel 0 → 1");
    desktop_await("time", "2000000");
    PRESS("2");
    desktop_await("answer", "");
    desktop_await_rest();
    desktop_quit();
}

static void a_filter_and_a_cut_change_the_answer(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--at", "5.5ms"));
    PRESS("2");
    desktop_await("answer_row", HOTTEST);
    PRESS("i", "z");
    desktop_await("answer_row", "2 → 0\t47.88 µs\t64 B\t1\t47.88 µs\t1");
    PRESS("z");
    desktop_await("answer_row", HOTTEST);
    PRESS("ctrl+f");
    desktop_enter("bytes == 1024");
    desktop_await("answer_row", "0 → 1\t3 ms\t1 KiB\t1\t3 ms\t1");
    PRESS("ctrl+plus", "F8", "F8"); /* larger text makes every widget anew */
    desktop_await("answer_state", "ready");
    desktop_quit();
}

static void the_path_is_drawn_as_render_draws_it(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--at", "3ms", "--view", "timeline"));
    PRESS("p");
    desktop_await("path", "1");
    desktop_await_render(
        desktop_box(NULL, "picture"), 0,
        WORDS(sample_trace(), "--at", "3ms", "--view", "timeline", "--critical-path"));
    PRESS("p");
    desktop_await_render(desktop_box(NULL, "picture"), 0,
                         WORDS(sample_trace(), "--at", "3ms", "--view", "timeline"));
    desktop_quit();
}

static void the_saved_report_is_that_of_the_command(void **state) {
    (void)state;
    const char *page = test_path("page.html");
    desktop_launch(WORDS(sample_trace()));
    desktop_open_dialog("ctrl+p", "Save report");
    desktop_enter(page);
    desktop_await_done();
    desktop_quit();
    assert_string_equal(test_read(page, NULL), SEECUBE("report", sample_trace(), "-o", "-").out);
}

/* The trace is long enough that, as a rule, each step finds the analysis still under way. */
static void the_trace_can_be_replaced_or_closed_while_it_is_analysed(void **state) {
    (void)state;
    const char *path = test_path("long.csv"), *sample = sample_trace();
    Outcome made =
        RUN(test_program("seecube-generate"), "alltoall-xor", "-d", "6", "-r", "12", "-o", path);
    assert_int_equal(made.status, 0);
    desktop_launch(WORDS(path, "--critical-path"));
    PRESS("1");
    desktop_await("answer", "findings");
    desktop_open_dialog("ctrl+o", "Open a trace");
    desktop_enter(sample);
    desktop_await("answer_row", "0 → 1\t2 ms\t2\t5 KiB\t2 ms");
    desktop_await("path", "1");

    desktop_open_dialog("ctrl+o", "Open a trace");
    desktop_enter(path);
    desktop_await("trace", "long.csv");
    PRESS("7");
    desktop_await("answer", "profile");
    desktop_quit();
}

/* Opens a trace whose routes are so long that it is slow to analyse, and asks for its channels. If
 * they come before `cancel` takes effect, it tries again with twice the trace. */
static void cancel_an_analysis(void (*cancel)(void)) {
    for (int rounds = 1;; rounds *= 2) {
        assert_true(rounds <= 64);
        const char *path = test_path("slow.csv");
        Outcome made = RUN(test_program("seecube-generate"), "transpose", "-d", "10", "-r",
                           test_format("%d", 8 * rounds), "-o", path);
        assert_int_equal(made.status, 0);
        desktop_launch(WORDS(path, "--topology", "torus:1024x1"));
        PRESS("2");
        desktop_await("answer", "channels");
        bool under_way = strcmp(desktop_state("job"), "Analysing") == 0;
        if (under_way)
            cancel();
        desktop_await("job", "");
        if (under_way && strcmp(desktop_state("answer_state"), "ready") != 0)
            return;
        desktop_reap(NULL);
        assert_int_equal(remove(path), 0);
    }
}

static void press_escape(void) {
    PRESS("Escape");
}

static void click_cancel(void) {
    Box status = desktop_box(NULL, "status");
    desktop_point(status, 1 - 50.0 / status.width, 0.5);
    CLICK();
}

static void escape_cancels_an_answer_until_it_is_chosen_again(void **state) {
    (void)state;
    cancel_an_analysis(press_escape);
    desktop_await("answer_state", "stopped");
    desktop_await_rest();
    assert_string_equal(desktop_state("answer_row"), "");
    PRESS("2");
    desktop_await("answer_state", "ready");
    assert_contains(desktop_state("answer_row"), " → ");
    desktop_quit();
}

static void the_status_line_cancels_an_answer(void **state) {
    (void)state;
    cancel_an_analysis(click_cancel);
    desktop_await("answer_state", "stopped");
    desktop_quit();
}

static void a_run_that_is_followed_is_analysed_when_it_ends(void **state) {
    (void)state;
    const char *start = "# nodes: 1\ntime_ms,event,name\n0,enter,solve\n10,mark,a\n";
    const char *path = test_write("run/rank-0.csv", start);
    desktop_launch(WORDS("--follow", test_path("run")));
    PRESS("7");
    desktop_await("answer_state", "waiting");
    FILE *file = fopen(path, "a");
    assert_non_null(file);
    fputs("20,leave,solve\n# end\n", file);
    assert_int_equal(fclose(file), 0);
    desktop_await("answer_row", "solve\t1\t20 ms\t20 ms\t100%");
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(a_click_and_the_keyboard_select_and_seek),
        DESKTOP_TEST(a_filter_and_a_cut_change_the_answer),
        DESKTOP_TEST(the_path_is_drawn_as_render_draws_it),
        DESKTOP_TEST(the_saved_report_is_that_of_the_command),
        DESKTOP_TEST(the_trace_can_be_replaced_or_closed_while_it_is_analysed),
        DESKTOP_TEST(escape_cancels_an_answer_until_it_is_chosen_again),
        DESKTOP_TEST(the_status_line_cancels_an_answer),
        DESKTOP_TEST(a_run_that_is_followed_is_analysed_when_it_ends),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
