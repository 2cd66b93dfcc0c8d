/* The words of the inspector and of the event log, against the sample worked by hand. */
#include "support/support.h"

#include "inspect/inspect.h"
#include "support/traces.h"
#include "ui/sample.h"

#include <string.h>

#define MS INT64_C(1000000)

/* All rows, a line each. It empties the sheet. */
static const char *take_text(Sheet *sheet) {
    const char *text = "\n";
    for (size_t i = 0; i < sheet->count; i++)
        text = test_format("%s%s\n", text, sheet->rows[i].text);
    sheet_free(sheet);
    return text;
}

static const char *describe(const Replay *replay, Target target, Nanos time, Nanos window) {
    Error error;
    Sheet sheet = {0};
    Sampler *sampler = sampler_new(replay->indexed->index, &error);
    assert_ok(sampler && sampler_seek(sampler, time, window, &error) &&
                  inspect_target(sampler, &target, &sheet, &error),
              error);
    sampler_free(sampler);
    return take_text(&sheet);
}

static Target channel(const Replay *replay, NodeId from, NodeId to) {
    const Network *network = replay->indexed->model.placement.network;
    return (Target){.kind = TARGET_CHANNEL, .channel = network_channel_between(network, from, to)};
}

static void a_channel_lists_the_messages_whose_routes_cross_it(void **state) {
    (void)state;
    Replay *replay = test_replay_path(sample_trace(), NULL);
    const char *shared = describe(replay, channel(replay, 0, 1), 3 * MS, MS);
    assert_contains(shared, "\nChannel 0 → 1\n");
    assert_contains(shared, "\nBytes in flight\t5 KiB\tinferred\n");
    assert_contains(shared, "In flight\tSize\tSent\n0 → 1\t1 KiB\t2 ms\n0 → 3\t4 KiB\t1 ms\n");
    assert_contains(describe(replay, channel(replay, 1, 3), 5 * MS, 5 * MS),
                    "Just landed\tSize\tSent\n0 → 3\t4 KiB\t1 ms\n");
    assert_contains(describe(replay, channel(replay, 1, 0), 3 * MS, MS), "No messages");
    replay_close(replay);
}

static void a_narrow_column_takes_what_the_others_can_spare(void **state) {
    (void)state;
    const SheetColumns columns = {{0.5, 0.25, 0.25}};
    static const double cases[][2][SHEET_MOST_COLUMNS] = {
        {{0.1, 0.2, 0.2}, {0.5, 0.25, 0.25}},   /* all fit */
        {{0.1, 0.35, 0.25}, {0.4, 0.35, 0.25}}, /* one has room to spare */
        {{0.4, 0.45, 0.45}, {0.4, 0.3, 0.3}},   /* but not enough */
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (size_t column = 0; column < SHEET_MOST_COLUMNS; column++)
            assert_float_equal(sheet_columns_fitted(columns, cases[i][0]).share[column],
                               cases[i][1][column], 1e-6);
}

static void details_leave_out_the_name_and_the_values(void **state) {
    (void)state;
    Replay *replay = test_replay_path(sample_trace(), NULL);
    Error error;
    Sheet sheet = {0};
    Target target = channel(replay, 0, 1);
    Sampler *sampler = sampler_new(replay->indexed->index, &error);
    assert_ok(sampler && sampler_seek(sampler, 3 * MS, MS, &error) &&
                  inspect_details(sampler, &target, &sheet, &error),
              error);
    assert_string_equal(take_text(&sheet),
                        "\nIn flight\tSize\tSent\n0 → 1\t1 KiB\t2 ms\n0 → 3\t4 KiB\t1 ms\n");
    sampler_free(sampler);
    replay_close(replay);
}

static void nodes_and_pairs_show_their_values(void **state) {
    (void)state;
    Replay *replay = test_replay_path(sample_trace(), OPTIONS("placement", "gray"));
    const char *node = describe(replay, (Target){.kind = TARGET_NODE, .node = 2}, 3 * MS, MS);
    assert_contains(node, "\nNode 2\naddress 10 · rank 3\n");
    assert_contains(node, "\nNode activity\twaiting\tobserved\n");
    assert_contains(describe(replay, (Target){.kind = TARGET_PAIR, .peer = 2}, 9 * MS, MS),
                    "\nBytes per pair\t4 KiB\tobserved\n");
    assert_contains(describe(replay, (Target){.kind = TARGET_PAIR, .peer = 3}, 9 * MS, MS),
                    "\nMessages per pair\t0\tobserved\n");
    replay_close(replay);
}

static void a_message_shows_its_times_and_its_route(void **state) {
    (void)state;
    Replay *replay = test_replay_path(sample_trace(), NULL);
    Target target = {0};
    Error error;
    assert_ok(inspect_find_message(replay->indexed->index, 0, &target, &error), error);
    const char *text = describe(replay, target, 0, MS);
    assert_contains(text, "\nMessage 0 → 3\n");
    assert_contains(text, "\nsent\t1 ms\tobserved\narrived\t4 ms\tobserved\nreceived\t4 "
                          "ms\tobserved\nsent in\tLöser 🚀\n");
    assert_contains(text, "2 hops\nChannel 0 → 1\tdimension 0\nChannel 1 → 3\tdimension 1\n");
    replay_close(replay);
}

/* Rank 0 sends at 1 ms, rank 1 posts at 5, the send ends at 6, and rank 1 picks it up at 9. */
static void held_in_flight_and_queued_are_told_apart(void **state) {
    (void)state;
    Replay *replay = test_replay("time_ms,node,event,peer,bytes,name,request\n"
                                 "0,1,state,,,compute\n1,0,state,,,send\n1,0,send,1,1048576\n"
                                 "5,1,post,0,,,1\n6,0,state,,,compute\n9,1,recv,0,1048576,,1\n",
                                 NULL);
    const char *const lists[] = {"\nHeld\t", "\nIn flight\t", "\nQueued\t"};
    const Nanos times[] = {3 * MS, 5 * MS + 1, 8 * MS};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        const char *node = describe(replay, (Target){.kind = TARGET_NODE, .node = 1}, times[i], 1);
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            assert_int_equal(strstr(node, lists[list]) != NULL, list == i);
        assert_int_equal(
            strstr(describe(replay, channel(replay, 0, 1), times[i], 1), "1 MiB\t1 ms") != NULL,
            i == 1);
    }
    Target target = {0};
    Error error;
    assert_ok(inspect_find_message(replay->indexed->index, 0, &target, &error), error);
    const char *text = describe(replay, target, 0, MS);
    assert_contains(text, "\nheld\t4 ms\nin flight\t1 ms\nqueued\t3 ms\n");
    assert_contains(text, "The end of its flight is observed at a blocked send.");
    replay_close(replay);
}

