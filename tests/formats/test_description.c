#include "formats/listing.h"

#include "formats/fields/tick.h"

#include <string.h>

#define TEXT_START "[text]\n[fields]\ntime = 1\nnode = 2\nevent = 3\n"
#define BINARY_START                                                                               \
    "[binary]\nrecord = 3\n[fields]\ntime = u8 at 0\nnode = u8 at 1\nevent = u8 at 2\n"

static Listing read_by(const char *description, const char *path) {
    return listing_read(&(ReadRequest){&path, 1, description, false});
}

static Listing read_text(const char *description, const char *log) {
    return read_by(test_write("d.desc", description), test_write("x.log", log));
}

static Listing read_bytes(const char *description, const char *bytes, size_t size) {
    return read_by(test_write("d.desc", description), test_write_bytes("x.bin", bytes, size));
}

static void the_text_example_loads(void **state) {
    (void)state;
    Listing listing = read_by("traces/described/broadcast.desc", "traces/described/broadcast.log");
    assert_int_equal(listing.rank_count, 8);
    assert_contains(listing.events, "50587000000000 7 enter 'spread the matrix'\n");
    assert_contains(listing.events, "50587001100000 3 send peer=7 tag=2 bytes=4096\n");
    assert_contains(
        listing.events,
        "50587001520000 7 recv peer=3 tag=2 bytes=4096\n50587001520000 7 state compute\n");
    assert_contains(listing.findings, "note: Records that the description says to skip: 1");
    assert_string_equal(listing.facts, "format relay log\n");
}

static void the_binary_example_loads(void **state) {
    (void)state;
    Listing listing = read_by("traces/described/monitor.desc", "traces/described/monitor");
    assert_int_equal(listing.rank_count, 4);
    assert_contains(listing.events,
                    "1150000 3 enter 'columns'\n1250000 3 send peer=1 tag=1 bytes=1024\n"
                    "1250000 3 state wait peer=1\n1650000 3 recv peer=1 tag=1 bytes=1024\n");
    assert_string_equal(listing.findings, "");
}

static void text_fields_are_found_in_every_way(void **state) {
    (void)state;
    Listing listing =
        read_text("machine = ipsc2\nnodes = 8\norder = program\n[text]\nseparator = "
                  "semicolon\ncomment = %\ndecimal = comma\n"
                  "[fields]\ntime = characters 1-3\nfraction = column 2\nfraction-unit = ms\nnode "
                  "= 3\nevent = 4\npeer = after to\nname = after what:\ntag = value 5\n"
                  "[events]\nMSG_OUT = send\n016 = mark\nB = state collective "
                  "barrier\n[nodes]\n32768 = host\n-1 = all\n",
                  "% remark\n  2;0,5;32768;msg_out;stop total to -1\n  3;;1;0x10;what:\"a "
                  "b\"\n;;;\n  4;;1;b\n");
    assert_string_equal(listing.events, "2000500000 host send peer=all tag=5\n3000000000 1 mark 'a "
                                        "b'\n4000000000 1 state collective 'barrier'\n");
    assert_string_equal(listing.facts, "format described\nmachine ipsc2\n");
    assert_int_equal(listing.rank_count, 8);
    assert_int_equal(listing.flags, TRACE_HAS_FRONT_END | TRACE_PROGRAM_ORDER);
}

static void with_no_codes_the_words_are_those_of_a_table(void **state) {
    (void)state;
    assert_string_equal(read_text(TEXT_START, "1700000000.000000001 2 Mark\n").events,
                        "1700000000000000001 2 mark\n");
}

