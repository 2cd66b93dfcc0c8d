/* Networks from files: their formats, their routes, and storing them. */
#include "support/support.h"

#include "base/map.h"
#include "base/minmax.h"
#include "network/fabric.h"
#include "support/networks.h"

#include <cjson/cJSON.h>
#include <string.h>
#include <zlib.h>

static const char slurm_tree[] = "# two racks\n"
                                 "switchname=top Switches=a,b\u00a0LinkSpeed=900\n"
                                 "SwitchName = a  Nodes=\"h[1-2]\" # the first\n"
                                 "SwitchName=b Nodes=h3,\\\n"
                                 "h4.example.org\n";

/* n1 has two adapters. The switches have two cables between them, and the second is slower. */
static const char discovered[] =
    "vendid=0x2c9\n"
    "Switch 12 \"S-00a0\" # \"MF0;left:MSB7700/U1\" enhanced port 0 lid 1 lmc 0\n"
    "[1] \"H-0010\"[1](11) # \"n1 HCA-1\" lid 17 4xQDR\n"
    "[2] \"H-0020\"[1](21) # \"n2 mlx5_0\" lid 18 4xQDR\n"
    "[8] \"S-00b0\"[8] # \"right # 2\" lid 2 4xEDR\n"
    "[10] \"S-00b0\"[10] # \"right # 2\" lid 2 1xQDR\n"
    "[12] \"H-0050\"[1](51) # \"Mellanox Technologies Aggregation Node\" lid 30 4xEDR\n"
    "Switch 12 \"S-00b0\" # \"right # 2\" base port 0 lid 2 lmc 0\n"
    "[1] \"H-0030\"[1](31) # \"MT25408 ConnectX Mellanox Technologies\" lid 19 4xQDR\n"
    "[2] \"H-0040\"[1](41) # \"n1 HCA-2\" lid 20 4xQDR\n"
    "[8] \"S-00a0\"[8] # \"MF0;left:MSB7700/U1\" lid 1 4xEDR\n"
    "Ca 1 \"H-0020\" # \"n2 mlx5_0\"\n"
    "[1](21) \"S-00a0\"[2] # lid 18 lmc 0 \"MF0;left:MSB7700/U1\" lid 1 4xQDR\n";

static const char left_table[] = "Unicast lids [0x0-0x1e] of switch Lid 1 guid 0x00a0 (left):\n"
                                 "0x0011 001 : (n1)\n0x0012 002 : (n2)\n"
                                 "0x0013 010 : (n3)\n0x0014 008 : (n1)\n";
static const char right_heading[] = "Unicast lids [0-30] of switch Lid 2 guid 0x00b0 ('right'):\n"
                                    "0x0011 008 # n1\n0x0013 001 # n3\n0x0014 002 # n1\n";

static const Network *opened[64];
static size_t opened_count;

static int release_networks(void **state) {
    (void)state;
    while (opened_count > 0)
        network_release(opened[--opened_count]);
    return 0;
}

static const Network *open_request(TopologyRequest request) {
    Error error;
    const Network *network = topology_open(&request, &error);
    assert_ok(network, error);
    assert_true(opened_count < COUNT_OF(opened));
    return opened[opened_count++] = network;
}

static const Network *open_text(const char *text) {
    return open_request((TopologyRequest){test_write("net", text)});
}

/* `last_rows` end the table of the right switch. */
static const Network *open_routed(const char *last_rows) {
    return open_request((TopologyRequest){
        test_write_gzip("net.gz", discovered),
        test_write("tables", test_format("%s%s%s", left_table, right_heading, last_rows)),
        test_write("names", "# by port\n0x31 \"n3 HCA-1\"\n")});
}

static NodeId host(const Network *network, const char *name) {
    NodeId node;
    Error error;
    assert_ok(topology_find_host(network, span_of(name), &node, &error), error);
    return node;
}

static const char *route_text(const Network *network, const char *from, const char *to) {
    const char *text = from;
    ChannelId channel;
    for (Route route = route_between(network, host(network, from), host(network, to));
         route_next(&route, &channel);)
        text = test_format("%s %s", text, network_name(network, route.at).text);
    return text;
}

static const char *reach_fault(const Network *network, const char *from, const char *to) {
    Error error;
    const NodeId nodes[] = {host(network, from), host(network, to), host(network, from)};
    return topology_check_reach(network, nodes, 3, &error) ? "" : test_format("%s", error.text);
}

