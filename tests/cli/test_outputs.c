/* No command costs the user a file. */
#include "support/support.h"

#include <unistd.h>

static const char table[] = "time,node,event,peer,tag\n0,0,send,1,3\n1,1,recv,0,3\n";

static const char *small_trace(void) {
    return test_write("small.csv", table);
}

static const char *checksum(const char *path) {
    return RUN("cksum", path).out;
}

#define ASSERT_SPARED(path, cause, ...)                                                            \
    do {                                                                                           \
        const char *before = checksum(path);                                                       \
        Outcome refusal = SEECUBE(__VA_ARGS__);                                                    \
        assert_contains(refusal.err, cause);                                                       \
        assert_int_equal(refusal.status, 1);                                                       \
        assert_string_equal(checksum(path), before);                                               \
    } while (0)

#define ASSERT_DONE(...) assert_int_equal(SEECUBE(__VA_ARGS__).status, 0)

static const char an_input[] = "one of the inputs";
static const char *const writers[] = {"merge", "dump", "messages", "report", "render"};

/* These have no extension, so that `render` takes their names too. */
static void no_option_names_a_file_that_is_then_replaced(void **state) {
    (void)state;
    const char *trace = small_trace();
    const char *placement = test_write("placement", "rank,node\n0,1\n1,0\n");
    const char *settings = test_write("settings", "[model]\nplacement = placement\n");
    const char *colors = test_write("colors", "[scheme]\nbase = light\n");
    const char *second = test_write("second", table), *inside = test_write("folder/run", table);
    const char *description = test_write("description", "");
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        const char *writer = writers[i];
        ASSERT_SPARED(second, an_input, writer, second, "-o", second);
        ASSERT_SPARED(placement, an_input, writer, trace, "--placement", placement, "-o",
                      placement);
        ASSERT_SPARED(placement, an_input, writer, trace, "--config", settings, "-o", placement);
        ASSERT_SPARED(settings, an_input, writer, trace, "--config", settings, "-o", settings);
        ASSERT_SPARED(description, an_input, writer, trace, "--describe", description, "-o",
                      description);
        ASSERT_SPARED(inside, "would be lost", writer, test_path("folder"), "-o", inside);
    }
    ASSERT_SPARED(colors, an_input, "report", trace, "--colors", colors, "-o", colors);
    ASSERT_SPARED(second, an_input, "render", trace, "--versus", second, "-o", second);
    ASSERT_SPARED(inside, an_input, "render", trace, "--versus", test_path("folder"), "-o", inside);
    ASSERT_SPARED(placement, an_input, "render", trace, "--versus-placement", placement, "-o",
                  placement);
    ASSERT_SPARED(placement, an_input, "config", "--config", settings, "--write", placement);
    ASSERT_SPARED(colors, an_input, "config", "--colors", colors, "--write", colors);
}

static void links_and_standard_input_lead_to_the_same_file(void **state) {
    (void)state;
    const char *trace = small_trace(), *soft = test_path("soft"), *hard = test_path("hard");
    assert_true(symlink(trace, soft) == 0 && link(trace, hard) == 0);
    ASSERT_SPARED(trace, an_input, "dump", trace, "-o", soft);
    ASSERT_SPARED(trace, an_input, "dump", soft, "-o", trace);
    ASSERT_SPARED(hard, an_input, "dump", trace, "-o", hard);
    assert_contains(
        RUN("sh", "-c", "\"$0\" messages - -o \"$1\" <\"$1\"", test_program("seecube"), trace).err,
        an_input);
    assert_string_equal(test_read(trace, NULL), table);
}

static void the_other_parts_of_a_trace_are_spared(void **state) {
    (void)state;
    const char *prv = test_write("paraver/run.prv", "#Paraver (01/02/2020 at 03:04):99:2(1,1):1:"
                                                    "2(1:1,1:2)\n3:1:1:1:1:2:2:2:1:2:1:4:4:8:0\n");
    const char *parts[] = {test_write("paraver/run.pcf", "STATES\n"),
                           test_write("paraver/run.row", "LEVEL NODE SIZE 2\na\nb\n"),
                           test_write_gzip("paraver/run.row.gz", "not read beside the other\n")};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ASSERT_SPARED(parts[i], an_input, "dump", prv, "-o", parts[i]);
    for (int again = 0; again < 2; again++)
        ASSERT_DONE("dump", prv, "-o", test_path("paraver/run.csv"));
}

