#include "formats/paje/digest.h"

#include "base/hints.h"
#include "base/storage/pages.h"
#include "text/digits.h"

enum { MASK_BYTES = 64, DIGESTS_AHEAD = 16 };

/* A fast path for the usual form of a time: digits on both sides of a point. */
static inline bool read_plain_seconds(Span text, Nanos *time) {
    static const uint32_t scales[] = {1000000000, 100000000, 10000000, 1000000, 100000,
                                      10000,      1000,      100,      10};
    const char *at = text.start;
    uint64_t seconds = 0, decimals;
    at += digits_read(at, DIGITS_UNBOUNDED, &seconds);
    if (*at != '.' || at == text.start || at - text.start > 9)
        return false;
    at++;
    unsigned count = bytewise_digits(at, &decimals);
    at += count;
    *time = (Nanos)(seconds * NANOS_PER_SECOND + decimals * scales[count]);
    if (ascii_is_digit(*at))
        *time += *at++ - '0';
    /* Further decimals that are less than half a nanosecond. */
    if (*at >= '0' && *at < '5')
        while (ascii_is_digit(*at))
            at++;
    return at == text.start + text.length;
}

/* Takes a whole number of up to ten digits, and the underscore after it. */
INLINED bool take_key_part(const char **at, int64_t *value) {
    bool negative = **at == '-';
    const char *first = *at + negative;
    uint64_t digits = 0;
    const char *end = first + digits_read(first, DIGITS_UNBOUNDED, &digits);
    if (*end != '_' || end == first || end - first > 10)
        return false;
    *value = negative ? -(int64_t)digits : (int64_t)digits;
    *at = end + 1;
    return true;
}

/* SimGrid's keys are source_destination_tag_counter, with actors counted from 1. */
INLINED void digest_key(Span key, PajeDigest *digest) {
    const char *at = key.start;
    int64_t actors[2], tag;
    if (!take_key_part(&at, &actors[0]) || !take_key_part(&at, &actors[1]) ||
        !take_key_part(&at, &tag))
        return;
    if (!digest->has_tag)
        digest->tag = (int32_t)tag;
    for (size_t i = 0; i < 2; i++)
        digest->actors[i] = (int32_t)actors[i];
    digest->has_actors = (int32_t)actors[0] == actors[0] && (int32_t)actors[1] == actors[1];
}

INLINED int64_t read_size(Span text) {
    uint64_t digits;
    int64_t size;
    if (text.length == 0)
        return -1;
    if (bytewise_digits(text.start, &digits) == text.length)
        return (int64_t)digits;
    return number_parse_integer(text, 0, INT64_MAX, &size) ? size : -1;
}

static inline void digest_link(const Span *fields, PajeField end, PajeDigest *digest) {
    int64_t tag;
    digest->container = paje_key(fields[end]);
    digest->size = read_size(fields[PAJE_SIZE]);
    digest->has_tag = fields[PAJE_TAG].length > 0 &&
                      number_parse_integer(fields[PAJE_TAG], INT32_MIN, INT64_MAX, &tag);
    if (digest->has_tag) /* StarPU's tags have 64 bits */
        digest->tag = (int32_t)(tag > INT32_MAX ? tag & INT32_MAX : tag);
    digest_key(fields[PAJE_KEY], digest);
    if (!digest->has_actors)
        digest->value = paje_link_key(fields[PAJE_CONTAINER], fields[PAJE_KEY]);
}

void paje_digest(const PajeRecord *record, PajeDigest *digest) {
    const Span *fields = record->fields;
    PajeEvent event = record->event;
    *digest = (PajeDigest){.event = (uint8_t)event,
                           .is_complete = event >= PAJE_SET_STATE && event <= PAJE_SUB_VARIABLE};
    if (event < PAJE_CREATE_CONTAINER || event > PAJE_NEW_EVENT)
        return;
    digest->has_time = read_plain_seconds(fields[PAJE_TIME], &digest->time);
    if (!digest->is_complete)
        return;
    digest->type = paje_key(fields[PAJE_TYPE]);
    if (event == PAJE_START_LINK || event == PAJE_END_LINK) {
        digest_link(fields, event == PAJE_START_LINK ? PAJE_START : PAJE_END, digest);
        return;
    }
    digest->container = paje_key(fields[PAJE_CONTAINER]);
    digest->has_file = fields[PAJE_FILE].length > 0;
    if (event != PAJE_POP_STATE && event != PAJE_RESET_STATE)
        digest->value = paje_key(fields[PAJE_VALUE]);
}

/* The tokens of a line that are still to be taken. */
typedef struct {
    const char *text;
    uint64_t gaps; /* a bit for the byte after each */
    size_t start;  /* of the next */
} Tokens;

