/* SimGrid's links against the messages that a program really received, and against files that are
 * written by hand. */
#include "formats/transcript.h"

#include "formats/paje_layouts.h"

#include <string.h>

static bool has_simgrid;

static int build_program(void **state) {
    (void)state;
    has_simgrid = RUN("env", "smpirun", "-version").status == 0;
    test_write("platform.xml",
               "<?xml version='1.0'?><!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>\n"
               "<platform version='4.1'><cluster id='c' prefix='n' suffix='' radical='0-7' "
               "speed='1Gf' bw='1GBps' lat='2us'/></platform>\n");
    test_write("hosts", RUN("seq", "-f", "n%.0f", "0", "7").out);
    const char *source = "tests/formats/programs/known_messages.c";
    return has_simgrid && RUN("smpicc", "-O1", source, "-o", test_path("program")).status != 0;
}

/* Returns the messages, as the program printed them. */
static const char *simulate(const char *way, bool internals, bool split) {
    if (!has_simgrid)
        skip();
    Outcome run = RUN("env", "-C", test_path("."), "smpirun", "-np", "8", "-platform",
                      "platform.xml", "-hostfile", "hosts", "-trace", "-trace-file", "run.trace",
                      "--cfg=tracing/smpi/display-sizes:yes", "--cfg=tracing/precision:9",
                      "--cfg=smpi/simulate-computation:no", "--cfg=smpi/wtime:0",
                      test_format("--cfg=tracing/smpi/internals:%s", internals ? "yes" : "no"),
                      "./program", way, split ? "split" : NULL);
    assert_int_equal(run.status, 0);
    return run.out;
}

enum { MOST_MESSAGES = 256 };

typedef struct {
    long source, destination, tag, bytes;
    double receive; /* 0 if there is none */
} Row;

/* The time is the last field. Messages inside MPI's own calls have negative tags. */
static size_t read_rows(const char *text, Row *rows) {
    size_t count = 0;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        char *at = (char *)test_format(",%.*s", (int)(end - text), text);
        Row row = {.receive = strtod(strrchr(at, ',') + 1, NULL)};
        row.source = strtol(at + 1, &at, 10);
        row.destination = strtol(at + 1, &at, 10);
        row.tag = strtol(at + 1, &at, 10);
        row.bytes = strtol(at + 1, &at, 10);
        assert_true(count < MOST_MESSAGES);
        if (row.bytes > 0 && row.tag >= 0)
            rows[count++] = row;
    }
    return count;
}

typedef struct {
    size_t missing, invented, unreceived, early, late;
    const char *warnings;
} Score;

static Score score(const char *path, const char *truth) {
    Outcome outcome = SEECUBE("messages", path);
    assert_int_equal(outcome.status, 0);
    Row got[MOST_MESSAGES], wanted[MOST_MESSAGES];
    size_t got_count = read_rows(outcome.out, got), wanted_count = read_rows(truth, wanted);
    assert_true(wanted_count > 0);
    Score result = {.invented = got_count, .warnings = outcome.err};
    for (const Row *want = wanted; want < wanted + wanted_count; want++) {
        const Row *row = got;
        while (row < got + got_count && memcmp(row, want, offsetof(Row, receive)) != 0)
            row++;
        if (row == got + got_count) {
            result.missing++;
            continue;
        }
        result.invented--;
        result.unreceived += row->receive == 0;
        result.early += row->receive != 0 && row->receive < want->receive - 2e-9;
        result.late += row->receive > want->receive + 2e-9;
    }
    return result;
}

static Score score_way(const char *way, bool internals, bool split) {
    return score(test_path("run.trace"), simulate(way, internals, split));
}

static void assert_all_there(Score result) {
    assert_string_equal(result.warnings, "");
    assert_int_equal(result.missing, 0);
    assert_int_equal(result.invented, 0);
    assert_int_equal(result.unreceived, 0);
}

/* With internals, a receive is where its message came, which may be before the call returns. */
static void assert_true_with_internals(const char *way, bool split) {
    Score result = score_way(way, true, split);
    assert_all_there(result);
    assert_int_equal(result.late, 0);
}

static void the_messages_and_their_times_are_true(void **state) {
    Score result = score_way(*state, false, false);
    assert_all_there(result);
    assert_int_equal(result.early + result.late, 0);
    assert_true_with_internals(*state, false);
}

static void a_split_communicator_gives_world_ranks(void **state) {
    (void)state;
    assert_all_there(score_way("sendrecv", false, true));
    assert_all_there(score_way("any_source", false, true));
    Score ring = score_way("persistent_ring", false, true);
    assert_int_equal(ring.missing + ring.invented + ring.unreceived + ring.early + ring.late, 0);
    assert_contains(score_way("persistent", false, true).warnings, "may have swapped sizes");
    assert_contains(score_way("persistent_tested", false, true).warnings,
                    "destination is not known: 72. SimGrid's MPI_Start");
    assert_true_with_internals("persistent", true);
}

static void a_tested_receive_is_never_placed_too_early(void **state) {
    (void)state;
    Score result = score_way("tested_by_a_server", false, false);
    assert_all_there(result);
    assert_int_equal(result.early, 0);
    assert_contains(SEECUBE("info", test_path("run.trace")).out, "with an inferred time: 9");
}

