#include "formats/picl/record.h"

#include "base/memory.h"
#include "text/number.h"

#include <string.h>

/* By record type, from 1. */
static const char *const verbose_names[PICL_LAST_OLD_TYPE] = {
    "trace_start",   "open",
    "load",          "send",
    "probe",         "recv",
    "recv_blocking", "recv_waking",
    "message",       "sync",
    "compstats",     "commstats",
    "close",         "trace_level",
    "trace_mark",    "trace_message",
    "trace_stop",    "trace_flush",
    "trace_exit",    "block_begin",
    "block_end",     "trace_mark_array",
    "clock_sync",    "trace_files",
};

static bool whole_number(Span word, int64_t *value) {
    return !memchr(word.start, ',', word.length) &&
           number_parse_integer(word, -INT64_MAX, INT64_MAX, value);
}

PiclDialect picl_dialect_of(Span line) {
    Span word;
    int64_t type = 0;
    if (!span_next_word(&line, &word) || !whole_number(word, &type))
        return PICL_VERBOSE;
    if (type < 0)
        return PICL_NEW;
    for (int skipped = 0; skipped < 2; skipped++)
        if (!span_next_word(&line, &word))
            return PICL_COMPACT;
    return memchr(word.start, '.', word.length) ? PICL_NEW : PICL_COMPACT;
}

static bool take_word(Span *rest, const char *what, Span *word, Error *error) {
    return span_next_word(rest, word) || FAIL(error, "the PICL record stops before its %s", what);
}

static bool take_number(Span *rest, const char *what, int64_t *value, Error *error) {
    Span word;
    return take_word(rest, what, &word, error) &&
           (whole_number(word, value) ||
            FAIL(error, "the PICL record's %s, '%.*s', is not a whole number", what,
                 SPAN_SHOWN(word)));
}

static bool take_label(Span *rest, const char *label, Error *error) {
    Span word;
    return (span_next_word(rest, &word) && span_is(word, label)) ||
           FAIL(error, "the word '%s' is missing from this verbose PICL record", label);
}

static bool take_old_time(Span *rest, Nanos *time, Error *error) {
    const int64_t most_seconds = NANOS_LIMIT / NANOS_PER_SECOND - 1, most_micros = 1000000;
    int64_t seconds, micros;
    if (!take_number(rest, "seconds", &seconds, error) ||
        !take_number(rest, "microseconds", &micros, error))
        return false;
    if (seconds > most_seconds || seconds < -most_seconds || micros > most_micros ||
        micros < -most_micros)
        return FAIL(error, "the PICL record's time is out of range");
    *time = seconds * NANOS_PER_SECOND + micros * 1000;
    return true;
}

static void take_values(PiclRecord *record, bool skip_labels) {
    Span rest = record->data, word;
    while (record->value_count < PICL_MOST_VALUES && span_next_word(&rest, &word)) {
        if (whole_number(word, &record->values[record->value_count]))
            record->value_count++;
        else if (!skip_labels)
            return;
    }
}

static bool parse_verbose(Span *rest, PiclRecord *record, Error *error) {
    Span name;
    if (!take_word(rest, "name", &name, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(verbose_names) && !record->type; i++)
        if (span_is(name, verbose_names[i]))
            record->type = (int64_t)i + 1;
    return take_label(rest, "clock", error) && take_old_time(rest, &record->time, error) &&
           take_label(rest, "node", error) && take_number(rest, "node", &record->node, error);
}

static bool parse_compact(Span *rest, PiclRecord *record, Error *error) {
    return take_number(rest, "type", &record->type, error) &&
           take_old_time(rest, &record->time, error) &&
           take_number(rest, "node", &record->node, error);
}

/* It is a digit, or a scanf format in quotes. */
static void skip_descriptor(Span *rest) {
    Span word;
    *rest = span_trim(*rest);
    const char *close =
        span_starts_with(*rest, "\"") ? memchr(rest->start + 1, '"', rest->length - 1) : NULL;
    if (close)
        *rest = (Span){close + 1, (size_t)(rest->start + rest->length - close - 1)};
    else
        span_next_word(rest, &word);
}

/* Writers get the count of values wrong, so the end of the line decides. */
static bool parse_new(Span *rest, PiclRecord *record, Error *error) {
    Span time;
    int64_t process, count;
    if (!take_number(rest, "type", &record->type, error) ||
        !take_number(rest, "event", &record->event, error) ||
        !take_word(rest, "time", &time, error))
        return false;
    NumberStatus status = number_parse_scaled(time, 9, &record->time);
    if (status == NUMBER_MALFORMED || status == NUMBER_TOO_LARGE || record->time > NANOS_LIMIT ||
        record->time < -NANOS_LIMIT)
        return FAIL(error, "the PICL record's time, '%.*s', is not a number of seconds",
                    SPAN_SHOWN(time));
    if (!take_number(rest, "processor", &record->node, error) ||
        !take_number(rest, "process", &process, error) ||
        !take_number(rest, "count", &count, error))
        return false;
    skip_descriptor(rest);
    return true;
}

bool picl_record_parse(Span line, PiclDialect dialect, PiclRecord *record, Error *error) {
    *record = (PiclRecord){0};
    bool ok = dialect == PICL_NEW       ? parse_new(&line, record, error)
              : dialect == PICL_COMPACT ? parse_compact(&line, record, error)
                                        : parse_verbose(&line, record, error);
    if (ok) {
        record->data = span_trim(line);
        take_values(record, dialect == PICL_VERBOSE);
    }
    return ok;
}
