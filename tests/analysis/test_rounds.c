/* Rounds are checked against the generator's patterns, whose rounds are known. */
#include "support/support.h"

#include "analysis/rounds.h"
#include "query/sampler.h"
#include "support/traces.h"

#include <string.h>

/* The messages of each round, with runs of equal ones written as "16x4". */
static const char *sizes_of(const Replay *replay) {
    Error error;
    const Rounds *rounds = rounds_of(replay->indexed->index, NULL, &error);
    assert_ok(rounds, error);
    char text[512] = "";
    for (size_t first = 1, end; first <= rounds_count(rounds); first = end) {
        uint64_t messages = rounds_get(rounds, first)->messages;
        for (end = first;
             end <= rounds_count(rounds) && rounds_get(rounds, end)->messages == messages;)
            end++;
        text_append(text, sizeof text, "%s%d", first > 1 ? " " : "", (int)messages);
        if (end - first > 1)
            text_append(text, sizeof text, "x%zu", end - first);
    }
    return test_format("%s", text);
}

static void expect_of_path(const char *path, const char *const *options, const char *sizes) {
    Replay *replay = test_replay_path(path, options);
    assert_string_equal(sizes_of(replay), sizes);
    replay_close(replay);
}

static void expect(const char *table, const char *const *options, const char *sizes) {
    expect_of_path(test_write("rounds.csv", table), options, sizes);
}

static void each_pattern_has_its_rounds_whatever_the_jitter(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"exchange,rounds=2", "16x8"},       {"broadcast,root=5,rounds=2", "1 2 4 8 1 2 4 8"},
        {"ring-gray,rounds=7", "16x7"},      {"ring-shuffled,rounds=3", "16x3"},
        {"transpose,rounds=3", "12x3"},      {"hotspot,rounds=5", "15x5"},
        {"alltoall-xor,rounds=1", "16x15"},  {"alltoall-naive,rounds=1", "16x15"},
        {"alltoall-shift,rounds=1", "16x15"}};
    static const char *const jitters[] = {"0", "3ms"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t j = 0; j < COUNT_OF(jitters); j++)
            expect(GENERATE(cases[i][0], "-d", "4", "--jitter", jitters[j], "-o", "-").out, NULL,
                   cases[i][1]);
}

/* Of six nodes, 4 and 5 have no partner in the second step, and so send their last early. */
static void a_rank_that_sits_a_round_out_keeps_in_step(void **state) {
    (void)state;
    expect(GENERATE("exchange,rounds=2", "-n", "6", "-o", "-").out, NULL, "6 4x2 6 4x2");
}

/* The 16 nodes on the diagonal sit out the transpose, and still take part in the hot spot's rounds.
 */
static void phases_follow_one_another(void **state) {
    (void)state;
    expect_of_path("traces/tour-8.csv.gz", NULL,
                   "1 2 4 8 16 32 64 128 1 2 4 8 16 32 64 128 256x16 240x4 255x2");
}

static void a_rounds_moment_has_all_its_messages_in_flight_and_no_other(void **state) {
    (void)state;
    Error error;
    Replay *replay = test_replay(GENERATE("exchange,rounds=1", "-d", "6", "-o", "-").out, NULL);
    const Rounds *rounds = rounds_of(replay->indexed->index, NULL, &error);
    Sampler *sampler = sampler_new(replay->indexed->index, &error);
    assert_ok(rounds && sampler, error);
    assert_int_equal(rounds_count(rounds), 6);
    for (size_t number = 1; number <= 6; number++) {
        const Flight *flights = NULL;
        size_t count = 0;
        Nanos moment = rounds_get(rounds, number)->moment;
        assert_ok(sampler_seek(sampler, moment, 1, &error) &&
                      sampler_flights(sampler, &flights, &count, &error),
                  error);
        assert_int_equal(count, 64);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(flights[i].message.source ^ flights[i].message.destination,
                             1 << (number - 1));
        assert_int_equal(rounds_next(rounds, moment, 1), number < 6 ? number + 1 : 0);
        assert_int_equal(rounds_next(rounds, moment, -1), number - 1);
    }
    sampler_free(sampler);
    replay_close(replay);
}

