/* The commands that give a trace back: messages, dump, and merge with a filter or a range. */
#include "support/support.h"

#include "base/random.h"
#include "base/span.h"

#include <cjson/cJSON.h>
#include <string.h>

#define NODE_PARAMETERS                                                                            \
    "node.activity,node.region,node.queue_bytes,node.sent,node.received,node.compute_time,"        \
    "node.wait_time"
#define CHANNEL_PARAMETERS "channel.tag,channel.bytes,channel.total_messages,channel.flight_time"

static const char small_trace[] = "time,node,event,peer,tag,bytes,name\n"
                                  "10,0,enter,,,,main\n"
                                  "11,0,send,1,1,100,\n"
                                  "13,0,enter,,,,\"=say \"\"a\\b\"\", é\"\n"
                                  "14,0,send,1,2,5000000000,\n"
                                  "15,0,mark,,,,half\n"
                                  "17,0,leave,,,,\n"
                                  "18,0,send,host,3,0,\n"
                                  "20,0,leave,,,,main\n"
                                  "10,1,state,0,,,wait\n"
                                  "14,1,recv,0,1,100,\n"
                                  "19,1,recv,0,2,5000000000,\n"
                                  "19,1,state,,,,compute\n";

static const char *printed(Outcome outcome) {
    if (outcome.status != 0)
        support_fail(outcome.err, __FILE__, __LINE__);
    return outcome.out;
}

#define PRINTED(...) printed(SEECUBE(__VA_ARGS__))

/* Shows only the rows that differ. */
static void assert_same(const char *actual, const char *expected) {
    if (strcmp(actual, expected) != 0)
        fail_msg("%.900s", RUN("diff", test_write("1", actual), test_write("2", expected)).out);
}

static void messages_are_listed_in_send_order(void **state) {
    (void)state;
    const char *trace = test_write("small.csv", small_trace);
    assert_string_equal(PRINTED("messages", trace), "source,destination,tag,bytes,send,receive\n"
                                                    "0,1,1,100,1.000000000,4.000000000\n"
                                                    "0,1,2,5000000000,4.000000000,9.000000000\n"
                                                    "0,host,3,0,8.000000000,\n");
    PRINTED("messages", trace, "--from", "40%", "--filter", "hops > 0", "-o", test_path("m.csv"));
    assert_string_equal(test_read(test_path("m.csv"), NULL),
                        "source,destination,tag,bytes,send,receive\n"
                        "0,1,2,5000000000,4.000000000,9.000000000\n");
    assert_int_equal(SEECUBE("messages", trace, "--filter", "tag >").status, 2);
    assert_int_equal(SEECUBE("dump", trace, "--format", "xml").status, 2);
}

static const char *random_node(Random *random) {
    uint64_t node = random_below(random, 6);
    return node == 5 ? "host" : test_format("%d", (int)node);
}

/* Rows of every kind with no regard for sense: many ends are unmatched, or run backwards. */
static const char *random_trace(uint64_t seed) {
    static const char *const forms[] = {
        "send,%s,%d,10%d,,,,,,,",
        "send,%s,%d,7,2,,%d,,,,",
        "recv,%s,%d,,,,,,%d,,",
        "recv,%s,%d,7,2,,%d,,,,",
        "arrive,%s,%d,,,,,,,a.c,%d",
        "post,%s,%d,,2,,%d,,,,",
        "sent,%s,%d,,,,%d,,,,",
        "cancel,%s,%d,,,,%d,,,,",
        "state,%s,%d,%d,,wait,,,,,",
        "state,%s,%d,%d,,compute,,,,,",
        "state,%s,%d,%d,2,collective,,bcast,,,",
        "enter,%s,%d,,,\"-r, %d\",,,,,",
        "enter,%s,%d,,,#t,,,%d,,",
        "leave,%s,%d,,,,,,%d,,",
        "mark,%s,%d,,,@%d,,,,,",
    };
    Random random = {seed};
    static char text[1 << 16];
    text[0] = '\0';
    text_append(text, sizeof text,
                "# nodes: 6\n# topology: torus:3x2\n# machine: ipsc1\n# comm 2: 4 0 1 2\n"
                "# host 1: alpha\n# host 3: alpha\n"
                "time_ms,node,event,peer,tag,bytes,comm,name,request,op,thread,file,line\n");
    for (int row = 0; row < 400; row++) {
        text_append(text, sizeof text, "%d,", (int)random_below(&random, 200));
        text_append(text, sizeof text, "%s,", random_node(&random));
        for (const char *at = forms[random_below(&random, COUNT_OF(forms))]; *at; at++) {
            if (*at != '%')
                text_append(text, sizeof text, "%c", *at);
            else if (*++at == 's')
                text_append(text, sizeof text, "%s", random_node(&random));
            else
                text_append(text, sizeof text, "%d", (int)random_below(&random, 2));
        }
        text_append(text, sizeof text, "\n");
    }
    return test_write("random.csv", text);
}

