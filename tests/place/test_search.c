/* The search, judged by traffic alone, against mappings that are known to be best. */
#include "support/support.h"

#include "base/minmax.h"
#include "base/random.h"
#include "place/place.h"
#include "place/search.h"
#include "support/traces.h"

#include <stdio.h>
#include <string.h>

enum { MOST_RANKS = 1024, BYTES = 10000, MOST_AXES = 6 };

typedef struct {
    uint32_t sides[MOST_AXES]; /* they end with 0 */
    bool is_open;              /* it does not wrap around */
} Stencil;

/* Each cell of the grid sends to its neighbours. The cells' ranks are in a random order. */
static const char *shuffled(Stencil stencil) {
    uint32_t count = 1, ranks[MOST_RANKS] = {0};
    for (size_t axis = 0; axis < MOST_AXES && stencil.sides[axis]; axis++)
        count *= stencil.sides[axis];
    Random random = {count};
    for (uint32_t i = 0; i < count; i++) {
        uint64_t other = random_below(&random, i + 1);
        ranks[i] = ranks[other];
        ranks[other] = i;
    }
    const char *path = test_path("stencil.csv");
    FILE *file = fopen(path, "w");
    fputs("time,node,event,peer,bytes\n", file);
    for (uint32_t axis = 0, stride = 1; stride < count; stride *= stencil.sides[axis++]) {
        for (uint32_t cell = 0; cell < count; cell++) {
            uint32_t side = stencil.sides[axis], along = cell / stride % side;
            uint32_t next = along + 1 < side ? cell + stride : cell - along * stride;
            if (along + 1 < side || !stencil.is_open)
                fprintf(file, "0,%u,send,%u,%d\n0,%u,send,%u,%d\n", ranks[cell], ranks[next], BYTES,
                        ranks[next], ranks[cell], BYTES);
        }
    }
    fclose(file);
    return path;
}

/* The result always keeps the nodes and their counts. The caller frees it. */
static PlaceResult place(const char *path, const char *topology, const char *placement) {
    Replay *replay = test_replay_path(path, OPTIONS("topology", topology, "placement", placement));
    const Model *model = &replay->indexed->model;
    PlaceResult result;
    Error error;
    assert_ok(place_search(&(PlaceRequest){replay->trace, model}, NULL, &result, &error), error);
    assert_memory_equal(result.placement.first_rank, model->placement.first_rank,
                        (model->placement.network->node_count + 1) * sizeof(uint32_t));
    assert_true(result.after.hop_bytes <= result.before.hop_bytes);
    replay_close(replay);
    return result;
}

static PlacementFigures figures_after(const char *path, const char *topology,
                                      const char *placement) {
    PlaceResult result = place(path, topology, placement);
    PlacementFigures after = result.after;
    place_result_free(&result);
    return after;
}

