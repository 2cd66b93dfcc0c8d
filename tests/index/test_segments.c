/* An index that is built in segments, by any number of threads, says what one pass says. */
#include "state/scenario.h"

#include "base/group/threads.h"
#include "base/random.h"
#include "flight/evidence.h"
#include "index/build/build.h"
#include "index/comparison.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static void check_segments(const Index *whole, uint64_t wanted) {
    uint64_t events = trace_info(index_trace(whole))->event_count / wanted;
    Index *alone = index_in_segments(whole, events, 1);
    assert_int_equal(count_segments(whole), 1);
    assert_in_range(count_segments(alone), 2, wanted);
    assert_same_answers(whole, alone);
    for (unsigned threads = 2; threads <= 7; threads += 5) {
        Index *together = index_in_segments(whole, events, threads);
        assert_same_bytes(alone, together);
        index_close(together);
    }
    index_close(alone);
}

static void a_random_run_gives_the_same(void **state) {
    SimulatedRun scenario = scenario_open(*state);
    check_segments(scenario.index, 16);
    scenario_close(&scenario);
}

static void examples_give_the_same(void **state) {
    (void)state;
    static const char *const paths[] = {"traces/recorded-fft-4", "traces/recorded-halo.csv.gz",
                                        "traces/deadlock-4.csv.gz"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Replay *replay = test_replay_path(paths[i], NULL);
        check_segments(replay->indexed->index, 8);
        replay_close(replay);
    }
}

enum { SEEDS = 3, RANKS = 5, MESSAGES = 700, NOISE = 4000, LENGTH = 3000 };

static unsigned below(Random *random, unsigned limit) {
    return (unsigned)random_below(random, limit);
}

/* Most delays are short, and a few span many shares. */
static unsigned delay(Random *random) {
    return below(random, 12) ? below(random, 6) : below(random, LENGTH / 3);
}

static void write_message(FILE *file, unsigned id, Random *random) {
    unsigned from = below(random, RANKS), to = below(random, RANKS);
    unsigned send = LENGTH / 3 + below(random, LENGTH), bytes = 1U << below(random, 18);
    unsigned receive = below(random, 30) ? send + delay(random) : send - delay(random);
    bool completes = below(random, 2), posts = below(random, 2);
    fprintf(file, "%u,%u,send,%u,%u,,%u,%s\n", send, from, to, bytes, id,
            completes ? test_format("s%u", id) : "");
    if (completes && below(random, 10))
        fprintf(file, "%u,%u,sent,,,,,s%u\n", send + 1 + delay(random), from, id);
    if (below(random, 20) == 0)
        return;
    if (posts)
        fprintf(file, "%u,%u,post,,,,,r%u\n", receive - 1 - delay(random) / 2, to, id);
    fprintf(file, "%u,%u,recv,%u,%u,,%u,%s\n", receive, to, from, bytes, id,
            posts ? test_format("r%u", id) : "");
}

static void write_call(FILE *file, Random *random) {
    static const char *const states[] = {"compute", "compute", "send", "wait", "wait"};
    static const char *const names[] = {"MPI_Send",  "MPI_Isend",   "MPI_Recv", "MPI_Irecv",
                                        "MPI_Wait",  "MPI_Waitall", "solve",    "MPI_Ssend",
                                        "MPI_Bsend", "step"};
    unsigned time = LENGTH / 3 + below(random, LENGTH), rank = below(random, RANKS);
    const char *name = names[below(random, COUNT_OF(names))];
    unsigned thread = rank == 0 ? below(random, 3) : 0, line = below(random, 3) * below(random, 9);
    if (below(random, 2)) {
        fprintf(file, "%u,%u,state,,,%s\n", time, rank, states[below(random, COUNT_OF(states))]);
        return;
    }
    if (below(random, 20))
        fprintf(file, "%u,%u,enter,,,%s,,,%u,%s,%u\n", time, rank, name, thread, line ? "a.c" : "",
                line);
    if (below(random, 20))
        fprintf(file, "%u,%u,leave,,,%s,,,%u\n", time + delay(random), rank,
                below(random, 9) ? name : "", thread);
}

/* Calls, posts and completions in any order, which no program would make, with many ties. */
static Replay *open_disorder(uint64_t seed) {
    Random random = {seed};
    const char *path = test_path("disorder.csv");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "time_us,node,event,peer,bytes,name,id,request,thread,file,line\n");
    for (unsigned id = 0; id < MESSAGES; id++)
        write_message(file, id, &random);
    for (unsigned i = 0; i < NOISE; i++)
        write_call(file, &random);
    fclose(file);
    return test_replay_path(path, OPTIONS("clock", "none"));
}

typedef struct {
    const Trace *trace;
    TraceSegments segments;
    const MessageRecord *expected;
    atomic_uint_fast64_t agreeing;
} EvidenceTrial;

static bool compare_share(void *context, Group *members, Error *error) {
    EvidenceTrial *trial = context;
    TraceShare share = {trial->trace, &trial->segments, members};
    trace_share_divide(&share, members->size, members->self);
    Evidence *evidence = evidence_of_share(&share, NULL, NULL, error);
    if (!evidence)
        return false;
    const MessageRecord *own = evidence_records(evidence)->bytes;
    for (MessageId id = trace_share_start(&share).message; id < trace_share_end(&share).message;
         id++, own++) {
        const MessageRecord *expected = &trial->expected[id];
        trial->agreeing += own->posted == expected->posted && own->sent == expected->sent &&
                           own->flags == expected->flags;
    }
    evidence_free(evidence);
    return true;
}

