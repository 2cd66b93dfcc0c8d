/* The generator on networks whose links are shared. Times are compared with values worked by hand,
 * and loads with the capacity of the links. */
#include "support/networks.h"
#include "support/support.h"

#include "base/minmax.h"
#include "base/nanos.h"

#include <stdlib.h>
#include <string.h>

/* A message of 1,000,000 bytes then takes 1 ms on a link of its own. */
#define PLAIN "--bandwidth", "1GB/s", "--latency", "0", "--compute", "0", "--bytes", "1000000"

static const char *succeeded(Outcome outcome) {
    if (outcome.status != 0)
        fail_msg("%s", outcome.err);
    return outcome.out;
}

#define TABLE(...) succeeded(GENERATE(__VA_ARGS__, "-o", "-"))

static Nanos last_time(const char *table) {
    Nanos last = -1, time;
    for (Span rest = span_of(table), line, field; span_next_field(&rest, '\n', &line);)
        if (span_next_field(&line, ',', &field) &&
            number_parse_scaled(field, 9, &time) == NUMBER_OK)
            last = time;
    return last;
}

/* Each flow's end is rounded to a nanosecond. */
#define assert_lasts(table, microseconds)                                                          \
    assert_in_range(last_time(table), 1000 * (microseconds), 1000 * (microseconds) + 20)

static size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void a_shift_takes_as_long_as_its_narrowest_link_needs(void **state) {
    (void)state;
    assert_lasts(TABLE("shift", "--topology", "switch:7", PLAIN), 1000);
    assert_lasts(TABLE("shift,distance=8", "--topology", "fattree:8x4", PLAIN), 1000);
    assert_lasts(TABLE("shift,distance=1", "--topology", "fattree:8x4/1x2", PLAIN), 1000);
    assert_lasts(TABLE("shift,distance=8", "--topology", "fattree:8x4/1x2", PLAIN), 4000);
    assert_lasts(TABLE("shift,distance=8", "--topology", "dragonfly:4x4x2", PLAIN), 8000);
    assert_lasts(TABLE("shift,distance=2", "--topology", "torus:6", PLAIN), 2000);
    assert_lasts(TABLE("hotspot", "--topology", "switch:6", PLAIN), 5000);
    assert_lasts(TABLE("alltoall-shift", "--topology", "switch:6", PLAIN), 5000);
    assert_lasts(TABLE("shift", "--topology", "switch:2", "-r", "3", PLAIN, "--latency", "7us"),
                 3021);
}

static void ranks_share_their_node_s_link(void **state) {
    (void)state;
    const char *table = TABLE("shift", "--topology", "switch:2", "--ranks-per-node", "3", PLAIN);
    assert_lasts(table, 3000);
    assert_contains(table, "# host 2: node0\n# host 3: node1\n");
    assert_lasts(TABLE("shift", "--topology", "switch:1", "--ranks-per-node", "4", PLAIN), 250);
}

static void a_file_gives_the_names_and_speeds(void **state) {
    (void)state;
    const char *links =
        test_write("links.csv", "from,to,bandwidth\nann,hub,2GB/s\nbob,hub,500MB/s\n");
    const char *table =
        TABLE("shift", "--topology", links, "--latency", "0", "--compute", "0", "-b", "1000000");
    assert_lasts(table, 2000);
    assert_contains(table, "# host 0: ann\n# host 1: bob\n");
    assert_null(strstr(table, "# topology"));
    assert_int_equal(GENERATE("shift", "--topology", links, "-o", links).status, 1);
}

static void every_pattern_runs_on_any_number_of_ranks(void **state) {
    (void)state;
    static const struct {
        const char *pattern;
        size_t messages; /* among 15 ranks, counted by hand */
    } cases[] = {{"exchange", 56},        {"broadcast", 14},       {"ring-gray", 15},
                 {"ring-shuffled", 15},   {"transpose", 12},       {"hotspot", 14},
                 {"shift", 15},           {"alltoall-xor", 210},   {"alltoall-naive", 210},
                 {"alltoall-shift", 210}, {"shift,distance=0", 0}, {"shift,bytes=0", 15}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *table = TABLE(cases[i].pattern, "--topology", "dragonfly:2x2x2", "-n", "5",
                                  "--ranks-per-node", "3", "-r", "2", "--jitter", "1us");
        assert_int_equal(count_of(table, ",send,"), 2 * cases[i].messages);
        assert_int_equal(count_of(table, ",recv,"), 2 * cases[i].messages);
    }
}

