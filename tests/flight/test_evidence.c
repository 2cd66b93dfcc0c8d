/* Each kind of evidence, in a trace small enough to work by hand. Times are in microseconds, and at
 * 100 MB/s a megabyte takes 10,000 of them. */
#include "support/support.h"

#include "base/span.h"
#include "query/flights.h"
#include "support/traces.h"

#include <inttypes.h>
#include <string.h>

#define HEAD                                                                                       \
    "time_us,node,event,peer,bytes,name,request\n0,0,state,,,compute\n0,1,state,,,compute\n"
#define AT_100 OPTIONS("bandwidth", "100MB/s", "latency", "0")

/* Calls of a rank, with its peer, the size, and the times of entry and exit. */
#define CALL(rank, name, from, to, rows)                                                           \
#from "," #rank ",enter,,," #name "\n" rows #to "," #rank ",leave\n"
#define IN(rank, activity, from, to, rows)                                                         \
#from "," #rank ",state,,," #activity "\n" rows #to "," #rank ",state,,,compute\n"
#define SENDS(name, rank, peer, bytes, from, to)                                                   \
    CALL(rank, name, from, to,                                                                     \
         IN(rank, send, from, to, #from "," #rank ",send," #peer "," #bytes "\n"))
#define SEND(...) SENDS(MPI_Send, __VA_ARGS__)
#define RECV(rank, peer, bytes, from, to)                                                          \
    CALL(rank, MPI_Recv, from, to,                                                                 \
         IN(rank, wait, from, to, #to "," #rank ",recv," #peer "," #bytes "\n"))

static bool list_flight(void *context, const Flight *flight) {
    static const char *const ends[] = {[END_INFERRED] = "inferred",
                                       [END_ARRIVAL] = "arrival",
                                       [END_RECEIVE] = "receive",
                                       [END_SEND] = "send"};
    const char **text = context;
    *text = test_format("%s%" PRId64 "-%" PRId64 " %s; ", *text, (flight->start + 500) / 1000,
                        (flight->end + 500) / 1000, ends[flight->basis]);
    return true;
}

static void expect(const char *table, const char *const *options, const char *flights) {
    Error error;
    const char *text = "";
    Replay *replay = test_replay(table, options);
    const Index *index = replay->indexed->index;
    assert_ok(flights_visit(index, index_model(index)->range, list_flight, &text, &error), error);
    replay_close(replay);
    assert_string_equal(text, flights);
}

static void a_small_message_lies_in_the_queue(void **state) {
    (void)state;
    expect(HEAD SEND(0, 1, 1000, 100, 101) RECV(1, 0, 1000, 90000, 90001), AT_100,
           "100-110 inferred; ");
}

static void a_blocked_receive_or_an_arrival_is_the_end(void **state) {
    (void)state;
    expect(HEAD SEND(0, 1, 1000, 100, 101) RECV(1, 0, 1000, 50, 400), AT_100, "100-400 receive; ");
    expect(HEAD SEND(0, 1, 1000, 100, 101) "700,1,arrive,0,1000\n" RECV(1, 0, 1000, 9000, 9001),
           AT_100, "100-700 arrival; ");
}

static void a_large_send_is_held_until_the_post(void **state) {
    (void)state;
    expect(HEAD SEND(0, 1, 1000000, 100, 60000) RECV(1, 0, 1000000, 50000, 60000), AT_100,
           "50000-60000 receive; ");
    expect(HEAD SEND(0, 1, 1000000, 100, 62000) "50000,1,post,0,,,1\n99000,1,recv,0,1000000,,1\n",
           AT_100, "50000-62000 send; ");
}

static void the_call_tells_whether_a_send_is_held(void **state) {
    (void)state;
    expect(HEAD SENDS(MPI_Ssend, 0, 1, 8, 100, 5002) RECV(1, 0, 8, 5000, 5002), AT_100,
           "5000-5002 receive; ");
    expect(HEAD SENDS(MPI_Bsend, 0, 1, 1000000, 100, 200) RECV(1, 0, 1000000, 50000, 50010), AT_100,
           "100-10100 inferred; ");
}

/* The first send returns long before its receiver has the message, as over TCP. */
static void the_end_of_a_buffered_send_is_no_end_of_a_flight(void **state) {
    (void)state;
    expect(HEAD SEND(0, 1, 1000000, 100, 600)
               RECV(1, 0, 1000000, 50, 10100) "20000,1,post,0,,,1\n" SEND(
                   0, 1, 1000000, 21000, 21500) "90000,1,recv,0,1000000,,1\n",
           AT_100, "100-10100 receive; 21000-31000 inferred; ");
}

/* Both routes end on the channel from 2 to 0. */
#define TWO_AT_ONCE                                                                                \
    HEAD "100,2,send,0,10000\n100,3,send,0,30000\n9000,0,recv,2,10000\n9000,0,recv,3,30000\n"

static void messages_share_a_channel_until_their_bytes_are_through(void **state) {
    (void)state;
    expect(TWO_AT_ONCE, AT_100, "100-300 inferred; 100-500 inferred; ");
    expect(TWO_AT_ONCE, OPTIONS("bandwidth", "100MB/s", "latency", "0", "filter", "source == 3"),
           "100-500 inferred; ");
    expect(TWO_AT_ONCE, OPTIONS("bandwidth", "100MB/s", "latency", "0", "flight", "model"),
           "100-200 inferred; 100-400 inferred; ");
    assert_contains(
        SEECUBE("state", test_write("two.csv", TWO_AT_ONCE), "--bandwidth", "100MB/s", "--latency",
                "0", "--at", "300us", "--window", "200us", "--param",
                "channel.rate,channel.utilization")
            .out,
        "\n2,0,100000000.000000,1.000000\n2,3,0.000000,0.000000\n3,1,0.000000,0.000000\n"
        "3,2,50000000.000000,0.500000000\n");
}

/* The first message is 10 us in flight and 90 ms in the queue, and the second 300 us in flight. */
static void filters_and_breakpoints_test_the_flight_and_not_the_queue(void **state) {
    (void)state;
    const char *table = HEAD SEND(0, 1, 1000, 100, 101) RECV(1, 0, 1000, 90000, 90001)
        SEND(2, 3, 30000, 200, 201) RECV(3, 2, 30000, 50, 500);
    const char *path = test_write("slow.csv", table);
    expect(table, OPTIONS("bandwidth", "100MB/s", "filter", "flight > 100us"), "200-500 receive; ");
    assert_string_equal(strchr(SEECUBE("messages", path, "--filter", "flight > 100us").out, '\n'),
                        "\n2,3,0,30000,0.000200000,0.000500000\n");
    assert_string_equal(strchr(SEECUBE("find", path, "flight > 100us", "--csv").out, '\n'),
                        "\n0.000200000,2,3,0,30000,1,0.000300000,MPI_Send\n");
    assert_contains(SEECUBE("info", path, "--filter", "latency > flight").out, "(1000 B)");
}

static void expect_speed(const char *table, const char *option, const char *value,
                         const char *speed) {
    const char *json = SEECUBE("info", test_write("speed.csv", table), "--json", option, value).out;
    const char *filter = "\"\\(.bandwidth | round) \\(.bandwidth_source)\"";
    assert_string_equal(RUN("jq", "-j", filter, test_write("info.json", json)).out, speed);
}

/* No message went faster than 75 MB/s, but together they need 100. */
#define SHARED_TO_THE_END                                                                          \
    HEAD IN(0, wait, 50, 500,                                                                      \
            "500,0,recv,2,10000\n500,0,recv,3,30000\n") "100,2,send,0,10000\n100,3,send,0,30000\n"

static void the_link_speed_names_its_source(void **state) {
    (void)state;
    expect_speed(SHARED_TO_THE_END, NULL, NULL, "100000000 estimated");
    expect_speed(SHARED_TO_THE_END, "--bandwidth", "25Gbit/s", "3125000000 given");
    expect_speed(SHARED_TO_THE_END, "--machine", "ipsc860", "2500000 machine");
    expect_speed(HEAD SEND(0, 1, 8, 100, 101) RECV(1, 0, 8, 90000, 90001), NULL, NULL,
                 "1000000000 assumed");
}

/* Whatever their size, messages take 200 us. */
static void latency_is_not_taken_for_a_slow_link(void **state) {
    (void)state;
    const char *table = HEAD IN(
        0, wait, 50, 300,
        "300,0,recv,2,3000\n300,0,recv,3,3000\n") "100,2,send,0,3000\n100,3,send,0,3000\n" SEND(0,
                                                                                                1,
                                                                                                8,
                                                                                                400,
                                                                                                401)
        RECV(1, 0, 8, 350, 600);
    expect_speed(table, NULL, NULL, "1000000000 assumed");
    expect(table, NULL, "100-300 inferred; 100-300 inferred; 400-600 receive; ");
}

static void a_copy_within_a_host_says_nothing_of_the_links(void **state) {
    (void)state;
    expect_speed("# host 0: a\n# host 1: a\n# host 2: b\n# host 3: c\n" SHARED_TO_THE_END SEND(
                     0, 1, 1000000, 1000, 1100) RECV(1, 0, 1000000, 900, 1100),
                 NULL, NULL, "100000000 estimated");
}

static void queued_messages_do_not_outrank_traffic(void **state) {
    (void)state;
    char table[4096] = HEAD SEND(2, 3, 1000000, 100, 1100) RECV(3, 2, 1000000, 50, 1100);
    for (int i = 0; i < 10; i++)
        text_append(table, sizeof table, "%d,0,send,1,8\n%d,1,recv,0,8\n", 100 + i, 300000 + i);
    Outcome top = SEECUBE("top", test_write("queued.csv", table), "--csv", "--table", "channels",
                          "--limit", "1");
    assert_contains(top.out, "\n2,3,0.001000000,1000000,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_message_lies_in_the_queue),
        cmocka_unit_test(a_blocked_receive_or_an_arrival_is_the_end),
        cmocka_unit_test(a_large_send_is_held_until_the_post),
        cmocka_unit_test(the_call_tells_whether_a_send_is_held),
        cmocka_unit_test(the_end_of_a_buffered_send_is_no_end_of_a_flight),
        cmocka_unit_test(messages_share_a_channel_until_their_bytes_are_through),
        cmocka_unit_test(filters_and_breakpoints_test_the_flight_and_not_the_queue),
        cmocka_unit_test(the_link_speed_names_its_source),
        cmocka_unit_test(latency_is_not_taken_for_a_slow_link),
        cmocka_unit_test(a_copy_within_a_host_says_nothing_of_the_links),
        cmocka_unit_test(queued_messages_do_not_outrank_traffic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
