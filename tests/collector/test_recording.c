#include "support/support.h"

#include "collector/job.h"
#include "formats/demangle.h"
#include "merge/live/merge.h"
#include "support/traces.h"

#include <stdlib.h>
#include <string.h>

static const char *shell(const char *command) {
    return RUN("sh", "-c", command, "sh", test_path(""), test_program("seecube")).out;
}

/* Rank 0 hides steps 5-11 and 25-29, and rank 1 steps 8-14. A receive is posted a step early. */
static void check_pauses(const char *folder) {
    assert_string_equal(
        shell(test_format("$2 messages $1/%s | grep ^0, | cut -d, -f4 | xargs", folder)),
        "1 2 3 4 5 17 18 19 20 21 22 23 24 25\n");
    assert_string_equal(
        shell(test_format("$2 messages $1/%s | grep ^1, | cut -d, -f4 | xargs", folder)),
        "1 2 3 4 5 6 16 17 18 19 20 21 22 23 24 25 26\n");
    Replay *replay = test_replay_path(test_path(folder), NULL);
    const TraceInfo *info = trace_info(replay->trace);
    assert_int_equal(info->health.matched, info->message_count);
    assert_int_equal(info->health.size_mismatches + info->health.unmatched_receives, 0);
    assert_int_equal(info->collective_count, 2 * (5 + 10));
    assert_false(info->flags & TRACE_CLOCKS_REPAIRED);
    replay_close(replay);
    assert_string_equal(SEECUBE("messages", test_path(folder)).err, "");
}

static void pauses_shift_no_pair(void **state) {
    (void)state;
    assert_int_equal(job_record("openmpi", "ring", "2", "paused_ring", "").status, 0);
    check_pauses("ring");
    shell("cd $1; cp -r ring packed; gzip packed/*; tar cf ring.tar ring");
    check_pauses("packed");
    check_pauses("ring.tar");
}

static void sites_are_stored_or_found_again(void **state) {
    (void)state;
    assert_int_equal(job_record("mpich", "sites", "2", "paused_ring", "").status, 0);
    const char *stored = SEECUBE("profile", test_path("sites"), "--csv", "--limit", "0").out;
    assert_contains(stored, "\npass_on at paused_ring.c:12,");
    assert_contains(stored, "\npass_on at paused_ring.c:12 → 13,");
    assert_contains(stored, "\nsum,");
    shell("rm $1/sites/call-sites.scr");
    assert_string_equal(SEECUBE("profile", test_path("sites"), "--csv", "--limit", "0").out,
                        stored);
}

static void a_cut_or_damaged_file_says_so(void **state) {
    (void)state;
    assert_int_equal(job_record("openmpi", "whole", "2", "paused_ring", "").status, 0);
    shell("cd $1; cp -r whole cut; cp -r whole bad; cp -r whole new; truncate -s -3 cut/rank-1.scr;"
          "put() { printf $1 | dd of=$2/rank-1.scr bs=1 seek=$3 conv=notrunc; };"
          "put XXXX bad 300; put '\\002' new 7");
    assert_contains(SEECUBE("info", test_path("cut")).out, "cut off");
    assert_contains(SEECUBE("info", test_path("bad")).out, "rank-1.scr is damaged at byte");
    assert_contains(SEECUBE("info", test_path("new")).err, "use a newer Seecube");
}

static void a_file_that_grows_by_pieces_is_followed(void **state) {
    (void)state;
    assert_int_equal(job_record("openmpi", "source", "2", "trouble", "flood").status, 0);
    Error error;
    LiveStatus status = {0};
    LiveMerge *merge = live_merge_new(test_path("growing"), false, &error);
    for (int step = 0; step < 200 && status.phase != LIVE_ENDED; step++) {
        if (step < 8)
            shell(test_format("cd $1; mkdir -p growing; for f in rank-0.scr rank-1.scr; do tail -c "
                              "+%d source/$f | head -c %d >>growing/$f; done",
                              step * 20011 + 1, step < 7 ? 20011 : 1 << 30));
        assert_ok(live_merge_step(merge, step, &status, &error), error);
    }
    assert_int_equal(status.phase, LIVE_ENDED);
    Trace *trace = live_merge_snapshot(merge, &error);
    assert_int_equal(trace_info(trace)->message_count, 2 * 6001);
    trace_close(trace);
    live_merge_free(merge);
}

/* The names are those that c++filt gives. */
static void symbols_are_demangled(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"_ZN9LAMMPS_NS9CommBrick12forward_commEi", "LAMMPS_NS::CommBrick::forward_comm(int)"},
        {"__solver_MOD_step", "solver::step"}};
    for (size_t i = 0; i < 2; i++) {
        char *name = demangle(span_of(cases[i][0]), true);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
    assert_null(demangle(span_of("main"), true));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pauses_shift_no_pair),
        cmocka_unit_test(sites_are_stored_or_found_again),
        cmocka_unit_test(a_cut_or_damaged_file_says_so),
        cmocka_unit_test(a_file_that_grows_by_pieces_is_followed),
        cmocka_unit_test(symbols_are_demangled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
