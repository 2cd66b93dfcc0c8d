#include "formats/transcript.h"

#include "support/blocked.h"

#include "formats/paje_layouts.h"

#include <string.h>

static const char simgrid[] = "0 P 0 MPI\n2 S P MPI_STATE\n4 L 0 P P MPI_LINK\n"
                              "4 M 0 P P MIGRATE_LINK\n"
                              "6 0 b P 0 \"rank-1\"\n6 0 a P 0 \"rank-0\"\n";

static const char *write_paje(const char *start, const char *records) {
    return test_write("run.trace", test_format("%s%s%s", layouts, start, records));
}

static Transcript simulated(const char *records) {
    return transcript_read(write_paje(simgrid, records));
}

static void calls_become_activities_and_links_messages(void **state) {
    (void)state;
    Transcript transcript = simulated("5 9 S PMPI_Recv\n"
                                      "12 0.0000009999  S b 9\n"
                                      "12 2e-6 S a \"the solver\"\n"
                                      "12 3e-6 S a PMPI_Send # a value that was never defined\n"
                                      "15 3e-6 L 0 PTP a 1_2_7_1 64\n"
                                      "13 0.000004 S a\n"
                                      "16 0.000005000499 L 0 PTP b 1_2_7_1\n"
                                      "13 5e-6 S b\n"
                                      "170 6e-6 S b checkpoint\n"
                                      "7 7e-6 P a\n");
    assert_string_equal(transcript.events[0], "0 compute; 3 send 1 tag=7 bytes=64; 3 send; "
                                              "4 compute; 7 compute; ");
    assert_string_equal(transcript.regions[0], "2 enter the solver; 3 enter PMPI_Send; "
                                               "4 leave PMPI_Send; 7 leave the solver; ");
    assert_string_equal(transcript.events[1], "0 compute; 1 wait 0; 5 recv 0 tag=7 bytes=64; "
                                              "5 compute; 6 mark checkpoint; ");
    assert_int_equal(transcript.flags, 0);
    assert_string_equal(transcript.findings, "");
}

static void an_instant_call_is_a_region_and_no_activity(void **state) {
    (void)state;
    Transcript transcript =
        simulated("12 1e-6 S a PMPI_Isend\n15 1e-6 L 0 PTP a 1_2_0_1 NA\n13 1e-6 S a\n");
    assert_string_equal(transcript.events[0], "0 compute; 1 send 1; ");
    assert_string_equal(transcript.regions[0], "1 enter PMPI_Isend; 1 leave PMPI_Isend; ");
    assert_int_equal(transcript.flags, TRACE_NO_SIZES);
}

static void ends_pair_in_any_order_and_keys_may_come_again(void **state) {
    (void)state;
    Transcript transcript =
        simulated("16 4e-6 L 0 v b k\n15 1e-6 L 0 v a k 1\n"
                  "15 5e-6 L 0 v a k 2\n15 6e-6 L 0 v a k 3\n15 6e-6 L b v a k 4\n"
                  "16 7e-6 L 0 v b k\n16 8e-6 L 0 v b k\n");
    assert_string_equal(transcript.events[0], "0 compute; 1 send 1 bytes=1 #0; 5 send bytes=2 #1; "
                                              "6 send bytes=3 #2; 6 send bytes=4 #3; ");
    assert_string_equal(transcript.events[1],
                        "0 compute; 4 recv #0; 7 recv 0 bytes=2 #1; 8 recv 0 bytes=3 #2; ");
}

static void collectives_span_all_ranks_only_if_they_line_up(void **state) {
    (void)state;
    const char *twice = "12 1e-6 S a PMPI_Barrier\n12 2e-6 S b PMPI_Barrier\n"
                        "12 2e-6 S b stdio_poll\n13 3e-6 S b\n13 3e-6 S b\n13 3e-6 S a\n"
                        "12 3e-6 S a PMPI_Barrier\n13 4e-6 S a\n";
    Transcript transcript =
        simulated(test_format("%s12 4e-6 S b PMPI_Barrier\n13 5e-6 S b\n", twice));
    assert_string_equal(transcript.events[0],
                        "0 compute; 1 collective barrier comm=1; "
                        "3 compute; 3 collective barrier comm=1; 4 compute; ");
    assert_string_equal(transcript.events[1], "0 compute; 2 collective barrier comm=1; 3 compute; "
                                              "4 collective barrier comm=1; 5 compute; ");
    assert_string_equal(transcript.comms, "1: 0 1; ");

    const char *apart[] = {"", "12 5e-6 S b PMPI_Barrier\n", "12 4e-6 S b PMPI_Bcast\n"};
    for (size_t i = 0; i < COUNT_OF(apart); i++) {
        transcript = simulated(test_format("%s%s", twice, apart[i]));
        assert_string_equal(transcript.comms, "");
        assert_contains(transcript.findings, "do not line up");
    }
}