static void check_evidence(const Trace *trace, uint32_t threads) {
    Error error;
    const TraceInfo *info = trace_info(trace);
    Evidence *whole = evidence_new(info->rank_count, &error);
    assert_ok(whole && evidence_read(whole, trace, NULL, &error), error);
    static EvidenceTrial trial;
    trial = (EvidenceTrial){trace, .expected = evidence_records(whole)->bytes};
    assert_ok(segments_find(trace, info->event_count / 16, &trial.segments, &error), error);
    assert_true(trial.segments.count > 8);
    assert_ok(group_run_threads(&GROUP_OF_ONE, threads, compare_share, &trial, &error), error);
    assert_int_equal(trial.agreeing, info->message_count);
    evidence_free(whole);
}

static void calls_in_disorder_give_the_same(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Replay *replay = open_disorder(seed);
        check_evidence(replay->trace, 2 + (uint32_t)seed * 5 % 15);
        check_segments(replay->indexed->index, 16);
        replay_close(replay);
    }
}

static bool count_starts(void *count, const char *stage, double fraction) {
    *(atomic_int *)count += fraction == 0 && strcmp(stage, "Reading calls") == 0;
    return true;
}

/* A share that started from a wrong guess is read again. */
static void no_share_of_a_real_run_is_read_twice(void **state) {
    (void)state;
    Replay *replay = test_replay_path("traces/recorded-halo.csv.gz", NULL);
    Error error;
    atomic_int starts = 0;
    Scratch bytes = {0};
    IndexRequest request = {replay->trace, index_model(replay->indexed->index), &GROUP_OF_ONE,
                            &(Progress){count_starts, &starts},
                            .segment_events = trace_info(replay->trace)->event_count / 4};
    setenv("SEECUBE_THREADS", "4", 1);
    assert_ok(index_build(&request, &bytes, &error), error);
    unsetenv("SEECUBE_THREADS");
    assert_int_equal(starts, 4);
    scratch_free(&bytes);
    replay_close(replay);
}

static bool stop_in_stage(void *stage, const char *now, double fraction) {
    return fraction > 0 || strcmp(stage, now) != 0;
}

static void a_stop_in_any_stage_ends_all_threads(void **state) {
    (void)state;
    static const char *const stages[] = {"Reading calls", "Estimating the link speed",
                                         "Sharing the links", "Indexing", "Writing the index"};
    Replay *replay = test_replay_path("traces/recorded-fft-4", NULL);
    setenv("SEECUBE_THREADS", "3", 1);
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        Error error;
        Scratch bytes = {0};
        IndexRequest request = {replay->trace, index_model(replay->indexed->index), &GROUP_OF_ONE,
                                &(Progress){stop_in_stage, (void *)stages[i]},
                                .segment_events = 100};
        assert_false(index_build(&request, &bytes, &error));
        assert_int_equal(error.kind, ERROR_CANCELLED);
        assert_null(bytes.bytes);
    }
    unsetenv("SEECUBE_THREADS");
    replay_close(replay);
}

/* Each cut would carry them all. */
static void a_trace_is_not_cut_where_many_messages_are_under_way(void **state) {
    (void)state;
    enum { FLOOD = 20000 };
    const char *path = test_path("flood.csv");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "time_us,node,event,peer\n");
    for (unsigned i = 0; i < FLOOD; i++)
        fprintf(file, "%u,0,send,1\n%u,1,recv,0\n%u,0,mark,\n%u,0,mark,\n", i, FLOOD + i,
                3 * FLOOD + i, 4 * FLOOD + i);
    fclose(file);
    Replay *replay = test_replay_path(path, NULL);
    Error error;
    TraceSegments segments;
    assert_ok(segments_find(replay->trace, FLOOD / 2, &segments, &error), error);
    assert_in_range(segments.count, 5, 6);
    assert_true(segments.cuts[1].event > FLOOD);
    replay_close(replay);
}

/* Only their flights show that they pile up. */
static void messages_that_pile_up_unreceived_are_indexed_in_one_pass(void **state) {
    (void)state;
    enum { FLOOD = 40000 };
    const char *path = test_path("unreceived.csv");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "time_ns,node,event,peer,bytes\n");
    for (unsigned i = 0; i < FLOOD; i++)
        fprintf(file, "%u,0,send,1,1000000\n", i);
    fclose(file);
    Replay *replay = test_replay_path(path, NULL);
    Index *index = index_in_segments(replay->indexed->index, FLOOD / 16, 2);
    assert_same_bytes(replay->indexed->index, index);
    index_close(index);
    replay_close(replay);
}

#define SAME(name, ...)                                                                            \
    {                                                                                              \
        "the same: " name, a_random_run_gives_the_same, .initial_state = &(ScenarioSpec) {         \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        SAME("a cube with a host", 2, 16, 1500, 4000000, 10, .host = true),
        SAME("store and forward", 5, 16, 1000, 80000000, 7, .options = {"machine", "ipsc1"}),
        SAME("modelled flights", 6, 8, 800, 20000000, 100, .options = {"flight", "model"}),
        SAME("a range", 7, 8, 1000, 1000000, 1,
             .options = {"from", "20%", "to", "70%", "placement", "block:2"}),
        SAME("groups of ranks", 8, 1030, 1000, 1000000, 1),
        cmocka_unit_test(examples_give_the_same),
        cmocka_unit_test(calls_in_disorder_give_the_same),
        cmocka_unit_test(no_share_of_a_real_run_is_read_twice),
        cmocka_unit_test(a_stop_in_any_stage_ends_all_threads),
        cmocka_unit_test(a_trace_is_not_cut_where_many_messages_are_under_way),
        cmocka_unit_test(messages_that_pile_up_unreceived_are_indexed_in_one_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
