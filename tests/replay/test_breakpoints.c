#include "state/scenario.h"

#include "inspect/inspect.h"
#include "replay/breakpoints.h"

enum { MOST_STOPS = 4096, LENGTH = 1000000 };

typedef struct {
    Nanos times[MOST_STOPS];
    size_t count;
} Moments;

/* Each look at it takes a millisecond. */
static Nanos read_clock(void *context) {
    return *(Nanos *)context += NANOS_PER_SECOND / 1000;
}

static int compare_times(const void *one, const void *other) {
    return (*(const Nanos *)one > *(const Nanos *)other) -
           (*(const Nanos *)one < *(const Nanos *)other);
}

static void keep_once(Moments *moments, Nanos time) {
    for (size_t i = 0; i < moments->count; i++)
        if (moments->times[i] == time)
            return;
    assert_true(moments->count < MOST_STOPS);
    moments->times[moments->count++] = time;
}

static bool keep_hit(void *context, const Hit *hit) {
    keep_once(context, hit->time);
    return true;
}

/* Plays to the end, and goes on after each stop. Returns how many ticks it took. */
static size_t assert_stops(Breakpoints *breakpoints, int direction, Nanos speed, Nanos budget,
                           const Moments *expected) {
    Error error;
    Nanos wall = 0;
    Sequencer sequencer;
    sequencer_init(&sequencer, (WallClock){read_clock, &wall},
                   index_model(breakpoints->sides[0])->range);
    sequencer_set_speed(&sequencer, speed);
    Nanos end = direction > 0 ? sequencer.range.to : sequencer.range.from;
    size_t count = 0, ticks = 0;
    breakpoints->start_seen = false;
    for (; ticks == 0 || sequencer.time != end; ticks++) {
        Stop stop;
        if (!sequencer.playing)
            sequencer_play(&sequencer, direction);
        assert_ok(breakpoints_tick(breakpoints, &sequencer, budget, &stop, &error), error);
        if (stop.time == NANOS_NEVER)
            continue;
        assert_false(sequencer.playing);
        assert_true(count++ < expected->count);
        assert_int_equal(sequencer.time,
                         expected->times[direction > 0 ? count - 1 : expected->count - count]);
    }
    assert_int_equal(count, expected->count);
    return ticks;
}

static void play_stops_at_the_same_moments_both_ways_at_any_speed(void **state) {
    (void)state;
    static Moments expected;
    Error error;
    SimulatedRun scenario = scenario_open(&(ScenarioSpec){7, 8, 6000, LENGTH, 10});
    for (size_t i = 0; i < scenario.flight_count; i++) {
        const Message *message = &scenario.flights[i].message;
        if (message->source == 1 && message->destination == 2 && message->send < LENGTH / 10)
            keep_once(&expected, message->send);
    }
    Search *search = search_new(scenario.index, "node.sent == 500", 1, &error);
    assert_ok(search &&
                  search_visit(search, scenario.model->range, keep_hit, &expected, NULL, &error),
              error);
    search_free(search);
    assert_true(expected.count > 10);
    qsort(expected.times, expected.count, sizeof(Nanos), compare_times);

    Breakpoints breakpoints = {0};
    assert_ok(breakpoints_add(&breakpoints,
                              "source == 1 && destination == 2 && time < 100us; region != ';' ;"
                              "node.sent == 500",
                              &error),
              error);
    assert_int_equal(breakpoints.count, 3);
    breakpoints.items[1].enabled = false;
    breakpoints_bind(&breakpoints, scenario.index, NULL, 1);
    for (int direction = -1; direction <= 1; direction += 2) {
        assert_stops(&breakpoints, direction, 20 * (Nanos)LENGTH, NANOS_PER_SECOND, &expected);
        size_t unhurried =
            assert_stops(&breakpoints, direction, NANOS_LIMIT, NANOS_PER_SECOND, &expected);
        assert_in_range(unhurried, expected.count, expected.count + 1);
        size_t held_back = assert_stops(&breakpoints, direction, NANOS_LIMIT, 0, &expected);
        assert_true(direction < 0 || held_back > unhurried);
    }
    breakpoints_free(&breakpoints);
    scenario_close(&scenario);
}

static bool refuse(void *context, const char *stage, double fraction) {
    (void)context, (void)stage, (void)fraction;
    return false;
}

