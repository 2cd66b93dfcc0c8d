/* Link sharing and the least link speed, against brute force. */
#include "support/networks.h"
#include "support/support.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/random.h"
#include "flight/least_speed.h"
#include "flight/sharing.h"
#include "flight/textbook.h"

#include <math.h>
#include <stdlib.h>

enum { FLOWS = 70 };

static Flow random_flow(const Network *network, Random *random, uint64_t key, Nanos start) {
    NodeId from = (NodeId)random_below(random, network->node_count);
    NodeId way = 1 + (NodeId)random_below(random, network->node_count - 1);
    Nanos deadline = start + 1 + (Nanos)random_below(random, 300000);
    return (Flow){key,   1000 + random_below(random, 100000),
                  from,  (from + way) % network->node_count,
                  start, random_below(random, 3) ? NANOS_NEVER : deadline};
}

/* At a byte a nanosecond. */
static void share_by_the_book(const Network *network, const Flow *flows, double ends[FLOWS]) {
    Transfer transfers[FLOWS];
    for (size_t i = 0; i < FLOWS; i++) {
        transfers[i] = (Transfer){flows[i].from, flows[i].to, .bytes_left = (double)flows[i].bytes};
        ends[i] = -1;
    }
    double now = 0;
    while (now < HUGE_VAL) {
        double step = HUGE_VAL;
        for (size_t i = 0; i < FLOWS; i++) {
            double start = (double)flows[i].start - now, deadline = (double)flows[i].deadline - now;
            if (ends[i] < 0 && (transfers[i].bytes_left == 0 || deadline < 1e-6))
                ends[i] = now;
            transfers[i].moves = ends[i] < 0 && start < 1e-6;
            step = ends[i] < 0 ? fmin(step, transfers[i].moves ? deadline : start) : step;
        }
        step = fmin(step, textbook_share(network, 1, transfers, FLOWS));
        textbook_advance(transfers, FLOWS, step);
        now += step;
    }
}

static void take_ends(Sharing *sharing, Nanos until, FlowResult *results) {
    Error error;
    const FlowResult *result;
    Next next;
    while ((next = sharing_next(sharing, until, &result, &error)) == NEXT_ITEM)
        results[result->flow.key] = *result;
    assert_ok(next == NEXT_END, error);
}

/* Each flow is added when the one before it starts, and so ahead of its own time. */
static void share(const Network *network, const Flow *flows, size_t count, uint64_t expected,
                  FlowResult *results) {
    Error error;
    Sharing *sharing = sharing_new(network, 1e9, expected, &error);
    assert_ok(sharing, error);
    for (size_t i = 0; i < count; i++) {
        take_ends(sharing, flows[i - i % 2].start, results);
        assert_ok(sharing_add(sharing, &flows[i], &error), error);
    }
    take_ends(sharing, NANOS_NEVER, results);
    sharing_free(sharing);
}

/* Each channel gets a capacity from a quarter to four. */
static const Network *with_unequal_links(const char *spec, uint64_t seed) {
    Error error;
    Network *network = topology_build(spec, 1, &error);
    assert_ok(network, error);
    free(network->capacities);
    network->capacities = memory_new(network->channel_slots, sizeof(float), &error);
    assert_ok(network->capacities, error);
    Random random = {seed};
    for (ChannelId channel = 0; channel < network->channel_slots; channel++)
        network->capacities[channel] = 0.25F * (float)(1 + random_below(&random, 16));
    return network;
}

static void flows_end_as_by_the_textbook(void **state) {
    (void)state;
    const char *specs[] = {"hypercube:3", "torus:4x3", "mesh:6", "fattree:2;3,3;1,2;1,1",
                           "dragonfly:2,1;1,1;2,1;2"};
    for (uint64_t seed = 0; seed < 15; seed++) {
        const char *spec = specs[seed % COUNT_OF(specs)];
        const Network *network =
            seed < 8 ? network_retain(test_network(spec)) : with_unequal_links(spec, seed);
        Random random = {seed};
        Flow flows[FLOWS];
        FlowResult results[FLOWS] = {0};
        double ends[FLOWS];
        Nanos start = 0;
        for (size_t i = 0; i < FLOWS; start += (Nanos)random_below(&random, 3) * 9000, i++)
            flows[i] = random_flow(network, &random, i, start);
        share_by_the_book(network, flows, ends);
        share(network, flows, FLOWS, FLOWS, results);
        for (size_t i = 0; i < FLOWS; i++)
            assert_true(fabs((double)results[i].end - ends[i]) < 50);
        network_release(network);
    }
}

/* 1 and 3 MB share a channel until 2 ms, and the rest of the second takes 2 ms more. */
static void a_flow_speeds_up_when_a_competing_one_ends(void **state) {
    (void)state;
    const Network *network = test_network("hypercube:1");
    const Flow flows[] = {{0, 1000000, 0, 1, 0, NANOS_NEVER}, {1, 3000000, 0, 1, 0, NANOS_NEVER}};
    FlowResult results[2] = {0};
    share(network, flows, 2, 2, results);
    assert_int_equal(results[0].end, 2000000);
    assert_int_equal(results[0].change_count, 0);
    assert_int_equal(results[1].end, 4000000);
    assert_int_equal(results[1].change_count, 1);
    assert_int_equal(results[1].changes[0].time, 2000000);
    assert_int_equal(llround(results[1].changes[0].bytes), 1000000);
}