static void what_simgrid_leaves_out_is_named_and_shifts_no_pair(void **state) {
    (void)state;
    Score line = score_way("sendrecv_in_a_line", false, false);
    assert_int_equal(line.missing, 3);
    assert_int_equal(line.unreceived, 3);
    assert_int_equal(line.invented + line.early + line.late, 0);
    assert_contains(line.warnings, "no recorded send: 3");
    assert_contains(line.warnings, "no recorded receive: 3");
    assert_true_with_internals("sendrecv_in_a_line", false);

    static const char *const ways[] = {"waitsome", "persistent_waitsome"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        Score some = score_way(ways[i], false, false);
        assert_int_equal(some.missing + some.invented, 0);
        assert_contains(some.warnings, "72. SimGrid records none that MPI_Waitsome completes");
        assert_true_with_internals(ways[i], false);
    }
}

static void a_file_without_its_version_reads_the_same(void **state) {
    (void)state;
    const char *truth = simulate("sendrecv", false, false);
    const char *text = test_read(test_path("run.trace"), NULL);
    assert_all_there(score(test_write("bare.trace", strchr(text, '\n') + 1), truth));
}

static const char *write_by_hand(const char *version, const char *records) {
    return test_write("hand.trace",
                      test_format("#This file was generated using SimGrid-%s\n%s0 P 0 MPI\n"
                                  "2 S P MPI_STATE\n4 L 0 P P MPI_LINK\n6 0 a P 0 rank-0\n"
                                  "6 0 b P 0 rank-1\n6 0 c P 0 rank-2\n%s",
                                  version, layouts, records));
}

static void sendrecv_names_actors_in_old_versions_and_ranks_in_new(void **state) {
    (void)state;
    const char *records = "12 1e-6 S c PMPI_Sendrecv\n15 1e-6 L 0 PTP c 3_2_0_1 8\n";
    assert_contains(transcript_read(write_by_hand("3.25.0", records)).events[2], "send 1 bytes=8");
    assert_contains(transcript_read(write_by_hand("3.32.0", records)).events[2], "send 2 bytes=8");
}

static void a_rank_that_is_stuck_receives_nothing_by_inference(void **state) {
    (void)state;
    Transcript transcript = transcript_read(
        write_by_hand("3.32.0", "12 1e-6 S a PMPI_Irecv\n13 1e-6 S a\n15 1e-6 L 0 PTP b 2_1_9_1 8\n"
                                "12 2e-6 S a PMPI_Test\n13 3e-6 S a\n"));
    assert_string_equal(transcript.events[0], "0 compute; 2 wait; 3 compute; ");
    assert_string_equal(transcript.findings, "");
}

static void a_waitany_with_no_request_returns_at_once(void **state) {
    (void)state;
    Transcript transcript = transcript_read(write_by_hand(
        "3.32.0", "12 1e-6 S a PMPI_Waitany\n12 5e-6 S a PMPI_Finalize\n13 5e-6 S a\n"));
    assert_contains(transcript.regions[0], "1 enter PMPI_Waitany; 1 leave PMPI_Waitany; 5 enter");
    assert_null(strstr(transcript.events[0], "wait"));
}

static void null_peers_are_no_messages_and_puts_have_no_end(void **state) {
    (void)state;
    Transcript transcript =
        transcript_read(write_by_hand("3.32.0", "15 1e-6 L 0 PTP a 1_-1_0_1 8\n"
                                                "16 1e-6 L 0 PTP a -666_1_0_2\n"
                                                "15 2e-6 L 0 PTP a 1_2_-6666_3 8\n"));
    assert_string_equal(transcript.events[0], "0 compute; 2 send 1 tag=-6666 bytes=8; ");
    assert_contains(transcript.findings, "(MPI_PROC_NULL) skipped: 2");
    assert_contains(transcript.findings, "Puts with no recorded end: 1");
}

static void the_waitall_of_a_replay_has_lost_its_tags(void **state) {
    (void)state;
    Transcript transcript = transcript_read(write_by_hand("3.32.0", "5 9 S smpi_replay_run_init\n"
                                                                    "15 1e-6 L 0 PTP a 1_2_5_1 8\n"
                                                                    "16 2e-6 L 0 PTP b 1_2_0_2\n"));
    assert_string_equal(transcript.events[1], "0 compute; 2 recv 0 tag=5 bytes=8; ");
}

#define WAY(name)                                                                                  \
    { name, the_messages_and_their_times_are_true, NULL, NULL, (void *)(name) }

int main(void) {
    const struct CMUnitTest tests[] = {
        WAY("nonblocking"),
        WAY("one_partner_thrice"),
        WAY("any_tag"),
        WAY("any_source"),
        WAY("any_source_posted"),
        WAY("wildcard_behind_post"),
        WAY("sendrecv"),
        WAY("sendrecv_with_plain_calls"),
        WAY("persistent"),
        WAY("persistent_tested"),
        WAY("tested"),
        WAY("tested_or_awaited"),
        cmocka_unit_test(a_split_communicator_gives_world_ranks),
        cmocka_unit_test(a_tested_receive_is_never_placed_too_early),
        cmocka_unit_test(what_simgrid_leaves_out_is_named_and_shifts_no_pair),
        cmocka_unit_test(a_file_without_its_version_reads_the_same),
        cmocka_unit_test(sendrecv_names_actors_in_old_versions_and_ranks_in_new),
        cmocka_unit_test(a_rank_that_is_stuck_receives_nothing_by_inference),
        cmocka_unit_test(a_waitany_with_no_request_returns_at_once),
        cmocka_unit_test(null_peers_are_no_messages_and_puts_have_no_end),
        cmocka_unit_test(the_waitall_of_a_replay_has_lost_its_tags),
    };
    return cmocka_run_group_tests(tests, build_program, NULL);
}
