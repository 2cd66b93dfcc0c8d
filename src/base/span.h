/* Spans, which are pieces of text with no terminator, and UTF-8. Letter case is ASCII's in every
 * locale. Nothing here can fail: errors are built on it, and parsers are in src/text/. */
#ifndef SEECUBE_BASE_SPAN_H
#define SEECUBE_BASE_SPAN_H

#include "base/hints.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Borrowed bytes. */
typedef struct {
    const char *start;
    size_t length;
} Span;

/* printf("'%.*s'", SPAN_SHOWN(span)) shows at most its first 80 bytes. */
#define SPAN_SHOWN(span) (int)((span).length < 80 ? (span).length : 80), (span).start

static inline char ascii_lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static inline bool ascii_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* NULL gives an empty span. */
Span span_of(const char *text);

/* Without blanks, tabs and no-break spaces at either end. */
Span span_trim(Span span);

/* These two ignore letter case. */
bool span_is(Span span, const char *word);
bool span_starts_with(Span span, const char *prefix);

/* Takes `ending`, in any letter case, and the blanks before it off `*span`, if it is there. */
bool span_take_ending(Span *span, const char *ending);

static inline bool span_ends_with(Span span, const char *ending) {
    return span_take_ending(&span, ending);
}

/* Takes the next run of non-blanks off `*rest`. False when none is left. */
bool span_next_word(Span *rest, Span *word);

/* Takes the text before the next `separator`, trimmed, off `*rest`. False after the last. */
bool span_next_field(Span *rest, char separator, Span *field);

/* Appends to the terminated text in a buffer of `size` bytes, cutting between characters. */
void text_append(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

/* Takes one character off non-empty `*rest`. A byte that is not UTF-8 is read as U+FFFD. */
uint32_t utf8_next(Span *rest);

bool utf8_is_valid(Span text);

/* Writes one to four bytes and returns how many. */
size_t utf8_encode(uint32_t character, char out[4]);

enum { UTF8_CLEAN_GROWTH = 4 };

/* Copies `text` as terminated, valid UTF-8, and returns its length. A control character becomes a
 * blank, and a byte that is not UTF-8 an escape such as \xB3. UTF8_CLEAN_GROWTH * text.length + 1
 * bytes always suffice; with fewer it is cut between characters. */
size_t utf8_clean(Span text, char *out, size_t size);

#endif
