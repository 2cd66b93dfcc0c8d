#include "support/support.h"

#include "analysis/waits/graph.h"
#include "base/random.h"
#include "support/blocked.h"
#include "support/pictures.h"
#include "support/traces.h"

#include <string.h>

#define HEADER "time_us,node,event,name,peer,request,op\n"

/* Each edge as "1>0" if late, "1~0" in transit, "1-0" if endless and "1=0" in a deadlock. */
static const char *edges_at(const char *table, Nanos microseconds) {
    Error error;
    Replay *replay = test_replay(table, NULL);
    const WaitGraph *graph = wait_graph_of(replay->indexed->index, NULL, &error);
    WaitSnapshot snapshot = {0};
    assert_ok(graph && wait_snapshot_take(&snapshot, graph, microseconds * 1000, &error), error);
    char text[256] = "";
    for (uint32_t rank = 0; rank < snapshot.rank_count; rank++)
        if (snapshot.edges[rank].kind != EDGE_NONE)
            text_append(text, sizeof text, "%u%c%u ", rank, " ~>-="[snapshot.edges[rank].kind],
                        snapshot.edges[rank].awaited);
    wait_snapshot_free(&snapshot);
    replay_close(replay);
    return test_format("%s", text);
}

static void a_wait_is_for_the_late_rank_and_then_for_the_transfer(void **state) {
    (void)state;
    static const char chain[] =
        HEADER "0,0,mark\n100,0,send,,1\n10,1,state,wait\n110,1,recv,,0\n110,1,state,compute\n"
               "115,1,send,,2\n20,2,state,wait\n118,2,recv,,1\n118,2,state,compute\n";
    assert_string_equal(edges_at(chain, 9), "");
    assert_string_equal(edges_at(chain, 20), "1>0 2>1 ");
    assert_string_equal(edges_at(chain, 100), "1~0 2>1 ");
    assert_string_equal(edges_at(chain, 110), "2>1 ");
    assert_string_equal(edges_at(chain, 118), "");
    static const char barrier[] =
        HEADER "0,0,state,collective,,,barrier\n5,2,state,collective,,,barrier\n"
               "9,1,state,collective,,,barrier\n12,0,state,compute\n12,1,state,compute\n"
               "12,2,state,compute\n";
    assert_string_equal(edges_at(barrier, 6), "0>1 2>1 ");
    assert_string_equal(edges_at(barrier, 10), "");
}

static void a_cycle_is_a_deadlock_once_its_last_rank_blocks(void **state) {
    (void)state;
    static const char ring[] = HEADER "0,0,state,wait,1\n2,1,state,wait,2\n0,2,mark\n"
                                      "7,2,state,wait,1\n";
    assert_string_equal(edges_at(ring, 6), "0-1 1-2 ");
    assert_string_equal(edges_at(ring, 7), "0-1 1=2 2=1 ");
    assert_contains(SEECUBE("waits", test_write("ring.csv", ring)).out, "1  1 → 2 → 1 ");
    assert_contains(SEECUBE("report", test_path("ring.csv"), "-o", "-").out,
                    "The cycle is 1 → 2 → 1.");
}

static void a_waitall_is_for_the_request_that_was_not_served(void **state) {
    (void)state;
#define POSTS HEADER "0,0,post,,1,1\n0,0,post,,2,2\n1,0,state,wait\n3,1,state,wait,0\n"
    assert_string_equal(edges_at(POSTS "2,2,send,,0\n4,2,state,wait,0\n", 4), "0=1 1=0 2-0 ");
    assert_string_equal(edges_at(POSTS "2,2,send,,0\n2,1,send,,0\n", 3), "1-0 ");
    assert_string_equal(edges_at(POSTS "0,0,cancel,,,1\n2,2,mark\n", 3), "0-2 1-0 ");
    static const char sends[] = HEADER "0,0,send,,1,1\n0,0,send,,2,2\n1,0,state,wait\n"
                                       "0,2,post,,0,1\n2,1,state,wait,0\n";
    assert_string_equal(edges_at(sends, 2), "0=1 1=0 ");
}

