#include "support/support.h"

#include "base/random.h"
#include "replay/sequencer.h"

static Nanos wall;

static Nanos read_wall(void *context) {
    return *(const Nanos *)context;
}

/* 1,000 ns of trace, so the default speed is 100 ns a second, or 1 ns in 10 ms. */
static Sequencer fresh(void) {
    Sequencer sequencer;
    sequencer_init(&sequencer, (WallClock){read_wall, &wall}, (TimeRange){0, 1000});
    return sequencer;
}

static Nanos after_ms(Sequencer *sequencer, Nanos milliseconds) {
    wall += milliseconds * 1000000;
    sequencer_tick(sequencer);
    return sequencer->time;
}

static void uneven_frames_add_no_drift(void **state) {
    (void)state;
    Sequencer sequencer = fresh();
    Random random = {3};
    sequencer_play(&sequencer, 1);
    for (Nanos elapsed = 0; elapsed < 9000;) {
        Nanos frame = (Nanos)random_below(&random, 10) == 0 ? 400 : 7;
        elapsed += frame;
        assert_int_equal(after_ms(&sequencer, frame), elapsed / 10);
    }
}

static void a_pause_holds_the_time(void **state) {
    (void)state;
    Sequencer sequencer = fresh();
    assert_int_equal(after_ms(&sequencer, 500), 0);
    sequencer_play(&sequencer, 1);
    assert_int_equal(after_ms(&sequencer, 1000), 100);
    sequencer_pause(&sequencer);
    assert_int_equal(after_ms(&sequencer, 60000), 100);
    sequencer_play(&sequencer, 1);
    assert_int_equal(after_ms(&sequencer, 1000), 200);
}

static void play_stops_at_either_end_and_then_starts_over(void **state) {
    (void)state;
    Sequencer sequencer = fresh();
    sequencer_play(&sequencer, 1);
    assert_int_equal(after_ms(&sequencer, 99000), 1000);
    assert_false(sequencer.playing);
    sequencer_play(&sequencer, -1);
    assert_int_equal(after_ms(&sequencer, 2500), 750);
    assert_int_equal(after_ms(&sequencer, 9000), 0);
    assert_false(sequencer.playing);
    sequencer_play(&sequencer, -1);
    assert_int_equal(after_ms(&sequencer, 1000), 900);
}

static void speed_and_seek_take_effect_from_now(void **state) {
    (void)state;
    Sequencer sequencer = fresh();
    sequencer_play(&sequencer, 1);
    after_ms(&sequencer, 1000);
    sequencer_set_speed(&sequencer, 400);
    assert_int_equal(after_ms(&sequencer, 500), 300);
    sequencer_seek(&sequencer, 50);
    assert_int_equal(after_ms(&sequencer, 250), 150);
    sequencer_seek(&sequencer, 5000);
    assert_int_equal(sequencer.time, 1000);
}

static void a_loop_shows_its_end_and_keeps_to_the_clock(void **state) {
    (void)state;
    Sequencer sequencer = fresh();
    sequencer_set_range(&sequencer, (TimeRange){600, 200});
    sequencer_set_loop(&sequencer, true);
    sequencer_play(&sequencer, 1);
    assert_int_equal(after_ms(&sequencer, 3900), 590);
    assert_int_equal(after_ms(&sequencer, 300), 600);
    assert_int_equal(sequencer.stride, 10);
    assert_int_equal(after_ms(&sequencer, 300), 250);
    assert_int_equal(sequencer.stride, 50);
    assert_true(sequencer.playing);
}

static void the_window_covers_a_dropped_frame(void **state) {
    (void)state;
    Sequencer sequencer = fresh();
    sequencer_play(&sequencer, 1);
    after_ms(&sequencer, 20);
    assert_int_equal(sequencer_window(&sequencer, 10), 10);
    after_ms(&sequencer, 700);
    assert_int_equal(sequencer_window(&sequencer, 10), 70);
    sequencer_pause(&sequencer);
    assert_int_equal(sequencer_window(&sequencer, 10), 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uneven_frames_add_no_drift),
        cmocka_unit_test(a_pause_holds_the_time),
        cmocka_unit_test(play_stops_at_either_end_and_then_starts_over),
        cmocka_unit_test(speed_and_seek_take_effect_from_now),
        cmocka_unit_test(a_loop_shows_its_end_and_keeps_to_the_clock),
        cmocka_unit_test(the_window_covers_a_dropped_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
