#include "support/support.h"

#include "base/nanos.h"
#include "base/random.h"
#include "base/varint.h"
#include "text/digits.h"
#include "text/notation.h"
#include "text/times.h"

static int64_t scaled(const char *text, int scale, NumberStatus expected) {
    int64_t value = 0;
    assert_int_equal(number_parse_scaled(span_of(text), scale, &value), expected);
    return value;
}

static void epoch_times_keep_every_nanosecond(void **state) {
    (void)state;
    assert_int_equal(scaled("1700000000.123456789", 9, NUMBER_OK), 1700000000123456789);
    assert_int_equal(scaled("1,700000000123456789E+09", 9, NUMBER_OK), 1700000000123456789);
    assert_int_equal(scaled("-.5e-3", 9, NUMBER_OK), -500000);
    assert_int_equal(scaled("0e999999999999999999999", 9, NUMBER_OK), 0);
}

static void extra_decimals_round_to_the_nearest(void **state) {
    (void)state;
    assert_int_equal(scaled("0.0000000015", 9, NUMBER_ROUNDED), 2);
    assert_int_equal(scaled("0.00000000149", 9, NUMBER_ROUNDED), 1);
    assert_int_equal(scaled("5e-10", 9, NUMBER_ROUNDED), 1);
    assert_int_equal(scaled("9e-99", 9, NUMBER_ROUNDED), 0);
}

