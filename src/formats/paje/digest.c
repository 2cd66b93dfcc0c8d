#include "formats/paje/digest.h"

#include "base/hints.h"
#include "text/digits.h"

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
static inline void digest_key(Span key, PajeDigest *digest) {
    const char *at = key.start;
    int64_t actors[2], tag;
    if (!take_key_part(&at, &actors[0]) || !take_key_part(&at, &actors[1]) ||
        !take_key_part(&at, &tag))
        return;
    if (!digest->has_tag)
        digest->tag = (int32_t)tag;
    for (size_t i = 0; i < 2; i++)
        digest->actors[i] = (int32_t)actors[i];
    digest->has_actors = digest->actors[0] == actors[0] && digest->actors[1] == actors[1];
}

static inline int64_t read_size(Span text) {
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

void paje_digest_line(void *context, const Line *line, void *digest) {
    PajeDigester *digester = context;
    PajeRecord record;
    Error unused; /* the reader parses such a line again, and says what is wrong */
    LineVerdict verdict =
        digester->failed ? LINE_FATAL : paje_parse(&digester->syntax, line, &record, &unused);
    if (verdict == LINE_FATAL)
        digester->failed = true;
    if (verdict == LINE_GOOD)
        paje_digest(&record, digest);
    else
        ((PajeDigest *)digest)->is_complete = false;
}
