/* The sheets of the window's answers, against the sample worked by hand. */
#include "support/support.h"

#include "report/answer.h"
#include "support/traces.h"
#include "ui/sample.h"

#include <string.h>

#define MS INT64_C(1000000)

/* It closes the replay first, as a sheet must outlive it. */
static Sheet answer(Replay *replay, Question question) {
    AnalysisCache cache = {0};
    Sheet sheet = {0};
    Error error;
    assert_ok(
        analysis_cache_make(replay->indexed->index, question_needs(question), NULL, &cache, &error),
        error);
    answer_fill(&cache, question, &sheet);
    replay_close(replay);
    analysis_cache_free(&cache);
    return sheet;
}

static const SheetRow *row_with(const Sheet *sheet, const char *start) {
    for (size_t i = 0; i < sheet->count; i++)
        if (strncmp(sheet->rows[i].text, start, strlen(start)) == 0)
            return &sheet->rows[i];
    fail_msg("no row starts with '%s'", start);
    return &sheet->spare;
}

static void channels_rank_by_the_figure_asked_for(void **state) {
    (void)state;
    Sheet sheet = answer(test_replay_path(sample_trace(), NULL), (Question){ANSWER_CHANNELS});
    const SheetRow *hottest = row_with(&sheet, "0 → 1\t6 ms\t5 KiB\t2\t4 ms\t2");
    assert_int_equal(hottest->target.kind, TARGET_CHANNEL);
    assert_int_equal(hottest->time, 2 * MS);
    assert_ptr_equal(row_with(&sheet, "1 → 3\t3 ms\t4 KiB"), hottest + 1);
    assert_true(hottest[0].bar == 1 && hottest[1].bar == 0.5);
    sheet_free(&sheet);

    sheet = answer(test_replay_path(sample_trace(), NULL), (Question){ANSWER_CHANNELS, BY_BYTES});
    assert_true(row_with(&sheet, "1 → 3")->bar == 0.8);
    sheet_free(&sheet);
}

static void a_moment_lists_its_messages(void **state) {
    (void)state;
    Sheet sheet = answer(test_replay_path(sample_trace(), NULL), (Question){ANSWER_MOMENTS});
    assert_string_equal(row_with(&sheet, "At ")->text, "At 2 ms on channel 0 → 1");
    const SheetRow *message = row_with(&sheet, "0 → 3\tLöser 🚀\t7\t4 KiB\t1 ms\t3 ms");
    assert_int_equal(message->target.kind, TARGET_MESSAGE);
    assert_int_equal(message->target.flight.message.destination, 3);
    assert_int_equal(message->time, 2 * MS);
    sheet_free(&sheet);
}

static void a_deadlock_shows_who_waits_for_whom(void **state) {
    (void)state;
    const char *table = "time,node,event,peer,name\n0,0,state,1,wait\n0,1,state,0,wait\n"
                        "1,2,mark,,done\n";
    Sheet sheet = answer(test_replay(table, NULL), (Question){ANSWER_BLOCKED});
    assert_int_equal(sheet.rows[0].style, ROW_ALARM);
    assert_int_equal(row_with(&sheet, "0\t–\t1\tis blocked")->target.node, 0);
    assert_int_equal(row_with(&sheet, "1\t–\t0\tis blocked")->target.node, 1);
    sheet_free(&sheet);
}

static void a_tab_in_a_name_stays_in_its_cell(void **state) {
    (void)state;
    const char *table = "time,node,event,name\n0,0,enter,\"a\tb %s\"\n1,0,leave,\"a\tb %s\"\n";
    Sheet sheet = answer(test_replay(table, NULL), (Question){ANSWER_PROFILE});
    assert_string_equal(row_with(&sheet, "a b")->text, "a b %s\t1\t1 s\t1 s\t100%");
    sheet_free(&sheet);
}

static void every_answer_says_something_of_a_trace_with_nothing_in_it(void **state) {
    (void)state;
    for (AnswerId id = 0; id < ANSWER_COUNT; id++) {
        Sheet sheet = answer(test_replay("time,node,event\n0,0,mark\n", NULL), (Question){id});
        assert_true(sheet.count > 0);
        sheet_free(&sheet);
    }
}

