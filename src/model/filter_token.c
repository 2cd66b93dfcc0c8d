#include "model/filter_token.h"

#include "base/memory.h"
#include "base/nanos.h"
#include "text/size.h"
#include "text/times.h"

#include <string.h>

typedef struct {
    const char *text;
    TokenKind kind;
    unsigned orders;
} Spelling;

/* A longer sign comes before any sign that is its prefix. */
static const Spelling signs[] = {
    {"==", TOKEN_COMPARISON, ORDER_EQUAL},
    {"=", TOKEN_COMPARISON, ORDER_EQUAL},
    {"!=", TOKEN_COMPARISON, ORDER_LESS | ORDER_GREATER},
    {"<=", TOKEN_COMPARISON, ORDER_LESS | ORDER_EQUAL},
    {">=", TOKEN_COMPARISON, ORDER_GREATER | ORDER_EQUAL},
    {"<", TOKEN_COMPARISON, ORDER_LESS},
    {">", TOKEN_COMPARISON, ORDER_GREATER},
    {"&&", TOKEN_AND},
    {"||", TOKEN_OR},
    {"!", TOKEN_NOT},
    {"(", TOKEN_OPEN},
    {")", TOKEN_CLOSE},
    {"{", TOKEN_SET_OPEN},
    {"}", TOKEN_SET_CLOSE},
    {"[", TOKEN_SET_OPEN},
    {"]", TOKEN_SET_CLOSE},
    {",", TOKEN_COMMA},
    {"..", TOKEN_RANGE},
};

static const Spelling keywords[] = {
    {"in", TOKEN_IN}, {"and", TOKEN_AND}, {"or", TOKEN_OR}, {"not", TOKEN_NOT}};

static const char *skip_blanks(const char *at) {
    return at + strspn(at, " \t\r\n");
}

/* Words and numbers run up to a blank, a sign or a quote. */
static const char *word_end(const char *at) {
    while (*at && !strchr(" \t\r\n=!<>&|(){}[],\"'", *at) && !(at[0] == '.' && at[1] == '.'))
        at++;
    return at;
}

static Span span_between(const char *start, const char *end) {
    return (Span){start, (size_t)(end - start)};
}

/* The unit may stand apart, as in "4 KiB". */
static Token number_until(const char *start, const char *end) {
    const char *after = skip_blanks(end);
    Span unit = span_between(after, word_end(after));
    int scale;
    if (ascii_is_digit(end[-1]) && unit.length > 0 &&
        (size_of_unit(unit) > 0 || nanos_unit_scale(unit, &scale) || span_is(unit, "%")))
        end = after + unit.length;
    return (Token){TOKEN_NUMBER, span_between(start, end)};
}

static Token word_at(const char *start) {
    Span word = span_between(start, word_end(start));
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (span_is(word, keywords[i].text))
            return (Token){keywords[i].kind, word};
    return word.length > 0 ? (Token){TOKEN_WORD, word} : (Token){TOKEN_STRAY, {start, 1}};
}

Token filter_token_at(const char *text) {
    const char *start = skip_blanks(text);
    if (*start == '\0')
        return (Token){TOKEN_END, {start, 0}};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        size_t length = strlen(signs[i].text);
        if (strncmp(start, signs[i].text, length) == 0)
            return (Token){signs[i].kind, {start, length}, signs[i].orders};
    }
    const char *quote = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
    if (quote)
        return (Token){TOKEN_QUOTED, span_between(start, quote + 1)};
    const char *digit = start + (*start == '-' || *start == '+');
    return ascii_is_digit(digit[*digit == '.']) ? number_until(start, word_end(start))
                                                : word_at(start);
}

Token filter_token_with_commas(Token token) {
    const char *end = token.text.start + token.text.length;
    if (token.kind != TOKEN_NUMBER)
        return token;
    while (ascii_is_digit(end[-1]) && end[0] == ',' && ascii_is_digit(end[1]))
        end = word_end(end + 1);
    return number_until(token.text.start, end);
}