static void assert_counts(const Network *network, uint32_t nodes, uint32_t switches,
                          uint32_t links) {
    assert_int_equal(network->node_count, nodes);
    assert_int_equal(network->switch_count, switches);
    assert_int_equal(network->channel_count, 2 * links);
}

static void a_slurm_tree_has_named_hosts(void **state) {
    (void)state;
    const Network *network = open_text(slurm_tree);
    assert_counts(network, 4, 3, 6);
    assert_true(network->from_file && network->routes_guessed && network->bandwidth == 0);
    assert_string_equal(route_text(network, "H1.site.edu", "h4"),
                        "H1.site.edu a top b h4.example.org");
    NodeId node;
    Error error;
    assert_false(topology_find_host(network, span_of("h4.other.org"), &node, &error));
    assert_contains(error.text, "has no host 'h4.other.org'");
    assert_false(
        topology_find_host(open_text("SwitchName=s Nodes=n.a,n.b"), span_of("n"), &node, &error));
    assert_contains(error.text, "could be 'n.a' or 'n.b'");
}

/* As Slurm 22.05 prints it. */
static void scontrol_lists_nodes_that_have_no_link_to_an_upper_switch(void **state) {
    (void)state;
    const Network *network =
        open_text("SwitchName=a Level=0 LinkSpeed=1 Nodes=h[1-2]\n"
                  "SwitchName=b Level=0 LinkSpeed=1 Nodes=h[3-4]\n"
                  "SwitchName=top Level=1 LinkSpeed=1 Nodes=h[1-4] Switches=a,b\n");
    assert_counts(network, 4, 3, 6);
    assert_string_equal(route_text(network, "h1", "h4"), "h1 a top b h4");
}

static void host_lists_expand_in_slurms_order(void **state) {
    (void)state;
    const Network *network = open_text("SwitchName=s Nodes=n[098-100,7]x,r[1-2]c[0-1]b[5-6]");
    const char *names = "";
    for (NodeId node = 0; node < network->node_count; node++)
        names = test_format("%s %s", names, network_name(network, node).text);
    assert_string_equal(names, " n098x n099x n100x n7x r1c0b5 r1c0b6 r2c0b5 r2c0b6 r1c1b5 r1c1b6 "
                               "r2c1b5 r2c1b6");
}

static void hosts_do_not_forward(void **state) {
    (void)state;
    const Network *network = open_text("SwitchName=a Nodes=h1,both\nSwitchName=b Nodes=both,h2\n");
    assert_string_equal(route_text(network, "both", "h2"), "both b h2");
    assert_string_equal(reach_fault(network, "h1", "both"), "");
    assert_contains(reach_fault(network, "h1", "h2"), "no route from h2 to h1");
    assert_string_equal(route_text(network, "h1", "h2"), "h1");
}

static void blocks_are_joined_for_a_run(void **state) {
    (void)state;
    const char *path =
        test_write("blocks", "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n3\nBlockSizes=2,4\n");
    assert_counts(open_request((TopologyRequest){path}), 3, 2, 3);
    assert_string_equal(
        route_text(open_request((TopologyRequest){path, .least_nodes = 3}), "n1", "n3"),
        "n1 a (between blocks) b n3");
}

static void yaml_gives_its_default_topology(void **state) {
    (void)state;
    const char *path = test_write("net", "---\n- topology: other\n  flat: true\n"
                                         "- topology: main\n  cluster_default: true\n"
                                         "  tree:\n    switches:\n"
                                         "      - switch: top\n        children: s[1-2]\n"
                                         "      - {switch: s1, nodes: 'n[1-2]'}\n"
                                         "      - switch: s2\n        nodes: n3\n");
#ifdef SEECUBE_WITH_YAML
    assert_string_equal(route_text(open_request((TopologyRequest){path}), "n1", "n3"),
                        "n1 s1 top s2 n3");
#else
    assert_contains(SEECUBE("network", "--topology", path).err, "libyaml");
#endif
}

