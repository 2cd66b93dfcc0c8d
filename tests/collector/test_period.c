#include "support/support.h"

#include "collector/job.h"
#include "support/traces.h"

static void assert_all_matched(const char *path, uint64_t messages) {
    Replay *replay = test_replay_path(path, NULL);
    assert_int_equal(trace_info(replay->trace)->message_count, messages);
    assert_int_equal(trace_info(replay->trace)->health.matched, messages);
    replay_close(replay);
}

static void the_teaching_programs_get_their_answers(void **state) {
    (void)state;
    const struct {
        const char *name, *mpi;
        uint64_t messages;
    } programs[] = {
        {"fft", "openmpi", 4 * 2},              /* an exchange in each dimension */
        {"bitonic", "mpich", 4 * (1 + 2) + 3},  /* two stages, and the tree at the end */
        {"cannon", "openmpi", 4 * 2 * (1 + 1)}, /* two blocks, skewed and then shifted once */
    };
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        Outcome run = job_record(programs[i].mpi, programs[i].name, "4", programs[i].name, NULL);
        assert_contains(run.out, "on 4 nodes, correct");
        assert_int_equal(run.status, 0);
        assert_all_matched(test_path(programs[i].name), programs[i].messages);
    }
}

static void probes_broadcasts_and_info_calls_work(void **state) {
    (void)state;
    Outcome run = job_record("openmpi", "calls", "4", "period_calls", NULL);
    assert_contains(run.err, "Recorded 4 ranks");
    assert_int_equal(run.status, 0);
    assert_all_matched(test_path("calls"), 3 * 3);
}

static void simulated_cubes_run_them_too(void **state) {
    (void)state;
    if (RUN("env", "smpirun", "-version").status != 0)
        skip();
    const char *trace = test_path("simulated.paje");
    assert_contains(
        RUN("tools/period/simulate.sh", "tools/period/cannon.c", "ipsc860", "16", trace).out,
        "on 16 nodes, correct");
    assert_all_matched(trace, 16 * 2 * 4);
    assert_contains(
        RUN("tools/period/simulate.sh", "tools/period/fft.c", "ncube2", "32", trace).out,
        "on 32 nodes, correct");
    assert_all_matched(trace, 32 * 5);
    assert_contains(
        RUN("tools/period/simulate.sh", "tools/period/fft.c", "ipsc860", "256", trace).err,
        "1 to 128 nodes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_teaching_programs_get_their_answers),
        cmocka_unit_test(probes_broadcasts_and_info_calls_work),
        cmocka_unit_test(simulated_cubes_run_them_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
