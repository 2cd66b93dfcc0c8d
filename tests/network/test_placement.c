#include "support/support.h"

#include "network/placement.h"

/* "hypercube:1: 0 0 1" or "switch:2: 1=b 0=a", or the error. */
static const char *placed(PlacementRequest request) {
    Error error;
    Placement placement;
    if (!placement_build(&request, &placement, &error))
        return test_format("%s", error.text);
    const char *text = test_format("%s:", placement.network->spec);
    for (uint32_t rank = 0; rank < request.rank_count; rank++) {
        NodeId node = placement.node_of[rank];
        const char *name = placement.network->names ? placement.network->names[node] : NULL;
        text = test_format("%s %u%s%s", text, node, name ? "=" : "", name ? name : "");
    }

    uint32_t listed = 0;
    for (NodeId node = 0; node < placement.network->node_count; node++) {
        assert_int_equal(placement.first_rank[node], listed);
        for (uint32_t rank = 0; rank < request.rank_count; rank++)
            if (placement.node_of[rank] == node)
                assert_int_equal(placement.ranks[listed++], rank);
    }
    assert_int_equal(placement.first_rank[placement.network->node_count], request.rank_count);
    placement_free(&placement);
    return text;
}

#define PLACED(...) placed((PlacementRequest){__VA_ARGS__})

static void rules_place_ranks_on_the_smallest_cube(void **state) {
    (void)state;
    assert_string_equal(PLACED(NULL, NULL, 0), "hypercube:0:");
    assert_string_equal(PLACED(NULL, "identity", 3), "hypercube:2: 0 1 2");
    assert_string_equal(PLACED(NULL, "gray", 6), "hypercube:3: 0 1 3 2 6 7");
    assert_string_equal(PLACED(NULL, "block:3", 7), "hypercube:2: 0 0 0 1 1 1 2");
    assert_string_equal(PLACED("mesh:3x2", "gray", 6), "mesh:3x2: 0 1 2 5 4 3");
    const char *const hosts[] = {"z", "a", "z", NULL, NULL, "a"};
    assert_string_equal(PLACED("hypercube", "hosts", 6, hosts), "hypercube:2: 0 1 0 2 3 1");
    assert_string_equal(PLACED(NULL, "cyclic:3", 7), "hypercube:2: 0 1 2 0 1 2 0");
    assert_string_equal(PLACED("mesh:3", "cyclic", 7), "mesh:3: 0 1 2 0 1 2 0");
    assert_string_equal(PLACED("mesh:3", "block", 7), "mesh:3: 0 0 0 1 1 2 2");
    assert_string_equal(PLACED("mesh:3", "block", 2), "mesh:3: 0 1");
}

#define HOSTS(...) ((const char *const[]){__VA_ARGS__})

static void several_hosts_open_on_a_switch_in_natural_order(void **state) {
    (void)state;
    const char *const *hosts = HOSTS("r2n1", "r1n10", "r1n9", "r2n1");
    assert_string_equal(PLACED(NULL, NULL, 4, hosts), "switch:3: 2=r2n1 1=r1n10 0=r1n9 2=r2n1");
    assert_string_equal(PLACED(NULL, "cyclic", 4, hosts), "switch:3: 0=r1n9 1=r1n10 2=r2n1 0=r1n9");
    assert_string_equal(PLACED(NULL, "identity", 4, hosts), "switch:4: 0 1 2 3");
    assert_string_equal(PLACED(NULL, "gray", 4, hosts), "hypercube:2: 0 1 3 2");
    assert_string_equal(PLACED("torus:4", NULL, 4, hosts), "torus:4: 0 1 2 3");
    assert_string_equal(PLACED(NULL, NULL, 3, HOSTS("b", NULL, "a")), "switch:3: 1=b 2 0=a");
    assert_string_equal(PLACED(NULL, NULL, 2, HOSTS("a", "a")), "hypercube:1: 0 1");
    assert_string_equal(PLACED("switch", NULL, 2, HOSTS("a", "a")), "switch:2: 0 1");
    assert_string_equal(PLACED("switch", "hosts", 2, HOSTS("a", "a")), "switch:1: 0=a 0=a");
    assert_contains(PLACED("switch:2", NULL, 4, hosts), "need 3 nodes");
}