static void a_loop_stops_on_every_lap_and_a_search_can_be_cancelled(void **state) {
    (void)state;
    Error error;
    Replay *replay = test_replay("time,node,event,peer\n0,0,send,1\n0,1,send,0\n1,1,recv,0\n"
                                 "2,0,send,1\n3,1,recv,0\n3,0,recv,1\n",
                                 NULL);
    Breakpoints breakpoints = {0};
    assert_ok(breakpoints_add(&breakpoints, "hops == 1", &error), error);
    breakpoints_bind(&breakpoints, replay->indexed->index, NULL, 1);
    Nanos wall = 0;
    Sequencer sequencer;
    sequencer_init(&sequencer, (WallClock){read_clock, &wall}, replay->indexed->model.range);
    sequencer_set_speed(&sequencer, 150 * NANOS_PER_SECOND);
    sequencer_set_loop(&sequencer, true);
    Stop stop = {0};
    for (Nanos i = 0; i < 5; i++) {
        sequencer_play(&sequencer, 1);
        while (sequencer.playing)
            assert_ok(breakpoints_tick(&breakpoints, &sequencer, 0, &stop, &error), error);
        assert_int_equal(sequencer.time, i % 2 * 2 * NANOS_PER_SECOND);
        assert_int_equal(stop.hits[0], 2 - i % 2);
        assert_int_equal(stop.target.flight.message.source, 0);
    }
    assert_false(
        breakpoints_find(&breakpoints, sequencer.range, 1, &(Progress){refuse}, &stop, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    breakpoints_free(&breakpoints);
    replay_close(replay);
}

static void the_inspector_gives_each_open_region_its_own_line(void **state) {
    (void)state;
    Error error;
    Replay *replay = test_replay("time,node,event,name,file,line\n0,0,enter,main,src/a.c,3\n"
                                 "1,0,enter,sort,a.c,10\n2,0,enter,sort,b.c,20\n"
                                 "3,0,enter,sort,b.c,30\n4,0,leave,sort,,\n"
                                 /* This leave closes a region that is not the innermost. */
                                 "4,0,enter,outer,d.c,1\n5,0,enter,swap,,\n5,0,leave,outer,,\n"
                                 "7,0,enter,late,c.c,1\n9,0,mark,end,,\n",
                                 NULL);
    Sheet sheet = {0};
    Sampler *sampler = sampler_new(replay->indexed->index, &error);
    assert_ok(sampler && sampler_seek(sampler, 5 * NANOS_PER_SECOND, 1, &error) &&
                  inspect_stacks(sampler, 0, &sheet, &error),
              error);
    const char *const rows[] = {"Regions, innermost first", "swap", "sort\tb.c:20", "sort\ta.c:10",
                                "main\ta.c:3"};
    assert_int_equal(sheet.count, COUNT_OF(rows));
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(sheet.rows[i].text, rows[i]);
    assert_int_equal(sheet.rows[1].time, 5 * NANOS_PER_SECOND);
    assert_int_equal(sheet.rows[2].time, 2 * NANOS_PER_SECOND);
    sheet_free(&sheet);
    sampler_free(sampler);
    replay_close(replay);
}

static void a_comparison_stops_on_either_side(void **state) {
    (void)state;
    Error error;
    Replay *left = test_replay("time,node,event,peer,tag\n0,0,send,1,1\n2,0,send,1,2\n"
                               "3,1,recv,0,1\n3,1,recv,0,2\n",
                               NULL);
    Replay *right = test_replay("time,node,event,peer,tag\n0,0,mark,,\n1,1,send,0,1\n2,1,send,0,2\n"
                                "7,1,send,0,3\n8,0,recv,1,1\n8,0,recv,1,2\n9,0,recv,1,3\n",
                                NULL);
    const Index *first = left->indexed->index, *second = right->indexed->index;
    static const struct {
        const char *text;
        int direction;
        int second, side, left_hits, right_hits;
    } cases[] = {{"tag == 1", 1, 0, 0, 1, 0},     {"tag == 1", -1, 1, 1, 0, 1},
                 {"tag == 2", 1, 2, 0, 1, 1},     {"tag == 2", -1, 2, 0, 1, 1},
                 {"tag == 3", 1, 7, 1, 0, 1},     {"Right : tag > 0", 1, 1, 1, 0, 1},
                 {"left:tag > 0", -1, 2, 0, 1, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Breakpoints breakpoints = {0};
        Stop stop;
        breakpoints_bind(&breakpoints, first, second, 1);
        assert_ok(breakpoints_add(&breakpoints, cases[i].text, &error) &&
                      breakpoints_find(&breakpoints, index_model(second)->range, cases[i].direction,
                                       NULL, &stop, &error),
                  error);
        assert_int_equal(stop.time, cases[i].second * NANOS_PER_SECOND);
        assert_int_equal(stop.side, cases[i].side);
        assert_int_equal(stop.target.flight.message.source, cases[i].side);
        assert_int_equal(stop.hits[0], cases[i].left_hits);
        assert_int_equal(stop.hits[1], cases[i].right_hits);
        breakpoints_free(&breakpoints);
    }
    assert_false(breakpoints_check_in("right: tag ==", first, second, &error));
    assert_false(breakpoints_check_in("right: tag ==", first, NULL, &error));
    assert_ok(breakpoints_check_in("right: tag == 1", first, NULL, &error), error);
    assert_contains(breakpoint_warning("right: tag == 1", first, NULL).text, "no right side");
    replay_close(left);
    replay_close(right);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(play_stops_at_the_same_moments_both_ways_at_any_speed),
        cmocka_unit_test(a_loop_stops_on_every_lap_and_a_search_can_be_cancelled),
        cmocka_unit_test(the_inspector_gives_each_open_region_its_own_line),
        cmocka_unit_test(a_comparison_stops_on_either_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
