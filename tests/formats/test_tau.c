#include "formats/transcript.h"

#include "support/blocked.h"

enum { INIT = 60000, SEND = 60007, RECEIVE = 60008, MAIN = 1, RECV, ALLTOALL, SIZE };

typedef struct {
    uint64_t id, node, thread;
    int64_t parameter;
    uint64_t time;
} Record;

typedef struct {
    size_t size;
    bool big_endian;
    size_t cut; /* bytes left off the end */
} Form;

static const Form usual = {24};

static const char definitions[] =
    "9 dynamic_trace_events\r\n# FunctionId Group Tag \"Name Type\" Parameters\r\n"
    "1 TAU_DEFAULT 0 \"run(\"x\") [{/src/a b.c} {12,1}-{40,1}] \" EntryExit\r\n"
    "2 MPI 0 \"MPI_Recv()  \" EntryExit\r\n3 MPI 0 \"MPI_Alltoall()  \" EntryExit\r\n"
    "4 TAUEVENT 0 \"Message size for all-to-all\" TriggerValue\r\n"
    "60007 TAU_MESSAGE -7 \"MESSAGE_SEND\" par\r\n60008 TAU_MESSAGE -8 \"MESSAGE_RECV\" par\r\n";

static void put(unsigned char *at, size_t size, uint64_t value, Form form) {
    for (size_t i = 0; i < size; i++)
        at[form.big_endian ? size - 1 - i : i] = (unsigned char)(value >> 8 * i);
}

/* The records end with one whose id is 0. */
static const char *write_records(const char *name, Form form, const Record *records) {
    unsigned char bytes[1024] = {0}, *at = bytes;
    size_t id_size = form.size == 24 ? 4 : 8;
    for (; records->id != 0; records++, at += form.size) {
        put(at, id_size, records->id, form);
        put(at + id_size, 2, records->node, form);
        put(at + id_size + 2, 2, records->thread, form);
        put(at + form.size - 16, 8, (uint64_t)records->parameter, form);
        put(at + form.size - 8, 8, records->time, form);
    }
    return test_write_bytes(name, bytes, (size_t)(at - bytes) - form.cut);
}

#define WRITE(name, form, ...) write_records(name, form, (const Record[]){__VA_ARGS__, {0}})

/* Tag 2, 5 bytes. */
#define MESSAGE(peer) ((peer) << 24 | 0x020005)

static void all_four_forms_read_alike(void **state) {
    (void)state;
    static const Form forms[] = {{24, false}, {24, true}, {32, false}, {32, true}};
    test_write("forms/events.3.edf", definitions);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        WRITE("forms/tautrace.3.0.0.trc", forms[i], {INIT, 3, 0, 3, 10}, {MAIN, 3, 0, 1, 10},
              {RECV, 3, 0, 1, 11}, {RECEIVE, 3, 0, MESSAGE(1), 12}, {RECV, 3, 0, -1, 13},
              {SEND, 3, 0, 0x0112fc0302345678, 14}, {MAIN, 3, 0, -1, 15});
        Transcript transcript = transcript_read(test_path("forms"));
        assert_string_equal(transcript.events[3],
                            test_format("11 wait 1; 12 recv 1 tag=2 bytes=5; "
                                        "13 compute; 14 send %d tag=%d bytes=%d; ",
                                        0x0102, 0x1234, 0x035678));
        assert_string_equal(transcript.regions[3],
                            "10 enter run(\"x\") at /src/a b.c:12; 11 enter MPI_Recv; "
                            "13 leave MPI_Recv; 15 leave run(\"x\"); ");
        assert_int_equal(transcript.flags, TRACE_BUFFER_SIZES | TRACE_GUESSED_COMMS);
        assert_string_equal(transcript.findings, "");
    }
}

