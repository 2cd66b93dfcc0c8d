/* Every call of MPI that moves data or waits is recorded, from C and from Fortran. */
#include "support/support.h"

#include "collector/job.h"
#include "support/traces.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

static const char *const families[] = {"openmpi", "mpich"};

static const char *shell(const char *script, const char *argument) {
    Outcome run = RUN("sh", "-c", script, argument);
    assert_int_equal(run.status, 0);
    return run.out;
}

static bool is_harmless(const char *patterns, const char *call) {
    int length = (int)strlen(call);
    const char *stem = test_format("%.*s", fnmatch("*_c", call, 0) ? length : length - 2, call);
    for (const char *at = patterns; *at; at += strcspn(at, "\n") + 1) {
        char pattern[64] = "";
        strncat(pattern, at, strcspn(at, "\n") % sizeof pattern);
        if (fnmatch(pattern, stem, 0) == 0)
            return true;
    }
    return false;
}

static void each_call_in_the_header_is_wrapped_or_harmless(void **state) {
    (void)state;
    const char *harmless =
        shell("grep -v '^#' $0 | grep -o '[^ ]*'", "tools/collector/harmless.txt");
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *collector = test_program(test_format("libseecube-%s.so", families[i]));
        if (access(collector, R_OK) != 0)
            skip();
        const char *stand_ins =
            shell("nm -D --defined-only \"$0\"", test_program("libseecube-record.so"));
        const char *wrapped = shell("nm -D --defined-only \"$0\"", collector);
        const char *declared = shell("echo '#include <mpi.h>' | mpicc.$0 -E -P -x c - |"
                                     "grep -oE '\\bP?MPI_[A-Z][a-z_][A-Za-z0-9_]* *\\([^*]' |"
                                     "sed -n 's/^PMPI_//; T; s/ *(.*//p' | sort -u",
                                     families[i]);
        assert_contains(declared, "\nWin_fence\n");
        const char *missing = "";
        for (const char *at = declared; *at; at += strcspn(at, "\n") + 1) {
            const char *call = test_format("%.*s", (int)strcspn(at, "\n"), at);
            const char *line = test_format(" MPI_%s\n", call);
            if (!(strstr(wrapped, line) && strstr(stand_ins, line)) && !is_harmless(harmless, call))
                missing = test_format("%s MPI_%s", missing, call);
        }
        assert_string_equal(missing, "");
    }
}

static const char *record(const char *mpi, const char *program, const char *argument) {
    static int count;
    const char *folder = test_format("run-%d", count++);
    Outcome run = job_record(mpi, folder, "2", program, argument);
    assert_contains(run.err, "Recorded 2 ranks");
    assert_int_equal(run.status, 0);
    return test_path(folder);
}

/* `expected` has "source>destination:bytes " for each message, in the order of the sizes. */
static void expect_messages(const char *trace, const char *expected) {
    const char *list = test_write("messages", SEECUBE("messages", trace).out);
    assert_string_equal(shell("sed 1d \"$0\" | sort -t, -k4,4n -k1,1n |"
                              "awk -F, '{ printf \"%s>%s:%s \", $1, $2, $4 }'",
                              list),
                        expected);
    Replay *replay = test_replay_path(trace, NULL);
    const TraceInfo *info = trace_info(replay->trace);
    assert_int_equal(info->health.matched, info->message_count);
    assert_int_equal(info->health.unmatched_receives, 0);
    assert_false(info->flags & TRACE_CLOCKS_REPAIRED);
    assert_int_equal(info->health.size_mismatches, 0);
    replay_close(replay);
}

/* Rank 0's calls, in order. */
static const char *calls_of(const char *trace) {
    return shell("grep ',0,enter,' \"$0\" | grep -o 'MPI_[A-Za-z_]*' | tr '\\n' ' '",
                 test_write("dump", SEECUBE("dump", trace).out));
}

static void each_fortran_binding_is_recorded_once_at_its_own_line(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *trace = record(families[i], "bindings", NULL);
        expect_messages(trace, "0>1:40 0>1:80 0>1:120 ");
        assert_string_equal(calls_of(trace), "MPI_Send MPI_Comm_split MPI_Waitall MPI_Allreduce "
                                             "MPI_Wait MPI_Barrier ");
        const char *profile = SEECUBE("profile", trace, "--csv").out;
        assert_contains(profile, "by_header");
        assert_contains(profile, "by_module");
        assert_contains(profile, "by_f08");
    }
}

static void fortran_that_is_loaded_late_is_recorded(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *library = test_program(test_format("mpi/%s/bindings.so", families[i]));
        if (access(library, R_OK) != 0)
            skip();
        expect_messages(record(families[i], "mixed_languages", library),
                        "0>1:4 0>1:40 0>1:80 0>1:120 ");
        expect_messages(record(families[i], "late_loader", library), "0>1:40 0>1:80 0>1:120 ");
    }
}

