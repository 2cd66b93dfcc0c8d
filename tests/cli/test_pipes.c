/* A trace that comes through a pipe gives what its file gives. */
#include "support/support.h"

#include <string.h>

#define TRACE "traces/hotspot-7.csv.gz"

/* In the script, $0 is the program and $1 a folder of the test's own. */
static Outcome shell(const char *script) {
    return RUN("bash", "-c", script, test_program("seecube"), test_path("."));
}

static void every_kind_of_pipe_is_read(void **state) {
    (void)state;
    const char *expected = SEECUBE("messages", TRACE).out;
    assert_contains(expected, "\n127,");
    const char *const scripts[] = {
        "$0 messages <(zcat " TRACE ")",
        "cat " TRACE " | $0 messages -",
        "zcat " TRACE " | $0 messages /dev/stdin",
        "$0 messages - <" TRACE,
        "mkfifo $1/named && { zcat " TRACE " >$1/named & } && $0 messages $1/named",
        "zcat " TRACE " | $0 merge - -o $1/a.sct >/dev/null && cat $1/a.sct | $0 messages -",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        Outcome outcome = shell(scripts[i]);
        assert_string_equal(outcome.err, "");
        assert_string_equal(outcome.out, expected);
    }
}

static void both_sides_of_a_comparison_may_be_pipes(void **state) {
    (void)state;
    const char *files = SEECUBE("compare", TRACE, "traces/tour-8.csv.gz", "--csv").out;
    const char *pipes =
        shell("zcat " TRACE " | $0 compare - --versus <(zcat traces/tour-8.csv.gz) --csv").out;
    assert_contains(pipes, "\nname,stdin,/dev/fd/");
    assert_string_equal(strstr(pipes, "\nduration,"), strstr(files, "\nduration,"));
}

static void a_placement_from_a_pipe_serves_both_sides(void **state) {
    (void)state;
    Outcome outcome = shell("$0 compare " TRACE " --versus-machine ipsc1 --csv "
                            "--placement <(seq 0 127 | sed 's/$/ 0/')");
    assert_string_equal(outcome.err, "");
    assert_contains(outcome.out, "\nhop_bytes,0,0,");
}

static void a_fault_names_the_pipe_and_its_line(void **state) {
    (void)state;
    Outcome outcome = shell("printf 'time,node,event\\nsoon,0,mark\\n1,0,mark\\n' | $0 info -");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "/dev/stdin:2: time 'soon'");
    assert_contains(shell("true | $0 info -").err, "/dev/stdin: the file is empty");
    assert_contains(shell("ulimit -f 4; zcat " TRACE " | $0 info - 2>&1 | cat >&2").err,
                    "working file (TMPDIR sets where): cannot write");
}

static void a_descriptors_number_is_no_nodes(void **state) {
    (void)state;
    assert_contains(shell("$0 info <(printf 'time,event\\n0,mark\\n')").err, "no node column");
    assert_contains(shell("$0 info --json <(true) <(printf 'time,node,event\\n0,1,mark\\n')").out,
                    "\"nodes\":\t2,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_pipe_is_read),
        cmocka_unit_test(both_sides_of_a_comparison_may_be_pipes),
        cmocka_unit_test(a_placement_from_a_pipe_serves_both_sides),
        cmocka_unit_test(a_fault_names_the_pipe_and_its_line),
        cmocka_unit_test(a_descriptors_number_is_no_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