/* The reference follows each rank's chain, step by step. */
static void groups_are_those_that_following_the_edges_finds(void **state) {
    (void)state;
    enum { RANKS = 24 };
    Random random = {18};
    for (int trial = 0; trial < 300; trial++) {
        Error error;
        WaitSnapshot snapshot = {memory_new(RANKS + 1, sizeof(WaitEdge), &error), RANKS};
        assert_ok(snapshot.edges, error);
        uint32_t next[RANKS], in_cycles = 0, behind = 0;
        for (uint32_t rank = 0; rank < RANKS; rank++) {
            next[rank] = (uint32_t)(random_unit(&random) * (RANKS + 3));
            if (next[rank] < RANKS)
                snapshot.edges[rank] = (WaitEdge){EDGE_ENDLESS, next[rank]};
        }
        assert_ok(wait_snapshot_group(&snapshot, &error), error);
        bool on_cycle[RANKS] = {false};
        for (uint32_t rank = 0; rank < RANKS; rank++)
            for (uint32_t at = next[rank], i = 0; at < RANKS && i < RANKS; at = next[at], i++)
                on_cycle[rank] |= at == rank;
        for (uint32_t rank = 0; rank < RANKS; rank++) {
            uint32_t at = rank, depth = 0;
            for (; !on_cycle[at] && next[at] < RANKS; depth++)
                at = next[at];
            uint32_t head = at;
            for (uint32_t i = 0; on_cycle[at] && i < RANKS; i++, at = next[at])
                head = at < head ? at : head;
            assert_int_equal(snapshot.edges[rank].kind == EDGE_DEADLOCK, on_cycle[rank]);
            assert_int_equal(snapshot.edges[rank].depth, depth);
            assert_int_equal(snapshot.edges[rank].head, head);
            in_cycles += on_cycle[rank];
            behind += depth > 0;
        }
        for (size_t i = 0; i < snapshot.group_count; i++) {
            in_cycles -= snapshot.groups[i].cycle_length;
            behind -= snapshot.groups[i].behind;
        }
        assert_true(in_cycles == 0 && behind == 0);
        wait_snapshot_free(&snapshot);
    }
}

static void the_generators_deadlock_is_the_roots_row(void **state) {
    (void)state;
    const char *path =
        test_write("d.csv", GENERATE("deadlock,root=70", "-d", "10", "-r", "2", "-o", "-").out);
    assert_contains(SEECUBE("waits", path, "--table", "cycles", "--csv").out,
                    "\n1,64 → 95 → 94 → 93 → 92 → 91 → 90 → 89 → 88 → 87 → … → 65 → 64,32,");
}

static const char last_blocks[] = HEADER "0,0,state,wait,1\n0,1,state,compute\n9,1,state,wait,0\n";

static void a_heartbeat_lengthens_the_last_call(void **state) {
    (void)state;
    assert_int_equal(test_endless_wait(test_write("a.csv", last_blocks), 1), 0);
    const char *path = test_write("b.csv", test_format("%s# alive: 20000\n", last_blocks));
    assert_int_equal(test_endless_wait(path, 1), 11000);
    path = test_write("c.csv", test_format("%s# alive: 5000\n", last_blocks));
    assert_int_equal(test_endless_wait(path, 1), 0);
}

static size_t count_in_row(const Canvas *canvas, int y, Rgb color) {
    size_t count = 0;
    for (int x = 0; x < canvas->width; x++)
        count += canvas_row(canvas, y)[x] == color;
    return count;
}

/* Rank 0 waits throughout, which gives the colour of a wait. */
static void the_timeline_shows_a_last_call_of_no_length(void **state) {
    (void)state;
    const char *picture = test_path("end.png");
    assert_int_equal(SEECUBE("render", test_write("a.csv", last_blocks), "--view", "timeline",
                             "--size", "600x600", "--at", "0", "-o", picture)
                         .status,
                     0);
    Canvas canvas = test_read_png(picture);
    Rgb waiting = canvas_row(&canvas, 180)[300];
    assert_true(count_in_row(&canvas, 180, waiting) > 400);
    assert_in_range(count_in_row(&canvas, 380, waiting), 20, 60);
    canvas_destroy(&canvas);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_is_for_the_late_rank_and_then_for_the_transfer),
        cmocka_unit_test(a_cycle_is_a_deadlock_once_its_last_rank_blocks),
        cmocka_unit_test(a_waitall_is_for_the_request_that_was_not_served),
        cmocka_unit_test(groups_are_those_that_following_the_edges_finds),
        cmocka_unit_test(the_generators_deadlock_is_the_roots_row),
        cmocka_unit_test(a_heartbeat_lengthens_the_last_call),
        cmocka_unit_test(the_timeline_shows_a_last_call_of_no_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