static void binary_fields_have_width_order_sign_and_bits(void **state) {
    (void)state;
    static const char bytes[] = "\xff\xfe"
                                "\x00\x00\x00\x00\x00\x00\xf8\x3f"
                                "\x32"
                                "\x01\x00"
                                "\xfe\xff"
                                "ab\0x";
    Listing listing = read_bytes(
        "[binary]\nheader = 2\nrecord = 17\n[fields]\ntime = f64 at 0\nevent = u8 at 8 bits 0-3\n"
        "node = u8 at 8 bits 4-7\npeer = u16 at 9\nbytes = u16 at 9 big\ntag = i16 at 11\nname = "
        "text 4 at 13\n[events]\n2 = send, mark\n",
        bytes, sizeof bytes - 1);
    assert_string_equal(listing.events,
                        "1500000000 3 send peer=1 tag=-2 bytes=256\n1500000000 3 mark 'ab'\n");
}

static void damaged_records_follow_the_usual_rules(void **state) {
    (void)state;
    const char *binary = BINARY_START "[events]\n1 = leave\n";
    Listing cut = read_bytes(binary, "\1\2\1\2\2", 5);
    assert_string_equal(cut.events, "1000000000 2 leave\n");
    assert_contains(cut.findings, "cut off");
    assert_contains(read_bytes(binary, "\1\2\1\2\2\7", 6).error,
                    "x.bin: record 2, at byte 3: the code '7' is not under [events]");
    const char *path = test_path("x.bin");
    assert_int_equal(listing_read(&(ReadRequest){&path, 1, test_path("d.desc"), true}).skipped, 1);
    assert_contains(read_bytes(test_format("%s* = skip\n", binary), "\1\2\1\2\2\7", 6).findings,
                    "says to skip: 1");
    assert_contains(
        read_bytes(test_format("%s[binary]\nheader = 2\nmagic = EV\n", binary), "EX\1\2\1", 5)
            .error,
        "does not start with 'EV'");
    assert_contains(read_text(TEXT_START, "0 0 mark\n0,5 0 mark\n").error,
                    "x.log:2: time '0,5' is not a number; for decimal commas");
    assert_contains(read_text(TEXT_START, "0 0 mark\n1 0 ma").findings, "cut off");
}

static void ticks_are_exact(void **state) {
    (void)state;
    static const struct {
        const char *unit, *count;
        Nanos time;
    } cases[] = {
        {"us", "1.5", 1500},
        {"62.5 ns", "16", 1000},
        {"2.4GHz", "2400000000000000012", 1000000000000000005},
        {"ps", "7000", 7},
        {"32.768 kHz", "32768", 1000000000},
        {"32,768 Hz", "32768", 1000000000},
        {"10 ms", "-0.25", -2500000},
        {"s", "1e30", NANOS_NEVER},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        Tick tick;
        Nanos time;
        assert_ok(tick_parse(span_of(cases[i].unit), &tick, &error), error);
        assert_true(tick_time(tick, span_of(cases[i].count), &time));
        assert_int_equal(time, cases[i].time);
    }
}

