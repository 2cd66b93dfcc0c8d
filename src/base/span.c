#include "base/span.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

Span span_of(const char *text) {
    return text ? (Span){text, strlen(text)} : (Span){"", 0};
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static bool is_no_break_space(const char *at) {
    return at[0] == '\xc2' && at[1] == '\xa0';
}

Span span_trim(Span span) {
    for (;;) {
        if (span.length >= 1 && is_blank(span.start[0]))
            span = (Span){span.start + 1, span.length - 1};
        else if (span.length >= 1 && is_blank(span.start[span.length - 1]))
            span.length--;
        else if (span.length >= 2 && is_no_break_space(span.start))
            span = (Span){span.start + 2, span.length - 2};
        else if (span.length >= 2 && is_no_break_space(span.start + span.length - 2))
            span.length -= 2;
        else
            return span;
    }
}

bool span_starts_with(Span span, const char *prefix) {
    for (size_t i = 0; prefix[i]; i++)
        if (i >= span.length || ascii_lower(span.start[i]) != ascii_lower(prefix[i]))
            return false;
    return true;
}

bool span_is(Span span, const char *word) {
    return span_starts_with(span, word) && strlen(word) == span.length;
}

bool span_take_ending(Span *span, const char *ending) {
    size_t length = strlen(ending);
    if (length > span->length ||
        !span_is((Span){span->start + span->length - length, length}, ending))
        return false;
    *span = span_trim((Span){span->start, span->length - length});
    return true;
}

bool span_next_word(Span *rest, Span *word) {
    size_t first = 0;
    while (first < rest->length && is_blank(rest->start[first]))
        first++;
    size_t end = first;
    while (end < rest->length && !is_blank(rest->start[end]))
        end++;
    *word = (Span){rest->start + first, end - first};
    *rest = (Span){rest->start + end, rest->length - end};
    return word->length > 0;
}

bool span_next_field(Span *rest, char separator, Span *field) {
    if (!rest->start)
        return false;
    const char *end = memchr(rest->start, separator, rest->length);
    size_t length = end ? (size_t)(end - rest->start) : rest->length;
    *field = span_trim((Span){rest->start, length});
    *rest = end ? (Span){end + 1, rest->length - length - 1} : (Span){NULL, 0};
    return true;
}

/* How many bytes the character that starts with `lead` has. */
static size_t sequence_length(uint8_t lead) {
    return lead < 0xc2 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf5 ? 4 : 1;
}

static bool is_continuation(char byte) {
    return ((uint8_t)byte & 0xc0) == 0x80;
}

void text_append(char *buffer, size_t size, const char *format, ...) {
    size_t used = strlen(buffer);
    va_list list;
    va_start(list, format);
    int wanted = vsnprintf(buffer + used, size - used, format, list);
    va_end(list);
    if (wanted < 0 || (size_t)wanted < size - used || size < 2)
        return;
    size_t last = size - 2;
    while (last > 0 && is_continuation(buffer[last]))
        last--;
    if (last + sequence_length((uint8_t)buffer[last]) > size - 1)
        buffer[last] = '\0';
}

uint32_t utf8_next(Span *rest) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)rest->start[0];
    size_t length = sequence_length(lead);
    bool valid = length > 1 && length <= rest->length;
    uint32_t character = lead & (0x7fU >> length);
    for (size_t i = 1; valid && i < length; i++) {
        valid = is_continuation(rest->start[i]);
        character = character << 6 | ((uint8_t)rest->start[i] & 0x3fU);
    }
    bool surrogate = character >= 0xd800 && character < 0xe000;
    if (!valid || character < least[length] || character > 0x10ffff || surrogate) {
        length = 1;
        character = lead < 0x80 ? lead : REPLACEMENT_CHARACTER;
    }
    *rest = (Span){rest->start + length, rest->length - length};
    return character;
}

size_t utf8_encode(uint32_t character, char out[4]) {
    static const uint8_t lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--) {
        out[i] = (char)(0x80 | (character & 0x3f));
        character >>= 6;
    }
    out[0] = (char)(lead[length] | character);
    return length;
}

/* Whether utf8_next, which took `length` bytes for this character, met a byte that is not UTF-8. */
static bool is_stray_byte(uint32_t character, size_t length) {
    return character == REPLACEMENT_CHARACTER && length == 1;
}

bool utf8_is_valid(Span text) {
    while (text.length > 0) {
        size_t before = text.length;
        uint32_t character = utf8_next(&text);
        if (is_stray_byte(character, before - text.length))
            return false;
    }
    return true;
}

size_t utf8_clean(Span text, char *out, size_t size) {
    size_t used = 0;
    while (text.length > 0) {
        const char *start = text.start;
        uint32_t character = utf8_next(&text);
        bool control = character < 0x20 || (character >= 0x7f && character < 0xa0);
        char bytes[UTF8_CLEAN_GROWTH + 1];
        size_t length = is_stray_byte(character, (size_t)(text.start - start))
                            ? (size_t)snprintf(bytes, sizeof bytes, "\\x%02X", (uint8_t)*start)
                            : utf8_encode(control ? ' ' : character, bytes);
        if (used + length >= size)
            break;
        memcpy(out + used, bytes, length);
        used += length;
    }
    out[used] = '\0';
    return used;
}
