/* Names that are not UTF-8, from the file to every output. */
#include "formats/listing.h"

#include <string.h>

/* In Latin-2 these are łódź and łódż. */
static const char table[] = "# caf\xe9\ntime,node,event,name\n0,0,enter,\xb3\xf3"
                            "d\xbc\n1,0,leave\n1,0,enter,\xb3\xf3"
                            "d\xbf\n3,0,leave\n3,0,enter,\xb3\xf3"
                            "d\xbc\n4,0,leave\n";

static void other_bytes_stay_distinct_and_get_a_warning(void **state) {
    (void)state;
    Listing listing = listing_of_text(table);
    assert_contains(listing.events, "1000000000 0 enter '\\xB3\\xF3d\\xBF'\n");
    assert_contains(listing.events, "3000000000 0 enter '\\xB3\\xF3d\\xBC'\n");
    assert_contains(listing.findings, "warning: Files with names that are not UTF-8: 1, first at "
                                      "t.csv:3 (\\xB3\\xF3d\\xBC).");
    assert_string_equal(
        listing_of_text("# caf\xe9\ntime,node,event,name\n0,0,mark,łódź\xef\xbf\xbd\n").findings,
        "");
    assert_contains(listing_of_text("time,node,event,name\n0,0,mark,\"a \"\"\xe9\"\"\"\n").findings,
                    "t.csv:2 (");
}

static void the_warning_names_the_line_that_defines_the_name(void **state) {
    (void)state;
    test_write("prv/t.pcf",
               "DEFAULT_OPTIONS\n\nEVENT_TYPE\n0 60000019 User function\nVALUES\n1 caf\xe9\n");
    test_write("prv/t.prv", "#Paraver (01/01/2026 at 10:00):100_ns:1(1):1:1(1:1)\n"
                            "2:1:1:1:1:10:60000019:1\n2:1:1:1:1:90:60000019:0\n");
    assert_contains(LISTING_OF(test_path("prv")).findings, "first at t.pcf:6 (caf\\xE9).");
}

static void every_output_is_utf8(void **state) {
    (void)state;
    const char *path = test_write("\xb3.csv", table), *merged = test_path("m.sct");
    assert_int_equal(SEECUBE("merge", path, "-o", merged).status, 0);
    const Outcome outcomes[] = {SEECUBE("info", path),
                                SEECUBE("info", path, "--json"),
                                SEECUBE("profile", path, "--csv"),
                                SEECUBE("profile", merged, "--json"),
                                SEECUBE("dump", path),
                                SEECUBE("dump", path, "--format", "chrome"),
                                SEECUBE("report", path, "-o", "-"),
                                SEECUBE("compare", path, path, "--csv")};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        assert_contains(outcomes[i].out, "\\xB3");
        assert_int_equal(
            RUN("iconv", "-f", "UTF-8", "-t", "UTF-8", test_write("out", outcomes[i].out)).status,
            0);
    }
}

static void utf16_with_no_mark_is_never_passed_over_as_a_nodes_file(void **state) {
    (void)state;
    static const char wide[] = "t\0i\0m\0e\0,\0e\0v\0e\0n\0t\0\n\0";
    const char *cause = "node1.csv: the text seems to be UTF-16 with no byte-order mark";
    assert_contains(LISTING_OF(test_write_bytes("wide/node1.csv", wide, sizeof wide - 1)).error,
                    cause);
    assert_contains(LISTING_OF(test_path("wide")).error, cause);
    test_write("wide/node0.csv", "time,event\n0,mark\n");
    assert_contains(LISTING_OF(test_path("wide")).error, cause);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_bytes_stay_distinct_and_get_a_warning),
        cmocka_unit_test(the_warning_names_the_line_that_defines_the_name),
        cmocka_unit_test(every_output_is_utf8),
        cmocka_unit_test(utf16_with_no_mark_is_never_passed_over_as_a_nodes_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
