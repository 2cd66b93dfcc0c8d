#include "formats/transcript.h"

#include "support/blocked.h"

static const char header[] = "#Paraver (01/02/2020 at 03:04):99:2(1,1):1:2(2:2,1:1),1\n";

static const char *write_prv(const char *records) {
    return test_write("bare/run.prv", test_format("%s%s", header, records));
}

static void unsorted_lines_are_delivered_in_order(void **state) {
    (void)state;
    test_write("full/run.row", "LEVEL CPU SIZE 1\ncpu\n\nLEVEL NODE SIZE 2\nalpha\nbeta\n");
    test_write("full/run.pcf", "STATES\n77 I/O\n\nEVENT_TYPE\n9 50000001 MPI\nVALUES\n0 Outside\n"
                               "90 MPI_Ssend\n\nEVENT_TYPE\n0 60000019 User\nVALUES\n"
                               "1 so..ve [solve]\n\nEVENT_TYPE\n0 80000001 Line\n0 80000002 Line\n"
                               "VALUES\n4 71 (halo.F90, app)\n");
    test_write_gzip("full/run.prv.gz",
                    test_format("%s%s", header,
                                "3:1:1:1:1:3:4:2:1:2:1:1:6:5000000000:7\n"
                                "2:1:1:1:1:4:50000001:0\n"
                                "1:1:1:1:1:3:4:4\n"
                                "2:1:1:1:1:3:42000050:18446744073709551615:50000001:90:80000001:4\n"
                                "2:1:1:1:1:2:60000019:1\n2:1:1:1:1:8:60000019:0\n"
                                "1:1:1:1:1:5:7:77\n1:2:1:2:1:0:1:2\n"
                                "2:2:1:2:1:1:50000001:2\n2:2:1:2:1:6:50000001:0\n"));
    Transcript transcript = transcript_read(test_path("full"));
    assert_string_equal(transcript.events[0],
                        "2 compute; 3 send 1 tag=7 bytes=5000000000 #0 at "
                        "halo.F90:71; 3 send; 4 compute; 5 io; 7 compute; 8 compute; ");
    assert_string_equal(transcript.regions[0], "2 enter solve; 3 enter MPI_Ssend at halo.F90:71; "
                                               "4 leave MPI_Ssend; 8 leave solve; ");
    assert_string_equal(transcript.events[1],
                        "0 idle; 1 post 0 tag=7 bytes=5000000000; 1 wait 0; 6 "
                        "recv 0 tag=7 bytes=5000000000 #0; 6 compute; ");
    assert_string_equal(transcript.hosts, "beta alpha ");
    assert_string_equal(transcript.findings, "");
}

static void a_physical_receive_before_the_logical_one_is_the_arrival(void **state) {
    (void)state;
    Transcript transcript = transcript_read(write_prv("3:1:1:1:1:2:2:2:1:2:1:9:4:8:0\n"));
    assert_string_equal(transcript.events[1],
                        "4 arrive 0 bytes=8 #0; 4 compute; 9 recv 0 bytes=8 #0; 9 compute; ");
}

static void the_header_sets_the_unit(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"_ns", "0.002"}, {"_us", "2"}, {"", "2"}, {"_ms", "2000"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = test_format("#Paraver (1/1/01 at 1:1):9%s:0:2:3(1:0,1:0,1:0):1(1:0)\n"
                                       "1:0:1:1:1:2:-1:3\n",
                                       cases[i][0]);
        Transcript transcript = transcript_read(test_write("unit.prv", text));
        assert_string_equal(transcript.events[0], test_format("%s wait; ", cases[i][1]));
        assert_int_equal(transcript.rank_count, 3);
    }
}

static const char broadcast[] = "2:1:1:1:1:1:50000002:7:50100001:0:50100002:16:50100004:5\n"
                                "2:1:1:1:1:4:50000002:0\n1:1:1:1:1:1:4:13\n"
                                "2:2:1:2:1:2:50000002:7:50100001:16:50100003:1:50100004:5\n"
                                "2:2:1:2:1:3:50000002:0\n";

static void every_member_learns_the_root(void **state) {
    (void)state;
    Transcript transcript =
        transcript_read(write_prv(test_format("c:1:5:2:2:1\ni:1:9:1:1:1:1\n%s", broadcast)));
    assert_string_equal(transcript.events[0], "1 collective bcast 1 bytes=16 comm=5; 4 compute; ");
    assert_string_equal(transcript.comms, "5: 1 0; ");
}

