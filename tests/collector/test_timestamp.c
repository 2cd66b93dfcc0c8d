/* The collector is no part of the library, so the file under test is included. */
#include "tools/collector/timestamp.c" /* NOLINT(bugprone-suspicious-include) */

#include "support/support.h"

/* A machine whose counter runs at 2.5 GHz. */
typedef struct {
    CounterCalibration calibration;
    uint64_t ticks;
    int64_t time;
} SimulatedClock;

/* Lets a period pass, in which the clock gains `gain` on the counter. Returns whether the counter
 * is then trusted. */
static bool pass_period(SimulatedClock *clock, int64_t gain) {
    clock->ticks += PERIOD_NANOS / 2 * 5;
    clock->time += PERIOD_NANOS + gain;
    calibrate(&clock->calibration, clock->ticks, clock->time);
    return clock->calibration.reach > 0;
}

static SimulatedClock settled_clock(void) {
    SimulatedClock clock = {.ticks = UINT64_C(1) << 50, .time = 1800000000 * NANOS_PER_SECOND};
    assert_false(pass_period(&clock, 0));
    assert_false(pass_period(&clock, 0));
    assert_true(pass_period(&clock, 0));
    return clock;
}

static void a_steady_counter_gives_the_time_for_one_period(void **state) {
    (void)state;
    SimulatedClock clock = settled_clock();
    assert_in_range(clock.calibration.reach, 19999999, 20000001);
    assert_in_range(time_after(&clock.calibration, 10000000) - clock.time, 3999999, 4000000);
    assert_true(pass_period(&clock, 40));
    assert_true(pass_period(&clock, -40));
}

static void a_change_of_rate_is_followed(void **state) {
    (void)state;
    SimulatedClock clock = settled_clock();
    assert_false(pass_period(&clock, 4000)); /* NTP's 500 parts in a million */
    assert_true(pass_period(&clock, 4000));
    assert_in_range(time_after(&clock.calibration, 10000000) - clock.time, 4001999, 4002000);
}

static void a_counter_that_jumps_or_stops_is_not_trusted(void **state) {
    (void)state;
    const int64_t jumps[] = {1000, -1000, -20000000, -(INT64_C(1) << 50), INT64_C(1) << 40};
    for (size_t i = 0; i < COUNT_OF(jumps); i++) {
        SimulatedClock clock = settled_clock();
        clock.ticks += (uint64_t)jumps[i];
        assert_false(pass_period(&clock, 0));
        assert_false(pass_period(&clock, 0));
        assert_true(pass_period(&clock, 0));
    }
}

/* The slack is for a machine whose NTP changes the clock's rate during the test. */
static void times_lie_between_readings_of_the_kernels_clock(void **state) {
    (void)state;
    enum { SLACK_NANOS = 5000 };
    timestamp_begin();
    int64_t first = timestamp_now();
    assert_in_range(first / NANOS_PER_SECOND, time(NULL) - 60, time(NULL) + 1);
    for (int64_t last = first, now; last - first < 5 * PERIOD_NANOS; last = now) {
        int64_t before = timestamp_of_clock(CLOCK_MONOTONIC) + epoch;
        now = timestamp_now();
        int64_t after = timestamp_of_clock(CLOCK_MONOTONIC) + epoch;
        assert_in_range(now, before - SLACK_NANOS, after + SLACK_NANOS);
        assert_true(now >= last);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_counter_gives_the_time_for_one_period),
        cmocka_unit_test(a_change_of_rate_is_followed),
        cmocka_unit_test(a_counter_that_jumps_or_stops_is_not_trusted),
        cmocka_unit_test(times_lie_between_readings_of_the_kernels_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
