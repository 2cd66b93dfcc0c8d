/* The order of dimensions, against programs whose order is known. */
#include "support/support.h"

#include "query/dimension_order.h"
#include "support/traces.h"

static const char *order_of(Replay *replay) {
    uint8_t order[DIMENSION_ORDER_MOST];
    Error error;
    assert_ok(dimension_order_find(replay->indexed->index, order, &error), error);
    replay_close(replay);
    return test_format("%d%d%d%d", order[0], order[1], order[2], order[3]);
}

/* A 4-cube that goes through the digits of `stages`. In a tree, only nodes that have the data send.
 */
static Replay *run_of(const char *stages, bool tree) {
    char table[16384] = "time,node,event,peer\n";
    unsigned reached = 0;
    for (int i = 0; stages[i]; i++) {
        unsigned bit = 1U << (stages[i] - '0');
        for (unsigned node = 0; node < 16; node++)
            if (!tree || !(node & ~reached))
                text_append(table, sizeof table, "%d,%u,send,%u\n", 2 * i, node, node ^ bit);
        for (unsigned node = 0; node < 16; node++)
            if (!tree || !(node & ~reached))
                text_append(table, sizeof table, "%d,%u,recv,%u\n", 2 * i + 1, node ^ bit, node);
        reached |= bit;
    }
    return test_replay(table, OPTIONS("topology", "hypercube:4"));
}

static void exchanges_and_trees_give_their_own_order(void **state) {
    (void)state;
    static const char *const orders[] = {"0123", "3210", "2031", "2301"};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        const char *order = orders[i];
        assert_string_equal(order_of(run_of(order, false)), order);
        assert_string_equal(order_of(run_of(order, true)), order);
        /* Two rounds and the start of a third make all rotations equally common. */
        assert_string_equal(order_of(run_of(test_format("%s%s%c", order, order, order[0]), false)),
                            order);
    }
    assert_string_equal(order_of(run_of("2", false)), "0123");
}

/* Both programs go down the dimensions, between barriers and reductions that go up. */
static void a_recorded_fft_and_bitonic_sort_go_downwards(void **state) {
    (void)state;
    assert_string_equal(order_of(test_replay_path("traces/recorded-fft-4", NULL)), "3210");
    assert_string_equal(order_of(test_replay_path("traces/recorded-bitonic-4", NULL)), "3210");
}

static void routes_of_several_hops_go_upwards(void **state) {
    (void)state;
    assert_string_equal(order_of(test_replay_path("traces/alltoall-naive-6.csv.gz", NULL)), "0123");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exchanges_and_trees_give_their_own_order),
        cmocka_unit_test(a_recorded_fft_and_bitonic_sort_go_downwards),
        cmocka_unit_test(routes_of_several_hops_go_upwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