/* Both tasks make a call of that number from 1 to 4, on a communicator in which they swap ranks. */
static Transcript story_of_call(int number, const char *first, const char *second) {
    return transcript_read(write_prv(
        test_format("c:1:5:2:2:1\n2:1:1:1:1:1:50000002:%d:%s:50100004:5\n2:1:1:1:1:4:50000002:0\n"
                    "2:2:1:2:1:1:50000002:%d:%s:50100004:5\n2:2:1:2:1:4:50000002:0\n",
                    number, first, number, second)));
}

#define SIZES(sent, received) "50100001:" #sent ":50100002:" #received

static void the_root_of_a_gather_is_the_member_that_receives(void **state) {
    (void)state;
    Transcript transcript = story_of_call(13, SIZES(0, 16), SIZES(8, 0) ":50100003:1");
    for (int rank = 0; rank < 2; rank++)
        assert_string_equal(transcript.events[rank],
                            "1 collective gather 0 bytes=8 comm=5; 4 compute; ");
}

static void a_member_that_sends_nothing_is_told_from_a_call_in_place(void **state) {
    (void)state;
    assert_string_equal(story_of_call(18, SIZES(0, 16), SIZES(0, 16)).events[0],
                        "1 collective allgatherv bytes=8 comm=5; 4 compute; ");
    assert_string_equal(story_of_call(18, SIZES(0, 16), SIZES(16, 16)).events[0],
                        "1 collective allgatherv comm=5; 4 compute; ");
}

/* Extrae records no completion, so the wait is inferred. */
static void a_non_blocking_collective_has_its_members_and_bytes(void **state) {
    (void)state;
    const char *path = write_prv("c:1:5:2:2:1\n1:1:1:1:1:0:90:1\n1:2:1:2:1:0:90:1\n"
                                 "2:1:1:1:1:1:50000002:158:" SIZES(
                                     8, 16) ":50100004:5\n2:1:1:1:1:2:50000002:0\n"
                                            "2:1:1:1:1:3:50000001:5\n2:1:1:1:1:60:50000001:0\n"
                                            "2:2:1:2:1:50:50000002:158:" SIZES(
                                                8, 16) ":50100004:5\n2:2:1:2:1:51:50000002:0\n");
    assert_contains(transcript_read(path).events[0],
                    "1 collective ialltoall bytes=16 comm=5; 2 compute; ");
    assert_contains(SEECUBE("waits", path, "--csv", "--table", "causes").out,
                    "late to a collective,0.000047000,0.7966101694915254,0.000003000,1,");
    const char *missing =
        SEECUBE("top", path, "--collectives", "trace", "--csv", "--table", "missing_traffic").out;
    assert_contains(missing, "non-blocking collectives,2,0.000059000,");
    assert_contains(missing, ",32\n");
}

static void one_sided_transfers_are_counted_with_their_bytes(void **state) {
    (void)state;
    Transcript transcript =
        transcript_read(write_prv("2:1:1:1:1:1:50000004:65:50001000:800\n2:1:1:1:1:2:50000004:0\n"
                                  "2:1:1:1:1:2:50000004:66:50001000:24\n2:1:1:1:1:3:50000004:0\n"));
    assert_string_equal(transcript.events[0], "1 send bytes=800; 2 send bytes=24; 3 compute; ");
    assert_contains(transcript.findings, "One-sided transfers skipped: 2, first at run.prv:2");
    const char *table = test_write("dump.csv", SEECUBE("dump", test_path("bare/run.prv")).out);
    assert_contains(SEECUBE("dump", table).out, ",state,,,800,,send,");
}

static void a_wrong_communicator_stays_unknown(void **state) {
    (void)state;
    Transcript transcript = transcript_read(write_prv(test_format("c:1:5:3:1:2:9\n%s", broadcast)));
    assert_string_equal(transcript.events[0], "1 collective bcast bytes=16 comm=-1; 4 compute; ");
    assert_int_equal(transcript.rank_count, 2);
    assert_string_equal(transcript.comms, "");
}

static void collectives_of_a_cut_trace_must_overlap(void **state) {
    (void)state;
    const char *barriers =
        "c:1:1:2:1:2\n2:1:1:1:1:1:50000002:8:50100004:1\n2:1:1:1:1:2:50000002:0\n"
        "2:2:1:2:1:5:50000002:8:50100004:1\n2:2:1:2:1:6:50000002:0\n";
    assert_string_equal(transcript_read(write_prv(barriers)).comms, "1: 0 1; ");
    assert_string_equal(transcript_read(write_prv(test_format("#1:CUTTER:x\n%s", barriers))).comms,
                        "");
}