static void a_mistake_is_reported_by_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"version = 2\n", ":1: this trace description is of version 2"},
        {"\nnmae = x\n", ":2: unknown key 'nmae'"},
        {"[feilds]\n", ":1: unknown section 'feilds'"},
        {"machine = cray\n", ":1: "},
        {"[text]\n[binary]\n", ":2: a description has [text] or [binary], not both"},
        {"[text]\nseparator = commas\n", ":2: the separator is"},
        {"[fields]\ntime = 1\n", ":1: the description needs a [text] or a [binary]"},
        {"[text]\n[fields]\nevent = 1\n", ":2: [fields] must say where the time is"},
        {"\n[binary]\n[fields]\n", ":2: [binary] needs the size of a record"},
        {TEXT_START "size = 4\n", ":6: unknown field 'size'"},
        {TEXT_START "node = 4\n", ":6: 'node' was already given on line 4"},
        {TEXT_START "tag = column 0\n", ":6: a column: '0' is not a whole number from 1"},
        {TEXT_START "tag = column 4 5\n", ":6: '5' is left over"},
        {TEXT_START "tag = characters 9-3\n", ":6: the end of the range"},
        {TEXT_START "tag = u8 at 0\n", ":6: a line of text has no offsets"},
        {TEXT_START "time-unit = 0 ms\n", ":6: '0 ms' is not a unit of time"},
        {TEXT_START "time-unit = 2,400 MHz\n", ":6: '2,400' is ambiguous"},
        {TEXT_START "fraction = 4\n", ":6: a fraction needs its unit"},
        {TEXT_START "[events]\nS = sned\n", ":7: unknown event 'sned'"},
        {TEXT_START "[events]\nS =\n", ":7: an event is missing"},
        {TEXT_START "[events]\nS = state asleep\n", ":7: unknown state 'asleep'"},
        {TEXT_START "[events]\nS = send\n", ":7: 'send' needs a peer"},
        {TEXT_START "[events]\n1 = leave\n0x1 = leave\n", ":8: '0x1' was already given on line 7"},
        {TEXT_START "[fields S]\n", ":6: this code is not listed"},
        {TEXT_START "[nodes]\n9 = front\n", ":7: a value stands for"},
        {BINARY_START "tag = u16 at 2\n",
         ":7: the field takes bytes 2 to 3, but a record has only 3"},
        {BINARY_START "tag = u12 at 0\n", ":7: 'u12' does not say where"},
        {BINARY_START "tag = u8 at 0 bits 4-8\n", ":7: this number has only the bits 0-7"},
        {BINARY_START "tag = 2\n", ":7: a binary record has no columns"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(read_text(cases[i][0], "").error, test_format("d.desc%s", cases[i][1]));
}

static void a_decimal_comma_does_not_end_a_value_after_its_label(void **state) {
    (void)state;
    const char *description =
        "[text]\ndecimal = comma\n[fields]\ntime = after t=\nnode = after n=\nevent = 3\n";
    assert_string_equal(read_text(description, "t=2,5, n=3, mark\n").events, "2500000000 3 mark\n");
}

static void a_log_may_have_dates_or_run_past_midnight(void **state) {
    (void)state;
    assert_string_equal(read_text(TEXT_START, "23:59:59,900 0 mark\n00:00:00.150 0 mark\n").events,
                        "86399900000000 0 mark\n86400150000000 0 mark\n");
    assert_string_equal(read_text(TEXT_START "fraction = 4\nfraction-unit = ms\n",
                                  "23:59:59 0 mark 900\n00:00:00 0 mark 150\n")
                            .events,
                        "86399900000000 0 mark\n86400150000000 0 mark\n");
    assert_string_equal(read_text("[text]\n[fields]\ntime = 1\nnode = 3\nevent = 4\n",
                                  "1970-01-02 00:00:01,500 0 mark\n")
                            .events,
                        "86401500000000 0 mark\n");
}

static void numbers_in_a_log_may_have_thousands_separators(void **state) {
    (void)state;
    Listing listing =
        read_text("nodes = 2,000\n" TEXT_START "peer = after to=\nbytes = after len=\n"
                  "[events]\n1000 = send\n[nodes]\nfirst = 1\n",
                  "0 1,024 1,000 to=0x10,512 len=1,048,576,x\n");
    assert_string_equal(listing.events, "0 1023 send peer=15 bytes=1048576\n");
    assert_int_equal(listing.rank_count, 2000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_text_example_loads),
        cmocka_unit_test(the_binary_example_loads),
        cmocka_unit_test(text_fields_are_found_in_every_way),
        cmocka_unit_test(with_no_codes_the_words_are_those_of_a_table),
        cmocka_unit_test(binary_fields_have_width_order_sign_and_bits),
        cmocka_unit_test(damaged_records_follow_the_usual_rules),
        cmocka_unit_test(ticks_are_exact),
        cmocka_unit_test(a_mistake_is_reported_by_line),
        cmocka_unit_test(a_decimal_comma_does_not_end_a_value_after_its_label),
        cmocka_unit_test(a_log_may_have_dates_or_run_past_midnight),
        cmocka_unit_test(numbers_in_a_log_may_have_thousands_separators),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