/* Sixteen ranks on two cores, where a rank may be rounds behind the others. */
static void recorded_programs_have_the_rounds_of_their_source(void **state) {
    (void)state;
    expect_of_path("traces/recorded-fft-4", OPTIONS("collectives", "trace"), "16x4");
    expect_of_path("traces/recorded-bitonic-4", OPTIONS("collectives", "trace"), "16x10 8 4 2 1");
    expect_of_path("traces/recorded-cannon-4", OPTIONS("collectives", "trace"), "32x4");
}

static const char *collective(const char *operation, int bytes) {
    char table[4096] = "time_us,node,event,name,op,peer,bytes\n";
    for (int rank = 0; rank < 8; rank++)
        text_append(table, sizeof table, "%d,%d,state,collective,%s,0,%d\n%d,%d,state,compute\n",
                    rank * 3, rank, operation, bytes, 1000 + rank, rank);
    return test_format("%s", table);
}

static void modelled_collectives_have_the_rounds_of_their_algorithms(void **state) {
    (void)state;
    expect(collective("bcast", 64), OPTIONS("algorithms", "bcast=binomial"), "1 2 4");
    expect(collective("allreduce", 64), OPTIONS("algorithms", "allreduce=doubling"), "8x3");
    expect(collective("allreduce", 65536), OPTIONS("algorithms", "allreduce=ring"), "8x14");
    expect(collective("allgather", 64), OPTIONS("algorithms", "allgather=ring"), "8x7");
    expect(collective("allreduce", 64), OPTIONS("collectives", "trace"), "");
}

static void sends_that_are_open_together_are_one_round(void **state) {
    (void)state;
    static const char halo[] = "time_us,node,event,peer,request,name\n"
                               "0,0,send,1,1\n1,0,send,2,2\n2,0,state,,,wait\n3,0,state,,,compute\n"
                               "4,0,send,1,3\n5,0,send,2,4\n"
                               "3,1,recv,0\n3,2,recv,0\n7,1,recv,0\n7,2,recv,0\n";
    expect(halo, NULL, "2x2");
    expect(halo, OPTIONS("filter", "destination == 1"), "1x2");
    expect("time_us,node,event,peer\n0,0,send,1\n1,0,send,2\n3,1,recv,0\n3,2,recv,0\n", NULL,
           "1x2");
}

/* The receive comes first among the events of that instant, as its rank is the lower. */
static void a_message_may_take_no_time(void **state) {
    (void)state;
    expect("time_us,node,event,peer\n0,2,send,1\n0,1,recv,2\n0,1,send,0\n1,0,recv,1\n", NULL,
           "1x2");
}

static void commands_show_a_round_and_refuse_one_too_many(void **state) {
    (void)state;
    const char *path = test_write("x.csv", GENERATE("exchange,rounds=1", "-d", "2", "-o", "-").out);
    assert_contains(SEECUBE("state", path, "--round", "2", "--param", "channel.load").out,
                    "\n0,1,0.000000\n0,2,1.000000\n1,0,0.000000\n1,3,1.000000\n");
    Outcome refused = SEECUBE("render", path, "--round", "3", "-o", test_path("x.png"));
    assert_int_equal(refused.status, 2);
    assert_contains(refused.err, "there is no round 3: the trace has 2 rounds");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pattern_has_its_rounds_whatever_the_jitter),
        cmocka_unit_test(a_rank_that_sits_a_round_out_keeps_in_step),
        cmocka_unit_test(phases_follow_one_another),
        cmocka_unit_test(a_rounds_moment_has_all_its_messages_in_flight_and_no_other),
        cmocka_unit_test(recorded_programs_have_the_rounds_of_their_source),
        cmocka_unit_test(modelled_collectives_have_the_rounds_of_their_algorithms),
        cmocka_unit_test(sends_that_are_open_together_are_one_round),
        cmocka_unit_test(a_message_may_take_no_time),
        cmocka_unit_test(commands_show_a_round_and_refuse_one_too_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
