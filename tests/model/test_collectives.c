/* Modelled collectives move the data where the operation says, within the calls. */
#include "support/support.h"

#include "query/sampler.h"
#include "support/traces.h"

#include <stdio.h>
#include <string.h>

enum { MOST_FLIGHTS = 256 };

typedef struct {
    Flight flights[MOST_FLIGHTS];
    size_t count;
} Flights;

static bool keep(void *context, const Flight *flight) {
    Flights *all = context;
    assert_true(all->count < MOST_FLIGHTS);
    assert_true(flight->message.id == MESSAGE_NONE && flight->basis == END_INFERRED);
    all->flights[all->count++] = *flight;
    return true;
}

static Flights flights_of(const char *table, const char *const *options) {
    Error error;
    Flights all = {0};
    Replay *replay = test_replay(table, options);
    assert_ok(
        flights_visit(replay->indexed->index, (TimeRange){0, NANOS_LIMIT}, keep, &all, &error),
        error);
    replay_close(replay);
    return all;
}

#define HEADER "time_ns,node,event,name,op,comm,bytes,peer\n"
#define MODELLED OPTIONS("collectives", "model", "clock", "none", "bandwidth", "1000GB/s")

/* Rank r is in the call from r * stagger until 1000. */
static const char *one_call(const char *operation, int ranks, int bytes, int stagger) {
    const char *table = HEADER;
    for (int rank = 0; rank < ranks; rank++)
        table = test_format("%s%d,%d,state,collective,%s,0,%d,\n1000,%d,state,compute,,,,\n", table,
                            rank * stagger, rank, operation, bytes, rank);
    return table;
}

static void assert_flight(const Flight *flight, Rank source, Rank destination, Nanos send,
                          Nanos end) {
    assert_int_equal(flight->message.source, source);
    assert_int_equal(flight->message.destination, destination);
    assert_int_equal(flight->message.send, send);
    assert_int_equal(flight->end, end);
}

static void a_broadcast_follows_its_communicator_and_root(void **state) {
    (void)state;
    const char *table = "# comm 3: 6 2 4\n" HEADER "0,2,state,collective,MPI_Bcast,3,64,4\n"
                        "0,4,state,collective,MPI_Bcast,3,64,4\n"
                        "0,6,state,collective,MPI_Bcast,3,64,4\n"
                        "800,2,state,compute,,,,\n800,4,state,compute,,,,\n800,6,state,io,,,,\n";
    Flights all = flights_of(table, MODELLED);
    assert_int_equal(all.count, 2);
    assert_flight(&all.flights[0], 4, 2, 0, 400);
    assert_flight(&all.flights[1], 4, 6, 400, 800);
    assert_true(all.flights[1].message.bytes == 64 && all.flights[1].message.comm == 3);
    assert_int_equal(flights_of(table, OPTIONS("collectives", "trace")).count, 0);
}

static void a_round_waits_only_for_the_ranks_that_it_needs(void **state) {
    (void)state;
    Flights all = flights_of(one_call("allreduce", 8, 16, 100), MODELLED);
    assert_int_equal(all.count, 24);
    assert_flight(&all.flights[0], 0, 1, 100, 200);
    /* In each round, a rank's partner has heard from twice as many, and rank 7 comes at 700. */
    for (const Flight *flight = all.flights; flight < all.flights + all.count; flight++) {
        int bit = flight->message.source ^ flight->message.destination;
        int last_needed = flight->message.source | (2 * bit - 1);
        assert_int_equal(flight->message.send, 100 * (last_needed + __builtin_ctz((unsigned)bit)));
    }
}

static void flights_lie_within_the_senders_call(void **state) {
    (void)state;
    static const char *const operations[] = {"barrier",  "bcast",  "scatter",
                                             "reduce",   "gather", "allgather",
                                             "alltoall", "scan",   "reduce_scatter"};
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        Flights all = flights_of(one_call(operations[i], 11, 1100, 70), MODELLED);
        assert_true(all.count >= 10);
        for (size_t j = 0; j < all.count; j++) {
            const Flight *flight = &all.flights[j];
            assert_in_range(flight->message.send, flight->message.source * 70, flight->end - 1);
            assert_true(flight->end <= 1000);
        }
    }
}

static void a_sender_that_left_first_sent_ahead(void **state) {
    (void)state;
    Flights all = flights_of(HEADER "0,1,state,collective,reduce,0,8,0\n50,1,state,compute,,,,\n"
                                    "900,0,state,collective,reduce,0,8,0\n910,0,state,idle,,,,\n",
                             MODELLED);
    assert_int_equal(all.count, 1);
    assert_flight(&all.flights[0], 1, 0, 0, 50);
}

