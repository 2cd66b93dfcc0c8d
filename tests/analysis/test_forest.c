#include "support/support.h"

#include "analysis/waits/forest.h"
#include "base/map.h"

enum { NODES = 40, NO_PARENT = -1 };

static int root_by_climbing(const int *parents, int node) {
    while (parents[node] != NO_PARENT)
        node = parents[node];
    return node;
}

static void roots_and_counts_agree_with_plain_parent_links(void **state) {
    (void)state;
    ForestNode nodes[NODES] = {0};
    int parents[NODES], labels[NODES] = {0};
    for (int i = 0; i < NODES; i++)
        parents[i] = NO_PARENT;
    for (uint64_t step = 1; step < 20000; step++) {
        uint64_t draw = map_mix(step);
        int node = (int)(draw % NODES), other = (int)((draw >> 16) % NODES);
        if (parents[node] != NO_PARENT && (draw >> 32) % 8 == 0) {
            forest_cut(&nodes[node]);
            parents[node] = NO_PARENT;
        } else if (parents[node] == NO_PARENT && root_by_climbing(parents, other) != node) {
            LabelCounts edge = {0};
            labels[node] = (int)((draw >> 40) % FOREST_LABELS);
            edge.of[labels[node]] = 1;
            forest_link(&nodes[node], &nodes[other], edge);
            parents[node] = other;
        }
        int asked = (int)((draw >> 48) % NODES), root = root_by_climbing(parents, asked);
        LabelCounts expected = {0}, counted = forest_count(&nodes[asked]);
        for (int i = 0; i < NODES; i++)
            expected.of[labels[i]] += i != root && root_by_climbing(parents, i) == root;
        assert_memory_equal(&counted, &expected, sizeof expected);
        assert_ptr_equal(forest_root(&nodes[asked]), &nodes[root]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_and_counts_agree_with_plain_parent_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
