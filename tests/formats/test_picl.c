#include "formats/listing.h"

#include "support/blocked.h"

#include <string.h>

static const char exchange[] = "0 0 state compute\n"
                               "0 1 state compute\n"
                               "100000 1 state wait\n"
                               "200000 0 state send\n"
                               "200000 0 send peer=1 tag=7 bytes=64\n"
                               "350000 0 state compute\n"
                               "1000400000 1 recv peer=0 tag=7 bytes=64\n"
                               "1000400000 1 state compute\n"
                               "1000500000 1 state compute\n";

static void compact_and_verbose_say_the_same(void **state) {
    (void)state;
    Listing compact = listing_of_text("1 0 0 0 3 1 0\n11 0 0 0 0 0\n1 0 0 1 3 0 0\n7 0 100 1 -1\n"
                                      "4 0 200 0 1 7 64\n11 0 200 0 0 0\n11 0 350 0 0 150\n"
                                      "8 1 400 1 0 7 64\n13 1 500 1\n");
    assert_string_equal(compact.events, exchange);
    assert_string_equal(compact.facts, "format PICL\n");
    assert_int_equal(compact.rank_count, 2);
    Listing verbose =
        listing_of_text("trace_start  clock 0 0 node 0 event 3 compstats 1 commstats 0\n"
                        "compstats  clock 0 0 node 0 busy 0 0 idle 0 0\n"
                        "trace_start  clock 0 0 node 1 event 3 compstats 0 commstats 0\n"
                        "recv_blocking  clock 0 100 node 1 type -1\n"
                        "send  clock 0 200 node 0 to 1 type 7 lth 64\n"
                        "compstats  clock 0 200 node 0 busy 0 200 idle 0 0\n"
                        "compstats  clock 0 350 node 0 busy 0 200 idle 0 150\n"
                        "recv_waking  clock 1 400 node 1 from 0 type 7 lth 64\n"
                        "close  clock 1 500 node 1\n");
    assert_string_equal(verbose.events, exchange);
}

static void the_new_format_gives_the_same_events(void **state) {
    (void)state;
    Listing listing =
        listing_of_text("-3 -901 0.0 0 0 0\n-3 -901 0.0 1 0 0\n-3 -52 1e-4 1 0 1 2 -1\n"
                        "-3 -21 0.0002 0 0 3 2 64 7 1\n-4 -21 0.00035 0 0 0\n"
                        "-4 -52 1.0004 1 0 1 \"%d %d %d\" 64 7 0\n"
                        "-101 -1 9.0 1 0 1 \"%d%lf\" -52 1.0\n-4 -901 1.0005 1 0 0\n");
    assert_string_equal(listing.events, exchange);
}

static void a_queued_receive_keeps_its_time_and_waits_for_its_call(void **state) {
    (void)state;
    assert_string_equal(listing_of_text("11 0 0 0 0 0\n6 0 10 0 1 2 3\n11 0 10 0 0 0\n"
                                        "12 0 25 0 1 3 0 0 0\n11 0 25 0 0 15\n")
                            .events,
                        "0 0 state compute\n10000 0 state wait\n10000 0 recv peer=1 tag=2 bytes=3\n"
                        "25000 0 state compute\n");
}

static void a_call_with_no_known_end_takes_no_time(void **state) {
    (void)state;
    assert_string_equal(listing_of_text("1 0 0 0 2 0 0\n4 0 10 0 1 0 0\n").events,
                        "0 0 state compute\n10000 0 send peer=1\n");
    assert_contains(listing_of_text("11 0 0 0 0 0\n4 0 10 0 1 0 0\n11 0 10 0 0 0\n11 0 10 0 0 0\n"
                                    "11 0 90 0 0 0\n")
                        .events,
                    "10000 0 send peer=1\n10000 0 state compute\n");
}

static void ties_may_come_in_any_order(void **state) {
    (void)state;
    assert_string_equal(
        listing_of_text("20 0 0 0 1 0 0\n20 0 5 0 2 0 0\n21 0 5 0 1 0 0\n21 0 9 0 2 0 0\n").events,
        "0 0 state compute\n0 0 enter 'task 1'\n5000 0 leave 'task 1'\n"
        "5000 0 enter 'task 2'\n9000 0 leave 'task 2'\n");
    assert_string_equal(
        listing_of_text("7 0 0 0 -1\n7 0 5 0 -1\n8 0 5 0 1 0 0\n8 0 9 0 1 0 0\n").events,
        "0 0 state compute\n0 0 state wait\n5000 0 recv peer=1\n"
        "9000 0 recv peer=1\n9000 0 state compute\n");
}

static void the_front_end_broadcasts_and_is_no_node(void **state) {
    (void)state;
    Listing listing = listing_of_text("4 0 -5 -32768 -1 9 8\n6 0 10 2 -32768 9 8\n");
    assert_string_equal(listing.events,
                        "-5000 host state compute\n-5000 host send peer=all tag=9 bytes=8\n"
                        "10000 2 state compute\n10000 2 recv peer=host tag=9 bytes=8\n");
    assert_int_equal(listing.rank_count, 3);
    assert_int_equal(listing.flags, TRACE_HAS_FRONT_END);
}

