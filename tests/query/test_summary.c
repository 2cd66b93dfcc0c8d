/* Slices and timelines against brute force, at any width. */
#include "state/scenario.h"

#include "base/minmax.h"
#include "query/summary.h"

#include <math.h>

typedef struct {
    Nanos from, to; /* `to` is just past it */
    Nanos last_send;
} Stretch;

static Stretch stretch_of(TimeRange range, uint32_t number, uint32_t count) {
    Nanos length = GREATER(range.to - range.from, 1);
    Nanos from = range.from + length * number / count;
    Nanos to = range.from + length * (number + 1) / count;
    return (Stretch){from, GREATER(to, from + 1), number + 1 == count ? range.to : to - 1};
}

static Slice expected_slice(const SimulatedRun *scenario, Stretch stretch, Rank first, Rank end) {
    Slice slice = {0};
    double width = (double)(stretch.to - stretch.from);
    for (Rank rank = GREATER(first, 0); rank < end; rank++) {
        Nanos times[ACTIVITY_COUNT];
        scenario_activity_times(scenario, rank, stretch.from, stretch.to, times);
        for (size_t i = 0; i < ACTIVITY_COUNT; i++)
            slice.ranks[i] += (double)times[i] / width;
    }
    for (size_t i = 0; i < scenario->flight_count; i++) {
        const Message *message = &scenario->flights[i].message;
        Nanos flown =
            LESSER(scenario->flights[i].end, stretch.to) - GREATER(message->send, stretch.from);
        slice.in_flight += (double)GREATER(flown, 0) / width;
        if (message->send >= stretch.from && message->send <= stretch.last_send &&
            message->source >= first && message->source < end) {
            slice.messages++;
            slice.bytes += (double)message->bytes;
        }
    }
    return slice;
}

static void check_slices(const SimulatedRun *scenario, TimeRange range, uint32_t count) {
    Error error;
    Slice slices[64];
    assert_ok(summary_slices(scenario->index, range, count, slices, &error), error);
    for (uint32_t i = 0; i < count; i++) {
        Slice expected = expected_slice(scenario, stretch_of(range, i, count), RANK_FRONT_END,
                                        (Rank)scenario->spec.ranks);
        for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++)
            assert_close(slices[i].ranks[activity], expected.ranks[activity]);
        assert_close(slices[i].in_flight, expected.in_flight);
        assert_close(slices[i].messages, expected.messages);
        assert_close(slices[i].bytes, expected.bytes);
    }
}

/* Checks one row in `row_step`. */
static void check_timeline(const SimulatedRun *scenario, TimelineRequest request,
                           uint32_t row_step) {
    Error error;
    TimelineCell *cells = memory_new((size_t)request.rows * request.columns, sizeof *cells, &error);
    assert_ok(cells && summary_timeline(scenario->index, &request, cells, &error), error);
    for (uint32_t row = 0; row < request.rows; row += row_step) {
        Rank first = (Rank)(request.first_rank + row * request.rank_count / request.rows);
        Rank end = (Rank)(request.first_rank + (row + 1) * request.rank_count / request.rows);
        for (uint32_t column = 0; column < request.columns; column++) {
            const TimelineCell *cell = &cells[row * request.columns + column];
            Slice expected = expected_slice(
                scenario, stretch_of(request.range, column, request.columns), first, end);
            for (size_t i = 0; i < ACTIVITY_COUNT; i++)
                assert_true(fabs(cell->share[i] - expected.ranks[i] / (end - first)) < 1e-6);
            assert_close(cell->messages, expected.messages);
        }
    }
    free(cells);
}

static const ScenarioSpec busy_run = {21, 9, 4000, 1000000, 50, .host = true};

static void slices_are_exact_at_any_width(void **state) {
    (void)state;
    SimulatedRun scenario = scenario_open(&busy_run);
    Nanos send = scenario.messages[0].send;
    check_slices(&scenario, scenario.model->range, 1);
    check_slices(&scenario, scenario.model->range, 37);
    check_slices(&scenario, (TimeRange){-500000, 3000000}, 7);
    check_slices(&scenario, (TimeRange){400000, 402000}, 40);
    check_slices(&scenario, (TimeRange){send - 2, send + 3}, 12);
    check_slices(&scenario, (TimeRange){send, send}, 3);
    scenario_close(&scenario);
}

static void timelines_are_exact_at_any_width(void **state) {
    (void)state;
    SimulatedRun scenario = scenario_open(&busy_run);
    Nanos send = scenario.messages[0].send;
    check_timeline(&scenario, (TimelineRequest){scenario.model->range, 5, 0, 9, 9}, 1);
    check_timeline(&scenario, (TimelineRequest){scenario.model->range, 30, 2, 7, 3}, 1);
    check_timeline(&scenario, (TimelineRequest){{700000, 2000000}, 4, 8, 1, 1}, 1);
    check_timeline(&scenario, (TimelineRequest){{send - 2, send + 2}, 9, 0, 9, 2}, 1);
    scenario_close(&scenario);
}

static void many_ranks_are_summed_by_groups(void **state) {
    (void)state;
    SimulatedRun scenario = scenario_open(&(ScenarioSpec){22, 2303, 12000, 1000000, 1});
    TimeRange all = scenario.model->range;
    check_timeline(&scenario, (TimelineRequest){all, 3, 100, 2000, 250}, 83);
    check_timeline(&scenario, (TimelineRequest){all, 3, 2296, 7, 1}, 1);
    check_timeline(&scenario, (TimelineRequest){all, 2, 0, 2303, 2303}, 500);

    /* Rows that cut through groups lose no message. */
    enum { ROWS = 97, COLUMNS = 11 };
    Error error;
    TimelineCell cells[ROWS * COLUMNS];
    TimelineRequest request = {all, COLUMNS, 0, 2303, ROWS};
    assert_ok(summary_timeline(scenario.index, &request, cells, &error), error);
    double messages = 0;
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        messages += cells[i].messages;
    assert_true(fabs(messages - 12000) < 0.01);
    request.first_rank = 1;
    assert_false(summary_timeline(scenario.index, &request, cells, &error));
    scenario_close(&scenario);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_are_exact_at_any_width),
        cmocka_unit_test(timelines_are_exact_at_any_width),
        cmocka_unit_test(many_ranks_are_summed_by_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
