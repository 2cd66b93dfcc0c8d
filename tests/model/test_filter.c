#include "support/support.h"

#include "base/random.h"
#include "model/filter.h"

#include <string.h>

typedef struct {
    TraceInfo info;
    Placement placement;
} Fixture;

enum { SOLVE = 1, MPI_SEND, MPI_ISEND, GREEK };

/* id, source, destination, tag, comm, bytes, send, arrive, receive, region */
static const Message messages[] = {
    {0, 0, 15, 3, 0, 4096, 0, 5000, 20000, SOLVE},
    {1, 7, 6, 3, 2, 4097, 500000, NANOS_NEVER, 508000, MPI_SEND},
    {2, RANK_FRONT_END, 0, -1, 0, 0, 600000, NANOS_NEVER, NANOS_NEVER, NAME_NONE},
    {3, 9, 9, 40, 0, UINT64_C(5) << 30, 1000000, NANOS_NEVER, 999000, MPI_ISEND},
    {4, 2, RANK_FRONT_END, 0, 0, 1000, 1000000, NANOS_NEVER, 1000000, GREEK},
};

static int set_up(void **state) {
    static Fixture fixture;
    static const char *const names[] = {"solve", "MPI_Send", "MPI_Isend", "φ (a, b)"};
    Error error;
    assert_ok(trace_info_init(&fixture.info, &error), error);
    fixture.info.duration = 1000000;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_ok(names_intern(fixture.info.names, span_of(names[i]), &(NameId){0}, &error), error);
    assert_ok(placement_build(&(PlacementRequest){.rank_count = 16}, &fixture.placement, &error),
              error);
    *state = &fixture;
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    trace_info_free(&fixture->info);
    placement_free(&fixture->placement);
    return 0;
}

static Nanos flight_of(const Message *message) {
    Nanos end = message->arrive != NANOS_NEVER ? message->arrive : message->receive;
    return end == NANOS_NEVER ? NANOS_NEVER : end - message->send;
}

/* The ids of the messages that pass, or the error. */
static const char *selected(const Fixture *fixture, const char *text) {
    Error error;
    Filter *filter = filter_compile(text, &fixture->info, &error);
    if (!filter) {
        assert_int_equal(error.kind, ERROR_USAGE);
        return test_format("%s", error.text);
    }
    char ids[COUNT_OF(messages) + 1] = "";
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        if (filter_accepts(filter, &messages[i], flight_of(&messages[i]), &fixture->placement))
            text_append(ids, sizeof ids, "%zu", i);
    filter_free(filter);
    return test_format("%s", ids);
}