static const char *state_of(const char *trace, const char *clock, const char *filter,
                            const char *flight) {
    const char *text = "";
    for (int channels = 0; channels < 2; channels++)
        text =
            test_format("%s%s", text,
                        PRINTED("state", trace, "--clock", clock, "--filter", filter, "--flight",
                                flight, "--collectives", "trace", "--placement", "hosts", "--every",
                                "3ms", "--param", channels ? CHANNEL_PARAMETERS : NODE_PARAMETERS));
    return text;
}

static void dump_then_merge_keeps_the_state(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        const char *trace = random_trace(seed), *clock = seed % 2 ? "none" : "auto";
        const char *dump = PRINTED("dump", trace, "--clock", clock);
        const char *again = test_write("dump.csv", dump);
        assert_same(PRINTED("dump", again, "--clock", clock), dump);
        assert_same(state_of(again, clock, "", "trace"), state_of(trace, clock, "", "trace"));
    }
}

/* The messages that are cut away no longer share the links, so here each flies alone. */
static void a_filtered_merge_has_the_state_of_a_filtered_trace(void **state) {
    (void)state;
    const char *filter = "tag == 1 && source != 2", *cut = test_path("cut.sct");
    for (uint64_t seed = 7; seed <= 9; seed++) {
        const char *trace = random_trace(seed);
        PRINTED("merge", trace, "--clock", "none", "--filter", filter, "-o", cut);
        assert_same(state_of(cut, "none", "", "model"), state_of(trace, "none", filter, "model"));
    }
}

static void a_cut_carries_over_what_was_open(void **state) {
    (void)state;
    const char *trace = test_write("small.csv", small_trace), *cut = test_path("cut.sct");
    PRINTED("merge", trace, "--from", "2", "--to", "6", "-o", cut);
    assert_string_equal(strstr(PRINTED("dump", cut), "line\n"),
                        "line\n"
                        "0.000000000,0,enter,,,,,main,,,,,,\n"
                        "0.000000000,0,state,,,,,compute,,,,,,\n"
                        "0.000000000,1,state,0,,,,wait,,,,,,\n"
                        "1.000000000,0,enter,,,,,\"'=say \"\"a\\b\"\", é\",,,,,,\n"
                        "2.000000000,0,send,1,2,5000000000,0,,0,,,,,\n"
                        "3.000000000,0,mark,,,,,half,,,,,,\n"
                        "4.000000000,0,leave,,,,,\"'=say \"\"a\\b\"\", é\",,,,,,\n"
                        "4.000000000,0,leave,,,,,main,,,,,,\n"
                        "4.000000000,0,state,,,,,idle,,,,,,\n"
                        "4.000000000,1,state,,,,,idle,,,,,,\n"
                        "7.000000000,1,recv,0,2,5000000000,0,,0,,,,,\n");
    assert_string_equal(SEECUBE("messages", cut).err, "");
    assert_int_equal(SEECUBE("merge", trace, "--from", "11", "-o", cut).status, 2);
}

static void nodes_outside_a_cut_are_not_missing(void **state) {
    (void)state;
    const char *trace = test_write("apart.csv", "time,node,event,peer\n0,0,mark,\n4,1,send,2\n"
                                                "5,2,recv,1\n9,3,mark,\n");
    Outcome cut = SEECUBE("merge", trace, "--from", "3", "--to", "6", "-o", test_path("cut.sct"));
    assert_contains(printed(cut), "4 nodes");
    assert_string_equal(cut.err, "");
}

static void merging_a_merged_trace_keeps_its_report(void **state) {
    (void)state;
    const char *first = test_path("a/run.sct"), *second = test_path("b/run.sct");
    PRINTED("merge", "traces/bad-clocks-4.csv.gz", "-o", first);
    PRINTED("merge", first, "-o", second);
    assert_string_equal(PRINTED("info", second, "--json"), PRINTED("info", first, "--json"));
}

