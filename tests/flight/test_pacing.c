/* Bytes of messages with observed arrivals move when their links have room for them. */
#include "support/support.h"

#include "base/minmax.h"
#include "index/comparison.h"
#include "state/scenario.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define NEARLY_FULL 1.005

typedef struct {
    double time, busy, utilization;
    unsigned from, to;
} Sample;

static Outcome sample_channels(const char *trace, const char *step, const char *option) {
    Outcome run = SEECUBE("state", trace, "--every", step, "--window", step, "--param",
                          "channel.busy,channel.utilization", option);
    assert_int_equal(run.status, 0);
    return run;
}

/* `*rows` starts at the header. */
static bool next_sample(const char **rows, Sample *sample) {
    char *at = strchr(*rows, '\n') + 1;
    if (!*at)
        return false;
    sample->time = strtod(at, &at);
    sample->from = (unsigned)strtoul(at + 1, &at, 10);
    sample->to = (unsigned)strtoul(at + 1, &at, 10);
    sample->busy = strtod(at + 1, &at);
    sample->utilization = strtod(at + 1, &at);
    *rows = at;
    return true;
}

static void assert_full_and_no_more(const char *trace, const char *option) {
    double peak = 0;
    Sample sample;
    for (const char *rows = sample_channels(trace, "1%", option).out;
         next_sample(&rows, &sample);) {
        peak = GREATER(peak, sample.utilization);
        assert_true(sample.busy < 1 || sample.utilization > 0);
    }
    if (peak < 0.9 || peak > NEARLY_FULL)
        fail_msg("%s peaks at %g", trace, peak);
}

static const char *generate(const char *name, const char *arguments) {
    const char *path = test_path(name);
    assert_int_equal(RUN("sh", "-c", test_format("\"$0\" %s -o \"$1\"", arguments),
                         test_program("seecube-generate"), path)
                         .status,
                     0);
    return path;
}

static void no_channel_carries_more_than_its_speed(void **state) {
    (void)state;
    assert_full_and_no_more("traces/alltoall-naive-6.csv.gz", NULL);
    assert_full_and_no_more("traces/alltoall-naive-6.csv.gz", "--flight=model");
    assert_full_and_no_more("traces/ring-shuffled-4.csv.gz", NULL); /* store and forward */
    assert_full_and_no_more(
        generate("shared.csv", "alltoall-naive --topology torus:4x4 --bytes 256k --jitter 20us"),
        NULL);
}

/* A circuit carries one message at a time, at full speed in the 400 ns a byte before it arrives. */
static void bytes_move_when_they_did_in_the_generator(void **state) {
    (void)state;
    const double wire = 4096 * 400e-9, window = 500e-6;
    const char *trace = generate("circuits.csv", "hotspot -d 4 --rounds 3 --jitter 300us");
    double arrivals[24];
    size_t count = 0, compared = 0;
    for (const char *row = SEECUBE("dump", trace).out; (row = strchr(row, '\n')); row++) {
        char *rest;
        double time = strtod(row + 1, &rest);
        if (strncmp(rest, ",0,arrive,", 10) == 0 && strtol(rest + 10, NULL, 10) >= 8) {
            assert_true(count < COUNT_OF(arrivals));
            arrivals[count++] = time;
        }
    }
    Sample sample;
    for (const char *rows = sample_channels(trace, "500us", NULL).out;
         next_sample(&rows, &sample);) {
        if (sample.from != 8 || sample.to != 0)
            continue;
        double moving = 0;
        for (size_t i = 0; i < count; i++)
            moving += fmax(0, fmin(arrivals[i], sample.time) -
                                  fmax(arrivals[i] - wire, sample.time - window));
        assert_true(fabs(sample.utilization - moving / window) < 0.005);
        compared += moving > 0;
    }
    assert_true(count == 24 && compared > 70);
}

/* Two messages from node 0 to node 1, with times in seconds. */
static const char *write_pair(int bytes, int send, int arrive, int other_bytes) {
    return test_write("pair.csv",
                      test_format("time,node,event,peer,tag,bytes\n"
                                  "0,0,send,1,1,%d\n%d,0,send,1,2,%d\n"
                                  "%d,1,arrive,0,2,%d\n10,1,arrive,0,1,%d\n",
                                  bytes, send, other_bytes, arrive, other_bytes, bytes));
}

static double utilization_until(const char *trace, double time) {
    Sample sample;
    for (const char *rows = sample_channels(trace, "1s", "--bandwidth=1MB/s").out;
         next_sample(&rows, &sample);)
        if (sample.time == time && sample.from == 0)
            return sample.utilization;
    return NAN;
}

static void bytes_move_evenly_where_that_fits(void **state) {
    (void)state;
    const char *trace = write_pair(2000000, 4, 6, 1000000);
    assert_true(fabs(utilization_until(trace, 1) - 0.2) < 1e-6);
    assert_true(fabs(utilization_until(trace, 5) - 0.7) < 1e-6);
}

/* A fair share would give the second message only 1 MB. */
static void a_message_that_overtook_gets_the_link(void **state) {
    (void)state;
    const char *trace = write_pair(7000000, 4, 6, 1800000);
    double total = 0;
    for (int second = 1; second <= 10; second++) {
        double utilization = utilization_until(trace, second);
        assert_true(utilization > 0 && utilization < NEARLY_FULL);
        total += utilization;
    }
    assert_true(fabs(total - 8.8) < 1e-4);
    assert_null(strstr(SEECUBE("info", trace, "--bandwidth=1MB/s").out, "arrivals need"));
}

static void a_speed_that_the_arrivals_contradict_is_named(void **state) {
    (void)state;
    const char *trace = write_pair(7000000, 4, 6, 3000000);
    assert_true(utilization_until(trace, 5) >= 1.5);
    assert_contains(SEECUBE("info", trace, "--bandwidth=1MB/s").out,
                    "1 MB/s, as given, but the arrivals need at least 1.5 MB/s");
}

/* Near a cut the rates may differ from those of one segment, but never with the threads. */
static void segments_are_paced_alike_by_any_threads(void **state) {
    (void)state;
    const char *paths[] = {
        generate("waits.csv", "alltoall-naive -d 4 -r 16"),
        generate("hops.csv", "alltoall-naive -d 4 -r 16 --machine ipsc1"),
        generate("fair.csv", "alltoall-naive --topology torus:4x4 -r 16 -b 256k --jitter 20us")};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Replay *replay = test_replay_path(paths[i], NULL);
        uint64_t events = trace_info(replay->trace)->event_count / 4;
        Index *alone = index_in_segments(replay->indexed->index, events, 1);
        Index *together = index_in_segments(replay->indexed->index, events, 3);
        if (count_segments(alone) < 2)
            fail_msg("%s has no cut", paths[i]);
        assert_same_bytes(alone, together);
        index_close(alone);
        index_close(together);
        replay_close(replay);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_channel_carries_more_than_its_speed),
        cmocka_unit_test(bytes_move_when_they_did_in_the_generator),
        cmocka_unit_test(bytes_move_evenly_where_that_fits),
        cmocka_unit_test(a_message_that_overtook_gets_the_link),
        cmocka_unit_test(a_speed_that_the_arrivals_contradict_is_named),
        cmocka_unit_test(segments_are_paced_alike_by_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