static void a_merged_file_has_ids_of_its_own_and_replaces_the_others(void **state) {
    (void)state;
    test_write("merged/tau.edf",
               "3\n30 TRACER 0 EV_INIT none\n31 M -7 SEND par\n32 M -8 RECV par\n");
    WRITE("merged/tau.trc", usual, {30, 0, 0, 3, 10}, {30, 1, 0, 3, 10}, {30, 2, 0, 3, 10},
          {31, 1, 0, MESSAGE(0), 11}, {32, 0, 0, MESSAGE(1), 12});
    const char *part = WRITE("merged/tautrace.1.0.0.trc", usual, {INIT, 1, 0, 3, 10},
                             {SEND, 1, 0, MESSAGE(0), 11});
    Transcript transcript = transcript_read(test_path("merged"));
    assert_int_equal(transcript.rank_count, 3);
    assert_string_equal(transcript.events[0], "12 recv 1 tag=2 bytes=5; ");
    assert_string_equal(transcript.events[1], "11 send 0 tag=2 bytes=5; ");

    transcript = transcript_read(part);
    assert_string_equal(transcript.events[1], "11 send 0 tag=2 bytes=5; ");
    assert_contains(transcript.findings, "no .edf file");
}

static void the_files_of_threads_fold_into_their_node(void **state) {
    (void)state;
    test_write("threads/events.0.edf", definitions);
    WRITE("threads/tautrace.0.0.0.trc", usual, {INIT, 0, 0, 3, 10}, {RECV, 0, 0, 1, 12},
          {RECV, 0, 0, -1, 15});
    WRITE("threads/tautrace.0.0.2.trc", usual, {INIT, 0, 2, 3, 10}, {RECV, 0, 2, 1, 11},
          {RECEIVE, 0, 2, MESSAGE(1), 13}, {RECV, 0, 2, -1, 14});
    assert_string_equal(transcript_read(test_path("threads")).events[0],
                        "11 wait 1 thread=2; 13 recv 1 tag=2 bytes=5 thread=2; 15 compute; ");
}

static void collectives_span_all_ranks_unless_the_program_splits_them(void **state) {
    (void)state;
    test_write("all/events.0.edf", definitions);
    test_write("all/events.1.edf", definitions);
    const char *path = WRITE("all/tautrace.0.0.0.trc", usual, {INIT, 0, 0, 3, 10},
                             {ALLTOALL, 0, 0, 1, 11}, {SIZE, 0, 0, 0, 12}, {SIZE, 0, 0, 8, 12},
                             {SIZE, 0, 0, 0, 12}, {ALLTOALL, 0, 0, -1, 13});
    assert_string_equal(transcript_read(path).events[0],
                        "11 collective alltoall bytes=16; 13 compute; ");
    test_write("all/events.0.edf",
               test_format("%s7 MPI 0 \"MPI_Comm_split()\" EntryExit\n", definitions));
    assert_string_equal(transcript_read(path).events[0],
                        "11 collective alltoall bytes=8 comm=-1; 13 compute; ");
}

/* What each of four ranks sends and receives in the model of one call, whose size is recorded by
 * `only_rank`, or by all if that is negative. */
static const char *modelled_bytes(const char *call, int64_t size, int only_rank) {
    for (uint64_t rank = 0; rank < 4; rank++) {
        test_write(test_format("%s/events.%d.edf", call, (int)rank),
                   test_format("%s7 MPI 0 \"MPI_%s()\" EntryExit\n", definitions, call));
        int64_t own = only_rank < 0 || only_rank == (int)rank ? size : 0;
        WRITE(test_format("%s/tautrace.%d.0.0.trc", call, (int)rank), usual, {INIT, rank, 0, 3, 10},
              {7, rank, 0, 1, 11}, {SIZE, rank, 0, own, 19}, {7, rank, 0, -1, 20});
    }
    return SEECUBE("state", test_path(call), "--collectives", "model", "--at", "end", "--param",
                   "node.sent_bytes,node.received_bytes")
        .out;
}