static void a_deadlock_stays_in_its_wait(void **state) {
    (void)state;
    Transcript transcript = simulated("12 1e-6 S a PMPI_Recv\n7 2e-6 P a\n");
    assert_string_equal(transcript.events[0], "0 compute; 1 wait; 2 mark last seen running; ");
}

static void set_and_reset_end_every_state_of_their_type(void **state) {
    (void)state;
    Transcript transcript =
        simulated("2 T P PHASE\n12 1e-6 S a one\n12 1e-6 T a phase\n12 2e-6 S a two\n"
                  "11 3e-6 S a sleeping\n14 4e-6 S a\n13 5e-6 S a\n13 6e-6 T a\n");
    assert_string_equal(transcript.regions[0],
                        "1 enter one; 1 enter phase thread=1; 2 enter two; 3 leave two; "
                        "3 leave one; 6 leave phase thread=1; ");
    assert_string_equal(transcript.events[0], "0 compute; 3 idle; 4 compute; ");
    assert_contains(transcript.findings, "never began: 1");
}

static void a_state_that_was_set_ends_with_the_trace(void **state) {
    (void)state;
    Transcript transcript = simulated("11 1e-6 S a phase\n12 3e-6 S b pushed\n");
    assert_string_equal(transcript.regions[0], "1 enter phase; 3 leave phase; ");
    assert_string_equal(transcript.regions[1], "3 enter pushed; ");
}

static void a_time_that_steps_back_does_not_leave_a_rank_waiting(void **state) {
    (void)state;
    Transcript transcript =
        simulated("12 1e-6 S a PMPI_Wait\n13 4e-6 S a\n12 5e-6 S a PMPI_Wait\n13 3e-6 S a\n");
    assert_string_equal(transcript.events[0], "0 compute; 1 wait; 4 compute; ");
    assert_contains(transcript.findings, "earlier time than the one before: 1");
}

static void threads_fold_into_their_process(void **state) {
    (void)state;
    Transcript transcript = transcript_read(write_paje(
        LAYOUT("StartLink", "42", F("Key") F("SourceContainer") F("Container") F("Type") F("Time")),
        "0 H 0 Host\n0 P H Process\n0 T P Thread\n2 S T State\n4 L 0 T T P2P\n"
        "5 f S \"EZTrace Flush\"\n5 r S Receiving\n6 0 h H 0 alpha\n"
        "6 0 p P h P#2\n6 0 t T p P#2_T#1\n6 0 u T p P#2_T#2\n"
        "11 0 S t Working\n12 0.001 S u Blocked\n13 0.002 S u\n12 0.002 S u r\n"
        "12 0.003 S t Sending\n13 0.004 S u\n13 0.005 S t\n42 k u 0 L 0.006\n7 0.007 T t\n"));
    assert_int_equal(transcript.rank_count, 3);
    assert_string_equal(transcript.events[2], "0 compute; 2 wait thread=1; 4 send; 5 compute; "
                                              "6 send thread=1 #0; 7 compute; ");
    assert_string_equal(transcript.hosts, "  alpha ");
    assert_contains(transcript.findings, "milliseconds");
}

static void containers_with_other_names_are_numbered_as_they_are_made(void **state) {
    (void)state;
    Transcript transcript =
        transcript_read(write_paje("0 A 0 App\n0 W A Worker\n2 S A Stage\n4 L 0 W W Link\n",
                                   "6 0 app A 0 app\n6 0 x W app p7\n6 0 y W app p3\n"
                                   "12 0 S app setup\n15 1e-6 L 0 v p3 k 5\n"
                                   "6 1e-6 z W app p1\n16 2e-6 L 0 v z k\n"));
    assert_int_equal(transcript.rank_count, 3);
    assert_contains(transcript.events[2], "2 recv 1 bytes=5 #0");
    assert_contains(transcript.findings, "not ranks skipped: 1");
}