static void a_forgotten_output_name_costs_no_trace(void **state) {
    (void)state;
    const char *first = test_write("run/node-0.csv", "time,event,peer\n0,send,1\n");
    const char *second = test_write("run/node-1.csv", "time,event,peer\n1,recv,0\n");
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        ASSERT_SPARED(first, "missing after -o", writers[i], "-o", first, second);
    for (int again = 0; again < 2; again++)
        ASSERT_DONE("messages", "-o", test_path("run/all.csv"), first, second);
}

static void merge_replaces_only_a_merged_trace(void **state) {
    (void)state;
    const char *trace = small_trace();
    const char *others[] = {test_write("other.csv", table), test_write("misnamed.sct", table),
                            test_write("own-format.log", "0.5 S 1\n")};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        ASSERT_SPARED(others[i], "not a merged trace", "merge", trace, "-o", others[i]);
    const char *free_to_go[] = {test_write("empty", ""), test_write("damaged.sct", "\1\2\3")};
    for (size_t i = 0; i < 2 * COUNT_OF(free_to_go); i++)
        ASSERT_DONE("merge", trace, "-o", free_to_go[i / 2]);
}

static void a_merged_trace_is_merged_onto_itself_only_whole(void **state) {
    (void)state;
    const char *merged = test_path("x.sct");
    ASSERT_DONE("merge", small_trace(), "-o", merged);
    ASSERT_SPARED(merged, an_input, "merge", merged, "--filter", "tag == 99", "-o", merged);
    ASSERT_SPARED(merged, an_input, "merge", merged, "--to", "50%", "-o", merged);
    ASSERT_SPARED(merged, an_input, "dump", merged, "-o", merged);
    ASSERT_DONE("merge", merged, "--topology", "mesh:3", "-o", merged);
    assert_contains(SEECUBE("messages", merged).out, "\n0,1,3,");
}

static void settings_are_saved_back(void **state) {
    (void)state;
    const char *settings = test_write("mine.conf", "[model]\ntopology = mesh:3\n");
    ASSERT_DONE("config", "--config", settings, "--size", "640x480", "--write", settings);
    assert_contains(test_read(settings, NULL), "topology = mesh:3\n");
    assert_contains(test_read(settings, NULL), "size = 640x480\n");
}

/* The command blocks on its pipe once it has begun to write, and the file is changed then. */
static void a_merged_trace_that_changes_while_open_gives_a_message(void **state) {
    (void)state;
    static const char *const changes[] = {": >\"$2\"", "truncate -s 1000000 \"$2\"",
                                          "yes | head -c 6000000 1<>\"$2\""};
    static const char *const commands[] = {"dump", "messages"};
    const char *events = test_path("long.csv"), *whole = test_path("long.sct");
    assert_int_equal(
        GENERATE("exchange", "-d", "6", "-r", "400", "--jitter", "9us", "-o", events).status, 0);
    ASSERT_DONE("merge", events, "-o", whole);
    for (size_t i = 0; i < COUNT_OF(changes) * COUNT_OF(commands); i++) {
        const char *script =
            test_format("cp -p \"$3\" \"$2\"; { \"$0\" $1 \"$2\"; echo status $? >&2; } |"
                        "{ read -r line; %s; cat >/dev/null; }",
                        changes[i / 2]);
        const char *path = test_path("changing.sct");
        Outcome run =
            RUN("sh", "-c", script, test_program("seecube"), commands[i % 2], path, whole);
        assert_string_equal(
            run.err,
            test_format("%s: the file was cut short or overwritten while it was open\nstatus 1\n",
                        path));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_option_names_a_file_that_is_then_replaced),
        cmocka_unit_test(links_and_standard_input_lead_to_the_same_file),
        cmocka_unit_test(the_other_parts_of_a_trace_are_spared),
        cmocka_unit_test(a_forgotten_output_name_costs_no_trace),
        cmocka_unit_test(merge_replaces_only_a_merged_trace),
        cmocka_unit_test(a_merged_trace_is_merged_onto_itself_only_whole),
        cmocka_unit_test(settings_are_saved_back),
        cmocka_unit_test(a_merged_trace_that_changes_while_open_gives_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
