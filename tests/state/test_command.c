/* seecube state, against values worked by hand. */
#include "support/support.h"

#include "state/parameter.h"

#include <math.h>

/* One message, from 0 by way of 1 to 3, in flight from 100 to 900 us. */
static const char *example(void) {
    return test_write("example.csv", "time_us,node,event,peer,tag,bytes,name\n"
                                     "0,0,enter,,,,\"=a,b\"\n"
                                     "100,0,send,3,7,4096,\n"
                                     "1000,0,mark,,,,done\n"
                                     "50,3,state,,,,wait\n"
                                     "900,3,recv,0,7,4096,\n"
                                     "900,3,state,,,,compute\n");
}

static void nodes_are_printed_exactly(void **state) {
    (void)state;
    Outcome outcome = SEECUBE("state", example(), "--at", "250us", "--window", "400us", "--param",
                              "node.activity,node.region,node.queue,node.wait_time,node.waiting");
    assert_string_equal(outcome.out,
                        "node,node.activity,node.region,node.queue,node.wait_time,node.waiting\n"
                        "0,compute,\"'=a,b\",0,0.000000000,0.000000\n"
                        "1,none,,0,0.000000000,0.000000\n"
                        "2,none,,0,0.000000000,0.000000\n"
                        "3,wait,,1,0.000200000,0.500000000\n");
}

static void store_and_forward_takes_the_hops_in_turn(void **state) {
    (void)state;
    Outcome outcome = SEECUBE("state", example(), "--at", "60%", "--window", "200us", "--machine",
                              "ipsc1", "--param", "channel.tag,channel.busy_time,channel.rate");
    assert_contains(outcome.out, "from,to,channel.tag,channel.busy_time,channel.rate\n"
                                 "0,1,,0.000400000,5120000.000000\n"
                                 "0,2,,0.000000000,0.000000\n"
                                 "1,0,,0.000000000,0.000000\n"
                                 "1,3,7,0.000100000,5120000.000000\n");
}

static void every_step_runs_from_start_to_end(void **state) {
    (void)state;
    Outcome outcome =
        SEECUBE("state", example(), "--every", "400us", "--param", "pair.total_bytes");
    assert_string_equal(outcome.out, "time,from,to,pair.total_bytes\n"
                                     "0.000400000,0,3,4096\n"
                                     "0.000800000,0,3,4096\n"
                                     "0.001000000,0,3,4096\n");
}

static void steps_in_percent_do_not_drift(void **state) {
    (void)state;
    const char *path = test_write("odd.csv", "time_ns,node,event,name\n0,0,mark,a\n7,0,mark,b\n");
    assert_string_equal(SEECUBE("state", path, "--every", "50%", "--param", "node.activity").out,
                        "time,node,node.activity\n"
                        "0.000000000,0,compute\n"
                        "0.000000003,0,compute\n"
                        "0.000000007,0,none\n");
}

static void large_numbers_stay_exact_and_small_ones_stay_visible(void **state) {
    (void)state;
    const char *path = test_write("far.csv", "time,node,event,peer,bytes\n"
                                             "0,0,send,1,9007199254740993\n"
                                             "0.000000001,1,recv,0,9007199254740993\n"
                                             "100000000.000000001,0,send,0,0\n");
    assert_contains(
        SEECUBE("state", path, "--at", "end", "--param", "node.sent_bytes,node.compute_time").out,
        "0,9007199254740993,100000000.000000001\n");
    assert_contains(
        SEECUBE("state", path, "--at", "1", "--window", "500", "--param", "channel.load").out,
        "0,1,0.00000000000200000000\n");
}

static void mistakes_are_usage_errors(void **state) {
    (void)state;
    const struct {
        Outcome outcome;
        const char *cause;
    } cases[] = {
        {SEECUBE("state", example(), "--at", "0"), "--param"},
        {SEECUBE("state", example(), "--param", "node.sent"), "--at"},
        {SEECUBE("state", example(), "--at", "0", "--param", "node.nope"), "channel.load"},
        {SEECUBE("state", example(), "--at", "0", "--param", "node.sent,pair.rate"), "share"},
        {SEECUBE("state", example(), "--every", "0", "--param", "node.sent"), "above 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(cases[i].outcome.status, 2);
        assert_string_equal(cases[i].outcome.out, "");
        assert_contains(cases[i].outcome.err, cases[i].cause);
    }
}

static void parameters_are_found_by_name_and_documented(void **state) {
    (void)state;
    Error error;
    const char *manual = test_read("doc/views.md", NULL);
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        const Parameter *parameter = parameter_get(id);
        assert_ptr_equal(parameter_find(span_of(parameter->name), &error), parameter);
        assert_contains(manual, test_format("`%s`", parameter->name));
    }
    assert_ptr_equal(parameter_find_for(OBJECT_CHANNEL, span_of("Busy"), &error),
                     parameter_get(PARAM_CHANNEL_BUSY));
    assert_null(parameter_find_for(OBJECT_NODE, span_of("channel.load"), &error));
    assert_contains(error.text, "node.queue");
}

static void values_read_well(void **state) {
    (void)state;
    ShortText buffer;
    assert_string_equal(value_brief(TYPE_RATE, 1.25 * 1048576).text, "1.25 MiB/s");
    assert_string_equal(value_brief(TYPE_FRACTION, 0.37).text, "37%");
    assert_string_equal(parameter_value_text(parameter_get(PARAM_NODE_SENT), 12345, NULL, &buffer),
                        "12,345");
    assert_string_equal(parameter_value_text(parameter_get(PARAM_CHANNEL_TAG), NAN, NULL, &buffer),
                        "");
}

static void node_times_count_only_within_the_range(void **state) {
    (void)state;
    assert_contains(SEECUBE("state", example(), "--from", "200us", "--to", "500us", "--at", "end",
                            "--param", "node.compute_time,node.wait_time")
                        .out,
                    "\n0,0.000300000,0.000000000\n1,0.000000000,0.000000000\n"
                    "2,0.000000000,0.000000000\n3,0.000000000,0.000300000\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_are_printed_exactly),
        cmocka_unit_test(store_and_forward_takes_the_hops_in_turn),
        cmocka_unit_test(every_step_runs_from_start_to_end),
        cmocka_unit_test(steps_in_percent_do_not_drift),
        cmocka_unit_test(large_numbers_stay_exact_and_small_ones_stay_visible),
        cmocka_unit_test(mistakes_are_usage_errors),
        cmocka_unit_test(parameters_are_found_by_name_and_documented),
        cmocka_unit_test(values_read_well),
        cmocka_unit_test(node_times_count_only_within_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