static void a_table_tells_nodes_from_switches(void **state) {
    (void)state;
    const char *chain = "From;To;Bandwidth (Gbit/s)\nn10;b;8\nb;c;2,5\n"
                        "From;To;Bandwidth (Gbit/s)\nc;n2;8\nc;b;2,5\n";
    const Network *network = open_text(chain);
    assert_counts(network, 2, 2, 3);
    assert_int_equal(host(network, "n2"), 0);
    assert_true(network->bandwidth == 1e9);
    assert_true(network_capacity(network, network_channel_between(network, 3, 2)) == 0.3125);
    const char *const hosts[] = {"B.example.org"};
    assert_counts(
        open_request((TopologyRequest){test_write("net", chain), .hosts = hosts, .host_count = 1}),
        3, 1, 3);
    const char *ring = "from,to\na,b\nb,c\nc,d\nd,e\ne,a\n";
    assert_string_equal(route_text(open_text(ring), "a", "d"), "a e d");
    assert_string_equal(route_text(open_text(test_format("# switches: b,c\n%s", ring)), "a", "d"),
                        "a b c d");
    assert_counts(open_text(test_format("%s# nodes: a\n", ring)), 1, 4, 5);
}

enum { VERTICES = 14, NO_WAY = 99 };

/* The lengths are compared with Floyd and Warshall's. */
static void check_random_graph(uint64_t seed, uint32_t nodes) {
    uint32_t length[VERTICES][VERTICES];
    for (uint32_t i = 0; i < VERTICES * VERTICES; i++)
        length[i / VERTICES][i % VERTICES] = i / VERTICES == i % VERTICES ? 0 : NO_WAY;
    const char *text = nodes < VERTICES ? test_format("# switches: [%u-13]\nfrom,to\n", nodes)
                                        : "# switches:\nfrom,to\n";
    for (uint32_t i = 0; i < VERTICES + seed % 12; i++) {
        uint32_t a = i % VERTICES, b = (a + 1 + (uint32_t)(map_mix(seed << 8 | i) % 13)) % VERTICES;
        text = test_format("%s%u,%u\n", text, a, b);
        length[a][b] = length[b][a] = 1;
    }
    for (uint32_t via = nodes < VERTICES ? nodes : 0; via < VERTICES; via++)
        for (uint32_t i = 0; i < VERTICES * VERTICES; i++) {
            uint32_t a = i / VERTICES, b = i % VERTICES;
            length[a][b] = LESSER(length[a][b], length[a][via] + length[via][b]);
        }
    const Network *network = open_text(text);
    for (uint32_t i = 0; i < nodes * nodes; i++) {
        const NodeId pair[] = {i / nodes, i % nodes};
        uint32_t wanted = length[pair[0]][pair[1]], hops = 0;
        Route route = route_between(network, pair[0], pair[1]);
        VertexId at = pair[0];
        for (ChannelId channel; route_next(&route, &channel); at = route.at, hops++)
            assert_int_equal(network_channel_from(network, channel), at);
        Error error;
        assert_int_equal(at == pair[1] ? hops : NO_WAY, wanted);
        assert_int_equal(topology_check_reach(network, pair, 2, &error), wanted < NO_WAY);
    }
}

static void guessed_routes_are_shortest(void **state) {
    for (uint64_t seed = 1; seed <= 60; seed++) {
        check_random_graph(seed, seed % 3 ? 6 : VERTICES);
        release_networks(state);
    }
}

/* A fat tree is written as a table and read again. */
static void guessed_routes_load_a_fat_tree_evenly(void **state) {
    (void)state;
    const char *const specs[] = {"fattree:4x4x4", "fattree:8x4/1x2/1x4"};
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        const Network *network = open_text(SEECUBE("network", "--topology", specs[i], "--csv").out);
        const Network *tree = test_network(specs[i]);
        assert_counts(network, tree->node_count, tree->switch_count, tree->channel_count / 2);
        uint32_t loads[512] = {0}, by_level[3] = {0}, nodes = network->node_count;
        ChannelId channel;
        for (uint32_t pair = 0; pair < nodes * nodes; pair++)
            for (Route route = route_between(network, pair / nodes, pair % nodes);
                 route_next(&route, &channel);)
                loads[channel]++;
        for (channel = 0; channel < network->channel_count; channel++) {
            uint32_t *load = &by_level[network_channel_dimension(network, channel)];
            *load = *load ? *load : loads[channel];
            assert_true(loads[channel] > 0 && loads[channel] == *load);
        }
    }
}