/* It finds none unless the line is short, has single blanks, and has no quote or comment. */
INLINED Tokens find_tokens(Span text) {
    if (text.length >= MASK_BYTES)
        return (Tokens){0};
    uint64_t gaps = 0, marks = 0, line = (UINT64_C(2) << text.length) - 1;
#pragma GCC unroll 4
    for (unsigned at = 0; at < MASK_BYTES; at += BYTEWISE_MASK_BYTES) {
        if (at > BYTEWISE_MASK_BYTES && text.length < at)
            break;
        gaps |= bytewise_mask(text.start + at, 0, ' ') << at;
        marks |= bytewise_mask(text.start + at, 0, '%') << at;
    }
    return (Tokens){text.start, marks & (gaps * 2 + 1) & line ? 0 : gaps & line};
}

/* There must be one. */
INLINED Span take_token(Tokens *tokens) {
    size_t start = tokens->start, end = (unsigned)__builtin_ctzll(tokens->gaps);
    tokens->gaps &= tokens->gaps - 1;
    tokens->start = end + 1;
    return (Span){tokens->text + start, end - start};
}

INLINED bool has_tokens(Tokens tokens, unsigned count) {
#pragma GCC unroll 4
    for (; count > 1; count--)
        tokens.gaps &= tokens.gaps - 1;
    return tokens.gaps != 0;
}

NOT_INLINED bool remember_time(PajeDigester *digester, Span text) {
    bool is_plain = read_plain_seconds(text, &digester->time);
    digester->time_length = is_plain && text.length <= sizeof digester->time_text ? text.length : 0;
    memcpy(digester->time_text, text.start, sizeof digester->time_text);
    return is_plain;
}

INLINED bool is_last_time(const PajeDigester *digester, Span text) {
    return text.length == digester->time_length &&
           (unsigned)__builtin_ctzll(~bytewise_equal(text.start, digester->time_text)) >=
               text.length;
}

INLINED bool digest_usual_link(Tokens tokens, Span container, PajeOrder order, PajeDigest *digest) {
    if (!has_tokens(tokens, 3))
        return false;
    take_token(&tokens);
    digest->container = paje_key(take_token(&tokens));
    Span key = take_token(&tokens);
    digest->size =
        order == PAJE_ORDER_SIZED_LINK && tokens.gaps ? read_size(take_token(&tokens)) : -1;
    digest_key(key, digest);
    if (!digest->has_actors)
        digest->value = paje_link_key(container, key);
    return true;
}

/* A fast path that gives what paje_parse and paje_digest would, for a whole line whose fields are
 * in a known order. False for any other. */
INLINED bool digest_usual(PajeDigester *restrict digester, Span text, PajeDigest *restrict digest) {
    Tokens tokens = find_tokens(text);
    if (!has_tokens(tokens, 4))
        return false;
    const PajeLayout *layout = paje_find_layout(&digester->syntax, take_token(&tokens));
    if (!layout || layout->order == PAJE_ORDER_OTHER)
        return false;
    Span time = take_token(&tokens);
    if (!is_last_time(digester, time) && !remember_time(digester, time))
        return false;
    *digest = (PajeDigest){.time = digester->time,
                           .type = paje_key(take_token(&tokens)),
                           .event = (uint8_t)layout->event,
                           .is_complete = true,
                           .has_time = true};
    Span container = take_token(&tokens);
    if (layout->order != PAJE_ORDER_STATE)
        return digest_usual_link(tokens, container, layout->order, digest);
    digest->container = paje_key(container);
    if (tokens.gaps == 0)
        return layout->needed < 4;
    digest->value = paje_key(take_token(&tokens));
    return true;
}

NOT_INLINED void digest_any(PajeDigester *digester, const LineRun *lines, size_t at,
                            PajeDigest *digest) {
    Line line = line_of_run(lines, at);
    PajeRecord record;
    Error unused; /* the reader parses such a line again, and says what is wrong */
    LineVerdict verdict =
        digester->failed ? LINE_FATAL : paje_parse(&digester->syntax, &line, &record, &unused);
    if (verdict == LINE_FATAL)
        digester->failed = true;
    if (verdict == LINE_GOOD)
        paje_digest(&record, digest);
    else
        digest->is_complete = false;
}

void paje_digest_lines(void *context, const LineRun *lines, void *digests) {
    PajeDigester *digester = context;
    PajeDigest *digest = digests;
    const char *text = lines->text;
    for (const LinePlace *place = lines->places, *end = place + lines->count; place < end;
         place++, digest++) {
        prefetch_for_writing((const void *)((uintptr_t)digest + DIGESTS_AHEAD * sizeof *digest));
        if (UNLIKELY(digester->failed || lines->unfinished ||
                     !digest_usual(digester, (Span){text + place->start, place->length}, digest)))
            digest_any(digester, lines, (size_t)(place - lines->places), digest);
    }
}