static void numbered_hosts_keep_their_numbers_where_they_fit(void **state) {
    (void)state;
    assert_string_equal(PLACED("switch:12", NULL, 3, HOSTS("n11.x", "n2.x", "n5.x")),
                        "switch:12: 11=n11.x 2=n2.x 5=n5.x");
    assert_string_equal(PLACED("switch:12", "block:2", 3, HOSTS("n11", "n2", "n5")),
                        "switch:12: 2=n2 2=n2 5=n5");
    assert_string_equal(PLACED("switch:8", NULL, 2, HOSTS("n11", "n2")), "switch:8: 1=n11 0=n2");
    assert_string_equal(PLACED("switch:8", NULL, 2, HOSTS("h1", "h2")), "switch:8: 0=h1 1=h2");
    assert_string_equal(PLACED("switch:8", NULL, 2, HOSTS("n03", "n3")), "switch:8: 0=n03 1=n3");
}

static void a_network_from_a_file_finds_hosts_by_name(void **state) {
    (void)state;
    const char *site =
        test_write("site.conf", "SwitchName=a Nodes=h[1-3]\nSwitchName=b Nodes=h[4-6]\n"
                                "SwitchName=top Switches=a,b\n");
    const char *const *job = HOSTS("h5", "h5", "h2.example.org", "h2.example.org");
    assert_contains(PLACED(site, NULL, 4, job), ": 4=h5 4=h5 1=h2 1=h2");
    assert_contains(PLACED(site, "cyclic", 4, job), ": 1=h2 4=h5 1=h2 4=h5");
    assert_contains(PLACED(site, "block:1", 4, job), ": 1=h2 4=h5 0=h1 2=h3");
    assert_contains(PLACED(site, test_write("list", "h6\nh1\n"), 3, job), ": 5=h6 0=h1 5=h6");
    assert_contains(PLACED(site, NULL, 3), ": 0=h1 1=h2 2=h3");
    assert_contains(PLACED(site, NULL, 8), ": 0=h1 0=h1 1=h2 1=h2 2=h3 3=h4 4=h5 5=h6");
    assert_contains(PLACED(site, NULL, 2, HOSTS("h1", "absent")), "absent");
    assert_contains(PLACED(site, "block", 2, HOSTS("x", "y")), ": 0=h1 1=h2");
}

static void launchers_files_name_hosts(void **state) {
    (void)state;
    static const char *const files[] = {
        "a\nb\nb\na\n",
        "\xef\xbb\xbf# Slurm\r\na,b*2\r\n\r\na",
        "a\nb:2 binding=user:0,1\n",
        "a slots=1\nb slots=2 max_slots=4\na slots=8\n",
        "Host\n\"a\"\nb\nb\na\n",
        "rank 0=a slot=0\nrank 2 = me@b slot=1:0-2,4\nrank 1=b slot=0 # x\nrank 3=a slot=1\n",
        "rank 0=+n0 slot=0\nrank 1=+n1 slot=0\nrank 2=b slot=1\nrank 3=+n0 slot=1\n",
        "rank,host\n0,a\n1,b\n2,b\n3,a\n",
        "Hostname;Rank\nb;2\na;0\nb;1\na;3\n",
        "0 a\n1 b\n2 b\n3 a\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_string_equal(PLACED(NULL, test_write("map", files[i]), 4, HOSTS("a", "a", "b", "b")),
                            "switch:2: 0=a 1=b 1=b 0=a");
    assert_string_equal(PLACED(NULL, test_write("map", files[0]), 4), "switch:2: 0=a 1=b 1=b 0=a");
    assert_string_equal(PLACED("mesh:3", test_write("map", "rank 0=+n2 slot=0\n"), 1), "mesh:3: 2");
}

static void gray_puts_successive_ranks_one_hop_apart(void **state) {
    (void)state;
    static const char *const specs[] = {"hypercube:7", "mesh:3x5x7", "torus:4x3x2x5", "mesh:105"};
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        Error error;
        Placement placement;
        assert_ok(placement_build(&(PlacementRequest){specs[i], "gray", 105}, &placement, &error),
                  error);
        for (Rank rank = 1; rank < 105; rank++)
            assert_int_equal(placement_hops(&placement, rank - 1, rank), 1);
        assert_int_equal(placement_hops(&placement, RANK_FRONT_END, 7), 0);
        placement_free(&placement);
    }
}

static void refusals_say_what_would_do(void **state) {
    (void)state;
    assert_contains(PLACED("torus:3x3", NULL, 20), "hypercube:5 or --placement block:3 would fit");
    assert_contains(PLACED(NULL, "hosts", 2), "names no hosts");
    assert_contains(PLACED(NULL, "block:0", 2), "block:4");
    assert_contains(PLACED(NULL, "grey", 2), "identity, gray, block[:N], cyclic[:N], hosts");
    assert_contains(PLACED(NULL, "no/such.csv", 2), "no/such.csv");
}