static void a_grid_that_fits_its_network_gets_one_hop_a_message(void **state) {
    (void)state;
    static const struct {
        Stencil stencil;
        const char *topology;
    } cases[] = {
        {{{16}}, "hypercube:4"},      {{{256}}, "hypercube:8"},
        {{{24}}, "hypercube:5"},      {{{64}}, "torus:4x4x4"},
        {{{36}}, "mesh:6x6"},         {{{8, 8, 8}}, "torus:8x8x8"},
        {{{3, 5, 7}}, "torus:7x3x5"}, {{{6, 5, 4}, true}, "mesh:4x5x6"},
        {{{16, 16}}, "hypercube:8"},  {{{8, 4, 16}}, "hypercube:9"},
        {{{4, 16}}, "torus:4x4x4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        PlacementFigures after = figures_after(shuffled(cases[i].stencil), cases[i].topology, "");
        if (after.mean_hops != 1 || after.hottest_bytes != BYTES)
            fail_msg("case %zu on %s: %g hops", i, cases[i].topology, after.mean_hops);
    }
}

/* A ring cut into k arcs has 2k messages between them, and no cut has fewer. */
static void a_ring_is_cut_as_seldom_as_each_network_allows(void **state) {
    (void)state;
    const char *ring = shuffled((Stencil){{48}});
    const char *uneven = test_write("uneven.conf", "SwitchName=a Nodes=n[1-5]\n"
                                                   "SwitchName=b Nodes=n[6-7]\n"
                                                   "SwitchName=c Nodes=n8\n"
                                                   "SwitchName=ab Switches=a,b\n"
                                                   "SwitchName=top Switches=ab,c\n");
    const char *loop = test_write("loop.csv", "from,to\na,b\nb,c\nc,d\nd,e\ne,f\nf,a\n"
                                              "n1,a\nn2,d\nn3,b\nn4,e\nn5,c\nn6,f\n");
    const struct {
        const char *topology, *placement;
        int hops; /* once round the ring */
    } cases[] = {
        {"switch:6", "block", 6 * 2},
        {"switch:10", "block:5", 10 * 2}, /* the last node has three ranks */
        {"fattree:4x3/1x1", "block", 9 * 2 + 3 * 4},
        {"fattree:4x8/1x2", "cyclic:8", 6 * 2 + 2 * 4},
        {"dragonfly:2x2x2", "block", 4 * 2 + 2 * 3 + 3 + 5},
        {uneven, "block", 5 * 2 + 4 + 2 * 5},
        {loop, "block", 6 * 3},
        {"torus:4x3", "block", 12},
        {"mesh:4x4", "block:6", 8},
        {"torus:2x2x1x2x1x2", "block", 16},
        {"hypercube:6", "block:3", 16},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        PlacementFigures after = figures_after(ring, cases[i].topology, cases[i].placement);
        if (after.hop_bytes > 2 * BYTES * cases[i].hops)
            fail_msg("%s: %g hops", cases[i].topology, (double)after.hop_bytes / 2 / BYTES);
    }
}

/* Squares of 2 × 2 have 8 of their 16 messages cross to a neighbouring node. */
static void a_grid_is_cut_into_blocks(void **state) {
    (void)state;
    const char *grid = shuffled((Stencil){{8, 8}});
    assert_int_equal(figures_after(grid, "switch:16", "block").hop_bytes, 16 * 8 * 2 * BYTES);
    assert_int_equal(figures_after(grid, "torus:4x4", "block").hop_bytes, 16 * 8 * BYTES);
}

static void heavy_traffic_keeps_off_a_slow_link(void **state) {
    (void)state;
    const char *network = test_write(
        "slow.csv", "from,to,bandwidth\nn0,s,1MB/s\nn1,s,100MB/s\nn2,s,100MB/s\nn3,s,100MB/s\n");
    const char *trace = test_write("pair.csv", "time,node,event,peer,bytes\n0,0,send,1,900000\n"
                                               "0,2,send,3,5000\n0,2,send,1,5000\n");
    PlaceResult result = place(trace, network, "");
    assert_int_equal(result.placement.node_of[3], 0);
    assert_int_equal(result.after.hop_bytes, result.before.hop_bytes);
    assert_int_equal(result.after.hottest_bytes, 905000); /* 9 ms, against 5 on the slow link */
    place_result_free(&result);
}

/* A route's uplink follows from its destination, and at first all eight messages between the leaves
 * go to even nodes. No swap lowers hop-bytes. */
static void a_hot_channel_is_cooled_where_hops_cannot_fall(void **state) {
    (void)state;
    char table[2048] = "time,node,event,peer,bytes\n";
    for (int from = 0; from < 8; from++)
        for (int to = 0; to < 8; to++)
            if (from != to && (from / 4 == to / 4 || (from < 4 && to % 2 == 0)))
                text_append(table, sizeof table, "0,%d,send,%d,1000\n", from, to);
    PlaceResult result = place(test_write("even.csv", table), "fattree:4x2/1x2", "");
    assert_int_equal(result.before.hottest_bytes, 8000);
    assert_int_equal(result.after.hottest_bytes, 7000); /* what ranks 4 and 6 receive */
    assert_int_equal(result.after.hop_bytes, result.before.hop_bytes);
    place_result_free(&result);
}

/* Routes then pass through nodes and switches that hold no ranks. `place` checks the result. */
static void a_job_on_scattered_nodes_keeps_them_and_their_counts(void **state) {
    (void)state;
    const char *const networks[] = {
        "mesh:4x1x2x2x2x3",
        "torus:5x5",
        "hypercube:5",
        "fattree:3x3x3/2x2x1",
        "dragonfly:3x2x3x2",
        test_write("chain.csv", "from,to\na,b\nb,c\nc,d\nd,e\ne,f\nb,e\nn0,a\nn1,b\nn2,c\nn3,d\n"
                                "n4,e\nn5,f\nx0,apart\nx1,apart\n")};
    const char *ring = shuffled((Stencil){{14}});
    Random random = {3};
    for (size_t i = 0; i < 2 * COUNT_OF(networks); i++) {
        bool is_chain = i / 2 + 1 == COUNT_OF(networks);
        char table[256] = "";
        for (int rank = 0; rank < 14; rank++)
            text_append(table, sizeof table, is_chain ? "%d,n%d\n" : "%d,%d\n", rank,
                        is_chain ? (int)random_below(&random, 3) * 2
                                 : (int)random_below(&random, 8) * 3);
        PlaceResult result = place(ring, networks[i / 2], test_write("scattered.csv", table));
        assert_true(result.after.hop_bytes < result.before.hop_bytes);
        place_result_free(&result);
    }
}

enum { FEW = 8 };

typedef struct {
    const Network *network;
    int64_t bytes[FEW][FEW];
    NodeId node_of[FEW];
} SmallProblem;

/* Tries every order of the nodes from `fixed` on. */
static int64_t least_hop_bytes(SmallProblem *problem, size_t fixed) {
    NodeId *nodes = problem->node_of;
    int64_t least = INT64_MAX, own = 0;
    for (size_t other = 0; fixed > 0 && other < fixed - 1; other++)
        own += problem->bytes[fixed - 1][other] *
               network_hops(problem->network, nodes[fixed - 1], nodes[other]);
    for (size_t i = fixed; i < FEW; i++) {
        NodeId first = nodes[fixed], chosen = nodes[i];
        nodes[fixed] = chosen, nodes[i] = first;
        int64_t rest = least_hop_bytes(problem, fixed + 1);
        least = LESSER(least, rest);
        nodes[fixed] = first, nodes[i] = chosen;
    }
    return own + (fixed < FEW ? least : 0);
}

/* The result may give up a few hops for a cooler channel, so the shortest candidate is judged. */
static void small_problems_get_what_trying_every_order_gets(void **state) {
    (void)state;
    static const char *const networks[][2] = {
        {"hypercube:3", ""}, {"mesh:4x2", ""}, {"fattree:2x2/1x1", "block"}, {"torus:8", ""}};
    for (size_t i = 0; i < COUNT_OF(networks); i++) {
        SmallProblem small = {0};
        Random random = {i};
        char table[2048] = "# nodes: 8\ntime,node,event,peer,bytes\n";
        for (int from = 1; from < FEW; from++) {
            for (int to = 0; to < from; to++) {
                small.bytes[from][to] = (int64_t)(random_below(&random, 9) + 1) << 20;
                text_append(table, sizeof table, "0,%d,send,%d,%d\n", from, to,
                            (int)small.bytes[from][to]);
            }
        }
        Replay *replay =
            test_replay(table, OPTIONS("topology", networks[i][0], "placement", networks[i][1]));
        const Model *model = &replay->indexed->model;
        small.network = model->placement.network;
        memcpy(small.node_of, model->placement.node_of, sizeof small.node_of);
        RankGraph graph;
        Allocation allocation;
        Candidates candidates;
        MappingProblem problem = {&graph, &allocation};
        Error error;
        assert_ok(rank_graph_read(replay->trace, model, NULL, &graph, &error) &&
                      allocation_build(&model->placement, &allocation, &error) &&
                      search_mappings(problem, false, NULL, &candidates, &error),
                  error);
        double least = mapping_cost(problem, allocation.present);
        for (size_t k = 0; k < candidates.count; k++)
            least = LESSER(least, mapping_cost(problem, candidates.mappings[k]));
        assert_int_equal((int64_t)least >> 20, least_hop_bytes(&small, 0) >> 20);
        candidates_free(&candidates);
        allocation_free(&allocation);
        rank_graph_free(&graph);
        replay_close(replay);
    }
}

static bool cancel_search(void *context, const char *stage, double fraction) {
    assert_true(fraction >= 0 && fraction <= 1);
    return strcmp(stage, context) != 0;
}

static void the_search_can_be_cancelled(void **state) {
    (void)state;
    Replay *replay = test_replay_path(shuffled((Stencil){{5, 5}}), NULL);
    Progress progress = {cancel_search, (char[]){"Searching for a placement"}};
    PlaceResult result;
    Error error;
    assert_false(place_search(&(PlaceRequest){replay->trace, &replay->indexed->model}, &progress,
                              &result, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    replay_close(replay);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_that_fits_its_network_gets_one_hop_a_message),
        cmocka_unit_test(a_ring_is_cut_as_seldom_as_each_network_allows),
        cmocka_unit_test(a_grid_is_cut_into_blocks),
        cmocka_unit_test(heavy_traffic_keeps_off_a_slow_link),
        cmocka_unit_test(a_job_on_scattered_nodes_keeps_them_and_their_counts),
        cmocka_unit_test(small_problems_get_what_trying_every_order_gets),
        cmocka_unit_test(a_hot_channel_is_cooled_where_hops_cannot_fall),
        cmocka_unit_test(the_search_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
