#include "support/support.h"

#include "merge/script.h"

#include <math.h>
#include <string.h>

#define HOUR (3600 * NANOS_PER_SECOND)
#define HEAD "time_us,node,event,peer,name,op,bytes\n"

/* Numbers the events in their `line`, and returns their true times by that number. */
static Nanos *remember_truth(Script *script) {
    Error error;
    Nanos *truth = memory_new(script->count, sizeof *truth, &error);
    assert_ok(truth, error);
    for (size_t i = 0; i < script->count; i++) {
        truth[i] = script->events[i].time;
        script->events[i].line = (uint32_t)i;
    }
    return truth;
}

static void assert_causal(const Merged *merged) {
    int64_t last[64];
    memset(last, -1, sizeof last);
    for (const Event *event = merged->events; event < merged->events + merged->info->event_count;
         event++) {
        assert_true(event->line > last[event->rank]);
        last[event->rank] = event->line;
    }
    for (MessageId id = 0; id < merged->info->message_count; id++) {
        assert_true(merged->messages[id].receive >= merged->messages[id].send);
        assert_true(merged->messages[id].arrive >= merged->messages[id].send);
    }
    assert_int_equal(merged->info->health.reversed_after, 0);
}

/* The share of events whose time, counted from node 0's first, is within `margin` of the truth. */
static double share_near_truth(const Merged *merged, const Nanos *truth, Nanos margin) {
    const Event *first = merged->events;
    while (first->rank != 0)
        first++;
    double near = 0;
    for (const Event *event = merged->events; event < merged->events + merged->info->event_count;
         event++)
        near +=
            llabs(event->time - first->time - truth[event->line] + truth[first->line]) <= margin;
    return near / (double)merged->info->event_count;
}

static void skew_all(Script *script, Rank ranks, Random *random) {
    for (Rank rank = 1; rank < ranks; rank++)
        script_skew(script, rank, (Nanos)random_below(random, 2 * HOUR) - HOUR,
                    160 * random_unit(random) - 80);
}

/* Checks the result against the truth, and frees all. */
static void expect(Script *script, Nanos *truth, Nanos margin, double share, const char *finding) {
    Merged merged = merged_script(script);
    assert_causal(&merged);
    assert_contains(merged_findings(&merged), finding);
    double near = share_near_truth(&merged, truth, margin);
    if (near < share)
        fail_msg("only %.3f of times are right:\n%s", near, merged_findings(&merged));
    merged_free(&merged);
    free(script->events);
    free(truth);
}

static void a_sound_trace_is_not_changed(void **state) {
    (void)state;
    Script script = {0};
    script_exchange(&script, 3, 50, &(Random){1});
    script_skew(&script, 3, 60000, 80);
    expect(&script, remember_truth(&script), 0, 1, "");
}

static void offsets_and_drifts_come_back_on_a_6_cube(void **state) {
    (void)state;
    Script script = {0};
    Random random = {2};
    script_exchange(&script, 6, 170, &random);
    Nanos *truth = remember_truth(&script);
    skew_all(&script, 64, &random);
    expect(&script, truth, 2000, 0.99, "Clocks disagreed and were repaired");
}

static void each_clock_is_reported(void **state) {
    (void)state;
    Script script = {0};
    script_exchange(&script, 2, 2000, &(Random){3});
    script_skew(&script, 1, -HOUR, -60);
    script_skew(&script, 2, 1700000000 * NANOS_PER_SECOND, 40);
    script_add(&script, 12345678, 4, EVENT_MARK, RANK_NONE);
    Merged merged = merged_script(&script);
    const ClockFit *clocks = merged.info->health.clocks;
    assert_true(llabs(clocks[1].offset + HOUR) < 1000 && fabs(clocks[1].drift + 60) < 1);
    assert_true(llabs(clocks[2].offset - 1700000000 * NANOS_PER_SECOND) < 1000);
    assert_true(clocks[0].offset == 0 && fabs(clocks[2].drift - 40) < 1);
    assert_in_range(clocks[3].uncertainty, 195000, 205000); /* two hops of 100 us */
    assert_true(clocks[4].offset == 0 && clocks[4].uncertainty == NANOS_NEVER);
    merged_free(&merged);
    free(script.events);
}

static void a_one_way_ring_is_enough(void **state) {
    (void)state;
    Script script = {0};
    Random random = {4};
    for (Nanos time = 0; time < 500000000; time += 1000000) {
        for (Rank rank = 0; rank < 8; rank++) {
            script_add(&script, time, rank, EVENT_SEND, (rank + 1) % 8);
            script_add(&script, time + 100000 + (Nanos)random_below(&random, 20000), rank,
                       EVENT_RECV, (rank + 7) % 8);
        }
    }
    Nanos *truth = remember_truth(&script);
    skew_all(&script, 8, &random);
    expect(&script, truth, 2000, 0.99, "uncertain by at most");
}

