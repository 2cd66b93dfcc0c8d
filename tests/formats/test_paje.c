#include "formats/foreign_story.h"

#include <string.h>

#define LAYOUT(name, id, fields) "%EventDef Paje" name " " id "\n" fields "%EndEventDef\n"
#define F(name) "% " name " string\n"
#define OCCURRENCE F("Time") F("Type") F("Container")

/* clang-format off */
static const char layouts[] =
    "# written by a test\n\n"
    LAYOUT("DefineContainerType", "0", F("Alias") F("Type") F("Name"))
    LAYOUT("DefineStateType", "2", F("Alias") F("Type") F("Name"))
    LAYOUT("DefineLinkType", "4", F("Alias") F("Type") F("StartContainerType") F("EndContainerType") F("Name"))
    LAYOUT("DefineEntityValue", "5", F("Alias") F("Type") F("Name"))
    LAYOUT("CreateContainer", "6", F("Time") F("Alias") F("Type") F("Container") F("Name"))
    LAYOUT("DestroyContainer", "7", F("Time") F("Type") F("Name"))
    LAYOUT("SetState", "11", OCCURRENCE F("Value"))
    LAYOUT("PushState", "12", OCCURRENCE F("Value"))
    LAYOUT("PopState", "13", OCCURRENCE)
    LAYOUT("ResetState", "14", OCCURRENCE)
    LAYOUT("StartLink", "15", OCCURRENCE F("Value") F("StartContainer") F("Key") F("Size"))
    LAYOUT("EndLink", "16", OCCURRENCE F("Value") F("EndContainer") F("Key"))
    LAYOUT("NewEvent", "170", OCCURRENCE F("Value"));
/* clang-format on */

static const char simgrid[] = "0 P 0 MPI\n2 S P MPI_STATE\n4 L 0 P P MPI_LINK\n"
                              "6 0 b P 0 \"rank-1\"\n6 0 a P 0 \"rank-0\"\n";

static const char *write_paje(const char *start, const char *records) {
    return test_write("run.trace", test_format("%s%s%s", layouts, start, records));
}

static Story simulated(const char *records) {
    return story_read(write_paje(simgrid, records));
}

static void calls_become_activities_and_links_messages(void **state) {
    (void)state;
    Story story = simulated("5 9 S PMPI_Recv\n"
                            "12 0.0000009999  S b 9\n"
                            "12 2e-6 S a \"the solver\"\n"
                            "12 3e-6 S a PMPI_Send # a value that was never defined\n"
                            "15 3e-6 L 0 PTP a 1_2_-7_1 64\n"
                            "13 0.000004 S a\n"
                            "16 0.000005000499 L 0 PTP b 1_2_-7_1\n"
                            "13 5e-6 S b\n"
                            "170 6e-6 S b checkpoint\n"
                            "7 7e-6 P a\n");
    assert_string_equal(story.events[0], "0 compute; 3 send 1 tag=-7 bytes=64 #0; 3 send; "
                                         "4 compute; 7 compute; ");
    assert_string_equal(story.regions[0], "2 enter the solver; 3 enter PMPI_Send; "
                                          "4 leave PMPI_Send; 7 leave the solver; ");
    assert_string_equal(story.events[1], "0 compute; 1 wait 0; 5 recv 0 tag=-7 bytes=64 #0; "
                                         "5 compute; 6 mark checkpoint; ");
    assert_int_equal(story.flags, 0);
    assert_string_equal(story.findings, "");
}

static void an_instant_call_is_a_region_and_no_activity(void **state) {
    (void)state;
    Story story = simulated("12 1e-6 S a PMPI_Isend\n15 1e-6 L 0 PTP a 1_2_0_1 NA\n13 1e-6 S a\n");
    assert_string_equal(story.events[0], "0 compute; 1 send 1 #0; ");
    assert_string_equal(story.regions[0], "1 enter PMPI_Isend; 1 leave PMPI_Isend; ");
    assert_int_equal(story.flags, TRACE_NO_SIZES);
}

static void ends_pair_in_any_order_and_keys_may_come_again(void **state) {
    (void)state;
    Story story = simulated("16 4e-6 L 0 v b k\n15 1e-6 L 0 v a k 1\n"
                            "15 5e-6 L 0 v a k 2\n15 6e-6 L 0 v a k 3\n15 6e-6 L b v a k 4\n"
                            "16 7e-6 L 0 v b k\n16 8e-6 L 0 v b k\n");
    assert_string_equal(story.events[0], "0 compute; 1 send 1 bytes=1 #0; 5 send bytes=2 #1; "
                                         "6 send bytes=3 #2; 6 send bytes=4 #3; ");
    assert_string_equal(story.events[1],
                        "0 compute; 4 recv #0; 7 recv 0 bytes=2 #1; 8 recv 0 bytes=3 #2; ");
}

