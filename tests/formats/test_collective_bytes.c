/* Every tracer's sizes for the same call come to the same bytes. */
#include "support/support.h"

#include "formats/mpi/collective_bytes.h"

/* In blocks: 0, 1, n and n - 1. */
typedef enum { NONE, ONE, ALL, OTHERS } Size;

typedef struct {
    Size sent, received;
} Sizes;

/* What the tracers' MPI wrappers record, with separate buffers and then in place. */
typedef struct {
    const char *operation;
    bool is_root;
    Size bytes;
    Sizes score_p[2], extrae[2], eztrace[2];
} Case;

static const Case cases[] = {
    {"bcast",
     true,
     ONE,
     {{ALL, ONE}, {ALL, ONE}},
     {{ONE, NONE}, {ONE, NONE}},
     {{ONE, ONE}, {ONE, ONE}}},
    {"bcast",
     false,
     ONE,
     {{NONE, ONE}, {NONE, ONE}},
     {{NONE, ONE}, {NONE, ONE}},
     {{ONE, ONE}, {ONE, ONE}}},
    {"reduce",
     true,
     ONE,
     {{ONE, ALL}, {NONE, OTHERS}},
     {{NONE, ONE}, {NONE, ONE}},
     {{ONE, ONE}, {ONE, ONE}}},
    {"reduce",
     false,
     ONE,
     {{ONE, NONE}, {ONE, NONE}},
     {{ONE, NONE}, {ONE, NONE}},
     {{ONE, ONE}, {ONE, ONE}}},
    {"allreduce",
     false,
     ONE,
     {{ALL, ALL}, {OTHERS, OTHERS}},
     {{ONE, ONE}, {ONE, ONE}},
     {{ONE, ONE}, {ONE, ONE}}},
    {"gather",
     true,
     ONE,
     {{ONE, ALL}, {NONE, OTHERS}},
     {{ONE, ALL}, {NONE, ALL}},
     {{ONE, ONE}, {NONE, ONE}}},
    {"gather",
     false,
     ONE,
     {{ONE, NONE}, {ONE, NONE}},
     {{ONE, NONE}, {ONE, NONE}},
     {{ONE, ONE}, {ONE, NONE}}},
    {"gatherv",
     true,
     ONE,
     {{ONE, ALL}, {NONE, OTHERS}},
     {{ONE, ALL}, {NONE, ALL}},
     {{ONE, ALL}, {NONE, ALL}}},
    {"gatherv",
     false,
     ONE,
     {{ONE, NONE}, {ONE, NONE}},
     {{ONE, NONE}, {ONE, NONE}},
     {{ONE, ALL}, {ONE, ALL}}},
    {"scatter",
     true,
     ALL,
     {{ALL, ONE}, {OTHERS, NONE}},
     {{ALL, ONE}, {ALL, NONE}},
     {{ONE, ONE}, {ONE, NONE}}},
    {"scatter",
     false,
     ONE,
     {{NONE, ONE}, {NONE, ONE}},
     {{NONE, ONE}, {NONE, ONE}},
     {{ONE, ONE}, {NONE, ONE}}},
    {"scatterv",
     true,
     ALL,
     {{ALL, ONE}, {OTHERS, NONE}},
     {{ALL, ONE}, {ALL, NONE}},
     {{ALL, ONE}, {ALL, NONE}}},
    {"scatterv",
     false,
     ONE,
     {{NONE, ONE}, {NONE, ONE}},
     {{NONE, ONE}, {NONE, ONE}},
     {{ALL, ONE}, {ALL, ONE}}},
    {"allgather",
     false,
     ONE,
     {{ALL, ALL}, {OTHERS, OTHERS}},
     {{ONE, ALL}, {NONE, ALL}},
     {{ONE, ONE}, {NONE, ONE}}},
    {"allgatherv",
     false,
     ONE,
     {{ALL, ALL}, {OTHERS, OTHERS}},
     {{ONE, ALL}, {NONE, ALL}},
     {{ONE, ALL}, {NONE, ALL}}},
    {"alltoall",
     false,
     ALL,
     {{ALL, ALL}, {OTHERS, OTHERS}},
     {{ONE, ALL}, {NONE, ALL}},
     {{ONE, ONE}, {NONE, ONE}}},
    {"alltoallv",
     false,
     ALL,
     {{ALL, ALL}, {OTHERS, OTHERS}},
     {{ALL, ALL}, {NONE, ALL}},
     {{ALL, ALL}, {ALL, ALL}}},
    {"reduce_scatter",
     false,
     ALL,
     {{ALL, ALL}, {OTHERS, OTHERS}},
     {{ALL, ONE}, {ALL, ONE}},
     {{ALL, ALL}, {ALL, ALL}}},
    {"reduce_scatter_block",
     false,
     ALL,
     {{ALL, ALL}, {OTHERS, OTHERS}},
     {{NONE, ONE}, {NONE, ONE}},
     {{ALL, ALL}, {ALL, ALL}}},
};

/* 4 times a prime, so that Score-P's sizes have one reading for every n tried. */
enum { BLOCK = 4 * 251 };

static uint64_t bytes_of(Size size, uint32_t n) {
    const uint64_t blocks[] = {[NONE] = 0, [ONE] = 1, [ALL] = n, [OTHERS] = n - 1};
    return blocks[size] * BLOCK;
}

static RecordedCollective recorded(const char *operation, uint32_t n, uint64_t sent,
                                   uint64_t received) {
    return (RecordedCollective){.kind = collective_kind(span_of(operation)),
                                .is_irregular = collective_is_irregular(span_of(operation)),
                                .members = n,
                                .sent = sent,
                                .received = received};
}

