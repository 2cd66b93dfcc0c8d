#include "support/support.h"

#include "base/random.h"
#include "text/csv.h"
#include "text/keyfile.h"
#include "text/lookahead.h"

#include <string.h>

/* The lines, each followed by | or, if unfinished, by ~. */
static const char *joined(LineReader *reader) {
    const char *all = "";
    Error error;
    Line line;
    Next next;
    while ((next = lines_next(reader, &line, &error)) == NEXT_ITEM)
        all = test_format("%s%s%c", all, line.text.start, line.unfinished ? '~' : '|');
    return next == NEXT_END ? all : test_format("%s", error.text);
}

static const char *lines_of(const char *path) {
    Error error;
    LineReader *reader = lines_open(path, &error);
    if (!reader)
        return test_format("%s", error.text);
    const char *all = joined(reader);
    all = test_format("%s%s", all, lines_truncated(reader) ? " truncated" : "");
    lines_close(reader);
    return all;
}

#define LINES_OF(literal) lines_of(test_write_bytes("lines", literal, sizeof(literal) - 1))

static void every_line_end_and_encoding_gives_the_same_lines(void **state) {
    (void)state;
    assert_string_equal(LINES_OF("ab\n\ncd\n"), "ab||cd|");
    assert_string_equal(LINES_OF("ab\r\n\r\ncd\r\n"), "ab||cd|");
    assert_string_equal(LINES_OF("ab\r\rcd\r"), "ab||cd|");
    assert_string_equal(LINES_OF("\xef\xbb\xbfxy\nz"), "xy|z~");
    assert_string_equal(LINES_OF("\xff\xfex\0\xb5\0\n\0\x3d\xd8\x00\xde"), "xµ|😀~");
    assert_string_equal(LINES_OF("\xfe\xff\0w\1\x42\0\n\0y\0"), "wł|y~");
    assert_string_equal(LINES_OF("\xff\xfe\0\0\x42\1\0\0\n\0\0\0"), "ł|");
    assert_string_equal(LINES_OF("\0\0\xfe\xff\0\0\1\x42\0\0\0\n"), "ł|");
    assert_string_equal(lines_of(test_write_gzip("a.gz", "ab\n\ncd\n")), "ab||cd|");
    assert_string_equal(LINES_OF(""), "");
}

static void utf16_needs_its_mark_and_whole_characters(void **state) {
    (void)state;
    assert_contains(LINES_OF("\0w\0x\0\n\0y\0z"), "lines: the text seems to be UTF-16 with no");
    assert_contains(LINES_OF("w\0x\0\n\0y\0z\0"), "lines: the text seems to be UTF-16 with no");
    assert_contains(LINES_OF("\xff\xfex\0\n\0\x3d\xd8y\0"),
                    "lines:2: the text is not valid UTF-16LE");
}

/* Six bytes a line, so that pairs of surrogates lie across the ends of buffers. */
static void long_utf16_is_converted_whole(void **state) {
    (void)state;
    enum { LINES = 3000 };
    static char wide[2 + 6 * LINES] = "\xff\xfe", expected[5 * LINES + 1];
    for (size_t i = 0; i < LINES; i++) {
        memcpy(wide + 2 + 6 * i, "\x3d\xd8\x00\xde\n", 6);
        memcpy(expected + 5 * i, "😀|", 6);
    }
    assert_string_equal(lines_of(test_write_bytes("wide", wide, sizeof wide)), expected);
}

static void gzip_may_be_joined_or_cut_but_not_damaged(void **state) {
    (void)state;
    size_t size = 0;
    const char *one = test_read(test_write_gzip("a.gz", "one\n"), &size);
    char two[200];
    memcpy(two, one, size);
    memcpy(two + size, one, size);
    assert_string_equal(lines_of(test_write_bytes("b.gz", two, 2 * size)), "one|one|");
    assert_string_equal(lines_of(test_write_bytes("b.gz", two, size - 4)), "one| truncated");
    two[size - 6] ^= 1;
    assert_contains(lines_of(test_write_bytes("b.gz", two, size)),
                    "b.gz: the gzip data is damaged");
}

static void a_line_may_reach_the_limit_but_not_pass_it(void **state) {
    (void)state;
    assert_int_equal(strlen(lines_of(test_write("long", test_format("%*s\n", LINE_LIMIT, "")))),
                     LINE_LIMIT + 1);
    assert_contains(lines_of(test_write("long", test_format("a\n%*s\n", LINE_LIMIT + 1, ""))),
                    "long:2: the line is longer than the limit of 1 MiB");
}

static bool collect(void *context, const KeyEntry *entry, Error *error) {
    const char **all = context;
    if (entry->key)
        *all = test_format("%s%s/%s=<%s>", *all, entry->section, entry->key, entry->value);
    return !entry->key || strcmp(entry->key, "version") != 0 ||
           keyfile_check_version(entry->value, 1, "file", error);
}

static const char *entries_of(const char *text) {
    Error error;
    const char *all = "";
    LineReader *lines = lines_open_memory("f", text, strlen(text), &error);
    assert_ok(lines, error);
    bool ok = keyfile_read(lines, collect, &all, &error);
    lines_close(lines);
    return ok ? all : test_format("%s", error.text);
}

