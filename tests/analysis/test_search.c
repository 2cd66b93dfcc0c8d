#include "state/scenario.h"

#include "analysis/search/search.h"
#include "support/traces.h"

#include <string.h>

enum { LENGTH = 300, WINDOW = 16, MOST_HITS = 8192 };

typedef struct {
    uint64_t keys[MOST_HITS]; /* time << 32 | object */
    size_t count;
} Hits;

static bool keep(void *context, const Hit *hit) {
    Hits *hits = context;
    const Target *target = &hit->target;
    uint32_t object = target->kind == TARGET_CHANNEL ? target->channel : target->node;
    assert_true(hits->count < MOST_HITS);
    hits->keys[hits->count++] = (uint64_t)hit->time << 32 | object;
    return true;
}

static int compare_keys(const void *one, const void *other) {
    return (*(const uint64_t *)one > *(const uint64_t *)other) -
           (*(const uint64_t *)one < *(const uint64_t *)other);
}

/* A condition, and the same as "low <= the parameter <= high". */
typedef struct {
    const char *text;
    ParameterId parameter;
    double low, high;
} Case;

#define HAIR 1e-9

static const Case cases[] = {
    {"channel.messages >= 2", PARAM_CHANNEL_MESSAGES, 2, 1e30},
    {"channel.messages == 0", PARAM_CHANNEL_MESSAGES, 0, 0},
    {"channel.total_messages > 3", PARAM_CHANNEL_TOTAL_MESSAGES, 4, 1e30},
    {"channel.load > 0.5", PARAM_CHANNEL_LOAD, 0.5 + HAIR, 1e30},
    {"channel.load in 0.3..1.25", PARAM_CHANNEL_LOAD, 0.3, 1.25},
    {"channel.busy < 25%", PARAM_CHANNEL_BUSY, 0, 0.25 - HAIR},
    {"channel.busy >= 1", PARAM_CHANNEL_BUSY, 1, 1},
    {"17ns <= channel.flight_time", PARAM_CHANNEL_FLIGHT_TIME, 17, 1e30},
    {"channel.rate > 0", PARAM_CHANNEL_RATE, HAIR, 1e30},
    {"channel.rate > 1.2345GB/s", PARAM_CHANNEL_RATE, 1.2345e9 + 1e-3, 1e30},
    {"channel.utilization in 0.0123456..0.456789", PARAM_CHANNEL_UTILIZATION, 0.0123456, 0.456789},
    {"node.queue > 1", PARAM_NODE_QUEUE, 2, 1e30},
    {"node.received == 2", PARAM_NODE_RECEIVED, 2, 2},
    {"node.wait_time > 11ns", PARAM_NODE_WAIT_TIME, 11 + HAIR, 1e30},
    {"!(node.busy > 0.4)", PARAM_NODE_BUSY, 0, 0.4},
    {"node.waiting >= 50%", PARAM_NODE_WAITING, 0.5, 1},
    {"node.activity == wait", PARAM_NODE_ACTIVITY, ACTIVITY_WAIT, ACTIVITY_WAIT},
};

/* The brute force rounds when it takes a mean. */
static bool meets(const Case *test, double value) {
    return value >= test->low - HAIR / 100 && value <= test->high + HAIR / 100;
}

static void try_every_nanosecond(const SimulatedRun *scenario, const Case *test, Hits *hits) {
    const Network *network = scenario->model->placement.network;
    bool of_nodes = parameter_get(test->parameter)->object == OBJECT_NODE;
    uint32_t count = of_nodes ? network->node_count + 1 : network->channel_slots;
    TimeRange range = scenario->model->range;
    double *before = scenario_values(scenario, test->parameter, range.from - 1, WINDOW);
    for (Nanos time = range.from; time <= range.to; time++) {
        double *now = scenario_values(scenario, test->parameter, time, WINDOW);
        for (uint32_t i = 0; i < count; i++)
            if (meets(test, now[i]) && !meets(test, before[i]))
                keep(hits, &(Hit){time, {TARGET_NODE, i}});
        free(before);
        before = now;
    }
    free(before);
}

/* In pieces of `step`, from the start or, if that is negative, from the end. */
static void assert_finds(Search *search, Nanos step, const Hits *expected, const char *text) {
    static Hits found;
    Error error;
    found.count = 0;
    Nanos size = llabs(step);
    for (Nanos from = step > 0 ? 0 : 2 * LENGTH; from > -size && from <= 2 * LENGTH; from += step)
        assert_ok(
            search_visit(search, (TimeRange){from, from + size - 1}, keep, &found, NULL, &error),
            error);
    qsort(found.keys, found.count, sizeof *found.keys, compare_keys);
    if (found.count != expected->count ||
        memcmp(found.keys, expected->keys, found.count * sizeof *found.keys) != 0)
        fail_msg("%s: %zu hits, against %zu by brute force", text, found.count, expected->count);
}

static void crossings_are_those_of_trying_every_nanosecond(void **state) {
    (void)state;
    static Hits expected;
    const ScenarioSpec plots[] = {
        {1, 8, 90, LENGTH, 1, .host = true},
        {2, 8, 90, LENGTH, 5, .options = {"machine", "ipsc1"}},
        {3, 12, 90, LENGTH, 2, .options = {"placement", "block:3", "from", "20%", "to", "90%"}},
        {4, 9, 90, LENGTH, 3, .options = {"topology", "torus:3x3"}},
    };
    size_t met[COUNT_OF(cases)] = {0};
    for (size_t i = 0; i < COUNT_OF(plots); i++) {
        SimulatedRun scenario = scenario_open(&plots[i]);
        for (size_t k = 0; k < COUNT_OF(cases); k++) {
            Error error;
            expected.count = 0;
            try_every_nanosecond(&scenario, &cases[k], &expected);
            met[k] += expected.count;
            Search *search = search_new(scenario.index, cases[k].text, WINDOW, &error);
            assert_ok(search, error);
            const Nanos steps[] = {4 * (Nanos)LENGTH, 7, -13};
            for (size_t way = 0; way < COUNT_OF(steps); way++)
                assert_finds(search, steps[way], &expected, cases[k].text);
            search_free(search);
        }
        scenario_close(&scenario);
    }
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        assert_true(met[k] > 0);
}

