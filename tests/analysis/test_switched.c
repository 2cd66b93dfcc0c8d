/* Analyses, findings and the inspector on networks with switches, against values worked by hand. */
#include "support/support.h"

#include "analysis/rows.h"
#include "analysis/search/search.h"
#include "inspect/inspect.h"
#include "report/findings.h"
#include "support/traces.h"

#include <string.h>

/* Ranks 0 to 7 lie two to a host, on two leaves under one spine. In 100 us a link carries 10,000
 * bytes. Ranks 0 and 2 send across the spine together, and their receivers wait for that. */
static const char run[] = "time_us,node,event,peer,tag,bytes,name\n"
                          "0,0,send,4,1,5000\n0,2,send,6,1,4000\n0,1,send,0,2,1000\n"
                          "0,5,send,7,3,500\n0,4,state,,,,wait\n0,6,state,,,,wait\n"
                          "1,0,recv,1,2,1000\n10,7,recv,5,3,500\n80,6,recv,2,1,4000\n"
                          "80,6,state,,,,compute\n90,4,recv,0,1,5000\n90,4,state,,,,compute\n"
                          "0,3,mark,,,,start\n100,4,mark,,,,end\n";

static Replay *open_on(const char *topology) {
    return test_replay(
        run, OPTIONS("topology", topology, "placement", "block:2", "bandwidth", "100MB/s"));
}

static const char tree[] = "fattree:2;2,2;1,1;1,1";

static Top analyse(const Replay *replay) {
    Error error;
    Top top;
    assert_ok(top_analyse(replay->indexed->index, (TopRequest){BY_BYTES}, NULL, &top, &error),
              error);
    return top;
}

static void sums_levels_and_hosts(void **state) {
    (void)state;
    Replay *replay = open_on(tree);
    Top top = analyse(replay);
    assert_rows(&top.tables[TOP_LEVELS],
                "level direction channels channels_used bytes utilization hottest_from_name "
                "hottest_to_name hottest_utilization",
                "0,up,4,3,9500,0.2375,0,leaf0,0.5;0,down,4,2,9500,0.2375,leaf1,2,0.5;"
                "1,up,2,1,9000,0.45,leaf0,spine0,0.9;1,down,2,1,9000,0.45,spine0,leaf1,0.9;");
    assert_rows(&top.tables[TOP_HOSTS], "node ranks out_bytes in_bytes within_bytes within",
                "2,2,500,5000,0,0;0,2,5000,0,1000,0.166667;3,2,0,4500,0,;1,2,4000,0,0,0;");
    assert_rows(&top.tables[TOP_RANKS], "rank node wait_time",
                "4,2,90;5,2,0;6,3,80;7,3,0;0,0,0;1,0,0;2,1,0;3,1,0;");
    assert_rows(&top.tables[TOP_TOTALS], "within_hosts", "0.0952381;");
    assert_int_equal(top.tables[TOP_DIMENSIONS].row_count, 0);
    top_free(&top);
    replay_close(replay);
}

static void counts_only_the_part_that_the_job_can_use(void **state) {
    (void)state;
    Replay *replay = open_on("fattree:2;2,50;1,1;1,1");
    Top top = analyse(replay);
    assert_rows(&top.tables[TOP_LEVELS], "channels utilization",
                "4,0.2375;4,0.2375;2,0.45;2,0.45;");
    top_free(&top);
    replay_close(replay);
}

/* Hosts 2 and 3 are reached over different cables from the first leaf. */
static void keeps_parallel_cables_apart(void **state) {
    (void)state;
    Replay *replay = open_on("fattree:2;2,2;1,1;1,2");
    Top top = analyse(replay);
    const char *rows = rows_text(&top.tables[TOP_CHANNELS], "from_name to_name cable bytes");
    assert_contains(rows, "leaf0,spine0,0,5000;");
    assert_contains(rows, "leaf0,spine0,1,4000;");
    top_free(&top);
    replay_close(replay);
}

static void findings_name_the_limit(void **state) {
    (void)state;
    Error error;
    Replay *replay = open_on(tree);
    Analyses analyses;
    ReportFinding findings[MOST_REPORT_FINDINGS];
    assert_ok(analyses_make(replay->indexed->index, 10, NULL, &analyses, &error), error);
    size_t count = findings_write(&analyses, findings);
    assert_contains(findings[0].lead, "the links to and from “spine0” are the limit");
    for (size_t i = 0; i < count; i++) {
        const char *text = test_format("%s %s", findings[i].lead, findings[i].text);
        assert_false(strstr(text, "dimension") || strstr(text, "cube"));
    }
    analyses_free(&analyses);
    replay_close(replay);
}

static void conditions_name_switches(void **state) {
    (void)state;
    Error error;
    Replay *replay = open_on(tree);
    const Index *index = replay->indexed->index;
    Search *search = search_new(index, "channel.messages > 1 && to == spine*", 1000, &error);
    Table hits;
    bool more;
    assert_ok(search && search_list(search, 0, NULL, &hits, &more, &error), error);
    assert_rows(&hits, "from_name to_name", "leaf0,spine0;");
    tables_free(&hits, 1);
    search_free(search);
    assert_null(search_new(index, "channel.messages > 1 && to == spine7", 1000, &error));
    assert_contains(error.text, "no host or switch named 'spine7'");
    replay_close(replay);
}

static const char *inspected(const Replay *replay, Target target) {
    Error error;
    Sheet sheet = {0};
    char text[4096] = "";
    Sampler *sampler = sampler_new(replay->indexed->index, &error);
    assert_ok(sampler && sampler_seek(sampler, MICROSECONDS(50), 1000, &error) &&
                  inspect_target(sampler, &target, &sheet, &error),
              error);
    for (size_t i = 0; i < sheet.count; i++)
        text_append(text, sizeof text, "%s\n", sheet.rows[i].text);
    sheet_free(&sheet);
    sampler_free(sampler);
    return test_format("%s", text);
}

static void the_inspector_gives_places_by_name(void **state) {
    (void)state;
    Error error;
    Replay *replay = open_on(tree);
    assert_contains(inspected(replay, (Target){TARGET_NODE, 2}),
                    "ranks 4–5\nLinks\n2 → leaf1\thost links\nleaf1 → 2");
    Top top = analyse(replay);
    const char *text = inspected(replay, top.tables[TOP_LEVELS].links[2].target);
    assert_contains(
        text, "from switch\tleaf0\nto switch\tspine0\nlevel\tlevel 1 links, up\nspeed\t100 MB/s");
    assert_null(strstr(text, "dimension"));
    assert_contains(inspected(replay, (Target){TARGET_PAIR, 0, 2}), "Bytes per pair\t4.88 KiB");
    Target message = {0};
    assert_ok(inspect_find_message(replay->indexed->index, 0, &message, &error), error);
    assert_contains(inspected(replay, message), "leaf0 → spine0\tlevel 1 links\nspine0 → leaf1");
    top_free(&top);
    replay_close(replay);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_levels_and_hosts),
        cmocka_unit_test(counts_only_the_part_that_the_job_can_use),
        cmocka_unit_test(keeps_parallel_cables_apart),
        cmocka_unit_test(findings_name_the_limit),
        cmocka_unit_test(conditions_name_switches),
        cmocka_unit_test(the_inspector_gives_places_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