static void new_findings_keep_a_path_that_is_being_drawn(void **state) {
    (void)state;
    Replay *replay = test_replay_path(sample_trace(), NULL);
    const Index *index = replay->indexed->index;
    AnalysisCache kept = {0}, made = {0};
    Error error;
    assert_ok(analysis_cache_make(index, ANALYSIS_WAITS, NULL, &kept, &error) &&
                  analysis_cache_make(index, ANALYSIS_FINDINGS, NULL, &made, &error),
              error);
    const PathSegment *segments = path_segments(&kept.waits.path);
    analysis_cache_take(&kept, &made);
    analysis_cache_free(&made);
    assert_ptr_equal(path_segments(&kept.waits.path), segments);
    for (AnswerId id = 0; id < ANSWER_COUNT; id++)
        assert_true(kept.has[question_needs((Question){id})]);
    analysis_cache_free(&kept);
    replay_close(replay);
}

static void expect_longest_waits(const char *const *options, Nanos of_node_0, Nanos of_node_1) {
    const char *table = "time_ms,node,event,name\n0,0,state,wait\n2,0,state,compute\n"
                        "3,0,state,collective\n4,0,mark,inside\n6,0,state,compute\n"
                        "1,1,state,wait\n2,1,state,compute\n8,1,state,wait\n10,2,mark,end\n";
    Sheet sheet = answer(test_replay(table, options), (Question){ANSWER_NODES});
    assert_int_equal(row_with(&sheet, "0\t")->time, of_node_0);
    assert_int_equal(row_with(&sheet, "1\t")->time, of_node_1);
    sheet_free(&sheet);
}

static void a_node_leads_to_its_longest_wait(void **state) {
    (void)state;
    expect_longest_waits(NULL, 3 * MS, 8 * MS);
    expect_longest_waits(OPTIONS("to", "4.5ms"), 0, 1 * MS);
    expect_longest_waits(OPTIONS("from", "5ms", "to", "7ms"), 5 * MS, NANOS_NEVER);
    expect_longest_waits(OPTIONS("placement", "block:2"), 3 * MS, NANOS_NEVER);
}

static void a_comparison_answers_for_each_side_under_its_name(void **state) {
    (void)state;
    static const char *const titles[] = {"xor", "naive"};
    Replay *replays[2];
    CompareSide sides[2];
    AnalysisCache caches[2] = {0};
    SideDifferences differences;
    Error error;
    for (size_t i = 0; i < 2; i++) {
        replays[i] = test_replay_path(test_format("traces/alltoall-%s-6.csv.gz", titles[i]), NULL);
        sides[i] = (CompareSide){replays[i]->indexed->index, titles[i]};
        assert_ok(analysis_cache_make(sides[i].index, ANALYSIS_FINDINGS, NULL, &caches[i], &error),
                  error);
    }
    assert_ok(side_differences_make(sides, NULL, &differences, &error), error);
    Sheet sheet = {0};
    for (AnswerId id = 0; id < ANSWER_COUNT; id++) {
        sheet_clear(&sheet);
        answer_fill_sides(caches, titles, &differences, (Question){id}, &sheet);
        const SheetRow *left = row_with(&sheet, "Left: xor"),
                       *right = row_with(&sheet, "Right: naive");
        assert_in_range(right - left, 2, 10); /* so that both are in sight */
        assert_true(left[1].side == 0 && right[1].side == 1);
        if (id == ANSWER_FINDINGS) {
            assert_contains(sheet.rows[0].text, "naive takes 58.1% longer");
            assert_true(row_with(&sheet, "No message ever shares") < right);
            assert_true(row_with(&sheet, "Contention") > right);
        } else if (id == ANSWER_CHANNELS) {
            assert_true(right[2].bar == 1 && left[2].bar < 0.1);
        }
    }
    sheet_clear(&sheet);
    answer_fill_sides(caches, titles, &differences, (Question){ANSWER_CHANNELS, .sides = ASK_RIGHT},
                      &sheet);
    assert_true(sheet.count > 50);
    for (size_t i = 0; i < sheet.count; i++)
        assert_int_equal(sheet.rows[i].side, 1);
    sheet_free(&sheet);
    for (size_t i = 0; i < 2; i++) {
        analysis_cache_free(&caches[i]);
        replay_close(replays[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(channels_rank_by_the_figure_asked_for),
        cmocka_unit_test(a_moment_lists_its_messages),
        cmocka_unit_test(a_deadlock_shows_who_waits_for_whom),
        cmocka_unit_test(a_tab_in_a_name_stays_in_its_cell),
        cmocka_unit_test(every_answer_says_something_of_a_trace_with_nothing_in_it),
        cmocka_unit_test(new_findings_keep_a_path_that_is_being_drawn),
        cmocka_unit_test(a_node_leads_to_its_longest_wait),
        cmocka_unit_test(a_comparison_answers_for_each_side_under_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
