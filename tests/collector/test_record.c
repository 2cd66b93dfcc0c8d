#include "support/support.h"

#include "support/blocked.h"

#include "collector/job.h"
#include "support/traces.h"

#include <string.h>
#include <unistd.h>

static const char *sorted(const char *text) {
    return RUN("sort", test_write("unsorted", text)).out;
}

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void check_every_call(const char *mpi) {
    const char *expected = test_write("expected", "");
    Outcome run = job_record(mpi, mpi, "4", "every_call", expected);
    assert_contains(run.err, "Recorded 4 ranks");
    assert_int_equal(run.status, 0);
    Outcome messages = SEECUBE("messages", test_path(mpi));
    assert_string_equal(messages.err, "");
    const char *envelopes =
        RUN("cut", "-d,", "-f1-4", test_write("messages", strchr(messages.out, '\n') + 1)).out;
    assert_string_equal(sorted(envelopes), sorted(test_read(expected, NULL)));

    Replay *replay = test_replay_path(test_path(mpi), NULL);
    const TraceInfo *info = trace_info(replay->trace);
    assert_int_equal(info->health.matched, 4 * (3 + 8 * 40 + 3 + 2 + 4 + 3 * 10));
    assert_int_equal(info->health.size_mismatches + info->health.unmatched_receives, 0);
    assert_int_equal(info->collective_count, 4 * (7 + 5)); /* five make communicators */
    assert_false(info->flags & TRACE_CLOCKS_REPAIRED);
    assert_int_not_equal(names_find(info->names, span_of("=the \"first\", phase")), NAME_NONE);
    replay_close(replay);
    assert_int_equal(
        occurrences(SEECUBE("messages", test_path(mpi), "--filter", "region == \"*first*\"").out,
                    "\n"),
        1 + 4 * 3);
}

static void every_call_of_open_mpi_is_matched(void **state) {
    (void)state;
    check_every_call("openmpi");
}

static void every_call_of_mpich_is_matched(void **state) {
    (void)state;
    check_every_call("mpich");
}

static void a_killed_job_shows_where_each_rank_was_stuck(void **state) {
    (void)state;
    assert_int_not_equal(job_record("openmpi", "stuck", "2", "trouble", "deadlock").status, 0);
    Outcome end =
        SEECUBE("state", test_path("stuck"), "--at", "end", "--param", "node.activity,node.region");
    assert_contains(end.out, "0,wait,MPI_Recv\n1,wait,MPI_Iprobe\n");
    /* Two seconds of polling are a few rows, and not one a poll. */
    assert_in_range(occurrences(SEECUBE("dump", test_path("stuck")).out, "\n"), 10, 1000);
}

static void a_full_disk_costs_one_warning_a_rank(void **state) {
    (void)state;
    Outcome run = job_record("openmpi", "full", "2", "trouble", "full");
    assert_int_equal(run.status, 0);
    assert_int_equal(occurrences(run.out, "finished"), 2);
    assert_int_equal(occurrences(run.err, "goes on unrecorded"), 2);
    assert_int_equal(occurrences(run.err, "Recorded"), 0);
    assert_contains(run.err, "incomplete: 2 of 2 ranks");
    assert_int_equal(SEECUBE("info", test_path("full")).status, 0);
}

static void a_flood_from_two_threads_loses_no_row(void **state) {
    (void)state;
    assert_int_equal(job_record("openmpi", "flood", "2", "trouble", "flood").status, 0);
    assert_contains(SEECUBE("messages", test_path("flood")).out, "\n1,1,5999,4,");
    Replay *replay = test_replay_path(test_path("flood"), NULL);
    assert_int_equal(trace_info(replay->trace)->health.matched, 2 * 6001);
    replay_close(replay);
}

static void a_program_that_loads_mpi_late_is_recorded(void **state) {
    (void)state;
    const char *const families[] = {"openmpi", "mpich"};
    for (size_t i = 0; i < 2; i++) {
        const char *folder = test_format("late-%s", families[i]);
        const char *library = test_program(test_format("mpi/%s/trouble.so", families[i]));
        assert_int_equal(job_record(families[i], folder, "2", "late_loader", library).status, 0);
        assert_int_equal(occurrences(SEECUBE("messages", test_path(folder)).out, "\n"), 1 + 2);
    }
}

static void the_exit_status_is_passed_on_and_a_recording_is_kept(void **state) {
    (void)state;
    assert_int_equal(job_record("openmpi", "failed", "2", "trouble", "fail").status, 7);
    Outcome again = SEECUBE("record", "-o", test_path("failed"), "--", "true");
    assert_int_equal(again.status, 1);
    assert_contains(again.err, "earlier recording");
    again = SEECUBE("record", "--replace", "-o", test_path("failed"), "--", "true");
    assert_int_equal(again.status, 0);
    assert_contains(again.err, "no rank was recorded");
    assert_contains(SEECUBE("info", test_path("failed")).out, "Nodes        2\n");
}

static void watching_with_no_display_warns_and_runs_the_job(void **state) {
    (void)state;
    const char *job = "printf 'time,event\\n# end\\n' > $SEECUBE_RECORD/rank-0.csv; exit 7";
    Outcome run = RUN("env", "-u", "DISPLAY", test_program("seecube"), "record", "--watch", "-o",
                      test_path("unseen"), "--", "sh", "-c", job);
    assert_int_equal(run.status, 7);
    assert_contains(run.err, "recorded all the same");
    assert_contains(run.err, "Recorded 1 rank");
}

/* Rank 3 blocks last, after 0.1 s of the 0.9 s that the job lives. */
static void a_real_deadlock_has_its_cycle_and_lasts_until_the_kill(void **state) {
    (void)state;
    assert_int_not_equal(job_record("openmpi", "cycle", "5", "deadlocks", "waitall").status, 0);
    assert_contains(SEECUBE("waits", test_path("cycle"), "--table", "cycles", "--csv").out,
                    "\n1,1 → 2 → 3 → 1,3,");
    assert_true(test_endless_wait(test_path("cycle"), 3) > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_of_open_mpi_is_matched),
        cmocka_unit_test(every_call_of_mpich_is_matched),
        cmocka_unit_test(a_killed_job_shows_where_each_rank_was_stuck),
        cmocka_unit_test(a_full_disk_costs_one_warning_a_rank),
        cmocka_unit_test(a_flood_from_two_threads_loses_no_row),
        cmocka_unit_test(a_program_that_loads_mpi_late_is_recorded),
        cmocka_unit_test(the_exit_status_is_passed_on_and_a_recording_is_kept),
        cmocka_unit_test(watching_with_no_display_warns_and_runs_the_job),
        cmocka_unit_test(a_real_deadlock_has_its_cycle_and_lasts_until_the_kill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
