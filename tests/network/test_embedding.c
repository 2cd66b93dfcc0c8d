#include "support/support.h"

#include "network/cycles.h"
#include "network/grids.h"

#include <cjson/cJSON.h>

/* Which links of a cube have been used: by node, a bit for each dimension. */
typedef struct {
    uint32_t dimensions;
    uint32_t *used, *visited;
    uint32_t visit;
} LinkUse;

static LinkUse link_use_new(uint32_t dimensions) {
    uint32_t *room = calloc((size_t)2 << dimensions, sizeof *room);
    assert_non_null(room);
    return (LinkUse){dimensions, room, room + ((size_t)1 << dimensions), 0};
}

static void visit_once(LinkUse *links, NodeId node) {
    if (node >> links->dimensions || links->visited[node] == links->visit)
        fail_msg("%u-cube: node %u is outside or comes twice", links->dimensions, node);
    links->visited[node] = links->visit;
}

static void use_once(LinkUse *links, NodeId a, NodeId b) {
    uint32_t bit = a ^ b;
    if (bit == 0 || (bit & (bit - 1)) || (links->used[a] & bit))
        fail_msg("%u-cube: %u-%u is no link or comes twice", links->dimensions, a, b);
    links->used[a] |= bit;
    links->used[b] |= bit;
}

static void close_with_all_used(LinkUse *links) {
    uint32_t all = (1U << links->dimensions) - 1;
    for (NodeId node = 0; node <= all; node++)
        if (links->used[node] != all)
            fail_msg("%u-cube: a link of node %u is left out", links->dimensions, node);
    free(links->used);
}

static void cycles_are_hamiltonian_and_use_each_link_once(void **state) {
    (void)state;
    for (uint32_t d = 0; d <= NETWORK_MOST_DIMENSIONS; d++) {
        Error error;
        CubeCycles cycles;
        assert_ok(cycles_build(d, &cycles, &error), error);
        assert_int_equal(cycles.count, d / 2);
        assert_int_equal(cycles.length, 1U << d);
        assert_int_equal(cycles.partner != NULL, d % 2);
        LinkUse links = link_use_new(d);
        for (size_t c = 0; c < cycles.count; c++) {
            const NodeId *cycle = cycles.nodes + c * cycles.length;
            assert_int_equal(cycle[0], 0);
            links.visit++;
            for (uint32_t i = 0; i < cycles.length; i++) {
                visit_once(&links, cycle[i]);
                use_once(&links, cycle[i], cycle[(i + 1) & (cycles.length - 1)]);
            }
        }
        for (NodeId node = 0; cycles.partner && node < cycles.length; node++) {
            assert_true(cycles.partner[cycles.partner[node]] == node);
            if (node < cycles.partner[node])
                use_once(&links, node, cycles.partner[node]);
        }
        close_with_all_used(&links);
        cycles_free(&cycles);
    }
}

static void use_gap(LinkUse *links, const GridAxis *axis, uint32_t gap, NodeId other_bits) {
    if (axis->gap[gap] == GAP_EMPTY)
        return;
    NodeId a = axis->bits[gap], b = axis->bits[(gap + 1) % axis->length];
    if ((a ^ b) != 1U << axis->gap[gap])
        fail_msg("%u-cube: gap %u has the wrong dimension", links->dimensions, gap);
    use_once(links, a | other_bits, b | other_bits);
}

static void grids_hold_every_node_and_share_out_the_links(void **state) {
    (void)state;
    for (uint32_t d = 0; d <= NETWORK_MOST_DIMENSIONS; d++) {
        Error error;
        CubeGrids grids;
        assert_ok(grids_build(d, &grids, &error), error);
        assert_int_equal(grids.count, d == 0 ? 1 : (d + 3) / 4);
        LinkUse links = link_use_new(d);
        for (const Grid *grid = grids.grid; grid < grids.grid + grids.count; grid++) {
            assert_int_equal(grid->columns.length, 1U << (d + 1) / 2);
            assert_int_equal(grid->rows.length, 1U << d / 2);
            assert_int_equal(grid->columns.bits[0] | grid->rows.bits[0], 0);
            links.visit++;
            for (uint32_t y = 0; y < grid->rows.length; y++) {
                for (uint32_t x = 0; x < grid->columns.length; x++) {
                    visit_once(&links, grid->columns.bits[x] | grid->rows.bits[y]);
                    use_gap(&links, &grid->columns, x, grid->rows.bits[y]);
                    use_gap(&links, &grid->rows, y, grid->columns.bits[x]);
                }
            }
        }
        close_with_all_used(&links);
        grids_free(&grids);
    }
}

static void gray_codes_decode(void **state) {
    (void)state;
    for (uint32_t position = 1; position < UINT32_MAX / 3; position = position * 3 + 1)
        assert_int_equal(gray_decode(gray_encode(position)), position);
}

static void assert_json(Outcome outcome, const char *expected) {
    assert_int_equal(outcome.status, 0);
    cJSON *json = cJSON_Parse(outcome.out);
    assert_non_null(json);
    char *compact = cJSON_PrintUnformatted(json);
    assert_string_equal(compact, expected);
    free(compact);
    cJSON_Delete(json);
}

static void embed_prints_json(void **state) {
    (void)state;
    assert_json(SEECUBE("embed", "--dimension", "4", "--grids"),
                "[[[0,1,3,2],[4,5,7,6],[12,13,15,14],[8,9,11,10]]]");
    assert_json(SEECUBE("embed", "--dimension", "0", "--grids"), "[[[0]]]");
    assert_json(SEECUBE("embed", "--dimension", "2", "--cycles"), "[[0,1,3,2]]");
    assert_json(SEECUBE("embed", "--dimension", "1", "--cycles"), "[]");
}

static void embed_refuses_bad_usage(void **state) {
    (void)state;
    Outcome outcome = SEECUBE("embed", "--dimension", "21", "--grids");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "0 to 20");
    assert_int_equal(SEECUBE("embed", "--dimension", "4").status, 2);
    assert_int_equal(SEECUBE("embed", "--grids").status, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cycles_are_hamiltonian_and_use_each_link_once),
        cmocka_unit_test(grids_hold_every_node_and_share_out_the_links),
        cmocka_unit_test(gray_codes_decode),
        cmocka_unit_test(embed_prints_json),
        cmocka_unit_test(embed_refuses_bad_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