static void wrong_keys_of_sendrecv_name_no_peer(void **state) {
    (void)state;
    Story story = simulated("12 1e-6 S a PMPI_Sendrecv\n15 1e-6 L 0 PTP a 1_1_0_1 8\n"
                            "16 2e-6 L 0 PTP a 1_1_0_2\n13 2e-6 S a\n");
    assert_contains(story.events[0], "1 send bytes=8 #0; ");
    assert_contains(story.findings, "MPI_Sendrecv that have no other end: 2");
}

static void collectives_span_all_ranks_only_if_they_line_up(void **state) {
    (void)state;
    const char *twice = "12 1e-6 S a PMPI_Barrier\n12 2e-6 S b PMPI_Barrier\n"
                        "12 2e-6 S b stdio_poll\n13 3e-6 S b\n13 3e-6 S b\n13 3e-6 S a\n"
                        "12 3e-6 S a PMPI_Barrier\n13 4e-6 S a\n";
    Story story = simulated(test_format("%s12 4e-6 S b PMPI_Barrier\n13 5e-6 S b\n", twice));
    assert_string_equal(story.events[0], "0 compute; 1 collective barrier comm=1; "
                                         "3 compute; 3 collective barrier comm=1; 4 compute; ");
    assert_string_equal(story.events[1], "0 compute; 2 collective barrier comm=1; 3 compute; "
                                         "4 collective barrier comm=1; 5 compute; ");
    assert_string_equal(story.comms, "1: 0 1; ");

    const char *apart[] = {"", "12 5e-6 S b PMPI_Barrier\n", "12 4e-6 S b PMPI_Bcast\n"};
    for (size_t i = 0; i < COUNT_OF(apart); i++) {
        story = simulated(test_format("%s%s", twice, apart[i]));
        assert_string_equal(story.comms, "");
        assert_contains(story.findings, "do not line up");
    }
}

static void a_deadlock_stays_in_its_wait(void **state) {
    (void)state;
    Story story = simulated("12 1e-6 S a PMPI_Recv\n7 2e-6 P a\n");
    assert_string_equal(story.events[0], "0 compute; 1 wait; ");
}

static void set_and_reset_end_every_state_of_their_type(void **state) {
    (void)state;
    Story story = simulated("2 T P PHASE\n12 1e-6 S a one\n12 1e-6 T a phase\n12 2e-6 S a two\n"
                            "11 3e-6 S a sleeping\n14 4e-6 S a\n13 5e-6 S a\n13 6e-6 T a\n");
    assert_string_equal(story.regions[0],
                        "1 enter one; 1 enter phase thread=1; 2 enter two; 3 leave two; "
                        "3 leave one; 6 leave phase thread=1; ");
    assert_string_equal(story.events[0], "0 compute; 3 idle; 4 compute; ");
    assert_contains(story.findings, "never began: 1");
}

static void a_state_that_was_set_ends_with_the_trace(void **state) {
    (void)state;
    Story story = simulated("11 1e-6 S a phase\n12 3e-6 S b pushed\n");
    assert_string_equal(story.regions[0], "1 enter phase; 3 leave phase; ");
    assert_string_equal(story.regions[1], "3 enter pushed; ");
}

static void a_time_that_steps_back_does_not_leave_a_rank_waiting(void **state) {
    (void)state;
    Story story =
        simulated("12 1e-6 S a PMPI_Wait\n13 4e-6 S a\n12 5e-6 S a PMPI_Wait\n13 3e-6 S a\n");
    assert_string_equal(story.events[0], "0 compute; 1 wait; 4 compute; ");
    assert_contains(story.findings, "earlier time than the one before: 1");
}

static void threads_fold_into_their_process(void **state) {
    (void)state;
    Story story = story_read(write_paje(
        LAYOUT("StartLink", "42", F("Key") F("SourceContainer") F("Container") F("Type") F("Time")),
        "0 H 0 Host\n0 P H Process\n0 T P Thread\n2 S T State\n4 L 0 T T P2P\n"
        "5 f S \"EZTrace Flush\"\n5 r S Receiving\n6 0 h H 0 alpha\n"
        "6 0 p P h P#2\n6 0 t T p P#2_T#1\n6 0 u T p P#2_T#2\n"
        "11 0 S t Working\n12 0.001 S u Blocked\n13 0.002 S u\n12 0.002 S u r\n"
        "12 0.003 S t Sending\n13 0.004 S u\n13 0.005 S t\n42 k u 0 L 0.006\n7 0.007 T t\n"));
    assert_int_equal(story.rank_count, 3);
    assert_string_equal(story.events[2], "0 compute; 2 wait thread=1; 4 send; 5 compute; "
                                         "6 send thread=1 #0; 7 compute; ");
    assert_string_equal(story.hosts, "  alpha ");
    assert_contains(story.findings, "milliseconds");
}

