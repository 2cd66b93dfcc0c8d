/* Opening only the start of a large trace. */
#include "replay/large_trace.h"
#include "support/support.h"

#include "replay/replay.h"

/* `at` is the setting of that name. */
static Replay *open_start(const char *path, const char *at) {
    Error error;
    Settings settings;
    assert_ok(settings_init(&settings, &error) && settings_set(&settings, "at", at, &error), error);
    Replay *replay = replay_open_start((InputPaths){&path, 1}, &settings, NULL, &error);
    assert_ok(replay, error);
    settings_free(&settings);
    return replay;
}

static void expect_whole(Replay *replay, const char *title, uint64_t messages) {
    assert_false(replay->partial);
    assert_string_equal(replay->title, title);
    assert_int_equal(trace_info(replay->trace)->health.matched, messages);
    replay_close(replay);
}

static void the_start_is_marked_and_ends_where_the_first_rank_stops(void **state) {
    (void)state;
    const char *path = large_trace("large.csv", false);
    Replay *replay = open_start(path, "");
    const Health *health = &trace_info(replay->trace)->health;
    assert_true(replay->partial);
    assert_string_equal(replay->title, "large.csv (partial: start of the run)");
    assert_in_range(health->matched, 1000, LARGE_TRACE_MESSAGES - 1);
    assert_int_equal(replay->indexed->model.range.to / 1000, health->matched - 1);
    replay_close(replay);
    expect_whole(open_start(path, "90%"), "large.csv", LARGE_TRACE_MESSAGES);
}

static void a_small_trace_opens_whole(void **state) {
    (void)state;
    const char *path = test_write("small.csv", "time,node,event,peer\n1,0,send,1\n2,1,recv,0\n");
    expect_whole(open_start(path, ""), "small.csv", 1);
}

static void a_file_sorted_by_rank_opens_whole(void **state) {
    (void)state;
    expect_whole(open_start(large_trace("ranks.csv", true), ""), "ranks.csv", LARGE_TRACE_MESSAGES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_start_is_marked_and_ends_where_the_first_rank_stops),
        cmocka_unit_test(a_small_trace_opens_whole),
        cmocka_unit_test(a_file_sorted_by_rank_opens_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
