/* The live matcher and the merger are given the same events, and must find the same messages. */
#include "support/support.h"

#include "merge/live/match.h"
#include "merge/script.h"

static Trace *match_live(const Merged *merged, TraceInfo *info) {
    Error error;
    assert_ok(trace_info_init(info, &error), error);
    info->rank_count = merged->info->rank_count;
    info->duration = merged->info->duration;
    for (NameId id = 1, copy; id < names_count(merged->info->names); id++)
        assert_ok(
            names_intern(info->names, span_of(names_text(merged->info->names, id)), &copy, &error),
            error);
    LiveTrace *trace = live_trace_new(&error);
    LiveMatcher *matcher = trace ? live_matcher_new(trace, info, &error) : NULL;
    assert_ok(matcher, error);
    for (uint64_t i = 0; i < merged->info->event_count; i++) {
        RawReceive overtaken;
        assert_ok(live_matcher_add(matcher, merged->events[i], (RawReceive){0}, &overtaken, &error),
                  error);
    }
    Trace *snapshot = live_trace_snapshot(trace, info, "live", &error);
    assert_ok(snapshot, error);
    live_matcher_free(matcher);
    live_trace_free(trace);
    return snapshot;
}

typedef struct {
    const char *region;
    Nanos receive;
} ExpectedMessage;

static void check_both(const char *table, const ExpectedMessage *expected, size_t count) {
    Error error;
    TraceInfo info = {0};
    Merged merged = merged_table(table, false);
    Trace *live = match_live(&merged, &info);
    MessageReader *reader = message_reader_new(live, &error);
    assert_ok(reader, error);
    assert_int_equal(info.message_count, count);
    for (MessageId id = 0; id < count; id++) {
        const Message *both[] = {&merged.messages[id], message_reader_get(reader, id, &error)};
        assert_ok(both[1], error);
        for (size_t i = 0; i < COUNT_OF(both); i++) {
            assert_string_equal(names_text(info.names, both[i]->region), expected[id].region);
            assert_int_equal(both[i]->receive, expected[id].receive);
        }
    }
    message_reader_free(reader);
    trace_close(live);
    trace_info_free(&info);
    merged_free(&merged);
}

static void a_leave_closes_the_region_that_it_names_on_its_own_thread(void **state) {
    (void)state;
    const ExpectedMessage expected[] = {{"inner", NANOS_NEVER},
                                        {"inner", NANOS_NEVER},
                                        {"other", NANOS_NEVER},
                                        {"", NANOS_NEVER},
                                        {"", NANOS_NEVER}};
    check_both("time_ns,node,event,peer,name,thread\n"
               "0,0,enter,,outer,0\n1,0,enter,,inner,0\n2,0,enter,,other,1\n"
               "3,0,leave,,outer,0\n4,0,send,1,,0\n"
               "5,0,leave,,other,0\n6,0,send,1,,0\n"
               "7,0,enter,,MPI_Send,1\n8,0,send,1,,1\n"
               "9,1,send,0,,1\n"
               "10,0,leave,,,0\n11,0,send,1,,0\n",
               expected, COUNT_OF(expected));
}

static void messages_keep_their_order_within_a_communicator_and_tag(void **state) {
    (void)state;
    const ExpectedMessage expected[] = {{"", 6}, {"", 5}, {"", 4}, {"", 7}};
    check_both("time_ns,node,event,peer,tag,comm\n"
               "0,0,send,1,1,0\n1,0,send,1,2,0\n2,0,send,1,1,1\n3,0,send,1,1,0\n"
               "4,1,recv,0,1,1\n5,1,recv,0,2,0\n6,1,recv,0,1,0\n7,1,recv,0,1,0\n",
               expected, COUNT_OF(expected));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leave_closes_the_region_that_it_names_on_its_own_thread),
        cmocka_unit_test(messages_keep_their_order_within_a_communicator_and_tag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
