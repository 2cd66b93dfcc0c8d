#include "formats/described/locator.h"

#include "base/memory.h"
#include "text/bytewise.h"
#include "text/digits.h"
#include "text/lines.h"
#include "text/notation.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Parsing */

static const struct {
    const char *name;
    LocatorKind kind;
    size_t width;
} number_types[] = {
    {"u8", LOCATOR_UNSIGNED, 1},  {"u16", LOCATOR_UNSIGNED, 2}, {"u24", LOCATOR_UNSIGNED, 3},
    {"u32", LOCATOR_UNSIGNED, 4}, {"u48", LOCATOR_UNSIGNED, 6}, {"u64", LOCATOR_UNSIGNED, 8},
    {"i8", LOCATOR_SIGNED, 1},    {"i16", LOCATOR_SIGNED, 2},   {"i32", LOCATOR_SIGNED, 4},
    {"i64", LOCATOR_SIGNED, 8},   {"f32", LOCATOR_REAL, 4},     {"f64", LOCATOR_REAL, 8},
};

static bool parse_size(Span word, int64_t least, const char *what, size_t *size, Error *error) {
    int64_t value;
    if (!notation_parse_integer(word, least, LINE_LIMIT, &value, error)) {
        error_prefix(error, "%s", what);
        return false;
    }
    *size = (size_t)value;
    return true;
}

static Span take_word(Span *rest) {
    Span word;
    return span_next_word(rest, &word) ? word : span_of("");
}

/* "5-12", or "5" alone. */
static bool parse_range(Span word, int64_t least, const char *what, size_t *first, size_t *count,
                        Error *error) {
    Span low = span_of("");
    bool single = !memchr(word.start, '-', word.length);
    Span high = word;
    span_next_field(&word, '-', &low);
    size_t last;
    if (!parse_size(low, least, what, first, error) ||
        !parse_size(single ? high : word, (int64_t)*first, "the end of the range", &last, error))
        return false;
    *count = last - *first + 1;
    return true;
}

static bool parse_bits(Span word, Locator *locator, Error *error) {
    size_t first, count;
    if (locator->kind != LOCATOR_UNSIGNED && locator->kind != LOCATOR_SIGNED)
        return FAIL(error, "only a whole number has bits to choose from");
    if (!parse_range(word, 0, "a bit", &first, &count, error))
        return false;
    if (first + count > 8 * locator->width)
        return FAIL(error, "this number has only the bits 0-%zu", 8 * locator->width - 1);
    locator->low_bit = (unsigned)first;
    locator->bit_count = (unsigned)count;
    return true;
}

/* What follows the type: "at 8 [big|little] [bits 0-3]". */
static bool parse_binary_place(Span *rest, Locator *locator, Error *error) {
    if (!span_is(take_word(rest), "at"))
        return FAIL(error, "a binary field needs its offset, as in 'u32 at 8'");
    if (!parse_size(take_word(rest), 0, "an offset", &locator->offset, error))
        return false;
    for (Span word; span_next_word(rest, &word);) {
        if (span_is(word, "little") || span_is(word, "big"))
            locator->order = span_is(word, "big") ? ORDER_BIG : ORDER_LITTLE;
        else if (!span_is(word, "bits"))
            return FAIL(error, "expected 'big', 'little' or 'bits', not '%.*s'", SPAN_SHOWN(word));
        else if (!parse_bits(take_word(rest), locator, error))
            return false;
    }
    return true;
}

static bool parse_column(Span word, Span *rest, Locator *locator, Error *error) {
    locator->kind = LOCATOR_COLUMN;
    if (!parse_size(word, 1, "a column", &locator->offset, error))
        return false;
    locator->offset--;
    if (span_is(span_trim(*rest), "onward")) {
        locator->kind = LOCATOR_REST;
        take_word(rest);
    }
    return true;
}

static bool parse_words(Span *rest, Locator *locator, Error *error) {
    Span word = take_word(rest);
    if (span_is(word, "value") || span_is(word, "after")) {
        Span text = span_trim(*rest);
        locator->kind = span_is(word, "value") ? LOCATOR_VALUE : LOCATOR_AFTER;
        rest->length = 0;
        if (text.length == 0)
            return FAIL(error, "'%.*s' needs a text after it", SPAN_SHOWN(word));
        return (locator->text = memory_copy_text(text.start, text.length, error)) != NULL;
    }
    if (span_is(word, "none")) {
        locator->kind = LOCATOR_VALUE;
        return true;
    }
    if (span_is(word, "column"))
        return parse_column(take_word(rest), rest, locator, error);
    if (word.length && ascii_is_digit(word.start[0]))
        return parse_column(word, rest, locator, error);
    if (span_is(word, "characters")) {
        locator->kind = LOCATOR_CHARACTERS;
        bool ok = parse_range(take_word(rest), 1, "a character's place", &locator->offset,
                              &locator->width, error);
        locator->offset--;
        return ok;
    }
    if (span_is(word, "text")) {
        locator->kind = LOCATOR_TEXT;
        return parse_size(take_word(rest), 1, "a text's width", &locator->width, error) &&
               parse_binary_place(rest, locator, error);
    }
    for (size_t i = 0; i < COUNT_OF(number_types); i++) {
        if (span_is(word, number_types[i].name)) {
            locator->kind = number_types[i].kind;
            locator->width = number_types[i].width;
            return parse_binary_place(rest, locator, error);
        }
    }
    return FAIL(error,
                "'%.*s' does not say where a field is; write 'column N', 'characters A-B', 'after "
                "LABEL', 'value TEXT', 'none', 'text WIDTH at OFFSET' or 'TYPE at OFFSET' with u8, "
                "u16, u24, u32, u48, u64, i8, i16, i32, i64, f32 or f64",
                SPAN_SHOWN(word));
}

