#include "network/bandwidth.h"

#include "base/memory.h"
#include "text/notation.h"

#include <math.h>

static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};

/* Takes "bit" or "B" off the end of a unit. Returns the bytes in it, or 0 if it does not say. */
static double take_bits_or_bytes(Span *unit) {
    bool per_second = span_take_ending(unit, "ps");
    if (!per_second && !span_take_ending(unit, "/s"))
        span_take_ending(unit, "/sec");
    if (span_take_ending(unit, "bit") || span_take_ending(unit, "bits"))
        return 0.125;
    if (span_take_ending(unit, "byte") || span_take_ending(unit, "bytes"))
        return 1;
    if (unit->length == 0)
        return 0;
    char last = unit->start[--unit->length];
    bool has_capital = unit->length > 0 && unit->start[0] != ascii_lower(unit->start[0]);
    return last == 'B' ? 1 : last == 'b' && (per_second || has_capital) ? 0.125 : 0;
}

/* 0 if it is unknown. */
static double size_of_prefix(Span prefix) {
    double step = prefix.length == 2 && span_take_ending(&prefix, "i") ? 1024 : 1000;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (span_is(prefix, prefixes[i]))
            return pow(step, (double)i);
    return 0;
}

bool bandwidth_parse(Span text, double *bandwidth, Error *error) {
    Span number = text = span_trim(text);
    Span unit = number_take_unit(&number);
    char buffer[NOTATION_TEXT_SIZE];
    if (!notation_resolve(&number, QUANTITY_REAL, buffer, error))
        return false;
    double bytes = unit.length > 0 ? take_bits_or_bytes(&unit) : 1, real;
    bytes *= size_of_prefix(unit);
    if (bytes == 0 || !number_parse_real(number, &real))
        return FAIL_USAGE(error,
                          "'%.*s' is not a bandwidth in bytes or bits, such as 100MB/s or 25Gbit/s",
                          SPAN_SHOWN(text));
    if (real * bytes < BANDWIDTH_LEAST || real * bytes > BANDWIDTH_MOST)
        return FAIL_USAGE(error, "'%.*s' is not a bandwidth from 1 B/s to 1 EB/s",
                          SPAN_SHOWN(text));
    *bandwidth = real * bytes;
    return true;
}

ShortText bandwidth_brief(double bandwidth) {
    size_t prefix = 0;
    for (; bandwidth >= 999.5 && prefix + 1 < COUNT_OF(prefixes); prefix++)
        bandwidth /= 1000;
    ShortText text = number_significant(bandwidth, 3);
    text_append(text.text, sizeof text.text, " %sB/s", prefixes[prefix]);
    return text;
}

ShortText bandwidth_exact(double bandwidth) {
    ShortText text = bandwidth_brief(bandwidth);
    double read;
    Error ignored;
    if (bandwidth_parse(span_of(text.text), &read, &ignored) && read == bandwidth)
        return text;
    text = number_exact(bandwidth);
    text_append(text.text, sizeof text.text, " B/s");
    return text;
}
