#include "support/support.h"

#include "analysis/rows.h"
#include "analysis/top.h"
#include "query/sampler.h"
#include "support/traces.h"

/* On a 2-cube, 0 to 3 goes by 1, and so meets 1 to 3 from 10 to 30. */
static const char crossing[] = "time_us,node,event,peer,tag,bytes,name\n"
                               "0,0,send,3,1,100\n10,1,send,3,2,1000\n50,2,send,0,3,5000\n"
                               "30,3,arrive,0,1,100\n40,3,arrive,1,2,1000\n"
                               "0,3,state,,,,wait\n30,3,recv,0,1,100\n40,3,recv,1,2,1000\n"
                               "40,3,state,,,,compute\n"
                               "52,0,state,,,,wait\n55,0,recv,2,3,5000\n55,0,state,,,,compute\n"
                               "100,0,mark,,,,end\n";

static Top analyse(const Replay *replay, TopRequest request) {
    Error error;
    Top top;
    assert_ok(top_analyse(replay->indexed->index, request, NULL, &top, &error), error);
    return top;
}

static void ranks_what_was_worked_by_hand(void **state) {
    (void)state;
    Replay *replay = test_replay(crossing, NULL);
    Top top = analyse(replay, (TopRequest){0});
    const Table *tables = top.tables;
    assert_rows(&tables[TOP_CHANNELS], "from to flight_time bytes messages busy_time peak peak_at",
                "1,3,60,1100,2,40,2,10;0,1,30,100,1,30,1,0;2,0,5,5000,1,5,1,50;");
    assert_rows(&tables[TOP_PAIRS], "from to bytes hops mean_flight",
                "2,0,5000,1,5;1,3,1000,1,30;0,3,100,2,30;");
    assert_rows(&tables[TOP_NODES], "node wait_time waiting", "3,40,0.4;0,3,0.03;1,0,0;2,0,0;");
    assert_rows(&tables[TOP_DIMENSIONS], "dimension flight_time bytes load peak",
                "0,30,100,0.3,1;1,65,6100,0.325,2;");
    assert_rows(&tables[TOP_TOTALS], "messages bytes hop_bytes channels_shared", "3,6100,6200,1;");
    assert_int_equal(top.totals.shared_time, MICROSECONDS(40));
    assert_rows(&tables[TOP_MOMENTS], "time from to in_flight bytes lasts all_from all_to",
                "10,1,3,2,1100,20,,3;");
    assert_rows(&tables[TOP_MESSAGES], "moment source tag", "1,0,1;1,1,2;");
    const RowLink *link = &tables[TOP_MOMENTS].links[0];
    assert_int_equal(link->target.channel,
                     network_channel_between(replay->indexed->model.placement.network, 1, 3));
    assert_int_equal(link->time, MICROSECONDS(10));
    assert_int_equal(tables[TOP_MESSAGES].links[1].target.flight.message.tag, 2);
    top_free(&top);

    top = analyse(replay, (TopRequest){BY_BYTES, 2});
    assert_rows(&top.tables[TOP_CHANNELS], "from to", "2,0;1,3;");
    assert_int_equal(top.tables[TOP_CHANNELS].omitted, 1);
    top_free(&top);
    replay_close(replay);
}

static void expect_channels(const char *table, const char *const *options, const char *expected) {
    Replay *replay = test_replay(table, options);
    Top top = analyse(replay, (TopRequest){0});
    assert_rows(&top.tables[TOP_CHANNELS], "from to flight_time peak", expected);
    top_free(&top);
    replay_close(replay);
}

static void heeds_the_model(void **state) {
    (void)state;
    expect_channels(crossing, OPTIONS("filter", "tag == 1"), "0,1,30,1;1,3,30,1;");
    expect_channels(crossing, OPTIONS("from", "5us", "to", "20us"), "1,3,30,1;");
    expect_channels(crossing, OPTIONS("machine", "ipsc1"), "1,3,45,2;0,1,15,1;2,0,5,1;");
    expect_channels(crossing, OPTIONS("placement", "block:2"), "0,1,60,2;1,0,5,1;");
}

static void a_flight_that_ends_as_another_starts_does_not_meet_it(void **state) {
    (void)state;
    expect_channels("time_us,node,event,peer\n0,0,send,1\n5,0,send,1\n5,1,arrive,0\n9,1,arrive,0\n",
                    NULL, "0,1,9,1;");
}

/* The first burst thins out from 3 to 2, which is not another moment. */
static void lists_each_burst_once(void **state) {
    (void)state;
    Replay *replay = test_replay("time_us,node,event,peer\n0,0,send,1\n0,0,send,1\n0,0,send,1\n"
                                 "20,1,recv,0\n50,1,recv,0\n50,1,recv,0\n"
                                 "80,1,send,0\n80,1,send,0\n100,0,recv,1\n100,0,recv,1\n",
                                 NULL);
    Top top = analyse(replay, (TopRequest){0});
    assert_rows(&top.tables[TOP_MOMENTS], "time from in_flight", "0,0,3;80,1,2;");
    top_free(&top);
    replay_close(replay);
}

static void agrees_with_the_state_at_the_end(void **state) {
    (void)state;
    static const struct {
        const char *key;
        ParameterId parameter;
    } figures[] = {{"flight_time", PARAM_CHANNEL_FLIGHT_TIME},
                   {"bytes", PARAM_CHANNEL_TOTAL_BYTES},
                   {"busy_time", PARAM_CHANNEL_BUSY_TIME},
                   {"messages", PARAM_CHANNEL_TOTAL_MESSAGES}};
    const char *const *models[] = {NULL, OPTIONS("machine", "ncube10"),
                                   OPTIONS("topology", "torus:8x8")};
    for (size_t m = 0; m < COUNT_OF(models); m++) {
        Error error;
        Replay *replay = test_replay_path("traces/alltoall-naive-6.csv.gz", models[m]);
        Top top = analyse(replay, (TopRequest){0});
        const Table *channels = &top.tables[TOP_CHANNELS];
        Sampler *sampler = sampler_new(replay->indexed->index, &error);
        assert_ok(sampler && sampler_seek(sampler, top.totals.duration, 1, &error), error);
        assert_int_equal(channels->row_count,
                         replay->indexed->model.placement.network->channel_count);
        for (size_t row = 0; row < channels->row_count; row++)
            for (size_t i = 0; i < COUNT_OF(figures); i++)
                assert_int_equal(table_get(channels, row, figures[i].key).whole,
                                 sampler_value(sampler, figures[i].parameter,
                                               channels->links[row].target.channel)
                                     .whole);
        sampler_free(sampler);
        top_free(&top);
        replay_close(replay);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_what_was_worked_by_hand),
        cmocka_unit_test(heeds_the_model),
        cmocka_unit_test(a_flight_that_ends_as_another_starts_does_not_meet_it),
        cmocka_unit_test(lists_each_burst_once),
        cmocka_unit_test(agrees_with_the_state_at_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