static void adapters_are_gathered_into_hosts(void **state) {
    (void)state;
    const Network *network = open_text(discovered);
    assert_counts(network, 3, 2, 6);
    assert_true(network->bandwidth == 4e9);
    assert_string_equal(route_text(network, "n2", "H-0000000000000030"),
                        "n2 left right # 2 H-0000000000000030");
    assert_int_equal(network_hops(network, host(network, "n1"), 2), 2);
    Outcome outcome = SEECUBE("network", "--topology", test_path("net"), "--json");
    cJSON *json = cJSON_Parse(outcome.out);
    assert_int_equal(cJSON_GetObjectItem(json, "links")->valueint, 6);
    assert_int_equal(cJSON_GetObjectItem(json, "adapters")->valueint, 5);
    assert_int_equal(cJSON_GetObjectItem(json, "cables")->valueint, 7);
    cJSON_Delete(json);
    outcome = SEECUBE("network", "--topology", test_path("net"), "--csv");
    assert_contains(outcome.out, "3,4,left,right # 2,1,12500000000,");
    assert_contains(outcome.out, "4,3,right # 2,left,1,1000000000,");
    assert_counts(open_text("DR path slid 0\n"
                            "CA 4 1 0x11 4x FDR - SW 9 6 0xa0 ( 'n1 HCA-1' - 'a - b' )\n"
                            "SW 9 6 0xa0 4x FDR - CA 4 1 0x11 ( 'a - b' - 'n1 HCA-1' )\n"
                            "SW 9 7 0xa0 4x ???      'a - b'\n"),
                  1, 1, 1);
}

static void routes_follow_the_tables(void **state) {
    (void)state;
    const Network *network = open_routed("0x0012 008\n");
    assert_false(network->routes_guessed);
    assert_string_equal(reach_fault(network, "n2", "n3"), "");
    Outcome outcome =
        SEECUBE("network", "--topology", test_path("net.gz"), "--routes", test_path("tables"),
                "--host-names", test_path("names"), "--route", "n2,n3");
    assert_contains(outcome.out, "n2:1 > left:10 > right # 2:1 > n3\n");
    assert_true(network->key != open_routed("0x0012 010\n")->key);
}

static void bad_tables_give_no_route_and_a_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "tables:6: the table of 'right # 2' has no row"},
        {"0x0012 001\n", "tables:6: the table of 'right # 2' sends it to another host"},
        {"0x0012 005\n", "a port with no cable"},
        {"0x0012 00", "tables:10: the table of 'right # 2' has a row that cannot be read"},
        {"0x0014 002\n", "tables:10: the table of 'right # 2' is damaged: it repeats LID 0x0014"},
        {"0x0012 008\nUnicast lids [0-30] of switch Lid 1 guid 0xa0\n0x0012 008\n", "loop"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Network *network = open_routed(cases[i][0]);
        assert_contains(reach_fault(network, "n2", "n3"), "no route from n3 to n2");
        assert_contains(reach_fault(network, "n2", "n3"), cases[i][1]);
        assert_string_equal(route_text(network, "n3", "n2"), "n3");
    }
}

static void the_key_follows_the_content(void **state) {
    (void)state;
    uint64_t key = open_text("from,to,bandwidth\na,s,1GB/s\nb,s,1GB/s\n")->key;
    assert_true(key == open_text("from,to,bandwidth\nb,s,8Gbit/s\na,s,1GB/s\n")->key);
    assert_true(key != open_text("from,to,bandwidth\na,s,2GB/s\nb,s,2GB/s\n")->key);
    assert_true(key != open_text("from,to,bandwidth\na,s,1GB/s\nb,s,2GB/s\n")->key);
    assert_true(key != open_text("from,to,bandwidth\na,s,1GB/s\nc,s,1GB/s\n")->key);
}

