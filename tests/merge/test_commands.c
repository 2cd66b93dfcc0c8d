#include "support/support.h"

#include <cjson/cJSON.h>
#include <string.h>

static const char *const node0 = "time,event,peer,tag,bytes,name\n1700000000.000000001,enter,,,,z\n"
                                 "1700000001,send,1,1,9007199254740993\n1700000002,send,1,2,5\n"
                                 "1700000003,leave,,,,z\n";
static const char *const node1 = "time,event,peer,tag,bytes,name\n1700000002,mark,,,,a\n"
                                 "1700000004,recv,0,1,9007199254740993\n";

static void the_order_of_files_does_not_matter(void **state) {
    (void)state;
    const char *a = test_write("run/node0.csv", node0), *b = test_write("run/node1.csv", node1);
    Outcome outcome = SEECUBE("merge", a, b, "-o", test_path("ab.sct"));
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "1 matched, 1 never received");
    assert_contains(outcome.err, "node 0 to node 1, tag 2");
    assert_int_equal(SEECUBE("merge", b, a, "-o", test_path("ba.sct")).status, 0);
    assert_int_equal(RUN("cmp", test_path("ab.sct"), test_path("ba.sct")).status, 0);
    assert_int_equal(SEECUBE("merge", a, b).status, 2);
}

static void json_has_exact_numbers_and_follows_the_model(void **state) {
    (void)state;
    const char *a = test_write("run/node0.csv", node0), *b = test_write("run/node1.csv", node1);
    const char *text = SEECUBE("info", a, b, "--json").out;
    assert_contains(text, "9007199254740998");
    assert_contains(text, "3.999999999");
    assert_contains(text, "hypercube:1");
    cJSON *json = cJSON_Parse(
        SEECUBE("info", a, b, "--json", "--filter", "tag == 2", "--topology", "mesh:3").out);
    assert_non_null(json);
    assert_int_equal(cJSON_GetNumberValue(cJSON_GetObjectItem(json, "bytes")), 5);
    assert_int_equal(cJSON_GetNumberValue(cJSON_GetObjectItem(json, "matched")), 0);
    assert_string_equal(cJSON_GetStringValue(cJSON_GetObjectItem(json, "topology")), "mesh:3");
    /* A send is never received, and node 1 starts late with traffic one way. */
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(json, "warnings")), 2);
    cJSON_Delete(json);
    assert_contains(SEECUBE("info", a, b, "--from", "1.5").out, "Messages     1 of 2");
}

static void text_says_what_is_assumed_and_hidden(void **state) {
    (void)state;
    const char *path = test_write("calls.csv", "time,node,event,name,op\n0,0,state,compute\n"
                                               "3,0,state,collective,barrier\n4,0,state,compute\n");
    const char *text = SEECUBE("info", path).out;
    assert_contains(text, "assumed");
    assert_contains(text, "1 call, 25.0% of all node time; no traffic is added for them");
    assert_contains(text, "no messages");
}

static void a_match_that_was_undone_stays_so_in_a_cut(void **state) {
    (void)state;
    const char *path = test_write("undone.csv", "time,node,event,peer\n0,0,mark\n1,0,recv,0\n"
                                                "2,0,send,0\n3,0,mark\n");
    Outcome outcome = SEECUBE("merge", path, "--from", "0.5", "-o", test_path("cut.sct"));
    assert_contains(outcome.out, "0 matched, 1 never received, 1 never sent");
}

static void no_command_writes_over_its_input(void **state) {
    (void)state;
    const char *input = test_write("kept/node0.csv", node0), *folder = test_path("kept");
    static const char *const commands[] = {"merge", "dump", "messages"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_contains(SEECUBE(commands[i], input, "-o", input).err, "one of the inputs");
        assert_contains(SEECUBE(commands[i], folder, "-o", input).err, "would be lost");
    }
    assert_string_equal(test_read(input, NULL), node0);
    for (int again = 0; again < 2; again++)
        assert_int_equal(SEECUBE("merge", folder, "-o", test_path("kept/all.sct")).status, 0);
}

static void what_a_merged_file_cannot_do_is_said(void **state) {
    (void)state;
    const char *path = test_write("late.csv", "time,node,event,peer\n2,0,send,1\n1,1,recv,0\n");
    const char *merged = test_path("late.sct");
    assert_contains(SEECUBE("merge", path, "--topology", "mesh:3", "-o", merged).out,
                    "remembers its network");
    assert_contains(SEECUBE("info", merged).out, "mesh:3 (as merged)");
    assert_contains(SEECUBE("messages", merged, "--clock", "none").err, "cannot undo the repair");
    assert_contains(SEECUBE("info", test_write("odd.sct", "words\n")).err, "damaged at its start");
    assert_contains(SEECUBE("info", test_write_gzip("a.sct.gz", "\x89SCT")).err, "gunzip");
}

static void sizes_too_large_to_add_up_get_a_warning(void **state) {
    (void)state;
    const char *path = test_write("huge.csv", "time,node,event,peer,bytes\n0,0,send,1,9e18\n"
                                              "0,0,send,1,9e18\n0,0,send,1,9e18\n");
    assert_contains(SEECUBE("info", path).err, "2^64 bytes or more");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_of_files_does_not_matter),
        cmocka_unit_test(json_has_exact_numbers_and_follows_the_model),
        cmocka_unit_test(text_says_what_is_assumed_and_hidden),
        cmocka_unit_test(a_match_that_was_undone_stays_so_in_a_cut),
        cmocka_unit_test(no_command_writes_over_its_input),
        cmocka_unit_test(what_a_merged_file_cannot_do_is_said),
        cmocka_unit_test(sizes_too_large_to_add_up_get_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
