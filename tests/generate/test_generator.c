/* The generator's rows are read here by a parser of the test's own, and not by the merger. */
#include "support/networks.h"
#include "support/support.h"

#include "base/minmax.h"
#include "base/nanos.h"
#include "network/network.h"

#include <string.h>
#include <unistd.h>

enum { MOST_NODES = 64, MOST_ROWS = 1 << 15, CUBE = 6 };

typedef struct {
    Nanos time;
    int64_t node, peer;
    Span event;
} Row;

typedef struct {
    Row row[MOST_ROWS];
    size_t count;
} Rows;

static const char *succeeded(Outcome outcome) {
    if (outcome.status != 0)
        fail_msg("%s", outcome.err);
    return outcome.out;
}

#define TABLE(...) succeeded(GENERATE(__VA_ARGS__, "-o", "-"))

static void parse(const char *table, Rows *rows) {
    rows->count = 0;
    for (Span rest = span_of(table), line; span_next_field(&rest, '\n', &line);) {
        Span field[4] = {0};
        for (size_t i = 0; i < COUNT_OF(field); i++)
            span_next_field(&line, ',', &field[i]);
        Row row = {.event = field[2]};
        if (number_parse_scaled(field[0], 9, &row.time) != NUMBER_OK)
            continue;
        assert_true(number_parse_integer(field[1], 0, MOST_NODES - 1, &row.node));
        assert_true(field[3].length == 0 ||
                    number_parse_integer(field[3], 0, MOST_NODES - 1, &row.peer));
        assert_true(rows->count < MOST_ROWS);
        rows->row[rows->count++] = row;
    }
}

typedef struct {
    int sent[MOST_NODES][MOST_NODES], arrived[MOST_NODES][MOST_NODES];
    int received[MOST_NODES][MOST_NODES];
    int in_flight[MOST_NODES * CUBE];
    int messages, most_in_flight, most_hops;
    Nanos duration;
} Tally;

static void occupy_route(Tally *tally, int64_t from, int64_t to, int change) {
    const Network *cube = test_network(test_format("hypercube:%d", CUBE));
    ChannelId channel;
    int hops = 0;
    for (Route route = route_between(cube, (NodeId)from, (NodeId)to); route_next(&route, &channel);
         hops++) {
        tally->in_flight[channel] += change;
        tally->most_in_flight = GREATER(tally->most_in_flight, tally->in_flight[channel]);
    }
    tally->most_hops = GREATER(tally->most_hops, hops);
}

/* Also checks that time never goes back, and that each message is sent, arrives and is received. */
static Tally tally_of(const char *table) {
    static Rows rows;
    parse(table, &rows);
    Tally tally = {0};
    for (const Row *row = rows.row; row < rows.row + rows.count; row++) {
        int64_t node = row->node, peer = row->peer;
        assert_true(row->time >= tally.duration);
        tally.duration = row->time;
        if (span_is(row->event, "send")) {
            tally.sent[node][peer]++;
            tally.messages++;
            occupy_route(&tally, node, peer, 1);
        } else if (span_is(row->event, "arrive")) {
            assert_true(++tally.arrived[peer][node] <= tally.sent[peer][node]);
            occupy_route(&tally, peer, node, -1);
        } else if (span_is(row->event, "recv"))
            assert_true(++tally.received[peer][node] <= tally.arrived[peer][node]);
    }
    assert_memory_equal(tally.sent, tally.received, sizeof tally.sent);
    return tally;
}

static void every_pattern_delivers_all_that_it_sends(void **state) {
    (void)state;
    static const struct {
        const char *pattern;
        int on_eight, on_five; /* messages a round, counted by hand */
    } cases[] = {{"exchange", 24, 10},     {"broadcast,root=3", 7, 4}, {"ring-gray", 8, 5},
                 {"ring-natural", 8, 5},   {"ring-shuffled", 8, 5},    {"transpose", 6, 3},
                 {"hotspot,root=2", 7, 4}, {"alltoall-xor", 56, 20},   {"alltoall-naive", 56, 20}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *pattern = cases[i].pattern;
        Tally eight = tally_of(TABLE(pattern, "-d", "3", "-r", "3", "--jitter", "2ms"));
        Tally five = tally_of(TABLE(pattern, "-n", "5", "-r", "3", "--machine", "ipsc1"));
        assert_int_equal(eight.messages, 3 * cases[i].on_eight);
        assert_int_equal(five.messages, 3 * cases[i].on_five);
    }
    assert_int_equal(tally_of(TABLE("fft", "ring-gray", "hotspot", "-d", "0")).messages, 0);
}

static void only_naive_order_contends(void **state) {
    (void)state;
    Tally ordered = tally_of(TABLE("alltoall-xor", "-d", "6"));
    Tally naive = tally_of(TABLE("alltoall-naive", "-d", "6"));
    assert_memory_equal(ordered.sent, naive.sent, sizeof naive.sent);
    assert_int_equal(ordered.most_in_flight, 1);
    assert_int_equal(naive.most_in_flight, 32);
    assert_true(2 * naive.duration > 3 * ordered.duration);

    /* The work, 63 messages, and their 192 - 63 extra hops. */
    assert_int_equal(ordered.duration, 1000000 + 63 * (136000 + 4096 * 400) + 129 * 33000);
}

static void messages_wait_for_a_busy_channel(void **state) {
    (void)state;
    /* Node 2 has channel 2-0 first. Node 3's message stands before it until it is free. */
    Tally circuit = tally_of(TABLE("hotspot", "-d", "2", "--compute", "0", "-b", "1000"));
    assert_int_equal(circuit.duration, 136000 + 2 * 400000);
    Tally stored = tally_of(TABLE("hotspot", "-d", "3", "--compute=0", "-b=0", "--machine=ipsc1"));
    assert_int_equal(stored.duration, 4 * 862000);
}