static RecordedCollective recorded_in(const Case *call, Sizes sizes, uint32_t n) {
    RecordedCollective result =
        recorded(call->operation, n, bytes_of(sizes.sent, n), bytes_of(sizes.received, n));
    result.is_root = call->is_root;
    return result;
}

static ScorePBytes by_score_p(RecordedCollective call, NameId caller, InPlaceHistory *history) {
    Error error;
    ScorePBytes result;
    assert_ok(collective_bytes_of_score_p(&call, caller, history, &result, &error), error);
    return result;
}

static uint64_t first_by_score_p(RecordedCollective call) {
    InPlaceHistory history = {0};
    uint64_t bytes = by_score_p(call, NAME_NONE, &history).bytes;
    in_place_history_free(&history);
    return bytes;
}

static void every_operation_reads_alike_in_place_or_not(void **state) {
    (void)state;
    for (const Case *call = cases; call < cases + COUNT_OF(cases); call++)
        for (uint32_t n = 3; n <= 40; n++)
            for (int in_place = 0; in_place < 2; in_place++) {
                RecordedCollective extrae = recorded_in(call, call->extrae[in_place], n);
                RecordedCollective eztrace = recorded_in(call, call->eztrace[in_place], n);
                uint64_t bytes = bytes_of(call->bytes, n);
                assert_int_equal(first_by_score_p(recorded_in(call, call->score_p[in_place], n)),
                                 bytes);
                assert_int_equal(collective_bytes_of_extrae(&extrae), bytes);
                assert_int_equal(collective_bytes_of_eztrace(&eztrace), bytes);
            }
}

static void an_older_extrae_has_no_received_size_for_an_alltoall(void **state) {
    (void)state;
    RecordedCollective call = recorded("alltoall", 8, 1000, 0);
    assert_int_equal(collective_bytes_of_extrae(&call), 8000);
}

static void tau_has_one_counter(void **state) {
    (void)state;
    static const struct {
        const char *operation;
        uint64_t counter, bytes;
    } counters[] = {{"bcast", 1000, 1000},      {"allreduce", 1000, 1000},
                    {"gather", 1000, 1000},     {"gatherv", 8000, 1000},
                    {"scatterv", 8000, 8000},   {"allgather", 1000, 1000},
                    {"allgatherv", 8000, 1000}, {"alltoall", 1000, 8000},
                    {"alltoallv", 16000, 8000}, {"reduce_scatter", 1000, 8000}};
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        RecordedCollective call = recorded(counters[i].operation, 8, counters[i].counter, 0);
        assert_int_equal(collective_bytes_of_tau(&call), counters[i].bytes);
    }
}

static void a_scan_by_score_p_reads_alike_at_every_member(void **state) {
    (void)state;
    for (uint64_t n = 2; n <= 20; n++)
        for (uint64_t i = 0; i < n; i++)
            for (uint64_t own = 0; own < 2; own++)
                assert_int_equal(
                    first_by_score_p(recorded("scan", (uint32_t)n, (n - i - 1 + own) * BLOCK,
                                              (i + own) * BLOCK)),
                    BLOCK);
}

static void unequal_blocks_of_a_reduce_scatter_add_up(void **state) {
    (void)state;
    /* The blocks are 100, 200, 300 and 400 bytes, and this is the first member. */
    assert_int_equal(first_by_score_p(recorded("reduce_scatter", 4, 1000, 400)), 1000);
    assert_int_equal(first_by_score_p(recorded("reduce_scatter", 4, 900, 300)), 1000);
}

static RecordedCollective allreduce(uint32_t n, uint64_t total) {
    return recorded("allreduce", n, total, total);
}

static void a_size_that_fits_both_follows_the_earlier_calls(void **state) {
    (void)state;
    enum { SOLVE = 1, OUTPUT };
    InPlaceHistory history = {0};
    ScorePBytes first = by_score_p(allreduce(4, 3072), SOLVE, &history);
    assert_true(first.bytes == 1024 && first.is_guess);

    /* One double with separate buffers, and then three from the same function. */
    assert_int_equal(by_score_p(allreduce(4, 32), SOLVE, &history).bytes, 8);
    ScorePBytes three = by_score_p(allreduce(4, 96), SOLVE, &history);
    assert_true(three.bytes == 24 && !three.is_guess);
    assert_int_equal(by_score_p(allreduce(4, 3072), OUTPUT, &history).bytes, 1024);

    /* A size that has been certain outweighs the habit of the function. */
    assert_int_equal(by_score_p(allreduce(4, 4096), SOLVE, &history).bytes, 1024);
    assert_int_equal(by_score_p(allreduce(4, 3072), SOLVE, &history).bytes, 1024);
    in_place_history_free(&history);

    assert_int_equal(first_by_score_p(allreduce(2, 16)), 8);
    assert_int_equal(first_by_score_p(allreduce(3, 24)), 8);
    assert_int_equal(first_by_score_p(allreduce(4, 96)), 24);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_reads_alike_in_place_or_not),
        cmocka_unit_test(an_older_extrae_has_no_received_size_for_an_alltoall),
        cmocka_unit_test(tau_has_one_counter),
        cmocka_unit_test(a_scan_by_score_p_reads_alike_at_every_member),
        cmocka_unit_test(unequal_blocks_of_a_reduce_scatter_add_up),
        cmocka_unit_test(a_size_that_fits_both_follows_the_earlier_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