typedef struct {
    NodeId from, to;
    Nanos send, arrive;
} Transfer;

enum { MOST_TRANSFERS = 300 };

/* A rank has one message under way at most, so an arrival is that of its sender's last. */
static size_t read_transfers(const char *table, Transfer transfers[MOST_TRANSFERS]) {
    size_t count = 0, last_of[12] = {0};
    for (Span rest = span_of(table), line; span_next_field(&rest, '\n', &line);) {
        Span field[4] = {0};
        for (size_t i = 0; i < COUNT_OF(field); i++)
            span_next_field(&line, ',', &field[i]);
        int64_t time, node, peer;
        if (number_parse_scaled(field[0], 9, &time) != NUMBER_OK ||
            !number_parse_integer(field[1], 0, 11, &node) ||
            !number_parse_integer(field[3], 0, 11, &peer))
            continue;
        if (span_is(field[2], "send")) {
            assert_true(count < MOST_TRANSFERS);
            last_of[node] = count;
            transfers[count++] = (Transfer){(NodeId)node, (NodeId)peer, time};
        } else if (span_is(field[2], "arrive"))
            transfers[last_of[peer]].arrive = time;
    }
    return count;
}

/* Over all intervals, the greatest share of one that the transfers wholly within it need. */
static double greatest_demand(const Transfer *transfers, size_t count) {
    const Transfer *end = transfers + count;
    double most = 0;
    for (const Transfer *first = transfers; first < end; first++) {
        for (const Transfer *last = first; last < end; last++) {
            double needed = 0;
            for (const Transfer *other = first; other < end; other++)
                needed += other->arrive <= last->arrive ? 1e6 : 0;
            most = GREATER(most, needed / (double)(last->arrive - first->send));
        }
    }
    return most;
}

static void no_channel_carries_more_than_it_can(void **state) {
    (void)state;
    static const char *const specs[] = {"fattree:4x3/1x2", "dragonfly:3x2x2", "torus:4x3"};
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        const Network *network = test_network(specs[i]);
        Transfer all[MOST_TRANSFERS], crossing[MOST_TRANSFERS];
        size_t count = read_transfers(TABLE("alltoall-naive", "alltoall-shift", "hotspot",
                                            "--topology", specs[i], PLAIN, "--jitter", "300us"),
                                      all);
        double most = 0;
        for (ChannelId channel = 0; channel < network->channel_slots; channel++) {
            size_t found = 0;
            for (size_t k = 0; k < count; k++)
                if (route_crosses(route_between(network, all[k].from, all[k].to), channel))
                    crossing[found++] = all[k];
            most = GREATER(most, greatest_demand(crossing, found));
        }
        assert_true(most > 0.95 && most < 1.00001);
    }
}

static void the_examples_fill_their_links_and_no_more(void **state) {
    (void)state;
    static const char *const paths[] = {"traces/fattree-tapered-32.csv.gz",
                                        "traces/dragonfly-32.csv.gz"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *rates = succeeded(
            SEECUBE("state", paths[i], "--every", "1%", "--window", "10us", "-p", "channel.rate"));
        double most = 0;
        for (Span rest = span_of(rates), line, cell; span_next_field(&rest, '\n', &line);)
            for (int column = 0; span_next_field(&line, ',', &cell); column++)
                most = column == 3 ? GREATER(most, strtod(cell.start, NULL)) : most;
        assert_true(most > 12.3e9 && most <= 12.5e9);
    }
}

static void options_that_do_not_fit_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"--machine=ipsc1", "--bandwidth"},
                                           {"--dimension=3", "either"},
                                           {"--nodes=5", "--nodes"},
                                           {"--distance=4", "--distance"},
                                           {"--bandwidth=fast", "--bandwidth"},
                                           {"--ranks-per-node=0", "--ranks-per-node"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = GENERATE("shift", "--topology", "switch:4", "-o", "-", cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shift_takes_as_long_as_its_narrowest_link_needs),
        cmocka_unit_test(ranks_share_their_node_s_link),
        cmocka_unit_test(a_file_gives_the_names_and_speeds),
        cmocka_unit_test(every_pattern_runs_on_any_number_of_ranks),
        cmocka_unit_test(no_channel_carries_more_than_it_can),
        cmocka_unit_test(the_examples_fill_their_links_and_no_more),
        cmocka_unit_test(options_that_do_not_fit_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