static void assumptions_about_an_unknown_writer_are_reported(void **state) {
    (void)state;
    const char *types = LAYOUT("SetVariable", "8", OCCURRENCE) "0 A 0 App\n0 W A Worker\n"
                                                               "2 S A Stage\n4 L 0 W W Link\n";
    const char *records = "12 0 S app setup\n8 0 S x\n"
                          "15 1 L 0 v x k 5\n16 2 L 0 v x k\n";
    const char *findings =
        transcript_read(
            write_paje(types, test_format("6 0 app A 0 app\n6 0 x W app left\n%s", records)))
            .findings;
    assert_contains(findings, "times are seconds");
    assert_contains(findings, "containers of the type 'Worker' are the ranks, in the order");
    assert_contains(findings, "Records skipped: 2 of 10, including the 1 that set variables");
    findings =
        transcript_read(
            write_paje(types, test_format("6 0 app A 0 app\n6 0 x W app rank3\n%s", records)))
            .findings;
    assert_contains(findings, "containers named like rank-0");
}

static void a_set_state_ends_with_the_container_around_it(void **state) {
    (void)state;
    Transcript transcript = simulated("0 T P Thread\n2 U T State\n6 0 t T a t\n11 1e-6 U t phase\n"
                                      "7 2e-6 P a\n170 9e-6 S b late\n");
    assert_string_equal(transcript.regions[0], "1 enter phase; 2 leave phase; ");
}

static void eztrace_has_size_and_hexadecimal_tag_in_the_value(void **state) {
    (void)state;
    Transcript transcript = transcript_read(write_paje(
        LAYOUT("StartLink", "42", OCCURRENCE F("Value") F("SourceContainer") F("Key")),
        "0 P 0 Process\n4 L_MPI_P2P 0 P P \"MPI point to point communication\"\n"
        "4 L_MPI_Coll 0 P P \"MPI collective communication\"\n6 0 a P 0 P#0\n6 0 b P 0 P#1\n"
        "42 0.001 L_MPI_P2P 0 \"src=0, dest=1, len=640, tag=1f\" a k\n"
        "16 0.002 L_MPI_P2P 0 \"src=0, dest=1, len=640, tag=1f\" b k\n"
        "42 0.003 L_MPI_Coll 0 \"src=0, dest=1\" a k\n16 0.004 L_MPI_Coll 0 v b k\n"));
    assert_string_equal(transcript.events[0], "0 compute; 1 send tag=31 bytes=640 #0; 3 send #1; ");
    assert_string_equal(transcript.events[1],
                        "0 compute; 2 recv 0 tag=31 bytes=640 #0; 4 recv 0 #1; ");
    assert_int_equal(transcript.flags, 0);
    assert_contains(transcript.findings, "stand for collectives: 1");
}

static const char starpu[] =
    LAYOUT("StartLink", "23",
           OCCURRENCE F("Value") F("StartContainer") F("Key")
               F("MPITAG")) "0 MPIP 0 \"MPI Program\"\n0 P MPIP Program\n0 Mn P \"Memory Node\"\n0 "
                            "T Mn Thread\n"
                            "0 Mm Mn \"Memory Manager\"\n0 W T Worker\n0 MPICt P \"MPI "
                            "Communication Thread\"\n"
                            "2 S T \"Thread State\"\n2 WS W \"Worker State\"\n2 Ctx1 W InCtx1\n"
                            "5 I WS Idle\n5 Fi WS FetchingInput\n5 E S Executing\n5 B S Overhead\n"
                            "4 MPIL MPIP MPICt MPICt \"MPI communication\"\n4 F P Mm Mm "
                            "\"Intra-node data Fetch\"\n"
                            "6 0 MPIroot MPIP 0 root\n";