static void every_collective_is_modelled_with_its_true_blocks(void **state) {
    (void)state;
    const char *to_all = "0,30,30\n1,30,30\n2,30,30\n3,30,30\n";
    assert_contains(modelled_bytes("Alltoall", 10, -1), to_all);
    assert_contains(modelled_bytes("Alltoallv", 80, -1), to_all);
    assert_contains(modelled_bytes("Allgather", 10, -1), to_all);
    assert_contains(modelled_bytes("Allgatherv", 40, -1), to_all);
    assert_contains(modelled_bytes("Reduce_scatter", 10, -1), to_all);
    /* The plain forms pass along a binomial tree, and the v forms go straight. */
    assert_contains(modelled_bytes("Gather", 10, 2), "0,20,10\n1,10,0\n2,0,30\n3,10,0\n");
    assert_contains(modelled_bytes("Gatherv", 40, 2), "0,10,0\n1,10,0\n2,0,30\n3,10,0\n");
    assert_contains(modelled_bytes("Scatter", 10, 2), "0,10,20\n1,0,10\n2,30,0\n3,0,10\n");
    assert_contains(modelled_bytes("Scatterv", 40, 2), "0,0,10\n1,0,10\n2,30,0\n3,0,10\n");
}

static void damage_is_counted_or_named(void **state) {
    (void)state;
    test_write("bad/events.0.edf", definitions);
    const char *path = WRITE("bad/tautrace.0.0.0.trc", ((Form){24, false, 5}), {INIT, 0, 0, 3, 10},
                             {SEND, 0, 0, MESSAGE(1), 11}, {77, 0, 0, 1, 12},
                             {SEND, 0, 0, (int64_t)0xff000000fe000000, 12}, {MAIN, 0, 0, 1, 13});
    Transcript transcript = transcript_read(path);
    assert_string_equal(transcript.events[0], "11 send 1 tag=2 bytes=5; ");
    assert_contains(transcript.findings, "cut off");
    assert_contains(transcript.findings, "does not define skipped: 1");
    assert_contains(transcript.findings, "impossible peer skipped: 1");

    WRITE("bad/tautrace.0.0.0.trc", usual, {INIT, 0, 0, 3, 10}, {MAIN, 0, 0, 1, UINT64_MAX});
    assert_contains(transcript_of(path).error, "record 1 of tautrace.0.0.0.trc has a time past");
    test_write("bad/events.0.edf", "1 dynamic_trace_events\n1 MPI 0 \"open\n");
    assert_contains(transcript_of(path).error, "events.0.edf:2: an event's definition lacks");
}

static void a_leave_ends_the_call_that_it_names(void **state) {
    (void)state;
    test_write("crossed/events.0.edf", definitions);
    WRITE("crossed/tautrace.0.0.0.trc", usual, {INIT, 0, 0, 3, 10}, {ALLTOALL, 0, 0, 1, 10},
          {RECV, 0, 0, 1, 20}, {ALLTOALL, 0, 0, -1, 30}, {RECV, 0, 0, -1, 40});
    assert_string_equal(
        transcript_read(test_path("crossed")).regions[0],
        "10 enter MPI_Alltoall; 20 enter MPI_Recv; 30 leave MPI_Alltoall; 40 leave MPI_Recv; ");
}

static void a_receive_that_never_returns_lasts_to_the_end(void **state) {
    (void)state;
    test_write("stuck/events.0.edf", definitions);
    WRITE("stuck/tautrace.0.0.0.trc", usual, {INIT, 0, 0, 3, 10}, {MAIN, 0, 0, 1, 10},
          {RECV, 0, 0, 1, 12});
    assert_int_equal(test_endless_wait(test_path("stuck"), 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leave_ends_the_call_that_it_names),
        cmocka_unit_test(all_four_forms_read_alike),
        cmocka_unit_test(a_merged_file_has_ids_of_its_own_and_replaces_the_others),
        cmocka_unit_test(the_files_of_threads_fold_into_their_node),
        cmocka_unit_test(collectives_span_all_ranks_unless_the_program_splits_them),
        cmocka_unit_test(every_collective_is_modelled_with_its_true_blocks),
        cmocka_unit_test(damage_is_counted_or_named),
        cmocka_unit_test(a_receive_that_never_returns_lasts_to_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
