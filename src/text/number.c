#include "text/number.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "text/digits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A number's text, taken apart. */
typedef struct {
    bool negative;
    Span whole, fraction; /* digits */
    int64_t exponent;
} Decimal;

static Span take_digits(const char **at, const char *end) {
    Span digits = {*at, digits_count((Span){*at, (size_t)(end - *at)}, 0)};
    *at += digits.length;
    return digits;
}

/* Whether the sign is a minus, which word processors turn into U+2212. */
static bool take_sign(const char **at, const char *end) {
    if (end - *at >= 3 && memcmp(*at, "\xe2\x88\x92", 3) == 0) {
        *at += 3;
        return true;
    }
    return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

static bool split(Span text, Decimal *decimal) {
    if (text.length == 0)
        return false;
    const char *at = text.start;
    const char *end = at + text.length;
    *decimal = (Decimal){.negative = take_sign(&at, end)};
    decimal->whole = take_digits(&at, end);
    if (at < end && (*at == '.' || *at == ',')) {
        at++;
        decimal->fraction = take_digits(&at, end);
    }
    if (at < end && (*at == 'e' || *at == 'E')) {
        at++;
        bool negative = take_sign(&at, end);
        uint64_t exponent;
        size_t count = digits_read_clamped(at, (size_t)(end - at), INT32_MAX, &exponent);
        if (count == 0)
            return false;
        at += count;
        decimal->exponent = negative ? -(int64_t)exponent : (int64_t)exponent;
    }
    return at == end && decimal->whole.length + decimal->fraction.length > 0;
}

static unsigned digit_at(const Decimal *decimal, int64_t position) {
    size_t i = (size_t)position;
    size_t whole = decimal->whole.length;
    return (unsigned)((i < whole ? decimal->whole.start[i] : decimal->fraction.start[i - whole]) -
                      '0');
}

/* Returns how many there were. */
static int64_t drop_leading_zeros(Span *digits) {
    size_t length = digits->length;
    while (digits->length > 0 && digits->start[0] == '0')
        *digits = (Span){digits->start + 1, digits->length - 1};
    return (int64_t)(length - digits->length);
}

NumberStatus number_parse_scaled(Span text, int scale, int64_t *value) {
    Decimal decimal;
    if (!split(text, &decimal))
        return NUMBER_MALFORMED;
    drop_leading_zeros(&decimal.whole);
    if (decimal.whole.length == 0)
        decimal.exponent -= drop_leading_zeros(&decimal.fraction);

    /* The result is the first `kept` digits, padded with zeros. */
    int64_t whole = (int64_t)decimal.whole.length,
            digits = whole + (int64_t)decimal.fraction.length;
    int64_t kept = digits > 0 ? whole + decimal.exponent + scale : 0;
    if (kept > DIGITS_IN_UINT64)
        return NUMBER_TOO_LARGE;
    uint64_t magnitude = 0;
    digits_read(decimal.whole.start, (size_t)CLAMPED(kept, 0, whole), &magnitude);
    digits_read(decimal.fraction.start, (size_t)(CLAMPED(kept, whole, digits) - whole), &magnitude);
    for (int64_t i = digits; i < kept; i++)
        magnitude *= 10;

    bool rounded = false;
    for (int64_t i = GREATER(kept, 0); i < digits && !rounded; i++)
        rounded = digit_at(&decimal, i) != 0;
    if (rounded && kept >= 0 && digit_at(&decimal, kept) >= 5)
        magnitude++;
    if (magnitude > INT64_MAX)
        return NUMBER_TOO_LARGE;
    *value = decimal.negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return rounded ? NUMBER_ROUNDED : NUMBER_OK;
}

bool number_parse_integer(Span text, int64_t least, int64_t most, int64_t *value) {
    int64_t parsed = 0;
    if (number_parse_scaled(text, 0, &parsed) != NUMBER_OK || parsed < least || parsed > most)
        return false;
    *value = parsed;
    return true;
}

bool number_parse_real(Span text, double *value) {
    Decimal decimal;
    char plain[400];
    if (text.length > sizeof plain - 32 || !split(text, &decimal))
        return false;
    /* With no decimal mark left, the locale cannot matter. */
    snprintf(plain, sizeof plain, "%s%.*s%.*se%lld", decimal.negative ? "-" : "",
             (int)decimal.whole.length, decimal.whole.start, (int)decimal.fraction.length,
             decimal.fraction.length > 0 ? decimal.fraction.start : "",
             (long long)decimal.exponent - (long long)decimal.fraction.length);
    double parsed = strtod(plain, NULL);
    if (!isfinite(parsed))
        return false;
    *value = parsed;
    return true;
}

static bool can_end_number(char c) {
    return ascii_is_digit(c) || c == '.' || c == ',';
}

Span number_take_unit(Span *text) {
    size_t whole = text->length;
    while (text->length > 0 && !can_end_number(text->start[text->length - 1]))
        text->length--;
    return span_trim((Span){text->start + text->length, whole - text->length});
}

static char *put_unsigned(char *out, uint64_t value) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    memcpy(out, digits + first, sizeof digits - first);
    return out + (sizeof digits - first);
}

char *number_put(char *out, int64_t value) {
    if (value < 0)
        *out++ = '-';
    return put_unsigned(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

ShortText number_significant(double value, int digits) {
    ShortText result;
    snprintf(result.text, sizeof result.text, "%.*g", digits, value);
    char *comma = strchr(result.text, ',');
    if (comma)
        *comma = '.';
    return result;
}

ShortText number_exact(double value) {
    for (int digits = 15; digits < 17; digits++) {
        ShortText result = number_significant(value, digits);
        double read_back = 0;
        if (number_parse_real(span_of(result.text), &read_back) && read_back == value)
            return result;
    }
    return number_significant(value, 17);
}

ShortText number_grouped(uint64_t value) {
    char digits[20];
    size_t count = (size_t)(put_unsigned(digits, value) - digits);
    ShortText result = {""};
    char *out = result.text;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

static ShortText with_unit(double value, double step, const char *const *units, size_t count) {
    size_t unit = 0;
    for (; fabs(value) >= step - 0.5 && unit + 1 < count; unit++)
        value /= step;
    ShortText result = number_significant(value, fabs(value) >= 999.5 ? 4 : 3);
    text_append(result.text, sizeof result.text, "%s", units[unit]);
    return result;
}

ShortText number_brief(double value) {
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    return with_unit(value, 1000, units, COUNT_OF(units));
}

ShortText number_bytes(double bytes) {
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    return with_unit(bytes, 1024, units, COUNT_OF(units));
}

const char *number_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
