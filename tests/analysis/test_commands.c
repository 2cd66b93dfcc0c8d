#include "support/support.h"

#include <cjson/cJSON.h>

static const char *sample(void) {
    return test_write("t.csv", "time,node,event,peer,bytes,name\n"
                               "0,0,enter,,,\"=a \"\"b\"\", é\"\n0,0,send,1,9007199254740993\n"
                               "1000000.000000001,0,leave\n"
                               "0,1,state,,,wait\n1000000.000000001,1,recv,0,9007199254740993\n"
                               "1000000.000000001,1,state,,,compute\n");
}

static void json_has_the_lists_with_exact_numbers(void **state) {
    (void)state;
    Outcome top = SEECUBE("top", sample(), "--json");
    assert_contains(top.out, "\"channels\": [\n    {\"from\": 0, \"to\": 1, \"flight_time\": "
                             "1000000.000000001, \"bytes\": 9007199254740993,");
    assert_contains(top.out,
                    "\"pairs\": [\n    {\"from\": 0, \"to\": 1, \"bytes\": 9007199254740993,");
    assert_contains(top.out, "\"nodes\": [\n    {\"node\": 1, \"wait_time\": 1000000.000000001,");
    const char *const commands[] = {"top", "profile", "waits"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        cJSON *json = cJSON_ParseWithOpts(SEECUBE(commands[i], sample(), "--json").out, NULL, true);
        assert_string_equal(cJSON_GetStringValue(cJSON_GetObjectItem(json, "inferred")),
                            "routes and arrivals inferred");
        cJSON_Delete(json);
    }
}

static void names_stay_text(void **state) {
    (void)state;
    assert_contains(SEECUBE("profile", sample(), "--json").out,
                    "{\"region\": \"=a \\\"b\\\", é\", ");
    assert_contains(SEECUBE("profile", sample(), "--csv").out,
                    "\n\"'=a \"\"b\"\", é\",1,1000000.000000001,");
    assert_contains(SEECUBE("profile", sample()).out, "  Region     Calls");
}

static void text_shows_ten_rows_and_csv_all(void **state) {
    (void)state;
    const char *trace = "traces/exchange-4";
    assert_contains(SEECUBE("top", trace, "--table", "channels").out, "  and 54 more\n");
    size_t lines = 0;
    for (const char *at = SEECUBE("top", trace, "--csv").out; *at; at++)
        lines += *at == '\n';
    assert_int_equal(lines, 1 + 64);
    assert_string_equal(SEECUBE("waits", sample(), "--csv", "--table", "segments").out,
                        "start,time,kind,rank,peer\n0.000000000,1000000.000000001,message,0,1\n");
}

static void what_is_left_out_is_said(void **state) {
    (void)state;
    const char *trace =
        test_write("late.csv", "time,node,event,name,op,bytes\n0,0,state,idle\n9,0,state,compute\n"
                               "9.5,0,state,collective,shuffle,8\n10,0,state,compute\n");
    const char *const commands[] = {"top", "waits", "profile"};
    const char *line = "Set apart: 9 s of start-up, which leaves 1 s.";
    const char *row = "{\"kind\": \"collectives\", \"calls\": 1, \"time\": 0.500000000, \"share\": "
                      "0.5, \"bytes\": 8";
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_contains(SEECUBE(commands[i], trace).out, line);
        assert_contains(SEECUBE(commands[i], trace, "--json").out, "\"startup\": 9.000000000");
    }
    assert_contains(SEECUBE("compare", trace, trace).out, line);
    assert_contains(SEECUBE("report", trace, "-o", "-").out, line);
    assert_contains(SEECUBE("render", trace, "-o", test_path("late.png")).err, line);
    assert_contains(SEECUBE("top", trace, "--json").out, row);
    assert_contains(SEECUBE("waits", trace, "--json").out, row);
    assert_contains(SEECUBE("compare", trace, trace, "--json").out, row);
}

static void compare_sums_times_over_ranks(void **state) {
    (void)state;
    const char *trace = test_write(
        "two.csv", "time,node,event,name\n0,0,state,wait\n0,1,state,wait\n1,0,state,send\n"
                   "2,1,state,compute\n5,0,state,compute\n9,1,mark,end\n");
    assert_contains(SEECUBE("compare", trace, "--placement", "block:2", "--versus-placement",
                            "identity", "--csv")
                        .out,
                    "wait_time,3.000000000,3.000000000,1\nsend_time,4.000000000,4.000000000,"
                    "1\ncompute_time,7.000000000,7.000000000,1\n");
}

static void bad_options_are_usage_errors(void **state) {
    (void)state;
    Outcome table = SEECUBE("top", sample(), "--table", "nothing");
    assert_int_equal(table.status, 2);
    assert_contains(table.err, "dimensions");
    assert_int_equal(SEECUBE("top", sample(), "--by", "colour").status, 2);
    assert_int_equal(SEECUBE("waits", sample(), "--json", "--csv").status, 2);
    assert_int_equal(SEECUBE("profile", sample(), "--limit", "-1").status, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_has_the_lists_with_exact_numbers),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(text_shows_ten_rows_and_csv_all),
        cmocka_unit_test(what_is_left_out_is_said),
        cmocka_unit_test(compare_sums_times_over_ranks),
        cmocka_unit_test(bad_options_are_usage_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
