#include "support/support.h"

#include "ui/desktop.h"

static const char *small_trace(void) {
    return test_write("a.csv", "time,node,event,peer\n0,0,send,1\n1,1,recv,0\n");
}

static void assert_refused(Outcome outcome, int status, const char *cause) {
    assert_contains(outcome.err, cause);
    assert_int_equal(outcome.status, status);
    assert_string_equal(outcome.out, "");
}

static void bad_usage_exits_with_2(void **state) {
    (void)state;
    const char *trace = small_trace();
    const char *picture = test_path("f.png");
    assert_refused(SEECUBE("mrege"), 2, "neither a command nor a file");
    assert_refused(SEECUBE("info"), 2, "usage: seecube info");
    assert_refused(SEECUBE("info", trace, "--jason"), 2, "unknown option '--jason'");
    assert_refused(SEECUBE("info", trace, "--topology"), 2, "needs a value");
    assert_refused(SEECUBE("info", trace, "--clock", "fast"), 2, "auto, none");
    assert_refused(SEECUBE("top", trace, "--limit", "1.5"), 2, "not a whole number");
    assert_refused(SEECUBE("top", trace, "--to", "2,000us"), 2, "'2,000' is ambiguous");
    const char *settings = test_write("a.conf", "[model]\nto = 2,000us\n");
    assert_refused(SEECUBE("top", trace, "--config", settings), 1,
                   "a.conf:2: to: '2,000' is ambig");
    const char *colors = test_write("a.colors", "[bytes]\nrange = 1 to 1,000 KiB\n");
    assert_refused(SEECUBE("render", trace, "--colors", colors, "-o", test_path("a.png")), 1,
                   "a.colors:2: '1,000' is ambiguous");
    assert_refused(SEECUBE("render", trace), 2, "-o F.png");
    assert_refused(SEECUBE("render", trace, "-o", picture, "--at", "soon"), 2, "not a time");
    assert_refused(SEECUBE("render", trace, "-o", picture, "--window", "0"), 2, "longer than 0");
    assert_refused(SEECUBE("render", trace, "-o", picture, "--frames", "3"), 2, "%04d");
    assert_refused(SEECUBE("render", trace, "-o", test_path("f.jpg")), 2,
                   ".png, .svg, .pdf, .mp4 or .gif");
}

static void options_must_be_spelled_out(void **state) {
    (void)state;
    const char *trace = small_trace();
    assert_refused(SEECUBE("top", trace, "--lim", "3"), 2, "unknown option '--lim'");
    assert_refused(SEECUBE("top", trace, "--lim"), 2, "unknown option '--lim'");
    assert_refused(SEECUBE("dump", trace, "-out"), 2, "unknown option '-out'");
    assert_refused(SEECUBE("dump", trace, "-O", "-"), 2, "unknown option '-O'");
    assert_refused(SEECUBE("dump", trace, "-o"), 2, "-o needs a value");
    assert_refused(SEECUBE("top", trace, "--JSON=1"), 2, "--JSON takes no value");
    assert_refused(SEECUBE("top", trace, "--limit", "--json"), 2, "--limit: '--json'");
    assert_refused(SEECUBE("top", "--", "--json"), 1, "--json");
}

static void options_have_several_forms_and_may_follow_operands(void **state) {
    (void)state;
    assert_contains(SEECUBE("messages", small_trace(), "-o=-").out, "source,");
    assert_contains(SEECUBE("config", "--Colours", "light").out, "colors = light");
    assert_contains(SEECUBE("config", "--loop").out, "loop = yes");
    assert_contains(SEECUBE("config", "--loop", "--loop=no").out, "loop = no");
    Outcome strict =
        RUN("env", "POSIXLY_CORRECT=1", test_program("seecube"), "info", small_trace(), "--json");
    assert_contains(strict.out, "\"nodes\":\t2,");
}

