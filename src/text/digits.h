/* Reads runs of decimal digits. Every parser of numbers is built on these. They are inline because
 * the readers' fast paths spend much of their time here. */
#ifndef SEECUBE_TEXT_DIGITS_H
#define SEECUBE_TEXT_DIGITS_H

#include "base/span.h"

/* As `most`, for text that is known to end with a non-digit. It saves the test of the bound. */
#define DIGITS_UNBOUNDED SIZE_MAX

enum { DIGITS_IN_UINT64 = 19 }; /* any number of this many digits fits */

/* Appends the leading digits of `text`, at most `most` of them, to `*value`, and returns how many
 * there were. The value wraps around, so the caller checks the count. */
static inline size_t digits_read(const char *text, size_t most, uint64_t *value) {
    uint64_t sum = *value;
    size_t count = 0;
    for (unsigned digit; (most == DIGITS_UNBOUNDED || count < most) &&
                         (digit = (unsigned char)text[count] - (unsigned)'0') <= 9;
         count++)
        sum = sum * 10 + digit;
    *value = sum;
    return count;
}

/* Reads a number of any length into `*value`. One above `limit` is read as `limit`. */
static inline size_t digits_read_clamped(const char *text, size_t most, uint64_t limit,
                                         uint64_t *value) {
    *value = 0;
    size_t count = digits_read(text, most, value);
    for (size_t i = 0; i + DIGITS_IN_UINT64 < count; i++)
        if (text[i] != '0')
            *value = limit;
    if (*value > limit)
        *value = limit;
    return count;
}

/* The length of the run of digits that starts at offset `from`. */
static inline size_t digits_count(Span text, size_t from) {
    uint64_t unused = 0;
    return from < text.length ? digits_read(text.start + from, text.length - from, &unused) : 0;
}

/* Whether the text is one or more digits and nothing else. */
static inline bool digits_only(Span text) {
    return text.length > 0 && digits_count(text, 0) == text.length;
}

#endif