/* "ts+dur@pid" for each record of this phase and name. */
static const char *records(const cJSON *json, const char *phase, const char *name) {
    const char *text = "";
    const cJSON *record;
    cJSON_ArrayForEach(record, cJSON_GetObjectItem(json, "traceEvents")) {
        if (strcmp(cJSON_GetObjectItem(record, "ph")->valuestring, phase) != 0 ||
            strcmp(cJSON_GetObjectItem(record, "name")->valuestring, name) != 0)
            continue;
        const cJSON *extra = cJSON_GetObjectItem(record, *phase == 'X' ? "dur" : "id");
        text = test_format("%s %.0f+%.0f@%d", text, cJSON_GetObjectItem(record, "ts")->valuedouble,
                           extra ? extra->valuedouble : 0,
                           cJSON_GetObjectItem(record, "pid")->valueint);
    }
    return text;
}

static void chrome_json_has_slices_and_flows(void **state) {
    (void)state;
    const char *trace = test_write("small.csv", small_trace);
    cJSON *json = cJSON_Parse(PRINTED("dump", trace, "--format", "chrome"));
    assert_non_null(json);
    assert_string_equal(records(json, "X", "=say \"a\\b\", é"), " 3000000+4000000@1");
    assert_string_equal(records(json, "X", "wait"), " 0+9000000@2");
    assert_string_equal(records(json, "X", "compute"), " 0+10000000@1");
    assert_string_equal(records(json, "i", "half"), " 5000000+0@1");
    assert_string_equal(records(json, "s", "message"), " 1000000+1@1 4000000+2@1");
    assert_string_equal(records(json, "f", "message"), " 4000000+1@2 9000000+2@2");
    cJSON_Delete(json);

    json = cJSON_Parse(PRINTED("dump", random_trace(1), "--format", "chrome", "--from", "30%"));
    assert_non_null(json);
    cJSON_Delete(json);
}

/* Perfetto binds the end of a flow to the last slice of its track that starts at its time. Here
 * each flow must join a send and a receive of its own tag, and run forwards. */
static void chrome_flows_keep_to_their_messages_where_ends_tie(void **state) {
    (void)state;
    const char *trace = test_write("ties.csv", "time_ns,node,event,peer,tag\n"
                                               "5,2,send,0,1\n5,2,send,1,2\n5,2,send,1,3\n"
                                               "5,0,recv,2,1\n5,0,send,1,4\n5,0,send,0,5\n"
                                               "5,0,recv,0,5\n6,1,recv,2,3\n"
                                               "90,1,recv,2,2\n90,1,recv,0,4\n");
    const char *bound =
        ".traceEvents | map(select(.cat == \"message\")) as $all | "
        "[$all[] | select(.id) | . as $flow | "
        "[$all[] | select(.ph == \"X\" and .pid == $flow.pid and .ts == $flow.ts)] | "
        "{id: $flow.id, slices: length, slice: last}] | group_by(.id) | "
        "map(sort_by(.slice.ts) | map(\"\\(.slices) \\(.slice.name) \\(.slice.args.tag)\") | "
        "join(\", \")) | sort | join(\"; \")";
    const char *json = test_write("ties.json", PRINTED("dump", trace, "--format", "chrome"));
    assert_string_equal(RUN("jq", "-j", bound, json).out,
                        "1 send 1, 1 recv 1; 1 send 2, 1 recv 2; 1 send 3, 1 recv 3; "
                        "1 send 4, 1 recv 4; 1 send 5, 1 recv 5");
}

static void a_name_longer_than_the_buffer_comes_out_whole(void **state) {
    (void)state;
    const char *name = test_format("x%0200000d", 7);
    const char *trace =
        test_write("long.csv", test_format("time,node,event,name\n0,0,mark,%s\n", name));
    assert_contains(PRINTED("dump", trace), test_format(",mark,,,,,%s,,,,,,\n", name));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_are_listed_in_send_order),
        cmocka_unit_test(dump_then_merge_keeps_the_state),
        cmocka_unit_test(a_filtered_merge_has_the_state_of_a_filtered_trace),
        cmocka_unit_test(a_cut_carries_over_what_was_open),
        cmocka_unit_test(nodes_outside_a_cut_are_not_missing),
        cmocka_unit_test(merging_a_merged_trace_keeps_its_report),
        cmocka_unit_test(chrome_json_has_slices_and_flows),
        cmocka_unit_test(chrome_flows_keep_to_their_messages_where_ends_tie),
        cmocka_unit_test(a_name_longer_than_the_buffer_comes_out_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