static void messages_inside_a_collective_leave_the_activity_alone(void **state) {
    (void)state;
    assert_string_equal(
        listing_of_text("20 0 0 1 -2 77 3\n7 0 1 1 77\n8 0 2 1 3 77 8\n21 0 3 1 -2 77 3\n").events,
        "0 1 state compute\n0 1 state collective 'bcast' peer=3\n"
        "2000 1 recv peer=3 tag=77 bytes=8\n3000 1 state compute\n");
    assert_contains(listing_of_text("-3 -790 0.0 0 0 3 2 16 2 -1\n-4 -790 1.0 0 0 1 2 16\n").events,
                    "0 0 state collective 'reduce' peer=2 bytes=16\n1000000000 0 state compute\n");
}

static void collectives_that_touch_are_two_calls(void **state) {
    (void)state;
    assert_string_equal(
        listing_of_text("20 0 0 0 -1 0 0\n20 0 5 0 -5 9 2\n21 0 5 0 -1 0 0\n21 0 9 0 -5 9 2\n")
            .events,
        "0 0 state compute\n0 0 state collective 'barrier'\n"
        "5000 0 state collective 'gather' peer=2\n9000 0 state compute\n");
}

static void requests_tie_non_blocking_calls(void **state) {
    (void)state;
    assert_string_equal(listing_of_text("-3 -57 0.0 0 0 1 2 5\n-4 -57 1e-9 0 0 1 2 11\n"
                                        "-3 -33 2e-9 0 0 3 2 8 5 1\n-4 -33 3e-9 0 0 1 2 12\n"
                                        "-3 -37 4e-9 0 0 1 2 12\n-4 -37 5e-9 0 0 0\n"
                                        "-3 -61 6e-9 0 0 1 2 11\n-4 -61 7e-9 0 0 3 2 8 5 1\n")
                            .events,
                        "0 0 state compute\n1 0 post request=11\n2 0 state send\n"
                        "2 0 send peer=1 tag=5 bytes=8 request=12\n3 0 state compute\n"
                        "4 0 state send\n5 0 sent request=12\n5 0 state compute\n6 0 state wait\n"
                        "7 0 recv peer=1 tag=5 bytes=8 request=11\n7 0 state compute\n");
}

static void a_send_that_never_returns_is_kept(void **state) {
    (void)state;
    assert_contains(listing_of_text("-3 -27 0.0 0 0 3 2 8 5 1\n").events, "0 0 send peer=1 tag=5");
}

static void marks_and_labels_have_names(void **state) {
    (void)state;
    assert_string_equal(listing_of_text("15 0 0 0 4\n16 0 1 0 half way\n").events,
                        "0 0 state compute\n0 0 mark 'mark 4'\n1000 0 mark 'half way'\n");
    assert_string_equal(
        listing_of_text("-5 3 0.0 -1 -1 1 1 solve\n-3 3 0.0 0 0 0 2\n-3 4 0.0 0 0 0\n").events,
        "0 0 state compute\n0 0 enter 'solve'\n0 0 enter 'task 4'\n");
}

static void damage_is_named_or_survived(void **state) {
    (void)state;
    const char *start = "1 0 0 0 3 0 0\n2 0 1 0\n";
    assert_contains(listing_refusal(test_format("%s4 0 9 0 1 x 8\n13 0 10 0\n", start)),
                    "t.csv:3: this PICL record needs a node, a type and a length");
    assert_contains(listing_refusal(test_format("%s4 0 9 2000000 1 1 8\n", start)),
                    "t.csv:3: node 2000000 is past the limit");
    assert_contains(listing_of_text(test_format("%s4 0 9 0 1", start)).findings, "cut off");
    assert_contains(listing_of_text(test_format("%s17 0 9 0 : full\n", start)).findings,
                    "warning: PICL trace buffers that filled up: 1, first at t.csv:3.");
    assert_contains(listing_refusal("100 200 300 400\n"), "not a trace in a known format");
}

static void a_receive_that_never_returns_lasts_to_the_end(void **state) {
    (void)state;
    const char *old = "1 0 0 0 3 1 0\n1 0 0 1 3 0 0\n7 0 100 1 -1\n7 0 300 0 -1\n";
    const char *new = "-3 -901 0.0 0 0 0\n-3 -901 0.0 1 0 0\n-3 -52 1e-4 1 0 1 2 -1\n";
    assert_int_equal(test_endless_wait(test_write("old.trf", old), 1), 200000);
    assert_int_equal(test_endless_wait(test_path("old.trf"), 0), 0);
    assert_int_equal(test_endless_wait(test_write("new.trf", new), 1), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compact_and_verbose_say_the_same),
        cmocka_unit_test(the_new_format_gives_the_same_events),
        cmocka_unit_test(a_queued_receive_keeps_its_time_and_waits_for_its_call),
        cmocka_unit_test(a_call_with_no_known_end_takes_no_time),
        cmocka_unit_test(ties_may_come_in_any_order),
        cmocka_unit_test(the_front_end_broadcasts_and_is_no_node),
        cmocka_unit_test(messages_inside_a_collective_leave_the_activity_alone),
        cmocka_unit_test(collectives_that_touch_are_two_calls),
        cmocka_unit_test(requests_tie_non_blocking_calls),
        cmocka_unit_test(a_send_that_never_returns_is_kept),
        cmocka_unit_test(marks_and_labels_have_names),
        cmocka_unit_test(damage_is_named_or_survived),
        cmocka_unit_test(a_receive_that_never_returns_lasts_to_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
