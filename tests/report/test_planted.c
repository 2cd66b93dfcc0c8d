/* MPI programs with one planted cause each run under SimGrid, on a 4-cube of 1 GB/s links. The
 * report's first finding must name that cause, and no other may be called trouble. */
#include "support/support.h"

#include <string.h>

static const char platform[] =
    "<?xml version='1.0'?><!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>\n"
    "<platform version='4.1'><cluster id='cube' prefix='n' suffix='' radical='0-15' speed='1Gf' "
    "bw='1GBps' lat='2us' sharing_policy='SPLITDUPLEX' topology='TORUS' "
    "topo_parameters='2,2,2,2'/></platform>\n";

static bool has_simgrid;

static int build_program(void **state) {
    (void)state;
    has_simgrid = RUN("env", "smpirun", "-version").status == 0;
    test_write("cube.xml", platform);
    test_write("hosts", RUN("seq", "-f", "n%.0f", "0", "15").out);
    return has_simgrid &&
           RUN("smpicc", "-O1", "tests/collector/programs/planted.c", "-o", test_path("planted"))
                   .status != 0;
}

static const char *simulate(const char *cause) {
    if (!has_simgrid)
        skip();
    const char *trace = test_path(test_format("%s.paje", cause));
    Outcome run = RUN("env", "-C", test_path("."), "smpirun", "-np", "16", "-platform", "cube.xml",
                      "-hostfile", "hosts", "-trace", "-trace-file", trace,
                      "--cfg=tracing/smpi/display-sizes:yes", "--cfg=tracing/precision:9",
                      "--cfg=network/model:CM02", "--cfg=network/crosstraffic:0",
                      "--cfg=smpi/simulate-computation:no", "./planted", cause);
    assert_int_equal(run.status, 0);
    return trace;
}

typedef struct {
    const char *cause, *finding;
    bool is_trouble;
} Planted;

static void the_first_finding_names_the_cause(void **state) {
    const Planted *planted = *state;
    const char *path = test_path("report.html");
    Outcome report = SEECUBE("report", simulate(planted->cause), "--size", "320x200", "-o", path);
    assert_int_equal(report.status, 0);
    const char *first = strstr(test_read(path, NULL), "<ul class=\"remarks\">");
    assert_non_null(first);
    const char *others = strstr(first, "</li>");
    const char *item = test_format("%.*s", (int)(others - first), first);
    assert_contains(item, test_format("<b>%s", planted->finding));
    assert_int_equal(strstr(item, "trouble") != NULL, planted->is_trouble);
    others = test_format("%.*s", (int)(strstr(others, "</ul>") - others), others);
    assert_null(strstr(others, "trouble"));
    assert_null(strstr(others, "<b>Contention"));
}

static void comparisons_name_the_difference(void **state) {
    (void)state;
    const char *orderly = simulate("no-contention");
    assert_contains(SEECUBE("compare", orderly, simulate("contention"), "--json").out,
                    "\"cause\": \"contention\"");
    assert_contains(SEECUBE("compare", simulate("nothing"), simulate("late-poster"), "--json").out,
                    "\"cause\": \"imbalance\"");
}

#define PLANTED(cause, ...)                                                                        \
    {                                                                                              \
        cause, the_first_finding_names_the_cause, .initial_state = &(Planted) {                    \
            cause, __VA_ARGS__                                                                     \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        PLANTED("nothing", "Nothing holds the run up", false),
        PLANTED("late-sender", "Rank 2 is a late sender.", true),
        PLANTED("late-receiver", "Rank 1 is a late receiver.", true),
        PLANTED("late-poster", "Ranks wait for late receivers.", true),
        PLANTED("imbalance", "The work is imbalanced: the load balance is 34.4%. Ranks 1 and 2",
                true),
        PLANTED("in-turn", "Ranks take turns to be late to collectives.", true),
        PLANTED("small", "Many small messages hold the run up.", true),
        PLANTED("large", "Ranks wait for their messages to be transferred.", true),
        PLANTED("contention", "Contention: messages slow one another", true),
        PLANTED("no-contention", "Ranks wait for their messages to be transferred.", true),
        cmocka_unit_test(comparisons_name_the_difference),
    };
    return cmocka_run_group_tests(tests, build_program, NULL);
}
