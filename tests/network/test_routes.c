#include "support/networks.h"
#include "support/support.h"

#include "network/machine.h"
#include "network/network.h"

#include <string.h>

enum { MOST_NODES = 256 };

static const char *const specs[] = {
    "hypercube:0", "hypercube:1", "hypercube:5", "torus:1",          "torus:2",
    "torus:7",     "torus:4x4x4", "torus:2x3x6", "torus:5x1x2",      "torus:2x2x2x3x2x4",
    "mesh:1x1",    "mesh:6",      "mesh:4x3x2",  "mesh:2x1x2x3x2x3",
};

static const char *route_text(const char *spec, NodeId from, NodeId to) {
    const Network *network = test_network(spec);
    const char *text = test_format("%u", from);
    ChannelId channel;
    for (Route route = route_between(network, from, to); route_next(&route, &channel);)
        text = test_format("%s %u", text, route.at);
    return text;
}

static void routes_worked_by_hand(void **state) {
    (void)state;
    assert_string_equal(route_text("hypercube:4", 0, 15), "0 1 3 7 15");
    assert_string_equal(route_text("hypercube:4", 15, 0), "15 14 12 8 0");
    assert_string_equal(route_text("mesh:4x3", 3, 8), "3 2 1 0 4 8");
    assert_string_equal(route_text("torus:4x3", 3, 8), "3 0 8");
    assert_string_equal(route_text("torus:5", 1, 4), "1 0 4");
}

static void a_tie_goes_up_except_from_the_middle(void **state) {
    (void)state;
    assert_string_equal(route_text("torus:6", 0, 3), "0 1 2 3");
    assert_string_equal(route_text("torus:6", 2, 5), "2 3 4 5");
    assert_string_equal(route_text("torus:6", 3, 0), "3 2 1 0");
    assert_string_equal(route_text("torus:6", 4, 1), "4 5 0 1");
}

/* Distances by breadth-first search over the channels. */
static void search_from(const Network *network, NodeId start, uint32_t distance[MOST_NODES]) {
    NodeId queue[MOST_NODES] = {start};
    memset(distance, 0xff, MOST_NODES * sizeof *distance);
    distance[start] = 0;
    for (size_t taken = 0, added = 1; taken < added; taken++) {
        ChannelId channels[NETWORK_MOST_DIMENSIONS];
        uint32_t count = network_channels_of(network, queue[taken], channels);
        for (uint32_t i = 0; i < count; i++) {
            NodeId next = network_channel_to(network, channels[i]);
            if (distance[next] == UINT32_MAX) {
                distance[next] = distance[queue[taken]] + 1;
                queue[added++] = next;
            }
        }
    }
}

static void check_route(const Network *network, NodeId from, NodeId to, uint32_t distance) {
    uint32_t hops = 0, dimension = 0;
    NodeId at = from;
    ChannelId channel;
    for (Route route = route_between(network, from, to); route_next(&route, &channel);
         at = route.at) {
        assert_true(++hops <= distance);
        assert_true(network_has_channel(network, channel));
        assert_int_equal(network_channel_from(network, channel), at);
        assert_int_equal(network_channel_to(network, channel), route.at);
        assert_true(network_channel_dimension(network, channel) >= dimension);
        dimension = network_channel_dimension(network, channel);
    }
    assert_int_equal(hops, distance);
    assert_int_equal(network_hops(network, from, to), distance);
    assert_int_equal(network_channel_between(network, from, to) != CHANNEL_NONE, distance == 1);
}

static void every_route_is_shortest_and_in_dimension_order(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        const Network *network = test_network(specs[i]);
        for (NodeId from = 0; from < network->node_count; from++) {
            uint32_t distance[MOST_NODES];
            search_from(network, from, distance);
            for (NodeId to = 0; to < network->node_count; to++)
                check_route(network, from, to, distance[to]);
        }
    }
}

static void channels_are_counted_sorted_and_paired(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        const Network *network = test_network(specs[i]);
        assert_string_equal(network->spec, specs[i]);
        uint32_t total = 0;
        for (NodeId node = 0; node < network->node_count; node++) {
            ChannelId channels[NETWORK_MOST_DIMENSIONS];
            uint32_t count = network_channels_of(network, node, channels);
            for (uint32_t c = 0; c < count; c++) {
                NodeId to = network_channel_to(network, channels[c]);
                assert_true(c == 0 || network_channel_to(network, channels[c - 1]) < to);
                assert_int_equal(network_channel_between(network, node, to), channels[c]);
                assert_true(network_channel_between(network, to, node) != CHANNEL_NONE);
            }
            total += count;
        }
        assert_int_equal(total, network->channel_count);
    }
    assert_int_equal(test_network("torus:4x4x4")->channel_count, 384);
    assert_int_equal(test_network("mesh:4x3")->channel_count, 34);
}

static void topologies_are_read_as_people_write_them(void **state) {
    (void)state;
    const Network *network = test_network(" Torus : 4 × 3X2 ");
    assert_string_equal(network->title.text, "4×3×2 torus");
    Error error;
    network = topology_build(NULL, 17, &error);
    assert_ok(network, error);
    assert_string_equal(network->title.text, "5-cube");
    network_release(network);
}

static void bad_topologies_are_usage_errors(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"ring:4", "write, say, hypercube:4"},
        {"torus", "torus:4x4x2"},
        {"mesh:4x", "mesh:4x4x2"},
        {"torus:0x4", "1 or more"},
        {"hypercube:21", "1,048,576"},
        {"mesh:1024x1025", "1,048,576"},
        {"hypercube:-1", "not a dimension"},
        {"torus:2x2x2x2x2x2x2", "at most 6"},
        {"torus:4294967297x2", "1,048,576"},
        {"hypercube:", "not a dimension"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_false(topology_check(cases[i][0], &error));
        assert_int_equal(error.kind, ERROR_USAGE);
        assert_contains(error.text, cases[i][1]);
    }
}

static void costs_worked_by_hand(void **state) {
    (void)state;
    Error error;
    const Machine *ipsc860 = machine_find("iPSC860", &error);
    assert_int_equal(machine_cost(ipsc860, 100, 1), 75000 + 40000);
    assert_int_equal(machine_cost(ipsc860, 101, 3), 136000 + 40400 + 66000);
    assert_int_equal(machine_cost(machine_find("ipsc1", &error), 10, 3), 3 * (862000 + 18000));
    assert_int_equal(machine_cost(machine_find(NULL, &error), 0, 0), 1000);
    for (size_t i = 0; i < machine_count(); i++)
        assert_int_equal(machine_cost(machine_at(i), UINT64_MAX, 20), NANOS_LIMIT);
    assert_null(machine_find("cray", &error));
    assert_contains(error.text, "ncube2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routes_worked_by_hand),
        cmocka_unit_test(a_tie_goes_up_except_from_the_middle),
        cmocka_unit_test(every_route_is_shortest_and_in_dimension_order),
        cmocka_unit_test(channels_are_counted_sorted_and_paired),
        cmocka_unit_test(topologies_are_read_as_people_write_them),
        cmocka_unit_test(bad_topologies_are_usage_errors),
        cmocka_unit_test(costs_worked_by_hand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