static void odd_handles_statuses_and_errors_lose_no_message(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(families); i++)
        expect_messages(record(families[i], "rare_calls", "messages"),
                        "0>1:10 0>1:11 0>1:12 0>1:31 0>1:41 0>1:42 0>1:43 "
                        "0>1:100000 0>1:100000 0>1:100000 0>1:100000 ");
}

static void the_commonest_calls_keep_their_sites_and_sizes(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *trace = record(families[i], "rare_calls", "common");
        expect_messages(trace, "0>1:0 1>0:0 0>1:1 0>1:2 0>1:3 0>1:4 0>1:5 0>1:6 0>1:7 0>1:8 0>1:9 "
                               "0>1:11 1>0:11 0>1:22 1>0:22 0>1:44 1>0:44 0>1:88 1>0:88 "
                               "0>1:100 1>0:100 0>1:8191 1>0:8191 0>1:8192 1>0:8192 "
                               "0>1:1048575 1>0:1048575 0>1:1048576 1>0:1048576 ");
        const char *sends = "send isend wait isend waitall ";
        const char *receives = "recv wait waitall ";
        assert_string_equal(
            shell("grep ,enter, \"$0\" | grep -v → | sort -s -t, -k2,2n |"
                  "sed -n 's/.*,by_\\([a-z]*\\) at .*/\\1/p' | tr '\\n' ' '",
                  test_write("dump", SEECUBE("dump", trace).out)),
            test_format("%s%s%s%s%s%s", sends, sends, sends, receives, receives, receives));
        /* A posted receive has a line, but no region. */
        assert_string_equal(
            shell("grep -m6 ,1,post, \"$0\" | sed 's/.*,//' | uniq", test_path("dump")),
            shell("sed -n '/^CALLER(by_irecv/=' $0", "tests/collector/programs/rare_calls.c"));
    }
}

static void one_sided_transfers_are_messages_the_way_the_data_goes(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *trace = record(families[i], "rare_calls", "one-sided");
        expect_messages(trace, "0>1:2 1>0:2 1>0:4 0>1:8 0>1:12 0>1:16 1>0:16 1>0:20 0>1:24 "
                               "0>1:28 1>0:28 0>1:51 1>0:52 0>1:61 1>0:62 0>1:71 ");
        assert_null(strstr(SEECUBE("top", trace).out, "one-sided"));
    }
}

static void a_session_with_the_calls_of_mpi_4_is_recorded(void **state) {
    (void)state;
    expect_messages(record("mpich", "rare_calls", "session"),
                    "0>1:81 0>1:82 0>1:83 0>1:90 1>0:91 0>1:100 0>1:100 ");
}

static void file_calls_and_their_waits_are_io(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *trace = record(families[i], "rare_calls", test_path(families[i]));
        assert_string_equal(calls_of(trace), "MPI_File_open MPI_File_write_at_all "
                                             "MPI_File_iread_at MPI_Wait MPI_File_close ");
        assert_string_equal(shell("grep ,0,state, \"$0\" | grep -cw io", test_path("dump")), "5\n");
    }
}

static void the_rank_that_is_late_for_a_split_or_a_window_is_blamed(void **state) {
    (void)state;
    const char *const ways[] = {"split", "fence", "post", "complete"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const char *trace = record(families[i % 2], "rare_calls", ways[i]);
        assert_contains(SEECUBE("waits", trace, "--csv", "--limit", "1").out, "\n1,");
    }
}

/* Open MPI reaches a spawned job only by TCP. */
static void a_spawn_is_named_in_the_health_report(void **state) {
    (void)state;
    const char *program = test_program("mpi/openmpi/rare_calls"), *trace = test_path("spawn");
    if (access(program, X_OK) != 0)
        skip();
    Outcome run = SEECUBE("record", "-o", trace, "--", "mpirun.openmpi", "--allow-run-as-root",
                          "--oversubscribe", "--mca", "btl", "self,tcp", "--mca",
                          "btl_tcp_if_include", "lo", "--mca", "oob_tcp_if_include", "lo", "--mca",
                          "mpi_yield_when_idle", "1", "-np", "2", program, "spawn");
    assert_int_equal(run.status, 0);
    assert_contains(SEECUBE("info", trace).out, "MPI_Comm_spawn whose traffic is not recorded: 2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_in_the_header_is_wrapped_or_harmless),
        cmocka_unit_test(each_fortran_binding_is_recorded_once_at_its_own_line),
        cmocka_unit_test(fortran_that_is_loaded_late_is_recorded),
        cmocka_unit_test(odd_handles_statuses_and_errors_lose_no_message),
        cmocka_unit_test(the_commonest_calls_keep_their_sites_and_sizes),
        cmocka_unit_test(one_sided_transfers_are_messages_the_way_the_data_goes),
        cmocka_unit_test(a_session_with_the_calls_of_mpi_4_is_recorded),
        cmocka_unit_test(file_calls_and_their_waits_are_io),
        cmocka_unit_test(the_rank_that_is_late_for_a_split_or_a_window_is_blamed),
        cmocka_unit_test(a_spawn_is_named_in_the_health_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