static void bad_numbers_are_told_from_large_ones(void **state) {
    (void)state;
    const char *bad[] = {"", "-", ".", "1e", "1.2.3", "0x10", "nan", "1 2", "e5"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        scaled(bad[i], 0, NUMBER_MALFORMED);
    assert_int_equal(scaled("9223372036854775807", 0, NUMBER_OK), INT64_MAX);
    scaled("9223372036854775808", 0, NUMBER_TOO_LARGE);
    scaled("1e10", 9, NUMBER_TOO_LARGE);
}

static void printed_numbers_read_back_the_same(void **state) {
    (void)state;
    Random random = {1};
    for (int i = 0; i < 2000; i++) {
        Nanos time = (Nanos)(random_next(&random) >> (2 + random_below(&random, 62)));
        assert_int_equal(scaled(nanos_seconds(-time).text, 9, NUMBER_OK), -time);

        Error error;
        TimeSpec spec = {i % 2 ? TIME_SHARE : TIME_ABSOLUTE, time};
        TimeSpec read = {0};
        assert_ok(time_spec_parse(span_of(time_spec_text(spec).text), &read, &error), error);
        assert_true(read.kind == spec.kind && read.value == time);

        double real = random_unit(&random) * (double)time;
        double read_real = -1;
        assert_true(number_parse_real(span_of(number_exact(real).text), &read_real));
        assert_true(read_real == real);

        uint8_t bytes[VARINT_MOST_BYTES];
        VarintReader reader = {bytes, varint_put_signed(bytes, -time)};
        assert_int_equal(varint_get_signed(&reader), -time);
        assert_true(!reader.overrun && varint_get(&reader) == 0 && reader.overrun);
    }
}

static Nanos resolved(const char *text) {
    Error error;
    TimeSpec spec;
    return time_spec_parse(span_of(text), &spec, &error) ? time_spec_resolve(spec, 8000, 0) : -1;
}

static void times_take_units_percentages_and_end(void **state) {
    (void)state;
    assert_int_equal(resolved("2"), 2000000000);
    assert_int_equal(resolved("1.5ms"), 1500000);
    assert_int_equal(resolved("3 µs"), 3000);
    assert_int_equal(resolved("1e3NS"), 1000);
    assert_int_equal(resolved("12,5%"), 1000);
    assert_int_equal(resolved("end"), 8000);
    const char *bad[] = {"", "ms", "5 min", "-1", "-1%", "1e30"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(resolved(bad[i]), -1);
}

static void figures_for_people_are_short(void **state) {
    (void)state;
    assert_string_equal(nanos_brief(2861400).text, "2.861 ms");
    assert_string_equal(nanos_brief(40000).text, "40 µs");
    assert_string_equal(nanos_clock(500000, 5722000, 5722).text, "0.500 ms");
    assert_string_equal(number_grouped(1048576).text, "1,048,576");
    assert_string_equal(number_brief(999.7).text, "1k");
    assert_string_equal(number_bytes(1000).text, "1000 B");
    assert_string_equal(number_bytes(1310720).text, "1.25 MiB");
}

static void scaling_time_does_not_overflow(void **state) {
    (void)state;
    assert_int_equal(nanos_scale(NANOS_LIMIT, 1000000, 1000000), NANOS_LIMIT);
    assert_int_equal(nanos_scale(-7, 1, 2), -4);
}

static const char *without_groups(const char *written, Quantity quantity) {
    Error error;
    char buffer[NOTATION_TEXT_SIZE];
    Span text = span_of(written);
    return notation_resolve(&text, quantity, buffer, &error) ? test_format("%.*s", SPAN_SHOWN(text))
                                                             : "ambiguous";
}

static void thousands_are_read_as_meant_or_refused(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        /* as written, as a real, as a whole number */
        {"1,250", "ambiguous", "1250"},      {"2,000", "ambiguous", "2000"},
        {"1.250", "1.250", "1250"},          {"2.000", "2.000", "ambiguous"},
        {"0,250", "0,250", "0,250"},         {"1,25", "1,25", "1,25"},
        {"1,000,000", "1000000", "1000000"}, {"1.000.000", "1000000", "1000000"},
        {"1,000.5", "1000.5", "1000.5"},     {"-1 000", "-1000", "-1000"},
        {"1,00,0", "1,00,0", "1,00,0"},      {"", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(without_groups(cases[i][0], QUANTITY_REAL), cases[i][1]);
        assert_string_equal(without_groups(cases[i][0], QUANTITY_WHOLE), cases[i][2]);
    }
    assert_int_equal(resolved("2,000,000ns"), 2000000);
    assert_int_equal(resolved("1.125ms"), 1125000);
    assert_int_equal(resolved("12,500%"), 1000);
    Error error;
    assert_false(nanos_parse(span_of("1,250us"), &(Nanos){0}, &error));
    assert_contains(error.text, "thousands separator or a decimal mark; write 1250 or 1.25");
}

static void digits_stop_at_their_bound_and_long_runs_are_clamped(void **state) {
    (void)state;
    uint64_t value = 7;
    assert_int_equal(digits_read("0912", 3, &value), 3);
    assert_int_equal(value, 7091);
    assert_int_equal(digits_count(span_of("x09:/"), 1), 2);
    assert_false(digits_only(span_of("")) || digits_only(span_of("12/")));

    /* 2^64 + 1 wraps around to 1. */
    assert_int_equal(digits_read_clamped("18446744073709551617", DIGITS_UNBOUNDED, 99, &value), 20);
    assert_int_equal(value, 99);
    digits_read_clamped("100", DIGITS_UNBOUNDED, 99, &value);
    assert_int_equal(value, 99);
    digits_read_clamped("00000000000000000000042", DIGITS_UNBOUNDED, 99, &value);
    assert_int_equal(value, 42);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digits_stop_at_their_bound_and_long_runs_are_clamped),
        cmocka_unit_test(epoch_times_keep_every_nanosecond),
        cmocka_unit_test(extra_decimals_round_to_the_nearest),
        cmocka_unit_test(bad_numbers_are_told_from_large_ones),
        cmocka_unit_test(printed_numbers_read_back_the_same),
        cmocka_unit_test(times_take_units_percentages_and_end),
        cmocka_unit_test(figures_for_people_are_short),
        cmocka_unit_test(scaling_time_does_not_overflow),
        cmocka_unit_test(thousands_are_read_as_meant_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