static void one_way_traffic_moves_clocks_as_little_as_will_do(void **state) {
    (void)state;
    Merged merged = merged_table(HEAD "500,1,send,0\n100,0,recv,1\n110,0,send,2\n50,2,recv,0\n"
                                      "120,0,send,3\n130,3,recv,0\n",
                                 false);
    const Nanos offsets[] = {0, 401000, -61000, 0};
    for (size_t rank = 0; rank < COUNT_OF(offsets); rank++)
        assert_int_equal(merged.info->health.clocks[rank].offset, offsets[rank]);
    assert_int_equal(merged.info->health.reversed_before, 2);
    assert_contains(merged_findings(&merged), "offset of 3 nodes (first node 1) cannot be known");
    merged_free(&merged);
}

static void clock_none_changes_nothing(void **state) {
    (void)state;
    Merged merged = merged_table(HEAD "500,1,send,0\n100,0,recv,1\n", true);
    assert_true(merged.messages[0].send == 400000 && merged.messages[0].receive == 0);
    assert_int_equal(merged.info->health.reversed_after, 1);
    assert_false(merged.info->flags & TRACE_CLOCKS_REPAIRED);
    merged_free(&merged);
}

/* Node 0 is inside the collective from 0 to 10 us, and node 1 from 1000 to 1010. */
static void collectives_bind_by_their_kind(void **state) {
    (void)state;
    const struct {
        const char *operation, *root;
        int bytes;
        Nanos offset;
    } cases[] = {{"barrier", "", 0, 1000000}, {"allreduce", "", 8, 1000000},
                 {"allreduce", "", 0, 0},     {"alltoallv", "", 8, 0},
                 {"bcast", "0", 8, 0},        {"bcast", "1", 8, 991000},
                 {"reduce", "0", 8, 991000},  {"reduce", "1", 8, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *call = test_format("state,%s,collective,%s,%d\n", cases[i].root,
                                       cases[i].operation, cases[i].bytes);
        Merged merged = merged_table(
            test_format(HEAD "0,0,%s10,0,state,,compute\n1000,1,%s1010,1,state,,compute\n", call,
                        call),
            false);
        const ClockFit *clocks = merged.info->health.clocks;
        assert_int_equal(clocks ? clocks[1].offset : 0, cases[i].offset);
        assert_int_equal(merged.info->collective_time, 20000);
        merged_free(&merged);
    }
}

#define BARRIER "state,,collective,barrier\n"
#define COMPUTE "state,,compute\n"

/* The offsets of nodes 1 to 3, in microseconds. */
static const char *offsets_of(const char *table) {
    Merged merged = merged_table(table, false);
    const ClockFit *clocks = merged.info->health.clocks;
    const char *text = clocks ? "" : "none";
    for (uint32_t rank = 1; clocks && rank < merged.info->rank_count; rank++)
        text = test_format("%s%s%g", text, rank > 1 ? " " : "", (double)clocks[rank].offset / 1000);
    merged_free(&merged);
    return text;
}

/* Node 2 enters 60 us after the others have left. Node 0 waited for 3 s, and node 1 for 20 ms. */
static void a_late_entry_moves_only_its_own_clock(void **state) {
    (void)state;
    assert_string_equal(offsets_of(HEAD "20000,0," BARRIER "3020000,0," COMPUTE "3000000,1," BARRIER
                                        "3020000,1," COMPUTE "3020060,2," BARRIER
                                        "3020100,2," COMPUTE),
                        "0 61");
}

/* Each of nodes 1 and 2 agrees with node 0, but 1 leaves 50 us before 2 enters. */
static void all_members_of_a_collective_are_satisfied_together(void **state) {
    (void)state;
    Merged merged = merged_table(HEAD "0,0," BARRIER "905000,0," COMPUTE "1000,1," BARRIER
                                      "900000,1," COMPUTE "900050,2," BARRIER "909000,2," COMPUTE,
                                 false);
    const ClockFit *clocks = merged.info->health.clocks;
    assert_true(clocks[1].offset == -50000 && clocks[2].offset == 0);
    assert_null(strstr(merged_findings(&merged), "single events"));
    merged_free(&merged);
}

static void ranks_of_one_host_share_a_clock_unless_that_is_ruled_out(void **state) {
    (void)state;
    const char *table = "# host 0: a\n# host 1: b\n# host 2: b\n" HEAD
                        "1000,0,send,1\n500,1,recv,0\n600,2,mark,,a\n";
    assert_string_equal(offsets_of(table), "-501 -501");
    /* By a message within the host. */
    assert_string_equal(offsets_of(test_format("%s700,2,send,1\n650,1,recv,2\n", table)), "-501 0");
    /* By their traffic with another host. */
    assert_string_equal(offsets_of(test_format("%s700,2,send,0\n1010,0,recv,2\n", table)),
                        "-501 0");
}

/* A megabyte takes 1 ms. The barrier leaves node 1's clock free by nearly a second. */
static void wide_bounds_do_not_make_links_look_slow(void **state) {
    (void)state;
    const char *path = test_write(
        "wide.csv", HEAD "0,1,state,0,wait\n100,0,send,1,,,1000000\n1100,1,recv,0\n2000,1," BARRIER
                         "900000,1," COMPUTE "900010,0," BARRIER "900020,0," COMPUTE);
    Outcome outcome = SEECUBE("info", path, "--json");
    assert_contains(outcome.err, "were repaired");
    const char *key = "\"bandwidth\":";
    assert_contains(outcome.out, key);
    assert_true(fabs(strtod(strstr(outcome.out, key) + strlen(key), NULL) / 1e9 - 1) < 0.02);
}

static void a_guessed_communicator_moves_no_clock(void **state) {
    (void)state;
    const char *table = HEAD "0,0," BARRIER "10,0," COMPUTE "1000,1," BARRIER "1010,1," COMPUTE;
    assert_string_equal(offsets_of(table), "1000");
    table = test_format("# communicators: guessed\n%s", table);
    assert_string_equal(offsets_of(table), "none");
    assert_string_equal(offsets_of(SEECUBE("dump", test_path("table.sct")).out), "none");
    assert_string_equal(offsets_of(test_format("%s2000,0,send,1\n1980,1,recv,0\n", table)), "-21");
}

/* On node 0 both threads are inside at once, so they cannot be on one communicator. */
static void concurrent_calls_with_one_id_move_no_clock(void **state) {
    (void)state;
    assert_string_equal(offsets_of("time_us,node,thread,event,peer,name,op\n"
                                   "0,0,1," BARRIER "10,0,2," BARRIER "30,0,2," COMPUTE
                                   "510,0,1," COMPUTE "20,1,1," BARRIER "30,1,1," COMPUTE
                                   "500,1,2," BARRIER "510,1,2," COMPUTE),
                        "none");
}

static void one_way_traffic_that_may_hide_an_offset_gets_a_warning(void **state) {
    (void)state;
    const char *sender = HEAD "0,0," COMPUTE "1000,0,send,1\n";
    const char *late = "800000,1," COMPUTE "802000,1,recv,0\n";
    const struct {
        const char *before, *receiver, *after;
        size_t warnings;
    } cases[] = {{"", late, "", 1},
                 {"# host 0: a\n# host 1: a\n", late, "", 0},
                 {"", late, "803000,1,send,0\n804000,0,recv,1\n", 0},
                 {"", "0,1," COMPUTE "802000,1,recv,0\n", "", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Merged merged = merged_table(
            test_format("%s%s%s%s", cases[i].before, sender, cases[i].receiver, cases[i].after),
            false);
        assert_int_equal(health_warning_count(&merged.info->health), cases[i].warnings);
        if (cases[i].warnings > 0)
            assert_contains(merged_findings(&merged), "cannot be known from this traffic");
        assert_false(merged.info->flags & TRACE_CLOCKS_REPAIRED);
        merged_free(&merged);
    }
}

static void a_jump_either_way_is_taken_out(void **state) {
    (void)state;
    for (int i = 0; i < 4; i++) {
        Script script = {.flags = TRACE_PROGRAM_ORDER};
        script_exchange(&script, i < 2 ? 3 : 1, 300, &(Random){5});
        Nanos *truth = remember_truth(&script);
        for (size_t at = script.count / 3; at < script.count; at++)
            if (script.events[at].rank == 1)
                script.events[at].time += i % 2 ? -HOUR : HOUR;
        script_skew(&script, 1, 5000000, 30);
        expect(&script, truth, i % 2 ? 150000 : 10000, 0.99, i % 2 ? "steps back" : "1 clock jump");
    }
}

static void a_stray_reading_moves_nothing_else(void **state) {
    (void)state;
    Merged merged =
        merged_table("# order: program\n" HEAD "0,0,mark,,a\n50,0,mark,,b\n-900,0,mark,,c\n"
                     "60,0,mark,,d\n900,0,mark,,e\n70,0,mark,,f\n80,0,mark,,g\n",
                     false);
    const Nanos times[] = {0, 50, 50, 60, 70, 70, 80};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        assert_true(merged.events[i].time == times[i] * 1000 && merged.events[i].name == i + 1);
    merged_free(&merged);
}

static void a_lost_send_costs_one_match(void **state) {
    (void)state;
    for (int skewed = 0; skewed < 2; skewed++) {
        Script script = {0};
        Random random = {6};
        script_exchange(&script, 3, 200, &random);
        Nanos *truth = remember_truth(&script);
        for (size_t i = 0; i < script.count; i++)
            script.events[i].tag = 0;
        Event *lost = &script.events[script.count / 2 + 1];
        *lost = (Event){.time = lost->time,
                        .rank = 1,
                        .peer = RANK_NONE,
                        .kind = EVENT_MARK,
                        .line = lost->line};
        if (skewed)
            skew_all(&script, 8, &random);
        Merged merged = merged_script(&script);
        assert_int_equal(merged.info->health.unmatched_sends, 0);
        assert_int_equal(merged.info->health.unmatched_receives, 1);
        merged_free(&merged);
        expect(&script, truth, skewed ? 3000 : 0, 0.99, "1 wrong match was undone");
    }
}

static void a_causal_cycle_is_broken_at_the_message_at_fault(void **state) {
    (void)state;
    Script script = {0};
    script_exchange(&script, 1, 100, &(Random){7});
    Nanos *truth = remember_truth(&script);
    script.events[4 * 10 + 3].tag = 90;
    script.events[4 * 90 + 3].tag = 1000;
    expect(&script, truth, 0, 1, "1 wrong match was undone");
}

/* Nonsense of every kind: whatever it is, the merge ends, in order and with nothing backwards. */
static void repair_never_reorders_a_node(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        Random random = {seed};
        Script script = {.flags = TRACE_PROGRAM_ORDER};
        uint64_t ranks = 1 + seed % 7, range = UINT64_C(10) << (seed % 10 == 9 ? 48 : seed % 20);
        for (uint64_t i = 0; i < 10 + seed; i++) {
            Nanos time = (Nanos)(random_below(&random, range) + i * (seed % 2 ? 0 : range / 2000));
            Rank rank = i == 0 ? 0 : (Rank)random_below(&random, ranks);
            script_add(&script, time, rank, random_below(&random, 3) & 3,
                       (Rank)random_below(&random, ranks));
            if (seed % 3 == 0 && random_below(&random, 4) == 0) {
                Event *call = script_add(&script, time, rank, EVENT_STATE, RANK_NONE);
                call->activity = ACTIVITY_COLLECTIVE;
                call->name = SCRIPT_BARRIER;
            }
        }
        expect(&script, remember_truth(&script), 0, 0, "");
    }
}

/* No line fits clocks that wander, so the logical clock has work to do. */
static void wandering_clocks_are_left_to_the_logical_clock(void **state) {
    (void)state;
    Script script = {0};
    script_exchange(&script, 3, 2000, &(Random){8});
    Nanos *truth = remember_truth(&script);
    for (Event *event = script.events; event < script.events + script.count; event++)
        event->time += (Nanos)(150000 * sin((double)event->time / 1e8 + event->rank));
    /* Delays add up, as they wear off more slowly than these clocks wander. The run takes 1.1 s. */
    expect(&script, truth, 1000000, 1, "single events were then moved");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_trace_is_not_changed),
        cmocka_unit_test(offsets_and_drifts_come_back_on_a_6_cube),
        cmocka_unit_test(each_clock_is_reported),
        cmocka_unit_test(a_one_way_ring_is_enough),
        cmocka_unit_test(one_way_traffic_moves_clocks_as_little_as_will_do),
        cmocka_unit_test(clock_none_changes_nothing),
        cmocka_unit_test(collectives_bind_by_their_kind),
        cmocka_unit_test(a_late_entry_moves_only_its_own_clock),
        cmocka_unit_test(all_members_of_a_collective_are_satisfied_together),
        cmocka_unit_test(ranks_of_one_host_share_a_clock_unless_that_is_ruled_out),
        cmocka_unit_test(wide_bounds_do_not_make_links_look_slow),
        cmocka_unit_test(a_guessed_communicator_moves_no_clock),
        cmocka_unit_test(concurrent_calls_with_one_id_move_no_clock),
        cmocka_unit_test(one_way_traffic_that_may_hide_an_offset_gets_a_warning),
        cmocka_unit_test(a_jump_either_way_is_taken_out),
        cmocka_unit_test(a_stray_reading_moves_nothing_else),
        cmocka_unit_test(a_lost_send_costs_one_match),
        cmocka_unit_test(a_causal_cycle_is_broken_at_the_message_at_fault),
        cmocka_unit_test(repair_never_reorders_a_node),
        cmocka_unit_test(wandering_clocks_are_left_to_the_logical_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
