/* A merge by any number of processes gives the bytes that one gives. Here they are threads. */
#include "support/support.h"

#include "base/memory.h"
#include "merge/faulty_run.h"
#include "merge/group_merge.h"
#include "trace/sct/layout.h"

static const char *write_run(uint64_t seed, unsigned steps) {
    const char *folder = test_path(test_format("run%u-%u/", (unsigned)seed, steps));
    faulty_run_write(folder, seed, steps);
    return folder;
}

static void faults_are_repaired_alike_by_any_number_of_processes(void **state) {
    (void)state;
    const char *all = "";
    for (uint32_t seed = 1; seed <= 42; seed++)
        all = test_format("%s%s", all,
                          group_merge_check((GroupMerge){write_run(seed, 60)}, 2 + seed % 7));
    static const char *const expected[] = {"collectives ended too early",
                                           "single events were then moved",
                                           "taken out",
                                           "undone",
                                           "causal cycle",
                                           "in size between",
                                           "cancelled",
                                           "early, while others",
                                           "no send"};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_contains(all, expected[i]);
}

static void a_long_run_takes_several_rounds(void **state) {
    (void)state;
    group_merge_check((GroupMerge){write_run(7, 9000)}, 2);
}

static void the_examples_are_read_alike(void **state) {
    (void)state;
    group_merge_check((GroupMerge){"traces/recorded-fft-4"}, 5);
    group_merge_check((GroupMerge){"traces/bad-clocks-4.csv.gz"}, 3);
    group_merge_check((GroupMerge){"traces/described/monitor", "traces/described/monitor.desc"}, 4);
}

static void times_of_day_follow_the_first_file(void **state) {
    (void)state;
    test_write("night/node0.csv", "time,event,peer\n23:59:59.5,send,1\n");
    test_write("night/node1.csv", "time,event,peer\n00:00:00.5,recv,0\n");
    assert_contains(group_merge_check((GroupMerge){test_path("night")}, 2),
                    "other side of midnight");
}

static void the_first_file_is_believed_where_they_disagree(void **state) {
    (void)state;
    test_write("two/a0.csv",
               "# machine: ipsc860\n# comm 1: 0 1\n# host 1: x\ntime,event\n1,mark\n");
    test_write("two/a1.csv", "# machine: ncube2\n# comm 1: 1 0\n# host 1: y\ntime,event\n1,mark\n");
    const char *findings = group_merge_check((GroupMerge){test_path("two")}, 2);
    assert_contains(findings, "disagree about the machine");
    assert_contains(findings, "disagree about the members");
}

static void check_same_error(const char *folder, const char *part) {
    Error alone, together;
    assert_null(group_merge_run(1, (GroupMerge){test_path(folder)}, &alone).bytes);
    assert_null(group_merge_run(3, (GroupMerge){test_path(folder)}, &together).bytes);
    assert_string_equal(together.text, alone.text);
    assert_contains(together.text, part);
}

static void all_processes_fail_with_the_first_error(void **state) {
    (void)state;
    test_write("bad/node0.csv", "time,event,peer\n1,send,1\n");
    test_write("bad/node1.csv", "time,event,peer\n1,semd,1\n");
    test_write("bad/node2.csv", "time,event,peer\nx,send,1\n");
    check_same_error("bad", "node1.csv:2:");

    /* The names get different numbers in the two processes. */
    test_write("twice/a.csv", "time,node,event,name\n0,1,mark,first\n1,0,enter,f\n2,0,leave,f\n");
    test_write("twice/b.csv", "time,node,event,name\n1,0,enter,f\n2,0,leave,f\n3,2,mark,last\n");
    check_same_error("twice", "would count twice");
}

/* Such a file cannot be opened, as its ids do not start at 0, so its one block is decoded here. */
static void message_ids_pass_32_bits(void **state) {
    (void)state;
    const MessageId first = (UINT64_C(1) << 40) - 2;
    test_write("high/node0.csv", "time_ns,event,peer\n0,send,1\n2,send,1\n5,recv,1\n");
    test_write("high/node1.csv", "time_ns,event,peer\n1,send,0\n3,recv,0\n4,recv,0\n");
    Error error;
    TraceInfo info;
    assert_ok(trace_info_init(&info, &error), error);
    info.rank_count = 2;
    info.message_count = first + 3;
    for (uint32_t processes = 1; processes <= 2; processes++) {
        const uint8_t *file =
            group_merge_run(processes, (GroupMerge){test_path("high"), NULL, first}, &error).bytes;
        assert_ok(file, error);
        const uint8_t *content = file + SCT_HEADER_SIZE + SCT_BLOCK_HEADER_SIZE;
        VarintReader block = {content, content + sct_load(file + SCT_HEADER_SIZE + 8)};
        SctEntry entry = {.sends_before = first, .to = 5, .count = 6, .sends = 3};
        Event events[6];
        assert_true(sct_decode_events(block, &entry, &info, events));
        static const unsigned offsets[] = {0, 1, 2, 0, 2, 1};
        for (size_t i = 0; i < COUNT_OF(events); i++)
            assert_true(events[i].id == first + offsets[i]);
    }
    trace_info_free(&info);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_repaired_alike_by_any_number_of_processes),
        cmocka_unit_test(a_long_run_takes_several_rounds),
        cmocka_unit_test(the_examples_are_read_alike),
        cmocka_unit_test(times_of_day_follow_the_first_file),
        cmocka_unit_test(the_first_file_is_believed_where_they_disagree),
        cmocka_unit_test(all_processes_fail_with_the_first_error),
        cmocka_unit_test(message_ids_pass_32_bits),
    };
    setenv("SEECUBE_THREADS", "1", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
