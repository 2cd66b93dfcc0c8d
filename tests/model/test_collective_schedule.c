/* The modelled algorithms deliver the data, send what Open MPI was measured to send, and can be
 * summed without changing any channel's bytes. */
#include "support/support.h"

#include "model/collectives/collective_schedule.h"
#include "support/traces.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MEMBERS = 24 };

typedef struct {
    Replay *replay;
    CollectiveCalls calls;
    Scheduler *scheduler;
    const Transfer *transfers;
    size_t count;
} OneCall;

/* The root is rank 1. */
static OneCall open_call(const char *operation, int ranks, uint64_t bytes, const char *topology) {
    char *table;
    size_t size;
    FILE *stream = open_memstream(&table, &size);
    fputs("time_ns,node,event,name,op,bytes,peer\n", stream);
    for (int rank = 0; rank < ranks; rank++)
        fprintf(stream,
                "0,%d,state,collective,%s,%ju,1\n9,%d,state,wait,,,\n99,%d,state,compute,,,\n",
                rank, operation, (uintmax_t)bytes, rank, rank);
    fclose(stream);
    Error error;
    OneCall call = {test_replay(table, OPTIONS("collectives", "trace", "topology", topology))};
    free(table);
    assert_ok(collective_calls_read(call.replay->trace, false, NULL, &call.calls, &error), error);
    return call;
}

static void list(OneCall *call, const char *algorithms, const Placement *sum_on) {
    Error error;
    AlgorithmChoice choice;
    assert_ok(algorithm_choice_parse(NULL, algorithms, &choice, &error), error);
    scheduler_free(call->scheduler);
    call->scheduler = scheduler_new(&call->calls, &choice, sum_on, &error);
    assert_ok(scheduler_list(call->scheduler, collective_instance_at(&call->calls, 0),
                             &call->transfers, &call->count, &error),
              error);
}

static void close_call(OneCall *call) {
    scheduler_free(call->scheduler);
    collective_calls_free(&call->calls);
    replay_close(call->replay);
}

/* Plays the rounds out. heard[m] is the set of members whose data may have reached m. */
static void assert_delivers(const OneCall *call, CollectiveKind kind, int ranks) {
    uint32_t heard[MOST_MEMBERS], before[MOST_MEMBERS], all = (1U << ranks) - 1;
    for (int rank = 0; rank < MOST_MEMBERS; rank++)
        heard[rank] = before[rank] = 1U << rank;
    for (const Transfer *at = call->transfers; at < call->transfers + call->count; at++) {
        if (at > call->transfers && at->round != at[-1].round)
            memcpy(before, heard, sizeof before);
        assert_int_not_equal(at->source, at->destination);
        heard[at->destination] |= before[at->source];
    }
    for (int rank = 0; rank < ranks; rank++) {
        uint32_t needed = kind == COLLECTIVE_SCAN ? (2U << rank) - 1 : all;
        if (kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_SCATTER)
            needed = 2;
        else if (collective_has_root(kind) && rank != 1)
            needed = 0;
        assert_int_equal(needed & ~heard[rank], 0);
    }
}

static void every_algorithm_delivers_at_every_size(void **state) {
    (void)state;
    static const char *const operations[] = {"barrier",        "bcast",     "scatter",   "reduce",
                                             "gather",         "allreduce", "allgather", "alltoall",
                                             "reduce_scatter", "scan"};
    static const char *const names[] = {"linear",       "pairwise",
                                        "chain",        "binary",
                                        "binomial",     "binomial-near-first",
                                        "knomial",      "scatter-doubling",
                                        "scatter-ring", "doubling",
                                        "halving",      "butterfly",
                                        "rabenseifner", "ring",
                                        "bruck",        "neighbor",
                                        "composed"};
    static const int sizes[] = {2, 3, 4, 5, 7, 8, 12, 17, MOST_MEMBERS};
    size_t played = 0;
    for (size_t i = 0; i < COUNT_OF(operations) * COUNT_OF(sizes); i++) {
        const char *operation = operations[i / COUNT_OF(sizes)];
        int ranks = sizes[i % COUNT_OF(sizes)];
        OneCall call = open_call(operation, ranks, 1 << 16, "hypercube");
        for (size_t j = 0; j < 2 * COUNT_OF(names); j++) {
            const char *text =
                test_format("%s,%s=%s", j % 2 ? "mpich" : "openmpi", operation, names[j / 2]);
            Error error;
            AlgorithmChoice choice;
            if (!algorithm_choice_parse(NULL, text, &choice, &error))
                continue;
            list(&call, text, NULL);
            assert_delivers(&call, collective_kind(span_of(operation)), ranks);
            played++;
        }
        close_call(&call);
    }
    assert_int_equal(played, COUNT_OF(sizes) * 2 * 46);
}