bool locator_parse(Span text, Locator *locator, Error *error) {
    Span surplus;
    if (!parse_words(&text, locator, error))
        return false;
    return !span_next_word(&text, &surplus) ||
           FAIL(error, "'%.*s' is left over at the end", SPAN_SHOWN(surplus));
}

/* Text records */

static Span find_rest(const RawRecord *record, size_t column) {
    if (column >= record->cells->count)
        return span_of("");
    /* A cell that was in quotes is a copy, and complete as it is. */
    Span cell = record->cells->items[column];
    size_t offset = (size_t)((uintptr_t)cell.start - (uintptr_t)record->bytes.start);
    return offset > record->bytes.length
               ? cell
               : span_trim((Span){cell.start, record->bytes.length - offset});
}

static Span find_characters(Span line, size_t offset, size_t width) {
    for (; offset && line.length; offset--)
        utf8_next(&line);
    const char *start = line.start;
    for (; width && line.length; width--)
        utf8_next(&line);
    return span_trim((Span){start, (size_t)(line.start - start)});
}

static bool is_in_word(char c) {
    return ascii_is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

/* Whether the text goes on with exactly three digits after `at`. */
static bool precedes_group(Span text, size_t at) {
    size_t end = at + 1 + digits_count(text, at + 1);
    return end - at == 4 && (end == text.length || !is_in_word(text.start[end]));
}

/* Whether a value that is not in quotes ends at this place in the text. */
static bool ends_value(const Locator *locator, const RawRecord *record, Span text, size_t at) {
    char c = text.start[at];
    bool between_digits = at > 0 && ascii_is_digit(text.start[at - 1]) && at + 1 < text.length &&
                          ascii_is_digit(text.start[at + 1]);
    bool in_number =
        between_digits &&
        (c == record->decimal || (c == ',' && locator->has_thousands && precedes_group(text, at)));
    return c == record->separator || (!in_number && strchr(" \t,;)]}", c));
}

/* The label "to" is found neither in "stop" nor in "total". */
static Span find_after(const Locator *locator, const RawRecord *record) {
    Span label = span_of(locator->text);
    const char *line = record->bytes.start, *end = line + record->bytes.length;
    for (const char *at = line; (size_t)(end - at) >= label.length; at++) {
        const char *value = at + label.length;
        if (memcmp(at, label.start, label.length) != 0 ||
            (at > line && is_in_word(at[-1]) && is_in_word(*at)) ||
            (value < end && is_in_word(value[-1]) && is_in_word(*value)))
            continue;
        Span rest = span_trim((Span){value, (size_t)(end - value)});
        bool quoted = span_starts_with(rest, "\"");
        Span word = {rest.start + quoted, 0};
        while (word.length + quoted < rest.length &&
               !(quoted ? word.start[word.length] == '"'
                        : ends_value(locator, record, rest, word.length)))
            word.length++;
        return word;
    }
    return span_of("");
}

/* Binary records */

static uint64_t load_bits(const Locator *locator, const RawRecord *record) {
    bool big = locator->order == ORDER_OF_FILE ? record->big_endian : locator->order == ORDER_BIG;
    return bytewise_integer(record->bytes.start + locator->offset, locator->width, big);
}

static Span write_real(uint64_t bits, size_t width, ShortText *buffer) {
    double value;
    memcpy(&value, &bits, sizeof value);
    if (width == sizeof(float)) {
        uint32_t narrow_bits = (uint32_t)bits;
        float narrow;
        memcpy(&narrow, &narrow_bits, sizeof narrow);
        value = narrow;
    }
    *buffer = number_exact(value);
    return span_of(buffer->text);
}

static Span write_whole(const Locator *locator, uint64_t bits, ShortText *buffer) {
    unsigned count = locator->bit_count ? locator->bit_count : 8 * (unsigned)locator->width;
    uint64_t mask = count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
    bits = bits >> locator->low_bit & mask;
    if (locator->kind == LOCATOR_SIGNED && bits > mask >> 1)
        bits |= ~mask;
    else if (bits > INT64_MAX)
        return (Span){buffer->text,
                      (size_t)snprintf(buffer->text, sizeof buffer->text, "%" PRIu64, bits)};
    return (Span){buffer->text, (size_t)(number_put(buffer->text, (int64_t)bits) - buffer->text)};
}

Span locator_find(const Locator *locator, const RawRecord *record, ShortText *buffer) {
    switch (locator->kind) {
    case LOCATOR_COLUMN:
        return locator->offset < record->cells->count ? record->cells->items[locator->offset]
                                                      : span_of("");
    case LOCATOR_REST:
        return find_rest(record, locator->offset);
    case LOCATOR_CHARACTERS:
        return find_characters(record->bytes, locator->offset, locator->width);
    case LOCATOR_AFTER:
        return find_after(locator, record);
    case LOCATOR_UNSIGNED:
    case LOCATOR_SIGNED:
        return write_whole(locator, load_bits(locator, record), buffer);
    case LOCATOR_REAL:
        return write_real(load_bits(locator, record), locator->width, buffer);
    case LOCATOR_TEXT: {
        const char *start = record->bytes.start + locator->offset;
        return span_trim((Span){start, strnlen(start, locator->width)});
    }
    default:
        return span_of(locator->text);
    }
}
