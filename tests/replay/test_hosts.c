/* A run on several hosts, through the command line: names, link speeds, and what a merged file
 * remembers. */
#include "support/support.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Rank 0 sends 1 MB within its host, and 2 MB to another. */
static const char *write_run(void) {
    return test_write("run.csv", "# host 0: h2\n# host 1: h2\n# host 2: h10\n"
                                 "time,node,event,peer,bytes\n"
                                 "0,0,send,1,1000000\n0,0,send,2,2000000\n"
                                 "1,1,recv,0,1000000\n1,2,recv,0,2000000\n");
}

static const char *write_links(void) {
    return test_write("site/links", "from,to,bandwidth\nh2,a,80MB/s\nh10,b,80MB/s\n"
                                    "a,b,10MB/s\n");
}

static const char *succeeded(Outcome outcome) {
    if (outcome.status != 0)
        support_fail(outcome.err, __FILE__, __LINE__);
    return outcome.out;
}

#define STATE(trace, ...) succeeded(SEECUBE("state", trace, "--param", __VA_ARGS__))

static void a_message_within_a_host_crosses_no_channel(void **state) {
    (void)state;
    assert_string_equal(STATE(write_run(), "channel.total_bytes", "--at", "end"),
                        "from,to,channel.total_bytes,from_name,to_name\n"
                        "0,2,2000000,h2,switch\n1,2,0,h10,switch\n"
                        "2,0,0,switch,h2\n2,1,2000000,switch,h10\n");
    assert_string_equal(STATE(write_run(), "node.sent", "--at", "end"),
                        "node,node.sent,name\n0,2,h2\n1,0,h10\n");
    const char *info = succeeded(SEECUBE("info", write_run()));
    assert_contains(info, "Nodes        3\nHosts        2: h2, h10\nTopology     switch:2");
    assert_contains(succeeded(SEECUBE("info", write_run(), "--machine", "ipsc2")), "hypercube:2");
}

/* 2 MB take 0.2 s on the link of 10 MB/s, which is an eighth of what the others can carry. */
static void the_slowest_link_sets_the_pace(void **state) {
    (void)state;
    static const char *const flights[] = {"trace", "model"};
    for (size_t i = 0; i < COUNT_OF(flights); i++) {
        const char *table = STATE(write_run(), "channel.utilization", "--at", "0.4s", "--window",
                                  "0.4s", "--topology", write_links(), "--flight", flights[i]);
        assert_contains(table, ",a,b\n");
        assert_contains(table, ",h2,a\n");
        double slow = strtod(strstr(table, ",a,b\n") - strlen("0.500000000"), NULL);
        double fast = strtod(strstr(table, ",h2,a\n") - strlen("0.0500000000"), NULL);
        assert_float_equal(slow, 0.5, 1e-6);
        assert_float_equal(fast, 0.0625, 1e-6);
        assert_contains(STATE(write_run(), "channel.busy_time", "--at", "end", "--latency", "0",
                              "--topology", write_links(), "--flight", flights[i]),
                        ",0.200000000,a,b\n");
    }
    const char *info = succeeded(SEECUBE("info", write_run(), "--topology", write_links()));
    assert_contains(info, "from the network's file; links run from 10 MB/s to 80 MB/s");
    assert_contains(info, "routes are a guess");
    assert_contains(succeeded(SEECUBE("info", write_run(), "--topology", write_links(),
                                      "--bandwidth", "1GB/s")),
                    "1 GB/s, as given");
}

static void a_merged_file_outlives_the_files_of_its_network(void **state) {
    (void)state;
    const char *links = write_links(), *hosts = test_write("hosts", "h10\nh10\nh2\n");
    const char *merged = test_path("run.sct"), *again = test_path("again.sct");
    const char *expected =
        STATE(write_run(), "channel.total_bytes,channel.busy_time", "--at", "end", "--topology",
              links, "--placement", hosts, "--latency", "1ms");
    assert_contains(expected, ",2000000,0.201000000,b,a\n");
    succeeded(SEECUBE("merge", write_run(), "--topology", links, "--placement", hosts, "--latency",
                      "1ms", "-o", merged));
    assert_int_equal(unlink(links) | unlink(hosts), 0);
    succeeded(SEECUBE("merge", merged, "-o", again));
    assert_string_equal(STATE(merged, "channel.total_bytes,channel.busy_time", "--at", "end"),
                        expected);
    assert_string_equal(STATE(again, "channel.total_bytes,channel.busy_time", "--at", "end"),
                        expected);
    assert_contains(STATE(merged, "channel.total_bytes", "--at", "end", "--placement", "hosts"),
                    ",2000000,a,b\n");
    assert_contains(STATE(merged, "channel.total_bytes", "--at", "end", "--topology", "switch"),
                    ",2000000,h10,switch\n");
}

static void settings_find_a_network_beside_them_and_protect_it(void **state) {
    (void)state;
    const char *links = write_links(), *before = test_read(links, NULL);
    const char *settings = test_write("site/my.conf", "[model]\ntopology = links\n");
    assert_contains(succeeded(SEECUBE("info", write_run(), "--config", settings)), "2 switches");
    assert_int_not_equal(SEECUBE("config", "--config", settings, "-o", links).status, 0);
    assert_int_not_equal(SEECUBE("config", "--versus-routes", links, "-o", links).status, 0);
    assert_string_equal(test_read(links, NULL), before);
    succeeded(SEECUBE("config", "--config", settings, "-o", test_path("other.conf")));
}

static void a_trace_cannot_name_a_file_as_its_network(void **state) {
    (void)state;
    const char *run = test_write("named.csv", test_format("# topology: %s\n%s", write_links(),
                                                          test_read(write_run(), NULL)));
    Outcome outcome = SEECUBE("info", run);
    assert_int_not_equal(outcome.status, 0);
    assert_contains(outcome.err, "unknown topology");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_within_a_host_crosses_no_channel),
        cmocka_unit_test(the_slowest_link_sets_the_pace),
        cmocka_unit_test(a_merged_file_outlives_the_files_of_its_network),
        cmocka_unit_test(settings_find_a_network_beside_them_and_protect_it),
        cmocka_unit_test(a_trace_cannot_name_a_file_as_its_network),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