/* Measured with Open MPI 4.1.4's monitoring, by tools/real/check-collectives.sh. */
static void totals_are_those_that_open_mpi_counted(void **state) {
    (void)state;
    static const struct {
        const char *operation;
        int ranks;
        uint64_t bytes, counted;
    } measured[] = {
        /* clang-format off */
        {"bcast", 8, 256, 1792}, {"bcast", 8, 1048576, 7340032},
        {"reduce", 8, 256, 1792}, {"reduce", 8, 1048576, 7340032},
        {"allreduce", 8, 256, 6144}, {"allreduce", 8, 1048576, 14680064},
        {"scan", 8, 256, 1792}, {"scan", 8, 1048576, 7340032},
        {"allgather", 8, 256, 14336}, {"allgather", 8, 1048576, 58720256},
        {"allgatherv", 8, 256, 16128}, {"allgatherv", 8, 1048576, 58720256},
        {"alltoall", 8, 2048, 14336}, {"alltoall", 8, 8388608, 58720256},
        {"gather", 8, 256, 3072}, {"gather", 8, 1048576, 12582912},
        {"scatter", 8, 256, 3072}, {"scatter", 8, 1048576, 7340032},
        {"ibcast", 8, 256, 1792}, {"ibcast", 8, 1048576, 7340032},
        {"ireduce", 8, 256, 2176}, {"ireduce", 8, 1048576, 8912896},
        {"iallreduce", 8, 256, 3584}, {"iallreduce", 8, 1048576, 14680064},
        {"iscan", 8, 256, 1792}, {"iscan", 8, 1048576, 7340032},
        {"iallgather", 8, 256, 14336}, {"iallgather", 8, 1048576, 58720256},
        {"iallgatherv", 8, 256, 14336}, {"iallgatherv", 8, 1048576, 58720256},
        {"ialltoall", 8, 2048, 14336}, {"ialltoall", 8, 8388608, 58720256},
        {"igather", 8, 256, 1792}, {"igather", 8, 1048576, 7340032},
        {"iscatter", 8, 256, 1792}, {"iscatter", 8, 1048576, 7340032},
        {"reduce_scatter", 8, 2048, 14336}, {"reduce_scatter", 8, 8388608, 58720256},
        {"reduce_scatter_block", 8, 2048, 14336}, {"reduce_scatter_block", 8, 8388608, 66060288},
        {"ireduce_scatter", 8, 2048, 16128}, {"ireduce_scatter", 8, 8388608, 66060288},
        {"ireduce_scatter_block", 8, 2048, 16128}, {"ireduce_scatter_block", 8, 8388608, 66060288},
        {"bcast", 12, 256, 2816}, {"bcast", 12, 1048576, 11534336},
        {"reduce", 12, 256, 2816}, {"reduce", 12, 1048576, 11534336},
        {"allreduce", 12, 256, 8192}, {"allreduce", 12, 1048576, 25165824},
        {"scan", 12, 256, 2816}, {"scan", 12, 1048576, 11534336},
        {"allgather", 12, 256, 33792}, {"allgather", 12, 1048576, 138412032},
        {"allgatherv", 12, 256, 36608}, {"allgatherv", 12, 1048576, 138412032},
        {"alltoall", 12, 3072, 33792}, {"alltoall", 12, 12582912, 138412032},
        {"gather", 12, 256, 5120}, {"gather", 12, 1048576, 20971520},
        {"scatter", 12, 256, 5120}, {"scatter", 12, 1048576, 11534336},
        {"ibcast", 12, 256, 2816}, {"ibcast", 12, 1048576, 11534336},
        {"ireduce", 12, 256, 3744}, {"ireduce", 12, 1048576, 15335424},
        {"iallreduce", 12, 256, 5632}, {"iallreduce", 12, 1048576, 25165824},
        {"iscan", 12, 256, 2816}, {"iscan", 12, 1048576, 11534336},
        {"iallgather", 12, 256, 33792}, {"iallgather", 12, 1048576, 138412032},
        {"iallgatherv", 12, 256, 33792}, {"iallgatherv", 12, 1048576, 138412032},
        {"ialltoall", 12, 3072, 33792}, {"ialltoall", 12, 12582912, 138412032},
        {"igather", 12, 256, 2816}, {"igather", 12, 1048576, 11534336},
        {"iscatter", 12, 256, 2816}, {"iscatter", 12, 1048576, 11534336},
        {"reduce_scatter", 12, 3072, 34816}, {"reduce_scatter", 12, 12582912, 138412032},
        {"reduce_scatter_block", 12, 3072, 34816}, {"reduce_scatter_block", 12, 12582912, 149946368},
        {"ireduce_scatter", 12, 3072, 36608}, {"ireduce_scatter", 12, 12582912, 149946368},
        {"ireduce_scatter_block", 12, 3072, 36608}, {"ireduce_scatter_block", 12, 12582912, 149946368},
        /* clang-format on */
    };
    for (size_t i = 0; i < COUNT_OF(measured); i++) {
        OneCall call =
            open_call(measured[i].operation, measured[i].ranks, measured[i].bytes, "hypercube");
        list(&call, "openmpi", NULL);
        uint64_t total = 0;
        for (size_t j = 0; j < call.count; j++)
            total += call.transfers[j].bytes;
        assert_int_equal(total, measured[i].counted);
        close_call(&call);
    }
}

