#include "support/support.h"

#include "network/bandwidth.h"

static double parsed(const char *text) {
    Error error;
    double bandwidth = 0;
    assert_ok(bandwidth_parse(span_of(text), &bandwidth, &error), error);
    return bandwidth;
}

static void bits_and_bytes_are_told_apart(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double bytes;
    } cases[] = {{"100MB/s", 1e8},       {"25Gbit/s", 3.125e9}, {"25 Gb/s", 3.125e9},
                 {"10Gbps", 1.25e9},     {"1GBps", 1e9},        {"1.5KiB/s", 1536},
                 {"100 Mbit/s", 1.25e7}, {"2800000", 2.8e6},    {"1e9", 1e9},
                 {"2,800,000", 2.8e6},   {"1,25 GB/s", 1.25e9}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(parsed(cases[i].text) == cases[i].bytes);
        assert_true(parsed(bandwidth_exact(cases[i].bytes).text) == cases[i].bytes);
    }
    assert_string_equal(bandwidth_brief(1.25e7).text, "12.5 MB/s");
}

static void what_is_ambiguous_or_no_speed_is_refused(void **state) {
    (void)state;
    const char *const texts[] = {"10gb/s", "fast",   "",    "0",        "-1MB/s",
                                 "1e30",   "5 MB/h", "nan", "1,250MB/s"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Error error;
        double bandwidth;
        assert_false(bandwidth_parse(span_of(texts[i]), &bandwidth, &error));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bits_and_bytes_are_told_apart),
        cmocka_unit_test(what_is_ambiguous_or_no_speed_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