static void what_cannot_be_known_is_not_expanded(void **state) {
    (void)state;
    const char *stuck = HEADER "0,0,state,collective,barrier,0,0,\n9,0,state,compute,,,,\n"
                               "0,1,state,collective,barrier,0,0,\n";
    const char *unlisted = HEADER "0,0,state,collective,barrier,5,0,\n9,0,state,compute,,,,\n"
                                  "0,1,state,collective,barrier,5,0,\n9,1,state,compute,,,,\n";
    assert_int_equal(flights_of(stuck, MODELLED).count, 0);
    assert_int_equal(flights_of(unlisted, MODELLED).count, 0);
    assert_int_equal(flights_of(one_call("mystery", 4, 8, 0), MODELLED).count, 0);
}

/* Rank r has a block of 2^r - 1 bytes. Rank 0, whose block is empty, is the root if there is one.
 */
static Flights unequal_blocks(const char *operation, int ranks, const char *root) {
    const char *table = HEADER;
    for (int rank = 0; rank < ranks; rank++)
        table = test_format("%s0,%d,state,collective,%s,0,%d,%s\n1000,%d,state,compute,,,,\n",
                            table, rank, operation, (1 << rank) - 1, root, rank);
    return flights_of(table, MODELLED);
}

/* What the rank receives, less what it sends if `net`. */
static int64_t bytes_gained(const Flights *all, Rank rank, bool net) {
    int64_t sum = 0;
    for (const Flight *flight = all->flights; flight < all->flights + all->count; flight++)
        sum += (int64_t)flight->message.bytes *
               ((flight->message.destination == rank) - (net && flight->message.source == rank));
    return sum;
}

static void unequal_blocks_reach_each_member_once(void **state) {
    (void)state;
    for (int ranks = 2; ranks <= 13; ranks++) {
        int64_t total = (1 << ranks) - 1 - ranks;
        Flights gather = unequal_blocks("gatherv", ranks, "0");
        Flights scatter = unequal_blocks("scatterv", ranks, "0");
        Flights allgather = unequal_blocks("allgatherv", ranks, "");
        for (Rank rank = 0; rank < ranks; rank++) {
            int64_t own = (1 << rank) - 1;
            assert_int_equal(bytes_gained(&gather, rank, true), rank == 0 ? total : -own);
            assert_int_equal(bytes_gained(&scatter, rank, true), rank == 0 ? -total : own);
            assert_int_equal(bytes_gained(&allgather, rank, false), total - own);
        }
    }
}

static void an_empty_block_of_a_scatterv_stays_empty(void **state) {
    (void)state;
    Flights all = flights_of(HEADER "0,0,state,collective,scatterv,0,80,0\n9,0,state,compute,,,,\n"
                                    "0,1,state,collective,scatterv,0,0,0\n9,1,state,compute,,,,\n",
                             MODELLED);
    assert_int_equal(all.count, 0);
}

static void bytes_move_no_faster_than_the_link_if_the_calls_allow(void **state) {
    (void)state;
    const char *table = HEADER "0,1,state,collective,reduce,0,500,0\n50,1,state,compute,,,,\n"
                               "0,0,state,collective,reduce,0,500,0\n910,0,state,idle,,,,\n";
    Flights all = flights_of(table, OPTIONS("bandwidth", "1GB/s"));
    assert_flight(&all.flights[0], 1, 0, 0, 500);
}

static void a_nonblocking_call_lasts_until_it_is_completed(void **state) {
    (void)state;
    const char *table = "time_ns,node,event,name,op,bytes,peer,request\n";
    for (int rank = 0; rank < 2; rank++)
        table = test_format("%s0,%d,state,collective,MPI_Ibcast,64,1,\n1,%d,post,,,,,7\n"
                            "2,%d,state,compute,,,,\n900,%d,sent,,,,,7\n",
                            table, rank, rank, rank, rank);
    Flights all = flights_of(table, MODELLED);
    assert_int_equal(all.count, 1);
    assert_flight(&all.flights[0], 1, 0, 0, 900);
}

static void shares_and_the_library_survive_merging_and_dumping(void **state) {
    (void)state;
    const char *table = "# mpi: MPICH 4.0.2 allreduce=ring\n" HEADER;
    for (int rank = 0; rank < 4; rank++)
        table = test_format("%s0,%d,state,collective,MPI_Alltoallv,0,%d,\n0,%d,share,,,,%d,%d\n"
                            "900,%d,state,compute,,,,\n",
                            table, rank, 10 + rank, rank, 10 + rank, rank ^ 1, rank);
    const char *merged = test_write("shares.sct", "");
    SEECUBE("merge", test_write("shares.csv", table), "-o", merged);
    const char *dumped = SEECUBE("dump", merged).out;
    assert_contains(dumped, "# mpi: MPICH 4.0.2 allreduce=ring\n");
    Flights all = flights_of(dumped, MODELLED);
    assert_int_equal(all.count, 4);
    for (Rank rank = 0; rank < 4; rank++) {
        assert_flight(&all.flights[rank], rank, rank ^ 1, 0, 900);
        assert_int_equal(all.flights[rank].message.bytes, 10 + rank);
    }
}