static void digest_length(void *context, const LineRun *lines, void *digests) {
    (void)context;
    for (size_t i = 0; i < lines->count; i++) {
        Line line = line_of_run(lines, i);
        ((size_t *)digests)[i] = strlen(line.text.start) + (size_t)line.number;
    }
}

/* Lines of every length up to more than one read, with LF or CRLF, and an unfinished last. */
static void check_lookahead(bool uses_thread) {
    enum { SIZE = 400000 };
    static char text[SIZE];
    Random random = {4};
    for (size_t i = 0; i < SIZE; i++)
        text[i] = "\n\n\rabcde"[i / 60000 == 2 || i == SIZE - 1 ? 3 : random_below(&random, 8)];
    Error error;
    LineReader *plain = lines_open_memory("text", text, SIZE, &error);
    LineReader *other = lines_open_memory("text", text, SIZE, &error);
    Lookahead *ahead = lookahead_open(other, &(Digester){digest_length, NULL, sizeof(size_t)},
                                      uses_thread, &error);
    Line expected = {0};
    for (LineRun run; lookahead_next(ahead, &run, &error) == NEXT_ITEM;) {
        for (size_t i = 0; i < run.count; i++) {
            Line line = line_of_run(&run, i);
            assert_int_equal(lines_next(plain, &expected, &error), NEXT_ITEM);
            assert_string_equal(line.text.start, expected.text.start);
            assert_true(line.text.length == expected.text.length &&
                        line.number == expected.number && line.unfinished == expected.unfinished);
            assert_int_equal(((const size_t *)run.digests)[i], line.text.length + line.number);
        }
    }
    assert_true(expected.unfinished && expected.number > 50000);
    lookahead_close(ahead);
    lines_close(plain);
    lines_close(other);
}

static void lines_read_ahead_are_the_same_lines(void **state) {
    (void)state;
    check_lookahead(true);
    check_lookahead(false);
}

static void key_files_forgive_case_blanks_and_comments(void **state) {
    (void)state;
    assert_string_equal(
        entries_of("# c\n [ One ] ; c\n\tText_Scale: 2 ; big\nstop = #fff # white\n"),
        "one/text-scale=<2>one/stop=<#fff>");
    assert_string_equal(entries_of("a = \"x ; y\" == z\n"), "/a=<\"x ; y\" == z>");
    assert_string_equal(entries_of("x\u00a0y = 1\u00a0to\u00a09\n"), "/x-y=<1 to 9>");
    assert_contains(entries_of("a = 1\n\nstray words\n"), "f:3: expected 'key = value'");
    assert_contains(entries_of("[open\n"), "f:1: ");
    assert_contains(entries_of("version = 2\n"), "f:1: this file is of version 2");
}

static const char *const awkward[] = {"",    " edge ",  "a ; b",   "; a", "# a",
                                      "\"",  "\"a\" b", "=1+1",    "'=1", "-x",
                                      "a,b", "it's",    "x\u00a0y"};

static void any_value_survives_a_key_file(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(awkward); i++) {
        char text[100] = "";
        FILE *stream = fmemopen(text, sizeof text, "w");
        keyfile_write(stream, "k", awkward[i]);
        fclose(stream);
        assert_string_equal(entries_of(text), test_format("/k=<%s>", awkward[i]));
    }
}

static const char *csv_field(const char *text) {
    char field[100] = "";
    FILE *stream = fmemopen(field, sizeof field, "w");
    csv_write_text(stream, text);
    fclose(stream);
    return test_format("%s", field);
}

static void formulas_stay_text_in_csv_and_read_back(void **state) {
    (void)state;
    assert_string_equal(csv_field("=1+1"), "'=1+1");
    assert_string_equal(csv_field("@a,\"b\""), "\"'@a,\"\"b\"\"\"");
    assert_string_equal(csv_field("'plain"), "'plain");
    const char *names[] = {"=1+1", "'=1", "''-x", "'plain", "plain"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(csv_unguard(span_of(csv_field(names[i]))).start, names[i]);
}

static void messages_hold_no_escapes_or_broken_characters(void **state) {
    (void)state;
    Error error;
    error_set_at(&error, "f", 3, "bad '%s'", "\033[2J caf\xe9");
    assert_string_equal(error.text, "f:3: bad ' [2J caf\\xE9'");
    char small[5] = "ab";
    text_append(small, sizeof small, "%s", "cé");
    assert_string_equal(small, "abc");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_line_end_and_encoding_gives_the_same_lines),
        cmocka_unit_test(utf16_needs_its_mark_and_whole_characters),
        cmocka_unit_test(long_utf16_is_converted_whole),
        cmocka_unit_test(gzip_may_be_joined_or_cut_but_not_damaged),
        cmocka_unit_test(a_line_may_reach_the_limit_but_not_pass_it),

        cmocka_unit_test(lines_read_ahead_are_the_same_lines),
        cmocka_unit_test(key_files_forgive_case_blanks_and_comments),
        cmocka_unit_test(any_value_survives_a_key_file),
        cmocka_unit_test(formulas_stay_text_in_csv_and_read_back),
        cmocka_unit_test(messages_hold_no_escapes_or_broken_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