static void containers_with_other_names_are_numbered_as_they_are_made(void **state) {
    (void)state;
    Story story = story_read(write_paje("0 A 0 App\n0 W A Worker\n2 S A Stage\n4 L 0 W W Link\n",
                                        "6 0 app A 0 app\n6 0 x W app p7\n6 0 y W app p3\n"
                                        "12 0 S app setup\n15 1e-6 L 0 v p3 k 5\n"
                                        "6 1e-6 z W app p1\n16 2e-6 L 0 v z k\n"));
    assert_int_equal(story.rank_count, 3);
    assert_contains(story.events[2], "2 recv 1 bytes=5 #0");
    assert_contains(story.findings, "not ranks skipped: 1");
}

static void a_platform_alone_opens_with_no_messages(void **state) {
    (void)state;
    const char *path = write_paje("0 H 0 HOST\n0 K 0 LINK\n4 E 0 H K 0-HOST1-LINK2\n",
                                  "6 0 a H 0 left\n6 0 b H 0 right\n6 0 k K 0 wire\n"
                                  "15 0 E 0 G a 0 0\n16 0 E 0 G k 0\n7 1e-6 H a\n");
    Story story = story_read(path);
    assert_string_equal(story.hosts, "left right ");
    assert_string_equal(story.events[0], "0 idle; 1 idle; ");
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
        assert_contains(story_of(path).error, test_format("run.trace:%zu: %s", line, cases[i][1]));
        assert_contains(story_of_lenient(path).findings, "Bad records skipped: 1");
    }
    assert_contains(story_of(write_paje(LAYOUT("PopState", "1", F("Time")), "")).error,
                    "without the field Type");
    assert_contains(story_of(write_paje(simgrid, "6 0 c P 0 rank-4000000000\n")).error, "limit");
}

static void a_file_cut_anywhere_is_used_as_far_as_it_goes(void **state) {
    (void)state;
    const char *last = "15 2e-6 L 0 PTP a 1_2_0_2 8";
    for (int length = 1; length < (int)strlen(last); length++) {
        Story story = simulated(test_format("15 1e-6 L 0 PTP a 1_2_0_1 8\n%.*s", length, last));
        assert_string_equal(story.events[0], "0 compute; 1 send 1 bytes=8 #0; ");
        assert_contains(story.findings, "cut off");
    }
}

static Story story_on_threads(const char *path, const char *threads) {
    setenv("SEECUBE_THREADS", threads, 1);
    Story story = story_of(path);
    unsetenv("SEECUBE_THREADS");
    return story;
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
    Story one = story_on_threads(path, "1"), two = story_on_threads(path, "2");
    assert_string_equal(two.events[1], "0 compute; 5 recv 0 tag=7 bytes=64 #0; 6 mark new; ");
    assert_string_equal(two.events[0], one.events[0]);
    assert_string_equal(two.regions[0], "1 enter solve; 4 leave solve; ");
    assert_contains(two.findings, "cut off");
    assert_string_equal(two.findings, one.findings);

    path = write_paje(start, "13 4e-6 S nobody\n");
    assert_contains(story_on_threads(path, "2").error, "'nobody' has not been defined");
    assert_string_equal(story_on_threads(path, "2").error, story_on_threads(path, "1").error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_become_activities_and_links_messages),
        cmocka_unit_test(an_instant_call_is_a_region_and_no_activity),
        cmocka_unit_test(ends_pair_in_any_order_and_keys_may_come_again),
        cmocka_unit_test(wrong_keys_of_sendrecv_name_no_peer),
        cmocka_unit_test(collectives_span_all_ranks_only_if_they_line_up),
        cmocka_unit_test(a_deadlock_stays_in_its_wait),
        cmocka_unit_test(set_and_reset_end_every_state_of_their_type),
        cmocka_unit_test(a_state_that_was_set_ends_with_the_trace),
        cmocka_unit_test(a_time_that_steps_back_does_not_leave_a_rank_waiting),
        cmocka_unit_test(threads_fold_into_their_process),
        cmocka_unit_test(containers_with_other_names_are_numbered_as_they_are_made),
        cmocka_unit_test(a_platform_alone_opens_with_no_messages),
        cmocka_unit_test(a_gzipped_file_gives_matched_messages),
        cmocka_unit_test(a_long_file_reads_the_same_on_two_threads),
        cmocka_unit_test(bad_lines_are_named_and_can_be_skipped),
        cmocka_unit_test(a_file_cut_anywhere_is_used_as_far_as_it_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
