/* Long routes change their channels a straight run at a time. The reference walks every hop. */
#include "support/support.h"
#include "support/traces.h"

#include "analysis/traffic.h"
#include "base/minmax.h"
#include "base/random.h"
#include "query/sampler.h"

#include <stdio.h>

enum { MESSAGES = 400, TICK = 1000, TICKS = 12 };

typedef struct {
    NodeId from, to;
    int start, end; /* in ticks */
    int bytes;
} TickedMessage;

typedef struct {
    int64_t in_flight[TICKS], bytes;
} TickedChannel;

static void expect_channel(const TickedChannel *expected, ChannelId channel, Sampler *sampler,
                           const Traffic *traffic) {
    int64_t busy = 0, flight = 0, peak = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        busy += expected->in_flight[tick] > 0 ? TICK : 0;
        flight += expected->in_flight[tick] * TICK;
        peak = GREATER(peak, expected->in_flight[tick]);
    }
    const int64_t *figures = traffic->channels[channel].figures;
    assert_int_equal(figures[BY_BYTES], expected->bytes);
    assert_int_equal(figures[BY_BUSY_TIME], busy);
    assert_int_equal(figures[BY_FLIGHT_TIME], flight);
    assert_int_equal(figures[BY_PEAK], peak);
    assert_int_equal(sampler_value(sampler, PARAM_CHANNEL_BUSY_TIME, channel).whole, busy);
    assert_int_equal(sampler_value(sampler, PARAM_CHANNEL_FLIGHT_TIME, channel).whole, flight);
    assert_int_equal(sampler_value(sampler, PARAM_CHANNEL_TOTAL_BYTES, channel).whole,
                     expected->bytes);
}

static const char *draw_messages(const char *topology, uint32_t nodes, TickedMessage *messages) {
    static char table[MESSAGES * 80];
    Random random = {3};
    int size = sprintf(table, "# topology: %s\n# nodes: %u\ntime_ns,node,event,peer,tag,bytes\n",
                       topology, nodes);
    size += sprintf(table + size, "0,0,mark\n");
    for (int i = 0; i < MESSAGES; i++) {
        TickedMessage *message = &messages[i];
        message->from = (NodeId)random_below(&random, nodes);
        message->to = (NodeId)random_below(&random, nodes);
        message->start = (int)random_below(&random, TICKS - 1);
        message->end = message->start + 1 + (int)random_below(&random, 2);
        message->bytes = 1 + (int)random_below(&random, 5000);
        size += sprintf(table + size, "%d,%u,send,%u,%d,%d\n%d,%u,arrive,%u,%d\n",
                        message->start * TICK, message->from, message->to, i, message->bytes,
                        message->end * TICK, message->to, message->from, i);
    }
    return table;
}

static void expect_network(const char *topology, uint32_t nodes) {
    TickedMessage messages[MESSAGES];
    Replay *replay = test_replay(draw_messages(topology, nodes, messages), NULL);
    const Index *index = replay->indexed->index;
    const Network *network = index_model(index)->placement.network;
    TickedChannel *expected = calloc(network->channel_slots, sizeof *expected);
    ChannelId channel;
    for (const TickedMessage *message = messages; message < messages + MESSAGES; message++)
        for (Route route = route_between(network, message->from, message->to);
             route_next(&route, &channel);) {
            expected[channel].bytes += message->bytes;
            for (int tick = message->start; tick < message->end; tick++)
                expected[channel].in_flight[tick]++;
        }
    Error error;
    Traffic traffic = {0};
    TopTotals totals = {0};
    Distribution loads;
    Sampler *sampler = sampler_new(index, &error);
    assert_ok(sampler && sampler_seek(sampler, (Nanos)TICKS * TICK, 1, &error) &&
                  traffic_gather(index, NULL, &traffic, &totals, &error) &&
                  index_distribution(index, PARAM_CHANNEL_MESSAGES, &loads, &error),
              error);
    for (channel = 0; channel < network->channel_slots; channel++)
        expect_channel(&expected[channel], channel, sampler, &traffic);
    assert_true(loads.most == totals.peak);
    traffic_free(&traffic);
    sampler_free(sampler);
    free(expected);
    replay_close(replay);
}

static void channels_agree_with_a_walk_of_every_hop(void **state) {
    (void)state;
    expect_network("mesh:900", 900);
    expect_network("torus:1000", 1000);
    expect_network("mesh:2x700", 1400);
    expect_network("torus:2x3x1200", 7200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(channels_agree_with_a_walk_of_every_hop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