/* 3 -> 0 goes by way of 2, and so shares 2 -> 0 from 2 s to 4 s. */
static const char planted[] =
    "time,node,event,peer,tag,bytes,name,file,line\n"
    "0,0,state,,,,wait,,\n0,1,enter,,,,main,a.c,3\n"
    "1,2,send,0,3,8192,,,\n2,3,send,0,3,100,,,\n"
    "3,1,enter,,,,solve,a.c,40\n3.5,2,enter,,,,solve,,\n"
    "4,0,arrive,2,3,8192,,,\n6,0,arrive,3,3,100,,,\n8,0,arrive,2,1,8192,,,\n"
    "4,0,recv,2,3,8192,,,\n6,0,recv,3,3,100,,,\n"
    "7,2,send,0,1,8192,,,\n8,0,recv,2,1,8192,,,\n10,1,mark,,,,done,,\n";

static void assert_rows(const char *condition, const char *option, const char *value,
                        const char *rows) {
    Outcome outcome =
        SEECUBE("find", test_write("planted.csv", planted), condition, "--csv", option, value);
    assert_int_equal(outcome.status, 0);
    assert_string_equal(strchr(outcome.out, '\n') + 1, rows);
}

static void find_prints_the_planted_moments(void **state) {
    (void)state;
    assert_rows("tag == 3 && bytes > 4k", NULL, NULL, "1.000000000,2,0,3,8192,1,3.000000000,\n");
    assert_rows("channel.messages >= 2", NULL, NULL, "2.000000000,2,0,channel.messages,2\n");
    assert_rows("channel.messages >= 2", "--filter", "bytes > 100", "");
    assert_rows("channel.messages > 0 && dimension == 0", NULL, NULL,
                "2.000000000,3,2,channel.messages,1\n");
    assert_rows("channel.messages > 0 && from == 2 && to == 0", "--from", "6.5",
                "7.000000000,2,0,channel.messages,1\n");
    assert_rows("channel.flight_time >= 2s", "--limit", "1",
                "2.500000000,2,0,channel.flight_time,2.000000000\n");
    assert_rows("node.waiting > 50% && node == 0", "--window", "3s",
                "1.500000001,0,node.waiting,0.5000000003333334\n");
    assert_rows("enter == 's*'", "--to", "3.2", "3.000000000,1,1,solve,a.c,40\n");
    assert_rows("node != 1 && enter == solve", NULL, NULL, "3.500000000,2,2,solve,,\n");
    assert_rows("mark == done", NULL, NULL, "10.000000000,1,1,done,,\n");
    assert_rows("node.region == solve && node == 1", NULL, NULL,
                "3.000000000,1,node.region,solve\n");
    assert_rows("pair.total_bytes > 8k", "--from", "0.5",
                "7.000000000,2,0,pair.total_bytes,16384\n");
    assert_rows("pair.rate == 0 && pair.total_messages == 1 && from == 3", "--window", "1s",
                "3.000000000,3,0,pair.rate,0\n");
}

static void mistakes_give_their_column(void **state) {
    (void)state;
    const char *const mistakes[][2] = {
        {"node.queue > 1 && tag == 3", "column 19: unknown name 'tag'; choose from node, "},
        {"channel.busy > 90", "column 16: channel.busy takes a fraction"},
        {"node.activity > wait", "column 17: an activity has no order"},
        {"enter", "column 6: expected =="},
        {"queue > 1", "a parameter such as node.queue"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        Outcome outcome = SEECUBE("find", test_write("planted.csv", planted), mistakes[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, mistakes[i][1]);
    }
}

static void a_leave_is_found_by_the_region_that_it_closes(void **state) {
    (void)state;
    const char *trace = test_write(
        "leaves.csv", "time_ns,node,event,name,thread\n0,0,enter,main\n1,0,enter,solve\n"
                      "2,0,enter,solve,1\n3,0,enter,halo\n4,0,leave\n5,0,leave\n6,0,leave\n"
                      "7,0,leave\n8,0,leave,,1\n1,1,enter,solve\n2,1,enter,halo\n"
                      "3,1,leave,solve\n9,1,leave\n");
    assert_string_equal(SEECUBE("find", trace, "leave == halo", "--csv").out,
                        "time,node,rank,name,file,line\n0.000000004,0,0,halo,,\n"
                        "0.000000009,1,1,halo,,\n");
    static const Hits expected = {{3ULL << 32 | 1, 5ULL << 32, 8ULL << 32}, 3};
    Replay *replay = test_replay_path(trace, NULL);
    const Nanos steps[] = {LENGTH, 1, -2};
    for (size_t way = 0; way < COUNT_OF(steps); way++) {
        Error error;
        Search *search = search_new(replay->indexed->index, "leave == solve", 1, &error);
        assert_ok(search, error);
        assert_finds(search, steps[way], &expected, "leave");
        search_free(search);
    }
    replay_close(replay);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crossings_are_those_of_trying_every_nanosecond),
        cmocka_unit_test(find_prints_the_planted_moments),
        cmocka_unit_test(mistakes_give_their_column),
        cmocka_unit_test(a_leave_is_found_by_the_region_that_it_closes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
