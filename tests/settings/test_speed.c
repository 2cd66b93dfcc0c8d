#include "support/support.h"

#include "settings/speed.h"

static void speeds_are_times_or_multiples(void **state) {
    (void)state;
    static const struct {
        const char *text;
        Nanos speed; /* where 1000 is normal */
    } good[] = {{"", 1000},       {"2x", 2000},           {" 2 X ", 2000}, {"x2", 2000},
                {"2×", 2000},     {"0,5x", 500},          {".25x", 250},   {"150%", 1500},
                {"1e-9x", 1},     {"1e30x", NANOS_LIMIT}, {"5us", 5000},   {"5 us/s", 5000},
                {"2", 2000000000}};
    Error error;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        SpeedSpec speed, again;
        assert_ok(speed_parse(span_of(good[i].text), &speed, &error), error);
        assert_int_equal(speed_resolve(speed, 1000), good[i].speed);
        assert_ok(speed_parse(span_of(speed_spec_text(speed).text), &again, &error), error);
        assert_int_equal(speed_resolve(again, 1000), good[i].speed);
    }
    static const char *const bad[] = {"x", "0x", "-2x", "2xx", "fast", "0", "-1ms", "/s", "1,250x"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(speed_parse(span_of(bad[i]), &(SpeedSpec){0}, &error));
        assert_int_equal(error.kind, ERROR_USAGE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(speeds_are_times_or_multiples)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
