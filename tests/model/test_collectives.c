/* Modelled collectives move the data where the operation says, within the calls. */
#include "support/support.h"

#include "model/collective_algorithms.h"
#include "query/sampler.h"
#include "support/traces.h"

#include <stdio.h>
#include <string.h>

enum { MOST_MEMBERS = 40, MOST_FLIGHTS = 256 };

/* Plays an algorithm out. heard[m] is the set of members whose data may have reached m. */
static uint32_t play(CollectiveKind kind, uint32_t size, uint64_t heard[MOST_MEMBERS],
                     uint32_t blocks_kept[MOST_MEMBERS]) {
    uint32_t messages = 0;
    for (uint32_t member = 0; member < size; member++) {
        heard[member] = UINT64_C(1) << member;
        blocks_kept[member] = 0;
    }
    for (uint32_t round = 0; round < algorithm_rounds(kind, size); round++) {
        uint64_t before[MOST_MEMBERS];
        memcpy(before, heard, sizeof before);
        for (uint32_t member = 0; member < size; member++) {
            Transfer transfer;
            if (!algorithm_transfer(kind, size, round, member, &transfer))
                continue;
            assert_true(transfer.to < size && transfer.to != member);
            if (kind == COLLECTIVE_GATHER || kind == COLLECTIVE_ALLGATHER)
                assert_int_equal(transfer.blocks,
                                 __builtin_popcountll(before[member] & ~before[transfer.to]));
            heard[transfer.to] |=
                kind == COLLECTIVE_ALLTOALL ? UINT64_C(1) << member : before[member];
            blocks_kept[transfer.to] += transfer.blocks;
            blocks_kept[member] -= transfer.blocks;
            messages++;
        }
    }
    assert_true(messages <= algorithm_most_messages(kind, size));
    return messages;
}

static uint64_t must_hear(CollectiveKind kind, uint32_t size, uint32_t member) {
    uint64_t all = (UINT64_C(1) << size) - 1;
    if (kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_SCATTER)
        return 1;
    if (kind == COLLECTIVE_REDUCE || kind == COLLECTIVE_GATHER)
        return member == 0 ? all : 0;
    return kind == COLLECTIVE_SCAN ? (UINT64_C(2) << member) - 1 : all;
}

static void every_algorithm_does_its_job_at_every_size(void **state) {
    (void)state;
    for (CollectiveKind kind = COLLECTIVE_BARRIER; kind <= COLLECTIVE_SCAN; kind++)
        for (uint32_t size = 1; size <= MOST_MEMBERS; size++) {
            uint64_t heard[MOST_MEMBERS] = {0};
            uint32_t kept[MOST_MEMBERS], messages = play(kind, size, heard, kept);
            for (uint32_t member = 0; member < size; member++) {
                assert_int_equal(must_hear(kind, size, member) & ~heard[member], 0);
                assert_true(kind != COLLECTIVE_SCATTER || member == 0 || kept[member] == 1);
            }
            if (kind >= COLLECTIVE_BROADCAST && kind <= COLLECTIVE_GATHER)
                assert_int_equal(messages, size - 1);
            if (kind == COLLECTIVE_ALLTOALL)
                assert_int_equal(messages, size * (size - 1));
        }
}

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
#define MODELLED OPTIONS("collectives", "model", "clock", "none")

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
    assert_int_equal(flights_of(table, NULL).count, 0);
}

static void an_allreduce_starts_when_the_last_rank_has_come(void **state) {
    (void)state;
    Flights all = flights_of(one_call("allreduce", 8, 16, 100), MODELLED);
    assert_int_equal(all.count, 24);
    for (int i = 0; i < 24; i++) {
        int round = i / 8, rank = i % 8;
        assert_flight(&all.flights[i], rank, rank ^ (1 << round), 700 + 100 * round,
                      800 + 100 * round);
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
    assert_int_equal(all.count, 1);
    assert_int_equal(all.flights[0].message.bytes, 0);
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
        cmocka_unit_test(every_algorithm_does_its_job_at_every_size),
        cmocka_unit_test(a_broadcast_follows_its_communicator_and_root),
        cmocka_unit_test(an_allreduce_starts_when_the_last_rank_has_come),
        cmocka_unit_test(flights_lie_within_the_senders_call),
        cmocka_unit_test(a_sender_that_left_first_sent_ahead),
        cmocka_unit_test(what_cannot_be_known_is_not_expanded),
        cmocka_unit_test(unequal_blocks_reach_each_member_once),
        cmocka_unit_test(an_empty_block_of_a_scatterv_stays_empty),
        cmocka_unit_test(modelled_messages_are_traffic_like_any_other),
        cmocka_unit_test(the_model_the_waits_and_clock_repair_count_calls_by_communicator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