static void rationed_solving_stays_near_the_exact_result(void **state) {
    (void)state;
    enum { MANY = 600 };
    static Flow flows[MANY];
    static FlowResult exact[MANY], rationed[MANY];
    const Network *network = test_network("hypercube:5");
    Random random = {7};
    for (size_t i = 0; i < MANY; i++) {
        flows[i] = random_flow(network, &random, i, (Nanos)(i / 200) * 400000);
        flows[i].deadline = NANOS_NEVER;
    }
    share(network, flows, MANY, 1, exact);
    share(network, flows, MANY, 1000000000, rationed);
    double error = 0, total = 0;
    for (size_t i = 0; i < MANY; i++) {
        error += fabs((double)(rationed[i].end - exact[i].end));
        total += (double)(exact[i].end - flows[i].start);
    }
    assert_true(error > 0 && error < 0.08 * total);
}

/* The work of solving for a scatter of unequal messages along a line of nodes. */
static uint64_t work_of_scatter(uint32_t nodes) {
    Error error;
    Sharing *sharing = sharing_new(test_network(test_format("mesh:%u", nodes)), 1e9, nodes, &error);
    assert_ok(sharing, error);
    for (uint32_t to = 1; to < nodes; to++) {
        Flow flow = {.key = to, .bytes = 1000 + to, .to = (NodeId)to, .deadline = NANOS_NEVER};
        assert_ok(sharing_add(sharing, &flow, &error), error);
    }
    const FlowResult *result;
    uint32_t ended = 0;
    while (sharing_next(sharing, NANOS_NEVER, &result, &error) == NEXT_ITEM)
        ended++;
    assert_int_equal(ended, nodes - 1);
    uint64_t work = sharing_work_done(sharing);
    sharing_free(sharing);
    return work;
}

/* Solving at every end would cost eight times as much for twice the nodes. */
static void long_routes_do_not_multiply_the_work(void **state) {
    (void)state;
    assert_true(work_of_scatter(1600) < 2 * work_of_scatter(800));
}

/* In bytes a second, over every channel and every interval from a start to an end. */
static double densest_interval(const Network *network, const Flow *flows, size_t count) {
    double densest = 0;
    for (ChannelId channel = 0; channel < network->channel_slots; channel++) {
        Flow own[FLOWS];
        size_t owned = 0;
        for (size_t i = 0; i < count; i++)
            if (route_crosses(route_between(network, flows[i].from, flows[i].to), channel))
                own[owned++] = flows[i];
        for (size_t pair = 0; pair < owned * owned; pair++) {
            Nanos from = own[pair / owned].start, to = own[pair % owned].deadline;
            double bytes = 0;
            for (size_t i = 0; i < owned; i++)
                bytes += own[i].start >= from && own[i].deadline <= to ? (double)own[i].bytes : 0;
            densest = fmax(densest, bytes * 1e9 / network_capacity(network, channel) /
                                        (double)GREATER(to - from, 1));
        }
    }
    return densest;
}

static void the_least_speed_is_that_of_the_densest_interval(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        const Network *network = seed % 3 ? network_retain(test_network("hypercube:2"))
                                          : with_unequal_links("switch:4", seed);
        Error error;
        Random random = {seed};
        Flow flows[FLOWS];
        LeastSpeed *least = least_speed_new(network, FLOWS, &error);
        assert_ok(least, error);
        Nanos send = 0;
        for (size_t i = 0; i < FLOWS; send += (Nanos)random_below(&random, 2000 * seed + 1), i++) {
            Flow *flow = &flows[i];
            *flow = random_flow(network, &random, i, send + (Nanos)random_below(&random, 90000));
            flow->deadline = flow->start + (Nanos)(flow->bytes << random_below(&random, 4));
            assert_ok(
                least_speed_add(least, send, flow->from, flow->to,
                                &(Transmission){flow->start, flow->deadline, (double)flow->bytes},
                                &error),
                error);
        }
        double expected = densest_interval(network, flows, FLOWS);
        assert_true(fabs(least_speed_take(least, NANOS_NEVER) / expected - 1) < 1e-8);
        least_speed_free(least);
        network_release(network);
    }
}

static void a_flood_larger_than_a_group_counts_whole(void **state) {
    (void)state;
    Error error;
    const Network *network = test_network("hypercube:1");
    LeastSpeed *least = least_speed_new(network, 5000, &error);
    assert_ok(least, error);
    for (int i = 0; i < 5000; i++)
        assert_ok(
            least_speed_add(least, 0, 0, 1, &(Transmission){0, NANOS_PER_SECOND, 1000}, &error),
            error);
    assert_int_equal(llround(least_speed_take(least, NANOS_NEVER)), 5000000);
    least_speed_free(least);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flows_end_as_by_the_textbook),
        cmocka_unit_test(a_flow_speeds_up_when_a_competing_one_ends),
        cmocka_unit_test(rationed_solving_stays_near_the_exact_result),
        cmocka_unit_test(long_routes_do_not_multiply_the_work),
        cmocka_unit_test(the_least_speed_is_that_of_the_densest_interval),
        cmocka_unit_test(a_flood_larger_than_a_group_counts_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