static void starpu_has_a_rank_for_each_program(void **state) {
    (void)state;
    Transcript transcript = transcript_read(write_paje(
        starpu, "6 0 1_p P MPIroot 1_program\n6 0 1_mn0 Mn 1_p m\n6 0 1_mm0 Mm 1_mn0 mm\n"
                "6 0 1_t T 1_mn0 t\n6 0 1_w0 W 1_t w0\n6 0 1_w1 W 1_t w1\n"
                "6 0 1_mpict MPICt 1_p c\n"
                "11 0.001 WS 1_w0 Fi\n11 0.002 WS 1_w0 gemm\n11 0.002 WS 1_w0 gemm\n"
                "11 0.002 Ctx1 1_w0 gemm\n11 0.003 WS 1_w1 barrier\n11 0.004 WS 1_w0 I\n"
                "11 0.005 WS 1_w1 I\n15 0.001 F 1_p 8 1_mm0 com_1 8\n16 0.002 F 1_p 8 1_mm0 com_1\n"
                "6 0 0_p P MPIroot 0_program\n6 0 0_mpict MPICt 0_p c\n"
                "23 0.006 MPIL MPIroot 4096 1_mpict mpicom_0 4294967303\n"
                "16 0.008 MPIL MPIroot 4096 0_mpict mpicom_0\n"));
    assert_int_equal(transcript.rank_count, 2);
    assert_string_equal(transcript.regions[1],
                        "1 enter FetchingInput thread=1; 2 leave FetchingInput thread=1; "
                        "2 enter gemm thread=1; 3 enter barrier thread=2; 4 leave gemm thread=1; "
                        "5 leave barrier thread=2; ");
    assert_string_equal(transcript.events[1], "0 idle; 2 compute; 5 idle; "
                                              "6 send tag=7 bytes=4096 thread=3 #0; 8 idle; ");
    assert_string_equal(transcript.events[0],
                        "0 idle; 8 recv 1 tag=7 bytes=4096 thread=1 #0; 8 idle; ");
    assert_contains(transcript.findings, "StarPU wrote this trace");
}

static void a_starpu_task_with_no_end_stops_with_its_thread(void **state) {
    (void)state;
    Transcript transcript = transcript_read(
        write_paje(starpu, "6 0 p P MPIroot program\n6 0 mn0 Mn p m\n6 0 t T mn0 t\n6 0 w0 W t w0\n"
                           "11 0.001 WS w0 gemm\n11 0.001 S t E\n11 0.003 S t B\n7 0.005 T t\n"));
    assert_int_equal(transcript.rank_count, 1);
    assert_contains(transcript.regions[0], "3 leave gemm");
    assert_string_equal(transcript.events[0], "0 idle; 1 compute; 3 idle; 5 idle; ");
}

static void a_platform_alone_opens_with_no_messages(void **state) {
    (void)state;
    const char *path = write_paje("0 H 0 HOST\n0 K 0 LINK\n4 E 0 H K 0-HOST1-LINK2\n",
                                  "6 0 a H 0 left\n6 0 b H 0 right\n6 0 k K 0 wire\n"
                                  "15 0 E 0 G a 0 0\n16 0 E 0 G k 0\n7 1e-6 H a\n");
    Transcript transcript = transcript_read(path);
    assert_string_equal(transcript.hosts, "left right ");
    assert_string_equal(transcript.events[0], "0 idle; 1 idle; ");
    Outcome outcome = SEECUBE("info", path);
    assert_int_equal(outcome.status, 0);
    assert_contains(test_format("%s%s", outcome.out, outcome.err), "no messages");
}

static void a_gzipped_file_gives_matched_messages(void **state) {
    (void)state;
    test_write_gzip("zipped/run.gz",
                    test_format("%s%s15 1 L 0 v b k 9\n16 3 L 0 v a k\n", layouts, simgrid));
    assert_contains(SEECUBE("messages", test_path("zipped")).out,
                    "1,0,0,9,1.000000000,3.000000000");
}

static void bad_lines_are_named_and_can_be_skipped(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"99 1 S a\n", "no %EventDef defines the event '99'"},
        {"12 1 S a\n", "PajePushState has 3 of its 4 fields"},
        {"12 1 S a \"open\n", "PajePushState has 3 of its 4 fields"},
        {"12 soon S a x\n", "the time 'soon' is not a number"},
        {"12 1e15 S a x\n", "the time '1e15' is past the limit"},
        {"12 1 S c x\n", "the container 'c' has not been defined"},
        {"12 1 Q a x\n", "the type 'Q' has not been defined"},
        {"% Time date\n", "'Time' stands outside"}};
    size_t line = 1;
    for (const char *at = test_format("%s%s", layouts, simgrid); (at = strchr(at, '\n')); at++)
        line++;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = write_paje(simgrid, cases[i][0]);
        assert_contains(transcript_of(path).error,
                        test_format("run.trace:%zu: %s", line, cases[i][1]));
        assert_contains(transcript_of_lenient(path).findings, "Bad records skipped: 1");
    }
    assert_contains(transcript_of(write_paje(LAYOUT("PopState", "1", F("Time")), "")).error,
                    "without the field Type");
    assert_contains(transcript_of(write_paje(simgrid, "6 0 c P 0 rank-4000000000\n")).error,
                    "limit");
}

