/* No event counts twice because its file is there twice, and a run in parts is still read. */
#include "formats/listing.h"

#include <string.h>

#define HEADER "time,node,event,peer,bytes\n"

static const char sender[] = HEADER "101,0,send,1,64\n103,0,send,1,32\n";
static const char receiver[] = HEADER "102,1,recv,0,64\n104,1,recv,0,32\n";

static const char *write_run(const char *folder) {
    test_write(test_format("%s/node0.csv", folder), sender);
    test_write(test_format("%s/node1.csv", folder), receiver);
    return test_path(folder);
}

static void assert_read_once(Listing listing, const char *note) {
    assert_string_equal(listing.events, LISTING_OF(write_run("clean")).events);
    assert_contains(listing.findings, note);
    assert_null(strstr(listing.findings, "warning"));
}

static void an_exact_copy_is_read_once(void **state) {
    (void)state;
    test_write_gzip("gz/node0.csv.gz", sender);
    assert_read_once(LISTING_OF(write_run("gz")), "note: Copies of other files, passed over: 1, "
                                                  "first at node0.csv.gz (the same as node0.csv).");
    test_write("named/node0 copy.csv", sender);
    test_write("named/node0 (1).csv", sender);
    assert_read_once(LISTING_OF(write_run("named")), "passed over: 2,");
    assert_read_once(LISTING_OF(write_run("one"), write_run("two")), "passed over: 2,");
    assert_int_equal(RUN("tar", "czf", test_path("one.tgz"), "-C", test_path("."), "one").status,
                     0);
    assert_read_once(LISTING_OF(test_path("one"), test_path("one.tgz")), "passed over: 2,");
    assert_read_once(LISTING_OF(test_path("one.tgz"), test_path("one.tgz")), "");
}

static void a_copys_number_is_no_node_and_like_nodes_are_no_copies(void **state) {
    (void)state;
    static const char *const names[] = {"n0.csv", "n0 (7).csv", "n1.csv", "n.2", "n.3"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        test_write(test_format("alike/%s", names[i]), "time,event\n0,mark\n");
    Listing listing = LISTING_OF(test_path("alike"));
    assert_string_equal(listing.events, "0 2 mark\n0 3 mark\n0 0 mark\n0 1 mark\n");
}

static void the_same_events_in_another_form_are_refused(void **state) {
    (void)state;
    static const char *const others[] = {
        sender,
        HEADER "101,0,send,1,64\n103,0,send,1,32\n105,0,send,1,16\n",
        "node;time;event;peer;bytes\n0;103;send;1;32\n0;101;send;1;64\n",
    };
    const char *folder = write_run("refused");
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const char *other = test_write("refused/old.csv", others[i]);
        assert_contains(
            LISTING_OF(folder).error,
            test_format("%s/node0.csv and %s hold the same sends of node 0", folder, other));
    }
}

/* A dump counts its times from 0. */
static void a_dump_beside_its_trace_is_refused(void **state) {
    (void)state;
    test_write("one-message/node0.csv", HEADER "101,0,send,1,64\n");
    test_write("one-message/node1.csv", HEADER "102,1,recv,0,64\n");
    test_write("one-file/run.csv", test_format("%s%s", sender, receiver));
    test_write("regions/run.csv", "time,node,event,name\n101,0,enter,a\n102,0,leave,a\n");
    const char *const folders[] = {write_run("dumped"), test_path("one-message"),
                                   test_path("one-file"), test_path("regions")};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *dump = test_format("%s/all.csv", folders[i]);
        assert_int_equal(SEECUBE("dump", folders[i], "-o", dump).status, 0);
        assert_contains(LISTING_OF(folders[i]).error, test_format("%s and %s/", dump, folders[i]));
    }
}

static void a_run_may_be_split_by_time_kind_or_thread(void **state) {
    (void)state;
    static const char *const parts[][4] = {
        {"part1.csv", sender, "part2.csv", HEADER "111,0,send,1,64\n113,0,send,1,32\n"},
        {"part1.csv", HEADER "1,0,send,1,8\n", "part2.csv", HEADER "1,0,send,1,8\n2,0,send,1,8\n"},
        {"sends.csv", sender, "receives.csv", HEADER "101,0,recv,1,64\n103,0,recv,1,32\n"},
        {"main.csv", sender, "worker.csv",
         "thread," HEADER "1,101,0,send,1,64\n1,103,0,send,1,32\n"},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        Listing listing =
            LISTING_OF(test_write(parts[i][0], parts[i][1]), test_write(parts[i][2], parts[i][3]));
        assert_true(listing.ok);
        assert_string_equal(listing.findings, "");
    }
}

static void another_run_or_an_extract_gets_a_warning(void **state) {
    (void)state;
    const char *other = test_write("mixed/other.csv", HEADER "102,0,send,1,8\n");
    assert_contains(
        LISTING_OF(write_run("mixed")).findings,
        test_format("node0.csv and %s both have sends of node 0 over the same time", other));
    test_write("mixed/other.csv", HEADER "0,0,send,1,32\n");
    assert_contains(LISTING_OF(test_path("mixed")).findings,
                    "node0.csv both have sends of node 0. If");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exact_copy_is_read_once),
        cmocka_unit_test(a_copys_number_is_no_node_and_like_nodes_are_no_copies),
        cmocka_unit_test(the_same_events_in_another_form_are_refused),
        cmocka_unit_test(a_dump_beside_its_trace_is_refused),
        cmocka_unit_test(a_run_may_be_split_by_time_kind_or_thread),
        cmocka_unit_test(another_run_or_an_extract_gets_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