static void messages_inside_a_collective_are_not_counted_twice(void **state) {
    (void)state;
    const char *path =
        test_write("inner.csv", HEADER
                   "0,0,state,collective,bcast,0,64,0\n1,0,send,,,0,64,1\n9,0,state,compute,,,,\n"
                   "0,1,state,collective,bcast,0,64,0\n8,1,recv,,,0,64,0\n9,1,state,compute,,,,\n");
    assert_contains(SEECUBE("state", path, "--at", "end", "--param", "node.sent_bytes").out,
                    "0,64\n1,0\n");
    assert_null(strstr(SEECUBE("info", path).out, "is modelled"));
}

static void a_wrong_algorithm_is_refused_with_the_choices(void **state) {
    (void)state;
    const char *path = test_write("one.csv", one_call("alltoall", 4, 400, 0));
    assert_contains(SEECUBE("top", path, "--algorithms", "alltoall=ring").err, "pairwise");
    assert_contains(SEECUBE("top", path, "--algorithms", "lam").err, "openmpi");
}

static void modelled_messages_are_traffic_like_any_other(void **state) {
    (void)state;
    const char *path = test_write("alltoall.csv", one_call("MPI_Alltoall", 4, 400, 0));
    Outcome nodes = SEECUBE("state", path, "--collectives", "model", "--at", "end", "--param",
                            "node.sent_bytes,node.received,node.queue");
    assert_contains(nodes.out, "0,300,3,0\n1,300,3,0\n2,300,3,0\n3,300,3,0\n");
    Outcome channels = SEECUBE("state", path, "--collectives", "model", "--at", "end", "--filter",
                               "source == 0", "--param", "channel.total_bytes");
    assert_contains(channels.out, "0,1,200\n0,2,100\n1,0,0\n1,3,100\n2,0,0\n");
}

/* Nodes 0 and 1 call a barrier on communicator 1, then all call one on communicator 0, and one on
 * communicator 7, whose members are unknown. Node 2's clock is ahead by `offset`. */
static const char *three_barriers(int offset) {
    const char *table = "# comm 1: 0 1\n" HEADER;
    for (int rank = 0; rank < 2; rank++)
        table = test_format("%s0,%d,state,collective,barrier,1\n10,%d,state,collective,barrier,0\n"
                            "60,%d,state,collective,barrier,7\n90,%d,state,compute\n",
                            table, rank, rank, rank, rank);
    return test_format("%s%d,2,state,collective,barrier,0\n%d,2,state,compute\n"
                       "%d,2,state,collective,barrier,7\n%d,2,state,compute\n",
                       table, offset + 50, offset + 60, offset + 80, offset + 90);
}

static void the_model_the_waits_and_clock_repair_count_calls_by_communicator(void **state) {
    (void)state;
    /* A barrier of two members takes two messages, and one of three takes four. */
    assert_int_equal(flights_of(three_barriers(0), MODELLED).count, 2 + 4);
    /* Two nodes wait 40 ns each for node 2. */
    assert_contains(SEECUBE("waits", test_write("true.csv", three_barriers(0)), "--csv").out,
                    "2,,late to a collective,0.000000080,");
    assert_contains(SEECUBE("info", test_write("skewed.csv", three_barriers(1000))).out,
                    "repaired: 1 collective ended too early");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_broadcast_follows_its_communicator_and_root),
        cmocka_unit_test(a_round_waits_only_for_the_ranks_that_it_needs),
        cmocka_unit_test(flights_lie_within_the_senders_call),
        cmocka_unit_test(a_sender_that_left_first_sent_ahead),
        cmocka_unit_test(what_cannot_be_known_is_not_expanded),
        cmocka_unit_test(unequal_blocks_reach_each_member_once),
        cmocka_unit_test(an_empty_block_of_a_scatterv_stays_empty),
        cmocka_unit_test(bytes_move_no_faster_than_the_link_if_the_calls_allow),
        cmocka_unit_test(a_nonblocking_call_lasts_until_it_is_completed),
        cmocka_unit_test(shares_and_the_library_survive_merging_and_dumping),
        cmocka_unit_test(messages_inside_a_collective_are_not_counted_twice),
        cmocka_unit_test(a_wrong_algorithm_is_refused_with_the_choices),
        cmocka_unit_test(modelled_messages_are_traffic_like_any_other),
        cmocka_unit_test(the_model_the_waits_and_clock_repair_count_calls_by_communicator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