static void a_second_thread_counts_while_it_communicates(void **state) {
    (void)state;
    Transcript transcript =
        transcript_read(write_prv("1:1:1:1:1:0:9:1\n1:1:1:1:2:0:2:5\n"
                                  "2:1:1:1:2:2:50000001:1\n2:1:1:1:2:3:50000001:0\n"
                                  "3:1:1:1:2:2:2:1:1:1:1:2:2:8:0\n"));
    assert_string_equal(transcript.events[0],
                        "0 compute; 2 send 0 bytes=8 thread=1 #0; "
                        "2 recv 0 bytes=8 #0; 2 send thread=1; 3 compute thread=1; "
                        "9 compute; ");
}

static void other_applications_and_impossible_peers_are_counted(void **state) {
    (void)state;
    Transcript transcript = transcript_read(write_prv("1:1:1:1:1:0:9:1\n2:1:2:12:1:1:30000000:3\n"
                                                      "3:1:1:1:1:2:2:1:1:7:1:2:3:8:0\n"));
    assert_int_equal(transcript.rank_count, 2);
    assert_contains(transcript.findings, "further applications skipped: 1");
    assert_contains(transcript.findings, "impossible peer skipped: 1");
}

static void damage_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"1:1:1:1:1:0:9\n", ":2: a state is not"},
                                           {"1:1:1:1:1:9:3:1\n", ":2: a state ends before"},
                                           {"1:1:1:3:1:0:9:1\n", ":2: task 1.3 is not among the 2"},
                                           {"2:1:1:1:1:0:7:1.5\n", ":2: a field is not"},
                                           {"2:1:1:1:1:99999999999999999:7:1\n", "limit"},
                                           {"3:1:1:1:1:2:2\n", ":2: a message does not have"},
                                           {"hello\n", ":2: 'hello' is not a Paraver record"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(transcript_of(write_prv(cases[i][0])).error, cases[i][1]);
    assert_contains(transcript_read(write_prv("1:1:1:1:1:0:9:1\n3:1:1:1:1:2")).findings, "cut off");
    assert_contains(transcript_of(test_write("a.prv", "new format\n")).error,
                    "\"new format\" is not read");
    assert_contains(transcript_of(test_write("a.prv", "#Paraver (x):1:\n")).error,
                    ":1: the header");
    assert_contains(
        transcript_of(test_write("a.prv", "#Paraver ():1:0:1:99999999999(1:1)\n")).error, "limit");
}

static void a_leave_ends_the_call_that_it_names(void **state) {
    (void)state;
    const char *path =
        test_write("crossed.prv", "#Paraver (d):40:1(1):1:1(1:1)\n"
                                  "2:0:1:1:1:10:60000019:5\n2:0:1:1:1:20:50000001:2\n"
                                  "2:0:1:1:1:30:60000019:0\n2:0:1:1:1:40:50000001:0\n");
    assert_string_equal(
        transcript_read(path).regions[0],
        "10 enter function 5; 20 enter MPI_Recv; 30 leave function 5; 40 leave MPI_Recv; ");
}

static void a_receive_that_never_returns_lasts_to_the_end(void **state) {
    (void)state;
    const char *path = write_prv("1:1:1:1:1:0:9:1\n1:2:1:2:1:0:4:1\n2:2:1:2:1:4:50000001:2\n"
                                 "1:2:1:2:1:4:20:3\n");
    assert_int_equal(test_endless_wait(path, 1), 16000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leave_ends_the_call_that_it_names),
        cmocka_unit_test(unsorted_lines_are_delivered_in_order),
        cmocka_unit_test(a_physical_receive_before_the_logical_one_is_the_arrival),
        cmocka_unit_test(the_header_sets_the_unit),
        cmocka_unit_test(every_member_learns_the_root),
        cmocka_unit_test(the_root_of_a_gather_is_the_member_that_receives),
        cmocka_unit_test(a_member_that_sends_nothing_is_told_from_a_call_in_place),
        cmocka_unit_test(a_non_blocking_collective_has_its_members_and_bytes),
        cmocka_unit_test(one_sided_transfers_are_counted_with_their_bytes),
        cmocka_unit_test(a_wrong_communicator_stays_unknown),
        cmocka_unit_test(collectives_of_a_cut_trace_must_overlap),
        cmocka_unit_test(a_second_thread_counts_while_it_communicates),
        cmocka_unit_test(other_applications_and_impossible_peers_are_counted),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(a_receive_that_never_returns_lasts_to_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
