#include "text/notation.h"

#include "text/digits.h"

#include <inttypes.h>
#include <string.h>

static size_t sign_length(Span text) {
    return text.length && (text.start[0] == '-' || text.start[0] == '+');
}

Notation notation_of(Span text) {
    size_t last = 0, marks = 0;
    bool mixed = false;
    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] != '.' && text.start[i] != ',')
            continue;
        mixed |= marks++ && text.start[i] != text.start[last];
        last = i;
    }
    if (marks == 0)
        return (Notation){0};
    char mark = text.start[last];
    if (marks > 1 && !mixed)
        return (Notation){.decimal = notation_other_mark(mark)};
    size_t first = sign_length(text), lead = digits_count(text, first);
    bool doubtful = lead >= 1 && lead <= 3 && first + lead == last && text.start[first] != '0' &&
                    text.length == last + 4 && digits_count(text, last + 1) == 3;
    return doubtful ? (Notation){.doubtful = mark} : (Notation){.decimal = mark};
}

Notation notation_of_count(Span text) {
    Notation notation = notation_of(text);
    if (notation.doubtful && memcmp(text.start + text.length - 3, "000", 3) != 0)
        notation.decimal = notation_other_mark(notation.doubtful);
    return notation;
}

static bool separates_groups(uint32_t character, char decimal) {
    enum { NO_BREAK_SPACE = 0xa0, THIN_SPACE = 0x2009, APOSTROPHE = 0x2019, NARROW_SPACE = 0x202f };
    return character == (uint32_t)notation_other_mark(decimal) || character == ' ' ||
           character == '\'' || character == '_' || character == NO_BREAK_SPACE ||
           character == THIN_SPACE || character == APOSTROPHE || character == NARROW_SPACE;
}

bool notation_ungroup(Span text, char decimal, char out[NOTATION_TEXT_SIZE], Span *plain) {
    enum { MINUS_SIGN = 0x2212 };
    size_t length = 0, run = 0, groups = 0;
    bool in_whole_part = true;
    while (text.length) {
        uint32_t character = utf8_next(&text);
        if (in_whole_part && separates_groups(character, decimal)) {
            /* Indian lakhs have groups of two, but the last is always of three. */
            if (run > 3 || run < (groups ? 2U : 1U) || (!groups && out[length - run] == '0'))
                return false;
            groups++;
            run = 0;
            continue;
        }
        if (character == MINUS_SIGN)
            character = '-';
        if (character > 127 || length == NOTATION_TEXT_SIZE)
            return false;
        if (in_whole_part && ascii_is_digit((char)character))
            run++;
        else if (length > 0 || (character != '-' && character != '+'))
            in_whole_part = false;
        out[length++] = (char)character;
    }
    *plain = (Span){out, length};
    return groups == 0 || run == 3;
}

static bool refuse_ambiguous(Span text, Error *error) {
    int lead = (int)text.length - 4;
    const char *tail = text.start + lead + 1;
    int decimals = 3;
    while (decimals > 0 && tail[decimals - 1] == '0')
        decimals--;
    return FAIL_USAGE(error,
                      "'%.*s' is ambiguous: the %s could be a thousands separator or a decimal "
                      "mark; write %.*s%.3s or %.*s%s%.*s",
                      SPAN_SHOWN(text), tail[-1] == ',' ? "comma" : "point", lead, text.start, tail,
                      lead, text.start, decimals ? "." : "", decimals, tail);
}

bool notation_resolve(Span *text, Quantity quantity, char out[NOTATION_TEXT_SIZE], Error *error) {
    Notation notation = quantity == QUANTITY_WHOLE ? notation_of_count(*text) : notation_of(*text);
    char unsafe_mark = quantity == QUANTITY_WHOLE ? '.' : ',';
    if (!notation.decimal && notation.doubtful == unsafe_mark)
        return refuse_ambiguous(*text, error);
    Span plain;
    if (notation_ungroup(*text, notation.decimal ? notation.decimal : '.', out, &plain))
        *text = plain;
    return true;
}

bool notation_parse_integer(Span text, int64_t least, int64_t most, int64_t *value, Error *error) {
    char buffer[NOTATION_TEXT_SIZE];
    Span plain = text = span_trim(text);
    if (!notation_resolve(&plain, QUANTITY_WHOLE, buffer, error))
        return false;
    if (number_parse_integer(plain, least, most, value))
        return true;
    error_set(error, ERROR_USAGE, "'%.*s' is not a whole number from %" PRId64, SPAN_SHOWN(text),
              least);
    if (most < INT64_MAX)
        text_append(error->text, sizeof error->text, " to %" PRId64, most);
    return false;
}

bool notation_hexadecimal(Span text, uint64_t *value) {
    if (!span_starts_with(text, "0x") || text.length < 3 || text.length > 18)
        return false;
    *value = 0;
    for (size_t i = 2; i < text.length; i++) {
        unsigned digit = (unsigned)(text.start[i] - '0');
        unsigned letter = (unsigned)((text.start[i] | 0x20) - 'a');
        if (digit > 9 && letter > 5)
            return false;
        *value = *value << 4 | (digit <= 9 ? digit : letter + 10);
    }
    return true;
}