static void expressions_select_what_they_say(void **state) {
    static const char *const cases[][2] = {
        {"tag == 3 && bytes > 4k && source in 0..15", "1"},
        {"bytes>=4KiB&&bytes<1M", "01"},
        {"bytes == 1kB || bytes > 4.5 GiB", "34"},
        {"4k < bytes", "13"},
        {"bytes > 4,096", "13"},
        {"1,000 == bytes || bytes in 4,097..1,000,000 B", "14"},
        {"time == 0,5 ms", "1"},
        {"tag in {3,400,40}", "013"},
        {"tag < 0", "2"},
        {"tag != 3", "234"},
        {"TAG = 3 AND NOT comm = 2", "0"},
        {"tag in {40, -1..0, 0}", "234"},
        {"tag not in (3, 40)", "24"},
        {"source < 8", "014"},
        {"source == host || destination in [host]", "24"},
        {"source == destination", "3"},
        {"source > destination", "1"},
        {"hops == 4", "0"},
        {"hops == 0", "234"},
        {"latency > 10us", "0"},
        {"flight in 1us..10 us", "01"},
        {"latency == never", "2"},
        {"latency <= -1us", "3"},
        {"latency > flight", "0"},
        {"time >= 50% && time < end", "12"},
        {"time in 0.0005..6e-4", "12"},
        {"region == solve", "0"},
        {"region == MPI_*", "13"},
        {"region in {'*_?end', \"? (a, b)\"}", "14"},
        {"region == ''", "2"},
        {"region != \"absent\"", "01234"},
        {"tag == 0 || tag == 3 && comm == 2", "14"},
        {"!(tag == 0 || tag == 3) && !!(bytes > 0)", "3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (strcmp(selected(*state, cases[i][0]), cases[i][1]) != 0)
            fail_msg("%s gives %s", cases[i][0], selected(*state, cases[i][0]));
}

static void mistakes_get_their_column_and_what_is_valid(void **state) {
    static const char *const cases[][2] = {
        {"tag == 1 && sise > 4", "column 13: unknown name 'sise'; choose from source, destin"},
        {"region == 'φ' || x", "column 18: unknown name 'x'"},
        {"bytes > 10us", "column 9: bytes takes a size"},
        {"time > 2,000us", "column 8: '2,000' is ambiguous"},
        {"bytes > 1,500k", "column 9: '1,500' is ambiguous"},
        {"bytes in {4,096}", "column 11: '4,096' is ambiguous in a set"},
        {"bytes in {8, 1,500}", "column 14: '1,500' is ambiguous in a set"},
        {"time > 4k", "column 8: time takes a time"},
        {"tag == \"a\"", "column 8: tag takes a whole number"},
        {"tag == 1.5", "column 8: tag takes a whole number"},
        {"tag == 99999999999999999999", "column 8"},
        {"bytes > latency", "column 9: bytes takes a size"},
        {"region == 3", "column 11: region takes a name"},
        {"region < solve", "column 10: a region has no order"},
        {"source in 0..host", "column 14"},
        {"source in 9..2", "column 11: the range is empty"},
        {"tag ==", "column 7: expected a whole number, but the filter ends"},
        {"tag 3", "column 5: expected =="},
        {"(tag == 3", "column 10: expected &&, || or )"},
        {"tag == 3 & comm == 0", "column 10: expected &&, || or the end, not '&'"},
        {"tag in {1 2}", "column 11: expected a comma"},
        {"region == \"solve", "column 11: this quote is never closed"},
        {"tag == 3 &&", "column 12: expected a name"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(selected(*state, cases[i][0]), cases[i][1]);
}

static const char *repeated(const char *part, size_t count, const char *end) {
    static char text[1 << 20];
    char *at = text;
    while (count-- > 0)
        at = stpcpy(at, part);
    stpcpy(at, end);
    return text;
}

static void length_is_free_but_nesting_is_bounded(void **state) {
    assert_string_equal(selected(*state, repeated("tag == 7 || ", 50000, "tag == 40")), "3");
    assert_string_equal(selected(*state, repeated("!", 100000, "tag == 40")), "3");
    assert_contains(selected(*state, repeated("(", 100000, "")), "column 101: parentheses nest");
}

/* A random expression on the tag, and its value worked out alongside. */
static const char *random_expression(Random *random, int depth, int tag, bool *value) {
    int a = (int)random_below(random, 8), b = a + (int)random_below(random, 3);
    uint64_t form = random_below(random, depth > 0 ? 7 : 4);
    if (form < 4) {
        const bool values[] = {tag == a, tag < a, a <= tag, (tag >= a && tag <= b) || tag == 5};
        *value = values[form];
        return form == 0   ? test_format("tag == %d", a)
               : form == 1 ? test_format("tag < %d", a)
               : form == 2 ? test_format("%d <= tag", a)
                           : test_format("tag in {5, %d..%d}", a, b);
    }
    bool left, right;
    const char *first = random_expression(random, depth - 1, tag, &left);
    const char *second = random_expression(random, depth - 1, tag, &right);
    *value = form == 4 ? left && right : form == 5 ? left || right : !(left && !right);
    return form == 6 ? test_format("!(%s && !%s)", first, second)
                     : test_format("(%s %s %s)", first, form == 4 ? "&&" : "||", second);
}

static void random_expressions_agree_with_c(void **state) {
    Random random = {11};
    for (int trial = 0; trial < 500; trial++) {
        bool expected;
        const char *text = random_expression(&random, 5, messages[0].tag, &expected);
        assert_int_equal(selected(*state, text)[0] == '0', expected);
    }
}

static const char *warning_of(const TraceInfo *info, const char *text) {
    Error error;
    Filter *filter = filter_compile(text, info, &error);
    assert_ok(filter, error);
    const char *warning = test_format("%s", filter_warning(filter).text);
    filter_free(filter);
    return warning;
}

static void a_region_that_the_trace_lacks_is_named(void **state) {
    TraceInfo info = ((const Fixture *)*state)->info;
    assert_string_equal(warning_of(&info, "region in {solve, MPI_*, ''}"), "");
    assert_string_equal(warning_of(&info, "region in {Solve, MPI_*} && region != 'io*'"),
                        "the trace has no region named 'Solve' (but it has 'solve') or 'io*'");
    info.growing = true;
    assert_string_equal(warning_of(&info, "region == later"),
                        "the trace so far has no region named 'later'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_select_what_they_say),
        cmocka_unit_test(mistakes_get_their_column_and_what_is_valid),
        cmocka_unit_test(length_is_free_but_nesting_is_bounded),
        cmocka_unit_test(random_expressions_agree_with_c),
        cmocka_unit_test(a_region_that_the_trace_lacks_is_named),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