static const char *log_at(const Replay *replay, Nanos time, size_t *past) {
    Error error;
    Sheet sheet = {0};
    EventReader *events = event_reader_new(replay->trace, &error);
    MessageReader *messages = message_reader_new(replay->trace, &error);
    assert_ok(
        events && messages &&
            inspect_events(replay->indexed->index, events, messages, time, &sheet, past, &error),
        error);
    for (size_t i = 0; i < sheet.count; i++)
        assert_int_equal(sheet.rows[i].time <= time, i < *past);
    event_reader_free(events);
    message_reader_free(messages);
    return take_text(&sheet);
}

static void the_log_splits_at_the_clock_and_heeds_the_filter(void **state) {
    (void)state;
    size_t past;
    Replay *replay = test_replay_path(sample_trace(), NULL);
    assert_contains(log_at(replay, 2 * MS, &past), "\t0\t\tsend\tto 3 · 4 KiB · tag 7\n");
    assert_int_equal(past, 6);
    replay_close(replay);

    replay = test_replay_path(sample_trace(), OPTIONS("filter", "tag == 9"));
    const char *text = log_at(replay, 2 * MS, &past);
    assert_int_equal(past, 4);
    assert_null(strstr(text, "tag 7"));
    assert_contains(text, "\trecv\tfrom 2 · 64 B · tag 9\n");
    replay_close(replay);
}

static void the_report_says_what_is_lost_and_what_collectives_hide(void **state) {
    (void)state;
    const char *table = "time,node,event,peer,name,op\n"
                        "0,0,state,,collective,barrier\n0,1,state,,collective,barrier\n"
                        "1,0,state,,compute,\n1,1,state,,compute,\n4,0,send,1,,\n";
    Replay *replay = test_replay(table, OPTIONS("collectives", "trace"));
    Sheet sheet = {0};
    inspect_health(replay->indexed->index, &sheet);
    const char *text = take_text(&sheet);
    assert_contains(text, "\nsends never received\t1\n");
    assert_contains(text, "Collectives take 25%");
    replay_close(replay);

    replay = test_replay(table, OPTIONS("collectives", "model"));
    assert_true(inspect_hidden_share(replay->indexed->index) == 0);
    replay_close(replay);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_channel_lists_the_messages_whose_routes_cross_it),
        cmocka_unit_test(a_narrow_column_takes_what_the_others_can_spare),
        cmocka_unit_test(details_leave_out_the_name_and_the_values),
        cmocka_unit_test(nodes_and_pairs_show_their_values),
        cmocka_unit_test(a_message_shows_its_times_and_its_route),
        cmocka_unit_test(held_in_flight_and_queued_are_told_apart),
        cmocka_unit_test(the_log_splits_at_the_clock_and_heeds_the_filter),
        cmocka_unit_test(the_report_says_what_is_lost_and_what_collectives_hide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