static void bad_files_are_refused_by_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"# notes\nhello\n", "net:2: this is not a network"},
        {left_table, "net:1: these are forwarding tables"},
        {"SwitchName=a Switches=b\n", "net:1: the switch 'b' is listed here, but is not defined"},
        {"SwitchName=a Nodes=n\nSwitchName=a Nodes=m\n", "net:2: the switch 'a' is already"},
        {"SwitchName=a Nodes=n[3-1]\n", "net:1: 'n[3-1]' has a bad range"},
        {"SwitchName=a Nodes=n[1-3\n", "net:1: the brackets"},
        {"SwitchName=a Nodes=n[0-99999999999][0-99999999999]\n", "net:1: a network has at most"},
        {"SwitchName=a Node=n\n", "net:1: unknown key 'Node'"},
        {"SwitchName=a\n", "net: it has no links"},
        {"from,to\na,top\nb,Top\n", "net:3: 'Top' and 'top' differ only in letter case"},
        {"from,to\na,a\n", "net:2: 'a' is joined to itself"},
        {"from,to\na,b\nc\n", "net:3: the row has no 'to'"},
        {"from,to,bandwidth\na,b,fast\n", "net:2: 'fast' is not a bandwidth"},
        {"from,to,bandwidth\na,b,2,5GB/s\n", "net:2: the row has more cells"},
        {"# switches: x\nfrom,to\na,b\n", "net:1: 'x' is listed here, but has no link"},
        {"Switch 8 \"S-a0\"\n[1] \"H-10\"[1]\n[1] \"H-20\"[1]\n", "net:3: port 1 of"},
        {"Switch 8 \"S-a0\"\n[1] \"H-1", "net:2: cannot read this port"},
    };
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(topology_open(&(TopologyRequest){test_write("net", cases[i][0])}, &error));
        assert_contains(error.text, cases[i][1]);
        assert_int_equal(error.kind, ERROR_FAILURE);
    }
    const char *path = test_write("net", slurm_tree);
    assert_null(topology_open(&(TopologyRequest){path, .routes = path}, &error));
    assert_int_equal(error.kind, ERROR_USAGE);
    assert_false(topology_check(path, &error)); /* so a trace cannot name a file */
}

static void a_stored_network_is_the_same(void **state) {
    (void)state;
    const Network *const networks[] = {test_network("torus:3x4"), test_network("fattree:3x2"),
                                       open_text(slurm_tree), open_routed("0x0012 010\n")};
    for (size_t i = 0; i < COUNT_OF(networks); i++) {
        Error error;
        size_t size;
        const Network *network = networks[i];
        uint8_t *bytes = topology_pack(network, &size, &error);
        assert_ok(bytes, error);
        const Network *copy = opened[opened_count++] = topology_unpack(bytes, size, &error);
        assert_ok(copy, error);
        assert_true(copy->key == network->key && copy->routes_guessed == network->routes_guessed);
        assert_string_equal(copy->spec, network->spec);
        assert_string_equal(copy->title.text, network->title.text);
        for (size_t cut = 0; cut < size; cut++)
            assert_null(topology_unpack(bytes, cut, &error));
        bytes[size - 1] ^= 1;
        assert_null(topology_unpack(bytes, size, &error));
        assert_contains(error.text, "damaged");
        free(bytes);
    }
}

/* These bytes follow doc/fabrics.md, and must stay readable. */
static void version_1_is_read_as_documented(void **state) {
    (void)state;
    static const uint8_t body[] = {
        2, 1,   'f',  3,    2,    1,    2, 0, /* tables; spec; InfiniBand; the counts; no speed */
        0, 4,   0x80, 0x80, 0x80, 0xfc, 3,    /* from 0 to 2, with capacity 1 */
        2, 0,   0x80, 0x80, 0x80, 0x80, 4,    /* from 1 to 2, with capacity 2 */
        1, 'a', 1,    'b',  1,    's',  1, 2};
    uint8_t bytes[128] = {1, sizeof body};
    uLongf size = sizeof bytes - 2;
    assert_int_equal(compress(bytes + 2, &size, body, sizeof body), Z_OK);
    Error error;
    const Network *network = opened[opened_count++] = topology_unpack(bytes, size + 2, &error);
    assert_ok(network, error);
    assert_string_equal(route_text(network, "b", "a"), "b s a");
    assert_true(network_capacity(network, 0) == 1 && network_capacity(network, 3) == 2);
    bytes[0] = 2;
    assert_null(topology_unpack(bytes, size + 2, &error));
    assert_contains(error.text, "later version");
}

#define TEST(name) cmocka_unit_test_teardown(name, release_networks)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_slurm_tree_has_named_hosts),
        TEST(scontrol_lists_nodes_that_have_no_link_to_an_upper_switch),
        TEST(host_lists_expand_in_slurms_order),
        TEST(hosts_do_not_forward),
        TEST(blocks_are_joined_for_a_run),
        TEST(yaml_gives_its_default_topology),
        TEST(a_table_tells_nodes_from_switches),
        TEST(guessed_routes_are_shortest),
        TEST(guessed_routes_load_a_fat_tree_evenly),
        TEST(adapters_are_gathered_into_hosts),
        TEST(routes_follow_the_tables),
        TEST(bad_tables_give_no_route_and_a_cause),
        TEST(the_key_follows_the_content),
        TEST(bad_files_are_refused_by_line),
        TEST(a_stored_network_is_the_same),
        TEST(version_1_is_read_as_documented),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