static void a_gray_ring_uses_single_hops(void **state) {
    (void)state;
    assert_int_equal(tally_of(TABLE("ring-gray", "-d", "5")).most_hops, 1);
    assert_int_equal(tally_of(TABLE("ring-natural", "-d", "5")).most_hops, 5);
}

static void faulty_clocks_leave_the_run_as_it_was(void **state) {
    (void)state;
    static Rows truth, faulty;
    parse(TABLE("exchange,rounds=20", "--jitter", "20us", "--seed", "5"), &truth);
    parse(TABLE("exchange,rounds=20", "--jitter", "20us", "--seed", "5", "--clock-offset", "3600s",
                "--clock-drift", "80"),
          &faulty);
    assert_int_equal(faulty.count, truth.count);
    Nanos offset[MOST_NODES] = {0}, most_drifted = 0;
    for (size_t i = 0; i < truth.count; i++) {
        const Row *row = &truth.row[i];
        Nanos error = faulty.row[i].time - row->time;
        if (row->time == 0)
            offset[row->node] = error;
        assert_int_equal(error == 0, row->node == 0);
        assert_true(llabs(offset[row->node]) <= 3600 * NANOS_PER_SECOND);
        Nanos drifted = llabs(error - offset[row->node]);
        assert_true(drifted <= row->time * 80 / 1000000);
        most_drifted = GREATER(most_drifted, drifted);
    }
    assert_true(most_drifted > truth.row[truth.count - 1].time * 40 / 1000000);
}

static const char *unzipped(const char *path) {
    return succeeded(RUN("gzip", "-dcf", path));
}

static void a_folder_holds_each_node_s_rows_of_the_single_file(void **state) {
    (void)state;
    const char *folder = test_path("run"), *single = test_path("run.csv.gz");
    succeeded(GENERATE("exchange", "-d", "1", "-r", "9000", "--gzip", "-o", folder));
    succeeded(GENERATE("exchange", "-d", "1", "-r", "9000", "-o", single));
    const char *expected =
        succeeded(RUN("grep", "-v", "^[0-9.]*,0,", test_write("all", unzipped(single))));
    assert_true(strlen(expected) > 1 << 20); /* more than one buffer */
    assert_true(strcmp(unzipped(test_path("run/node-1.csv.gz")), expected) == 0);
    assert_contains(expected, "# version: 1\n# generated: seecube-generate exchange --rounds 9000");

    Outcome again = GENERATE("exchange", "-o", folder);
    assert_int_equal(again.status, 1);
    assert_contains(again.err, "not empty");
}

static void many_files_need_few_descriptors(void **state) {
    (void)state;
    succeeded(RUN("bash", "-c", "ulimit -n 16 && \"$0\" broadcast -d 8 --no-arrive -o \"$1\"",
                  test_program("seecube-generate"), test_path("many")));
    const char *last = test_read(test_path("many/node-255.csv"), NULL);
    assert_contains(last, ",255,recv,127,7,4096,");
    assert_null(strstr(last, ",arrive,"));
}

static void a_failed_write_leaves_no_files(void **state) {
    (void)state;
    Outcome outcome = RUN("bash", "-c", "ulimit -f 4 && \"$0\" exchange -r 50 -o \"$1\"",
                          test_program("seecube-generate"), test_path("full"));
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "cannot write");
    assert_int_equal(rmdir(test_path("full")), 0);
}

static void bad_usage_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"shuffle", "choose from exchange"},
        {"fft,size=4", "choose from rounds"},
        {"fft,rounds", "--rounds"},
        {"--dimension=21", "0 to 20"},
        {"--root=16", "0 to 15"},
        {"--bytes=4x", "not a size"},
        {"--jitter=-1us", "from 0"},
        {"--clock-drift=fast", "parts per million"},
        {"--colour", "unknown option"},
        {"--seed", "needs a value"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = GENERATE("exchange", "-o", "-", cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
    }
}

static void the_examples_are_what_their_commands_make(void **state) {
    (void)state;
    static const char *const files[] = {"tour-8.csv.gz",       "alltoall-naive-6.csv.gz",
                                        "bad-clocks-4.csv.gz", "fattree-tapered-32.csv.gz",
                                        "dragonfly-32.csv.gz", "exchange-4/node-15.csv.gz"};
    const char *folder = test_path("examples/.");
    succeeded(RUN("tools/generate/examples.sh", test_program("seecube-generate"), folder));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (strcmp(unzipped(test_format("%s/%s", folder, files[i])),
                   unzipped(test_format("traces/%s", files[i]))) != 0)
            fail_msg("traces/%s is out of date: run `make examples`", files[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pattern_delivers_all_that_it_sends),
        cmocka_unit_test(only_naive_order_contends),
        cmocka_unit_test(messages_wait_for_a_busy_channel),
        cmocka_unit_test(a_gray_ring_uses_single_hops),
        cmocka_unit_test(faulty_clocks_leave_the_run_as_it_was),
        cmocka_unit_test(a_folder_holds_each_node_s_rows_of_the_single_file),
        cmocka_unit_test(many_files_need_few_descriptors),
        cmocka_unit_test(a_failed_write_leaves_no_files),
        cmocka_unit_test(bad_usage_is_named),
        cmocka_unit_test(the_examples_are_what_their_commands_make),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