static void add_to_channels(const OneCall *call, const Placement *placement, int64_t sign,
                            int64_t *loads) {
    for (const Transfer *at = call->transfers; at < call->transfers + call->count; at++) {
        ChannelId channel;
        for (Route route = placement_route(placement, at->source, at->destination);
             route_next(&route, &channel);)
            loads[channel] += sign * (int64_t)at->bytes;
    }
}

static void sums_put_the_same_bytes_on_every_channel(void **state) {
    (void)state;
    static const struct {
        const char *operation, *algorithms, *topology;
        int ranks;
    } cases[] = {
        {"alltoall", "", "hypercube", 256},
        {"alltoall", "openmpi", "hypercube", 200},
        {"alltoall", "", "torus:6x6x6", 216},
        {"alltoall", "", "mesh:16x16", 256},
        {"alltoall", "", "switch", 201},
        {"alltoall", "", "fattree:2;16,16;1,4;1,1", 256},
        {"alltoall", "", "dragonfly:4,2;2,1;4,1;8", 256},
        {"alltoall", "openmpi", "dragonfly:12x12x8", 1150},
        {"reduce_scatter", "", "torus:15x15", 225},
        {"allreduce", "allreduce=ring", "hypercube", 201},
        {"allgather", "allgather=neighbor", "hypercube", 202},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OneCall call = open_call(cases[i].operation, cases[i].ranks, 1000003, cases[i].topology);
        const Placement *placement = &index_model(call.replay->indexed->index)->placement;
        int64_t *loads = calloc(placement->network->channel_slots, sizeof *loads);
        list(&call, cases[i].algorithms, NULL);
        add_to_channels(&call, placement, 1, loads);
        size_t listed = call.count;
        list(&call, cases[i].algorithms, placement);
        add_to_channels(&call, placement, -1, loads);
        assert_in_range(call.count, 1, listed / 4);
        for (uint32_t channel = 0; channel < placement->network->channel_slots; channel++)
            assert_int_equal(loads[channel], 0);
        free(loads);
        close_call(&call);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_algorithm_delivers_at_every_size),
        cmocka_unit_test(totals_are_those_that_open_mpi_counted),
        cmocka_unit_test(sums_put_the_same_bytes_on_every_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
