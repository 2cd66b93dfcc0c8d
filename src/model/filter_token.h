/* The tokenizer of the filter language. */
#ifndef SEECUBE_MODEL_FILTER_TOKEN_H
#define SEECUBE_MODEL_FILTER_TOKEN_H

#include "base/span.h"

/* A comparison is the set of outcomes that it accepts. */
enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4 };

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER, /* with its unit */
    TOKEN_QUOTED,
    TOKEN_COMPARISON,
    TOKEN_IN,
    TOKEN_AND,
    TOKEN_OR,
    TOKEN_NOT,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_SET_OPEN,
    TOKEN_SET_CLOSE,
    TOKEN_COMMA,
    TOKEN_RANGE,
    TOKEN_STRAY, /* a character with no meaning, or a quote that is never closed */
} TokenKind;

typedef struct {
    TokenKind kind;
    Span text;       /* as it was written, quotes included */
    unsigned orders; /* of a comparison: ORDER_ values */
} Token;

/* The first token of a NUL-terminated text. Tokens point into that text. */
Token filter_token_at(const char *text);

/* A number normally ends at a comma, as it must in a set. This extends it to all of 1,000 or 0,5ms.
 * Other tokens are returned unchanged. */
Token filter_token_with_commas(Token token);

static inline Token filter_token_after(Token token) {
    return filter_token_at(token.text.start + token.text.length);
}

#endif