static void files_are_read_however_they_were_saved(void **state) {
    (void)state;
    static const char *const files[] = {
        "0 5\n1 0\n2 5\n",
        "\xef\xbb\xbfRank;Node\r\n2;5\r\n;\r\n1;0\r\n0;5",
        "My placement, try 2\n\n\"node\",\"note\",\"rank\"\n5,a,0\n0,,1\n\"5\",c,2\n",
        "# rank node\n0\t\t5 # first\n1\t0.0\n2\t5,0\n",
        ",rank,node\n0,0,5\n1,1,0\n2,2,5\n",
        "host,rank,node\n\"a, b\",0,5\n\"#1\",1,0\n\"x\"\"y\",2,5\n",
        "0,5,\"a;b\"\n1,0,\"a\tb\"\n2,5\n",
        "rank,node,note\n0,5,a;b\n1,0,\n2,5,5\" disk\n",
        "note\trank\tnode\n\t0\t5\nx\t1\t0\n\t2\t5\n",
        "| Node ID | MPI rank |\n|---|---|\n| 5 | 0 |\n| 0 | 1 |\n| 5 | 2 |\n",
        "\trank\tnode\n7\t0\t5\n8\t1\t0\n9\t2\t5\n",
        "rank\t\tnode\n0\t5\n1\t\t0\n\t2\t5\n",
        "note,rank,node\n\"two\n\n# lines, 7\",0,5\n,1,0\n,2,5\n",
        "rank,node,note\n0,5,\"stray\n1,0\n2,5,\"stray",
        "# node rank\n5 0\n0 1\n5 2\n",
        "rank node\n0: 5\n1=0\n2, 5\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_string_equal(PLACED(NULL, test_write("map", files[i]), 3), "hypercube:3: 5 0 5");
    assert_string_equal(PLACED(NULL, test_write_gzip("map.gz", files[0]), 3), "hypercube:3: 5 0 5");
}

static void faults_in_a_file_get_their_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"0 0\n1 x\n", "map:2: node: 'x'"},
        {"rank,node\nzero,0\n", "map:2: rank: 'zero'"},
        {"0 0\n\n1\n", "map:3: no node"},
        {"0 0\n0 1\n", "map:2: rank 0 is on node 0 already"},
        {"0 0\n2 1\n", "map:2: rank 2 is not in the trace"},
        {"0 4\n", "map:1: node 4 is outside the network, whose last node is 3"},
        {"0 -1\n", "map:1: node: '-1'"},
        {"0;1.000\n", "map:1: node: '1.000' is ambiguous"},
        {"0,0\n1,1,024\n", "map:2: the row has 3 fields, not 2"},
        {"0 0\n", "map: rank 1 has no node"},
        {"0 a\n0 b\n", "map:2: rank 0 is on a already"},
        {"0 a\n", "map: rank 1 has no host"},
        {"a\nb:0\n", "map:2: the number of ranks"},
        {"n[1-2]\n", "map:1: 'n[1-2]' is a range"},
        {"some words\n", "map:1: 'words' follows the host"},
        {"rank 0=a slot=0\nb\n", "map:2: expected a line of a rankfile"},
        {"rank 0=a slot=0\nrank 2=a slot=1\n", "map:2: rank 2 is not in the trace"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(PLACED("mesh:2x2", test_write("map", cases[i][0]), 2), cases[i][1]);
}

static void nodes_may_have_thousands_separators(void **state) {
    (void)state;
    assert_string_equal(PLACED(NULL, test_write("map", "0,\"1,000\"\n1;1.024\n"), 2),
                        "hypercube:11: 1000 1024");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_place_ranks_on_the_smallest_cube),
        cmocka_unit_test(several_hosts_open_on_a_switch_in_natural_order),
        cmocka_unit_test(numbered_hosts_keep_their_numbers_where_they_fit),
        cmocka_unit_test(a_network_from_a_file_finds_hosts_by_name),
        cmocka_unit_test(launchers_files_name_hosts),
        cmocka_unit_test(gray_puts_successive_ranks_one_hop_apart),
        cmocka_unit_test(refusals_say_what_would_do),
        cmocka_unit_test(files_are_read_however_they_were_saved),
        cmocka_unit_test(faults_in_a_file_get_their_line),
        cmocka_unit_test(nodes_may_have_thousands_separators),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
