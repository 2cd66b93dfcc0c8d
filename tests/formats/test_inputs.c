#include "formats/listing.h"

#include "formats/filename.h"

#include <glob.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char node_table[] = "time,event,name\n0,mark,a\n";

static void the_order_and_spelling_of_names_do_not_matter(void **state) {
    (void)state;
    const char *nine =
        test_write("order/n9.csv",
                   "# machine: ipsc2\n# comm 1: 0 1\ntime,event,peer\n0,mark\n1,send,-1\n2,ma");
    const char *ten = test_write(
        "order/n10.csv", "# machine: ipsc1\n# comm 1: 1 0\ntime,event,peer\n0,send,-1\n0,mark\n");
    assert_int_equal(symlink(ten, test_path("order/z.csv")), 0);
    Listing listings[] = {LISTING_OF(nine, ten), LISTING_OF(ten, nine, ten),
                          LISTING_OF(test_path("order")),
                          LISTING_OF(test_format("%s/../order/", test_path("order")), nine)};
    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        assert_string_equal(listings[i].events, "0 9 mark\n0 10 mark\n");
        assert_string_equal(listings[i].facts, "format table\nmachine ipsc2\ncomm 1: 0 1\n");
        assert_string_equal(listings[i].findings, listings[0].findings);
    }
    assert_contains(listings[0].findings, "skipped: 2, first at n9.csv:5.");
    assert_contains(listings[0].findings, "disagree about the machine");
    assert_contains(listings[0].findings, "disagree about the members");
}

static void a_name_gives_its_node(void **state) {
    (void)state;
    assert_int_equal(filename_node("run2/ipsc860-node007.csv.gz"), 7);
    assert_int_equal(filename_node("trace.12"), 12);
    assert_int_equal(filename_node("host3.csv"), 3);
    assert_int_equal(filename_node("run1-host.csv"), RANK_FRONT_END);
    assert_int_equal(filename_node("run1/ghost.csv"), RANK_NONE);
    assert_contains(LISTING_OF(test_write("run-20260101.csv", node_table)).error,
                    "limit of 1048576");
    assert_int_equal(
        LISTING_OF(test_write("run-2026.csv", "time,node,event\n0,0,mark\n")).rank_count, 1);
}

static void a_folder_may_hold_other_things(void **state) {
    (void)state;
    test_write("mixed/node0.csv", node_table);
    test_write("mixed/README.md", node_table);
    test_write("mixed/.node5.csv", node_table);
    test_write("mixed/node0.csv~", node_table);
    test_write("mixed/run.sct", "anything");
    test_write("mixed/old/node7.csv", node_table);
    assert_int_equal(mkfifo(test_path("mixed/pipe"), 0600), 0);
    Listing listing = LISTING_OF(test_path("mixed"));
    assert_string_equal(listing.events, "0 0 mark 'a'\n");
    assert_string_equal(listing.findings, "");
    const char *stranger = test_write("mixed/output.txt", "hello\n");
    assert_contains(LISTING_OF(test_path("mixed")).findings,
                    "warning: Files in no known format, passed over: 1, first at output.txt.");
    const char *error = LISTING_OF(test_path("mixed"), stranger).error;
    assert_contains(error, "output.txt: not a trace in a known format");
    assert_contains(error, "PICL, table");
    assert_contains(LISTING_OF(test_path("mixed/pipe")).error, "save it to a file");
}

static void an_empty_node_file_still_counts(void **state) {
    (void)state;
    static const char *const contents[] = {
        "", "\n", "# machine: ipsc2\n", "time,event,name\n", "time,node,event\n", "time,ev"};
    test_write("silent/node0.csv", node_table);
    for (size_t i = 0; i < COUNT_OF(contents); i++) {
        const char *silent = test_write("silent/node5.csv", contents[i]);
        Listing listing = LISTING_OF(test_path("silent"), silent);
        assert_int_equal(listing.rank_count, 6);
        assert_contains(listing.findings,
                        "warning: Empty files, with no events: 1, first at node5.csv.");
    }
    test_write("silent/slurm-81234.out", "");
    assert_int_equal(LISTING_OF(test_path("silent")).rank_count, 6);
}

static void nothing_to_read_is_an_error_that_helps(void **state) {
    (void)state;
    test_write("runs/b/node0.csv", node_table);
    test_write("runs/a/node0.csv", node_table);
    assert_contains(LISTING_OF(test_path("runs")).error,
                    test_format("such as %s", test_path("runs/a")));
    test_write("bare/README.md", "");
    assert_contains(LISTING_OF(test_path("bare")).error, "no trace files in this folder");
    assert_contains(LISTING_OF(test_path("absent")).error, "absent: cannot open");
    assert_contains(listing_refusal(""), "empty");
}