static void bad_input_exits_with_1_and_keeps_the_old_output(void **state) {
    (void)state;
    const char *bad = test_write("bad.csv", "time,node,event\n0,0,mark\nsoon,0,mark\n1,0,mark\n");
    const char *old = test_write("old.sct", "precious");
    assert_refused(SEECUBE("merge", bad, "-o", old), 1, "bad.csv:3: ");
    assert_refused(SEECUBE("merge", test_path("absent.csv"), "-o", old), 1, "absent.csv");
    assert_string_equal(test_read(old, NULL), "precious");
}

static void a_missing_region_gets_a_warning(void **state) {
    (void)state;
    const char *trace = small_trace();
    Outcome filtered = SEECUBE("messages", trace, "--filter", "region == solve");
    assert_int_equal(filtered.status, 0);
    assert_contains(filtered.err, "warning: filter: the trace has no region named 'solve'.");
    assert_contains(SEECUBE("find", trace, "mark == done").err, "has no mark named 'done'");
}

static void merge_never_overwrites_its_input(void **state) {
    (void)state;
    const char *trace = small_trace();
    assert_refused(SEECUBE("merge", trace, "-o", trace), 1, "one of the inputs");
    assert_contains(test_read(trace, NULL), "send");
}

static void running_out_of_room_leaves_nothing_behind(void **state) {
    (void)state;
    const char *old = test_write("room/old.sct", "precious");
    Outcome outcome = RUN("prlimit", "--fsize=2000", test_program("seecube"), "merge",
                          "traces/tour-8.csv.gz", "-o", old);
    assert_refused(outcome, 1, "File too large");
    assert_string_equal(test_read(old, NULL), "precious");
    assert_string_equal(RUN("ls", "-A", test_path("room")).out, "old.sct\n");
}

static void help_lists_a_commands_own_and_shared_options(void **state) {
    (void)state;
    assert_contains(SEECUBE("--help").out, "  render ");
    Outcome outcome = SEECUBE("render", "--help");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "--frames N");
    assert_contains(outcome.out, "--topology SPEC");
    assert_contains(SEECUBE("render", "--view", "list").out, "torus\n");
}

static void options_win_over_the_settings_file_in_any_order(void **state) {
    (void)state;
    const char *config = test_write("a.conf", "topology = hypercube:5\n");
    assert_contains(SEECUBE("info", small_trace(), "--json", "--config", config).out,
                    "hypercube:5");
    assert_contains(
        SEECUBE("info", "--topology=hypercube:3", small_trace(), "--json", "--config", config).out,
        "hypercube:3");
}

static void without_a_display_the_window_says_so(void **state) {
    (void)state;
    desktop_forgive_toolkit();
    assert_refused(RUN("env", "-u", "DISPLAY", test_program("seecube"), small_trace()), 1,
                   "display");
}

static void clock_none_says_that_it_cannot_undo_a_repair(void **state) {
    (void)state;
    const char *backwards =
        test_write("backwards.csv", "time,node,event,peer\n5,0,send,1\n1,1,recv,0\n");
    const char *merged = test_path("repaired.sct");
    assert_int_equal(SEECUBE("merge", backwards, "-o", merged).status, 0);
    assert_contains(SEECUBE("top", merged, "--clock", "none").err, "cannot undo");
    assert_contains(SEECUBE("info", merged, "--clock", "none").err, "cannot undo");
    assert_contains(SEECUBE("compare", backwards, merged, "--clock", "none").err, "cannot undo");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_usage_exits_with_2),
        cmocka_unit_test(options_must_be_spelled_out),
        cmocka_unit_test(options_have_several_forms_and_may_follow_operands),
        cmocka_unit_test(a_missing_region_gets_a_warning),
        cmocka_unit_test(bad_input_exits_with_1_and_keeps_the_old_output),
        cmocka_unit_test(merge_never_overwrites_its_input),
        cmocka_unit_test(running_out_of_room_leaves_nothing_behind),
        cmocka_unit_test(help_lists_a_commands_own_and_shared_options),
        cmocka_unit_test(options_win_over_the_settings_file_in_any_order),
        cmocka_unit_test(without_a_display_the_window_says_so),
        cmocka_unit_test(clock_none_says_that_it_cannot_undo_a_repair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
