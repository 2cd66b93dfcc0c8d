/* One switch, fat trees and dragonflies. */
#include "network/fabric.h"
#include "support/networks.h"
#include "support/support.h"

static const char *const specs[] = {"switch:1",
                                    "switch:40",
                                    "fattree:1;5;1;2",
                                    "fattree:2;6,4;1,3;1,1",
                                    "fattree:3;2,3,4;2,2,3;1,2,3",
                                    "dragonfly:4,2;1,1;5,1;2",
                                    "dragonfly:3,4;3,2;4,1;2",
                                    "dragonfly:9,1;2,1;2,1;1",
                                    "dragonfly:1,1;1,1;1,1;3"};

static const char *route_text(const char *spec, NodeId from, NodeId to) {
    const Network *network = test_network(spec);
    const char *text = test_format("%u", from);
    ChannelId channel;
    for (Route route = route_between(network, from, to); route_next(&route, &channel);)
        text = test_format("%s %s", text, network_name(network, route.at).text);
    return text;
}

static void every_route_is_a_path_through_switches_to_its_node(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        const Network *network = test_network(specs[i]);
        assert_string_equal(network->spec, specs[i]);
        for (uint32_t pair = 0; pair < network->node_count * network->node_count; pair++) {
            NodeId from = pair / network->node_count, to = pair % network->node_count;
            VertexId at = from;
            uint32_t hops = 0;
            ChannelId channel;
            for (Route route = route_between(network, from, to); route_next(&route, &channel);) {
                assert_true(network_has_channel(network, channel));
                assert_int_equal(network_channel_from(network, channel), at);
                assert_true(hops == 0 || at >= network->node_count);
                at = network_channel_to(network, channel);
                assert_true(++hops <= 7);
            }
            assert_int_equal(at, to);
            assert_int_equal(network_hops(network, from, to), hops);
        }
    }
}

static void routes_worked_by_hand(void **state) {
    (void)state;
    assert_string_equal(route_text("switch:4", 3, 1), "3 switch 1");
    assert_string_equal(route_text("fattree:6x4/1x3", 0, 5), "0 leaf0 5");
    assert_string_equal(route_text("fattree:6x4/1x3", 0, 19), "0 leaf0 spine1 leaf3 19");
    assert_string_equal(route_text("fattree:2x2x2", 0, 7), "0 leaf0 spine1 core3 spine3 leaf3 7");
    assert_string_equal(route_text("dragonfly:4x5x2", 0, 39), "0 g0r0 g0r3 g3r0 g3r4 39");
    assert_string_equal(route_text("dragonfly:2x2x3x1", 5, 11),
                        "5 g0c1r2 g0c1r1 g0c0r1 g1c0r0 g1c0r2 g1c1r2 11");
    assert_string_equal(route_text("dragonfly:2x2x3x1", 3, 1), "3 g0c1r0 g0c1r1 g0c0r1 1");
}

/* With a full bisection, D-mod-k gives each message of any shift its own channels. */
static void a_shift_shares_no_channel_of_a_full_fat_tree(void **state) {
    (void)state;
    const Network *network = test_network("fattree:3x4x2");
    for (NodeId shift = 1; shift < network->node_count; shift++) {
        bool used[256] = {false};
        assert_true(network->channel_slots <= COUNT_OF(used));
        for (NodeId node = 0; node < network->node_count; node++) {
            Route route = route_between(network, node, (node + shift) % network->node_count);
            for (ChannelId channel; route_next(&route, &channel); used[channel] = true)
                assert_false(used[channel]);
        }
    }
}

static void channels_are_listed_by_where_they_lead(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        const Network *network = test_network(specs[i]);
        uint32_t total = 0, count;
        for (VertexId from = 0; from < network_vertex_count(network); from++, total += count) {
            const ChannelId *channels = fabric_channels_of(network, from, &count);
            assert_true(count <= network->most_degree);
            for (uint32_t c = 0; c < count; c++) {
                VertexId to = network_channel_to(network, channels[c]);
                assert_int_equal(network_channel_from(network, channels[c]), from);
                assert_true(c == 0 || network_channel_to(network, channels[c - 1]) <= to);
                assert_true(network_channel_between(network, from, to) <= channels[c]);
            }
        }
        assert_int_equal(total, network->channel_count);
    }
}

static void spellings_and_sizes(void **state) {
    (void)state;
    assert_string_equal(test_network("FatTree: 6x4 / 1x3")->spec, "fattree:2;6,4;1,3;1,1");
    assert_string_equal(test_network("fattree:2; 4, 4; 1, 2; 1, 2")->spec, "fattree:2;4,4;1,2;1,2");
    assert_int_equal(test_network("fattree:6x4/1x3")->channel_count, 72);
    const Network *dragonfly = test_network("dragonfly:4,2;1,1;5,1;2");
    assert_int_equal(dragonfly->channel_count, 172);
    assert_true(network_capacity(dragonfly, network_channel_between(dragonfly, 41, 45)) == 2);
    assert_true(dragonfly->key != test_network("dragonfly:4x5x2")->key);
    const char *const kinds[] = {"switch", "fattree", "dragonfly"};
    for (uint32_t least = 1; least < 20000; least = least * 3 + 1) {
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            Error error;
            const Network *network = topology_build(kinds[i], least, &error);
            assert_ok(network, error);
            assert_in_range(network->node_count, least, 2 * least + 3);
            network_release(network);
        }
    }
}

static void bad_sizes_are_usage_errors(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"switch:0", "not a number of nodes"},
        {"switch:2000000", "1,048,576"},
        {"fattree:2;6,4;1,3", "not a fat tree"},
        {"fattree:2", "not a fat tree"}, /* what a shell leaves of SimGrid's spelling */
        {"fattree:6x4/1", "not a fat tree"},
        {"fattree:2x2x2x2x2x2x2x2x2", "at most 8 levels"},
        {"fattree:4294967297x2", "1,048,576"},
        {"fattree:2x2/1x2/1x9999999999999", "cables"},
        {"dragonfly:4,2", "not a dragonfly"},
        {"dragonfly:4,2;1;5,1;2", "not a dragonfly"},
        {"dragonfly:1024x1024x2", "1,048,576"},
        {"dragonfly:1x1048576x1", "cables"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_false(topology_check(cases[i][0], &error));
        assert_int_equal(error.kind, ERROR_USAGE);
        assert_contains(error.text, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_route_is_a_path_through_switches_to_its_node),
        cmocka_unit_test(routes_worked_by_hand),
        cmocka_unit_test(a_shift_shares_no_channel_of_a_full_fat_tree),
        cmocka_unit_test(channels_are_listed_by_where_they_lead),
        cmocka_unit_test(spellings_and_sizes),
        cmocka_unit_test(bad_sizes_are_usage_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