static void a_line_past_the_limit_is_refused_by_name(void **state) {
    (void)state;
    static char text[(1 << 20) + 64];
    memset(text, 'x', sizeof text - 1);
    assert_contains(listing_refusal(text), "t.csv:1: the line is longer than the limit of 1 MiB");
    assert_contains(listing_refusal(test_format("time,node,event\n%s", text)),
                    "t.csv:2: the line is longer");
}

static void a_companion_leads_to_its_main_file(void **state) {
    (void)state;
    const char *labels = test_write(
        "paraver/run.pcf", "DEFAULT_OPTIONS\n\nLEVEL THREAD\n\nSTATES\n0 Idle\n1 Running\n");
    assert_contains(LISTING_OF(labels).error, "only one part of a trace in the Paraver format");
    const char *trace =
        test_write("paraver/run.prv", "#Paraver (01/01/2026 at 10:00):100_ns:1(2):1:2(1:1,1:1)\n"
                                      "1:1:1:1:1:0:100:1\n1:2:1:2:1:0:100:1\n");
    Listing whole = LISTING_OF(trace);
    assert_int_equal(whole.rank_count, 2);
    assert_string_equal(LISTING_OF(labels).events, whole.events);
    assert_string_equal(LISTING_OF(labels, trace).events, whole.events);
}

static void two_formats_at_once_get_a_warning(void **state) {
    (void)state;
    Listing listing =
        LISTING_OF(test_write("n0.csv", node_table), test_write("a.trf", "1 0 0 1 0 0 0\n"));
    assert_contains(listing.findings, "warning: Files in several formats (PICL, table)");
}

static void many_files_need_few_descriptors(void **state) {
    (void)state;
    enum { FILES = 1000 };
    for (int node = 0; node < FILES; node++)
        test_write(test_format("many/%d.csv", node), node_table);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, usual.rlim_max}), 0);
    Listing listing = LISTING_OF(test_path("many"));
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(listing.rank_count, FILES);
    assert_contains(listing.events, "0 99 mark 'a'\n0 100 mark 'a'\n");
}

static bool refuse(void *context, const char *stage, double fraction) {
    (void)context;
    (void)stage;
    return fraction < 1;
}

static bool discard(void *context, size_t worker, uint32_t source, const Event *events,
                    size_t count, Error *error) {
    (void)context, (void)worker, (void)source, (void)events, (void)count, (void)error;
    return true;
}

static void progress_reaches_the_end_and_can_cancel(void **state) {
    (void)state;
    Error error;
    TraceInfo info;
    const char *path = test_write("n0.csv", node_table);
    assert_ok(trace_info_init(&info, &error), error);
    assert_false(formats_read(&(ReadRequest){&path, 1}, &(EventSink){discard}, &info,
                              &(Progress){refuse}, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    trace_info_free(&info);
}

/* Each input has a file NAME.expect beside it. `info` must print every line of that. */
static void walk_inputs(const char *folder, int status) {
    glob_t found;
    assert_int_equal(glob(test_format("tests/inputs/%s/*", folder), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i], *description = test_format("%s.desc", path);
        if (filename_ends_with(path, ".expect") || filename_ends_with(path, ".desc"))
            continue;
        Outcome outcome = access(description, F_OK) == 0
                              ? SEECUBE("info", "--describe", description, path)
                              : SEECUBE("info", path);
        const char *printed = test_format("%s: %s%s", path, outcome.out, outcome.err);
        Span expected = span_of(test_read(test_format("%s.expect", path), NULL));
        for (Span line; span_next_field(&expected, '\n', &line);)
            assert_contains(printed, test_format("%.*s", (int)line.length, line.start));
        assert_int_equal(outcome.status, status);
    }
    globfree(&found);
}

static void inputs_that_must_load_do(void **state) {
    (void)state;
    walk_inputs("must-load", 0);
}

static void inputs_that_must_fail_do(void **state) {
    (void)state;
    walk_inputs("must-fail", 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_and_spelling_of_names_do_not_matter),
        cmocka_unit_test(a_name_gives_its_node),
        cmocka_unit_test(a_folder_may_hold_other_things),
        cmocka_unit_test(an_empty_node_file_still_counts),
        cmocka_unit_test(nothing_to_read_is_an_error_that_helps),
        cmocka_unit_test(a_line_past_the_limit_is_refused_by_name),
        cmocka_unit_test(a_companion_leads_to_its_main_file),
        cmocka_unit_test(two_formats_at_once_get_a_warning),
        cmocka_unit_test(many_files_need_few_descriptors),
        cmocka_unit_test(progress_reaches_the_end_and_can_cancel),
        cmocka_unit_test(inputs_that_must_load_do),
        cmocka_unit_test(inputs_that_must_fail_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
