#include "network/files/host_list.h"

#include "base/minmax.h"
#include "network/fabric.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_BRACKETS = 8, MOST_DIGITS = 18 };

/* One pair of brackets, which counts through its ranges. */
typedef struct {
    Span before, ranges, rest;
    uint64_t value, last;
    int width;
} Bracket;

static bool parse_digits(Span text, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!ascii_is_digit(text.start[i]))
            return false;
        *value = *value * 10 + (uint64_t)(text.start[i] - '0');
    }
    return text.length > 0 && text.length <= MOST_DIGITS;
}

/* Takes the next range off `rest`. False if it is not one. */
static bool take_range(Bracket *bracket) {
    Span *rest = &bracket->rest;
    const char *comma = memchr(rest->start, ',', rest->length);
    size_t length = comma ? (size_t)(comma - rest->start) : rest->length;
    const char *dash = memchr(rest->start, '-', length), *end = rest->start + length;
    Span first = span_trim((Span){rest->start, dash ? (size_t)(dash - rest->start) : length});
    Span last = dash ? span_trim((Span){dash + 1, (size_t)(end - dash - 1)}) : first;
    *rest = comma ? (Span){comma + 1, rest->length - length - 1} : (Span){end, 0};
    bracket->width = (int)first.length;
    return parse_digits(first, &bracket->value) && parse_digits(last, &bracket->last) &&
           bracket->value <= bracket->last;
}

/* False when it goes round to its first value again. */
static bool advance(Bracket *bracket) {
    if (bracket->value++ < bracket->last)
        return true;
    bool more = bracket->rest.length > 0;
    if (!more)
        bracket->rest = bracket->ranges;
    take_range(bracket);
    return more;
}

/* Checks the ranges, and multiplies `*names` by the number of values, up to just past the limit. */
static bool start_bracket(Bracket *bracket, uint64_t *names) {
    uint64_t values = 0;
    bracket->rest = bracket->ranges;
    do {
        if (!take_range(bracket))
            return false;
        values = LESSER(values + bracket->last - bracket->value + 1, NETWORK_MOST_NODES + 1U);
    } while (bracket->rest.length > 0);
    *names = LESSER(*names * values, NETWORK_MOST_NODES + 1U);
    bracket->rest = bracket->ranges;
    return take_range(bracket);
}

static bool expand_entry(Span entry, uint64_t *total, HostVisitor visit, void *context,
                         Error *error) {
    Bracket brackets[MOST_BRACKETS];
    size_t count = 0;
    uint64_t names = 1;
    Span tail = entry;
    for (const char *open; (open = memchr(tail.start, '[', tail.length)); count++) {
        const char *end = tail.start + tail.length, *close = memchr(tail.start, ']', tail.length);
        if (!close || close < open)
            return FAIL(error, "the brackets of '%.*s' do not match", SPAN_SHOWN(entry));
        if (count == MOST_BRACKETS)
            return FAIL(error, "'%.*s' has more than %d ranges", SPAN_SHOWN(entry), MOST_BRACKETS);
        brackets[count] = (Bracket){{tail.start, (size_t)(open - tail.start)},
                                    {open + 1, (size_t)(close - open - 1)}};
        if (!start_bracket(&brackets[count], &names))
            return FAIL(error, "'%.*s' has a bad range; write rising numbers, as in n[01-04,07]",
                        SPAN_SHOWN(entry));
        tail = (Span){close + 1, (size_t)(end - close - 1)};
    }
    if (memchr(tail.start, ']', tail.length))
        return FAIL(error, "the brackets of '%.*s' do not match", SPAN_SHOWN(entry));
    if (names > NETWORK_MOST_NODES)
        return network_fail_too_large(error);
    *total += names;
    if (!fabric_check_size(0, 0, *total, error))
        return false;
    for (bool more = true; more;) {
        char name[2 * VERTEX_NAME_SIZE] = "";
        for (size_t i = 0; i < count; i++)
            text_append(name, sizeof name, "%.*s%0*" PRIu64, (int)brackets[i].before.length,
                        brackets[i].before.start, brackets[i].width, brackets[i].value);
        text_append(name, sizeof name, "%.*s", (int)tail.length, tail.start);
        if (!visit(context, span_of(name), error))
            return false;
        /* Slurm turns the last bracket fastest, and then the others from the first on. */
        more = count > 0 && advance(&brackets[count - 1]);
        for (size_t i = 0; !more && i + 1 < count; i++)
            more = advance(&brackets[i]);
    }
    return true;
}

bool host_list_expand(Span list, uint64_t *total, HostVisitor visit, void *context, Error *error) {
    bool inside = false;
    for (size_t at = 0, start = 0; at <= list.length; at++) {
        if (at < list.length) {
            char c = list.start[at];
            inside = c == '[' || (inside && c != ']');
            if (inside || !strchr(",; \t\n", c))
                continue;
        }
        if (at > start &&
            !expand_entry((Span){list.start + start, at - start}, total, visit, context, error))
            return false;
        start = at + 1;
    }
    return true;
}