static void a_file_cut_anywhere_is_used_as_far_as_it_goes(void **state) {
    (void)state;
    const char *last = "15 2e-6 L 0 PTP a 1_2_0_2 8";
    for (int length = 1; length < (int)strlen(last); length++) {
        Transcript transcript =
            simulated(test_format("15 1e-6 L 0 PTP a 1_2_0_1 8\n%.*s", length, last));
        assert_string_equal(transcript.events[0], "0 compute; 1 send 1 bytes=8; ");
        assert_contains(transcript.findings, "cut off");
    }
}

static Transcript story_on_threads(const char *path, const char *threads) {
    setenv("SEECUBE_THREADS", threads, 1);
    Transcript transcript = transcript_of(path);
    unsetenv("SEECUBE_THREADS");
    return transcript;
}

/* The comments make it long enough for lines to be split ahead, in several batches. */
static void a_long_file_reads_the_same_on_two_threads(void **state) {
    (void)state;
    enum { COMMENTS = 40000 };
    static char comments[2 * COMMENTS + 1];
    for (size_t i = 0; i < sizeof comments - 1; i++)
        comments[i] = i % 2 ? '\n' : '#';
    const char *start = test_format("%s12 1e-6 S a solve\n%s", simgrid, comments);
    const char *path = write_paje(start, "15 0.000003 L 0 PTP a 1_2_7_1 64\n13 4e-6 S a\n"
                                         "16 0.000005 L 0 PTP b 1_2_7_1\n170 6e-6 S b new\n13 7");
    Transcript one = story_on_threads(path, "1"), two = story_on_threads(path, "2");
    assert_string_equal(two.events[1], "0 compute; 5 recv 0 tag=7 bytes=64; 6 mark new; ");
    assert_string_equal(two.events[0], one.events[0]);
    assert_string_equal(two.regions[0], "1 enter solve; 4 leave solve; ");
    assert_contains(two.findings, "cut off");
    assert_string_equal(two.findings, one.findings);

    path = write_paje(start, "13 4e-6 S nobody\n");
    assert_contains(story_on_threads(path, "2").error, "'nobody' has not been defined");
    assert_string_equal(story_on_threads(path, "2").error, story_on_threads(path, "1").error);
}

static void a_receive_that_never_returns_lasts_to_the_end(void **state) {
    (void)state;
    assert_int_equal(
        test_endless_wait(write_paje(simgrid, "12 1e-6 S a PMPI_Recv\n7 3e-6 P a\n"), 0), 2000);
    assert_int_equal(test_endless_wait(write_paje(simgrid, "12 1e-6 S a PMPI_Recv\n"), 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_become_activities_and_links_messages),
        cmocka_unit_test(an_instant_call_is_a_region_and_no_activity),
        cmocka_unit_test(ends_pair_in_any_order_and_keys_may_come_again),
        cmocka_unit_test(collectives_span_all_ranks_only_if_they_line_up),
        cmocka_unit_test(a_deadlock_stays_in_its_wait),
        cmocka_unit_test(set_and_reset_end_every_state_of_their_type),
        cmocka_unit_test(a_state_that_was_set_ends_with_the_trace),
        cmocka_unit_test(a_time_that_steps_back_does_not_leave_a_rank_waiting),
        cmocka_unit_test(threads_fold_into_their_process),
        cmocka_unit_test(containers_with_other_names_are_numbered_as_they_are_made),
        cmocka_unit_test(assumptions_about_an_unknown_writer_are_reported),
        cmocka_unit_test(a_set_state_ends_with_the_container_around_it),
        cmocka_unit_test(eztrace_has_size_and_hexadecimal_tag_in_the_value),
        cmocka_unit_test(starpu_has_a_rank_for_each_program),
        cmocka_unit_test(a_starpu_task_with_no_end_stops_with_its_thread),
        cmocka_unit_test(a_platform_alone_opens_with_no_messages),
        cmocka_unit_test(a_gzipped_file_gives_matched_messages),
        cmocka_unit_test(a_long_file_reads_the_same_on_two_threads),
        cmocka_unit_test(bad_lines_are_named_and_can_be_skipped),
        cmocka_unit_test(a_file_cut_anywhere_is_used_as_far_as_it_goes),
        cmocka_unit_test(a_receive_that_never_returns_lasts_to_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
