#include "formats/fields/record.h"

#include "base/memory.h"
#include "formats/filename.h"
#include "text/choice.h"
#include "text/csv.h"
#include "text/digits.h"
#include "text/notation.h"
#include "text/size.h"
#include "text/times.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

const char *const field_names[FIELD_COUNT] = {
    "time", "node", "event",   "peer", "tag",    "bytes", "comm",
    "name", "id",   "request", "op",   "thread", "file",  "line",
};

enum { MOST_SAFE_DIGITS = 18 };

/* The state of parsing one record. When a function returns false, `fatal` says whether reading must
 * stop, or only this record is bad. */
typedef struct {
    RecordRules *rules;
    const Span *fields;
    uint64_t line;
    Error *error;
    bool fatal;
    bool null_peer;
    bool is_ambiguous;
    bool lacks_date; /* its time is a time of day */
} RecordParser;

static bool check_fatal(RecordParser *record, bool ok) {
    record->fatal = !ok;
    return ok;
}

/* For a value that did not parse, with the cause in the error. Returns whether to go on. */
static bool ignore_bad_value(RecordParser *record, Field field) {
    return !record->fatal && record->rules->inferred_fields >> field & 1 &&
           check_fatal(record,
                       reader_tally(record->rules->reader, FINDING_WARNING,
                                    "Values that do not suit the title of their column",
                                    "They are read as empty. If the column holds something else, "
                                    "give it another title.",
                                    record->line, record->error));
}

/* Words */

bool record_parse_kind(Span word, EventKind *kind, Error *error) {
    size_t chosen = 0;
    if (word.length == 0)
        return FAIL(error, "the record has no event");
    if (!span_choose(word, event_kind_names, EVENT_KIND_COUNT, "event", &chosen, error))
        return false;
    *kind = (EventKind)chosen;
    return true;
}

bool record_parse_activity(Span word, Activity *activity, Error *error) {
    size_t chosen = 0;
    if (word.length == 0)
        return FAIL(error, "a state needs a name, such as compute or wait");
    if (!span_choose(word, activity_names + ACTIVITY_COMPUTE, ACTIVITY_COUNT - ACTIVITY_COMPUTE,
                     "state", &chosen, error))
        return false;
    *activity = (Activity)(ACTIVITY_COMPUTE + chosen);
    return true;
}

/* What people and their tools write for "no value". */
static bool is_placeholder(Span text) {
    static const char *const words[] = {"", "-", "na", "n/a", "nan", "null", "none", "\\n"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (span_is(text, words[i]))
            return true;
    return false;
}

/* Numbers */

static bool plain_digits(Span text, uint64_t *value) {
    *value = 0;
    return text.length > 0 && text.length <= MOST_SAFE_DIGITS &&
           digits_read(text.start, text.length, value) == text.length;
}

/* The decimal mark by which to read `text`, or 0 if it is ambiguous. */
static char decimal_mark(RecordRules *rules, Field field, Span text) {
    Notation notation = notation_of(text);
    if (!notation.doubtful) {
        if (field == FIELD_TIME && !rules->decimal)
            rules->decimal = notation.decimal;
        return notation.decimal ? notation.decimal : '.';
    }
    if (!rules->decimal && rules->infer_decimal)
        rules->infer_decimal(rules, notation.doubtful, field);
    if (!rules->decimal && field != FIELD_TIME)
        return notation_of_count(text).decimal;
    /* In a file that also has 0.5 s, "1,250" is as likely to be a typing error as 1250 seconds. */
    bool stray = field == FIELD_TIME && rules->time_scale == SECONDS_SCALE &&
                 notation.doubtful != rules->decimal && !rules->decimal_is_declared;
    return stray ? 0 : rules->decimal;
}

static bool refuse_ambiguous(RecordParser *record, Field field, Span text) {
    record->is_ambiguous = true;
    return FAIL(record->error,
                "%s '%.*s' is ambiguous: is that a decimal mark or a thousands separator? Save the "
                "file without thousands separators, or put '# decimal: point' or '# decimal: "
                "comma' at its top",
                field_names[field], SPAN_SHOWN(text));
}

/* As decimal_mark, for an amount with a unit, which may have a fraction in any column. If it is
 * ambiguous, only other values in the file can decide. */
static char decimal_mark_of_amount(RecordRules *rules, Notation notation) {
    if (notation.decimal || !notation.doubtful)
        return notation.decimal ? notation.decimal : '.';
    if (!rules->decimal && rules->infer_decimal)
        rules->infer_decimal(rules, notation.doubtful, FIELD_BYTES);
    return rules->decimal;
}

static bool read_time_in_unit(RecordParser *record, Span amount, int scale, Nanos *time) {
    Notation notation = notation_of(amount);
    char decimal = decimal_mark_of_amount(record->rules, notation), buffer[NOTATION_TEXT_SIZE];
    if (!decimal && notation.doubtful == ',')
        return refuse_ambiguous(record, FIELD_TIME, record->fields[FIELD_TIME]);
    Span plain;
    NumberStatus status = notation_ungroup(amount, decimal ? decimal : '.', buffer, &plain)
                              ? number_parse_scaled(plain, scale, time)
                              : NUMBER_MALFORMED;
    if (status == NUMBER_TOO_LARGE)
        *time = NANOS_NEVER;
    return status != NUMBER_MALFORMED || FAIL(record->error, "time '%.*s' is not a number",
                                              SPAN_SHOWN(record->fields[FIELD_TIME]));
}

static bool read_calendar_time(RecordParser *record, Span text, Nanos *time) {
    bool has_date;
    if (!calendar_parse(text, time, &has_date, record->error))
        return false;
    Nanos fraction = record->rules->time_fraction;
    *time = *time > NANOS_LIMIT || fraction > NANOS_LIMIT ? NANOS_NEVER : *time + fraction;
    record->lacks_date = !has_date && *time != NANOS_NEVER;
    return true;
}

static bool read_time(RecordParser *record, Nanos *time) {
    RecordRules *rules = record->rules;
    Span text = span_trim(record->fields[FIELD_TIME]), plain;
    if (text.length == 0)
        return FAIL(record->error, "the record has no time");
    if (calendar_recognizes(text))
        return read_calendar_time(record, text, time);
    int scale;
    Span amount = text;
    if (ascii_lower(text.start[text.length - 1]) == 's' &&
        nanos_unit_scale(number_take_unit(&amount), &scale) && amount.length > 0)
        return read_time_in_unit(record, amount, scale, time);
    char decimal = decimal_mark(rules, FIELD_TIME, text), buffer[NOTATION_TEXT_SIZE];
    if (!decimal)
        return refuse_ambiguous(record, FIELD_TIME, text);
    NumberStatus status = NUMBER_MALFORMED;
    if (!memchr(text.start, notation_other_mark(decimal), text.length))
        status = number_parse_scaled(text, rules->time_scale, time);
    if (status == NUMBER_MALFORMED && notation_ungroup(text, decimal, buffer, &plain))
        status = number_parse_scaled(plain, rules->time_scale, time);
    if (status == NUMBER_TOO_LARGE)
        *time = NANOS_NEVER; /* reader_add_event refuses it, and names the limit */
    if (status != NUMBER_MALFORMED)
        return true;
    if (nanos_unit_scale(text, &scale))
        return FAIL(record->error,
                    "a row of units is not read; put the unit in the header, as 'time_%.*s'",
                    SPAN_SHOWN(text));
    return FAIL(record->error, "time '%.*s' is not a number", SPAN_SHOWN(text));
}

static bool read_unusual_integer(RecordParser *record, Field field, int64_t least, int64_t most,
                                 int64_t *value) {
    Span text = span_trim(record->fields[field]), plain;
    if (is_placeholder(text))
        return true;
    uint64_t bits;
    if (notation_hexadecimal(text, &bits) && bits <= (uint64_t)most) {
        *value = (int64_t)bits;
        return true;
    }
    char decimal = decimal_mark(record->rules, field, text), buffer[NOTATION_TEXT_SIZE];
    if (!decimal)
        return refuse_ambiguous(record, field, text);
    NumberStatus status = NUMBER_MALFORMED;
    if (notation_ungroup(text, decimal, buffer, &plain))
        status = number_parse_scaled(plain, 0, value);
    if (status == NUMBER_MALFORMED || status == NUMBER_ROUNDED)
        return FAIL(record->error, "%s '%.*s' is not a whole number", field_names[field],
                    SPAN_SHOWN(text));
    if (status == NUMBER_TOO_LARGE || *value < least || *value > most)
        return FAIL(record->error, "%s '%.*s' is outside the limits, %" PRId64 " to %" PRId64,
                    field_names[field], SPAN_SHOWN(text), least, most);
    return true;
}

/* An absent value leaves `*value` as it is. */
static bool read_integer(RecordParser *record, Field field, int64_t least, int64_t most,
                         int64_t *value) {
    uint64_t digits;
    if (record->fields[field].length == 0)
        return true;
    if (plain_digits(record->fields[field], &digits) && digits <= (uint64_t)most) {
        *value = (int64_t)digits;
        return true;
    }
    int64_t unusual = *value;
    if (!read_unusual_integer(record, field, least, most, &unusual))
        return !record->is_ambiguous && ignore_bad_value(record, field);
    *value = unusual;
    return true;
}

/* A size in a unit, its own or its column's, need not be whole: 1.5 KiB. */
static bool read_size(RecordParser *record, int64_t *bytes) {
    RecordRules *rules = record->rules;
    Span text = record->fields[FIELD_BYTES], plain;
    int64_t unit = rules->size_unit;
    if (ascii_lower(text.length ? text.start[text.length - 1] : '\0') > '9' &&
        !span_starts_with(text, "0x") && !is_placeholder(text))
        unit = size_of_unit(number_take_unit(&text));
    else if (unit <= 1 || is_placeholder(text))
        unit = 0;
    if (unit == 0 || text.length == 0)
        return read_integer(record, FIELD_BYTES, 0, INT64_MAX, bytes);
    char decimal =
        decimal_mark_of_amount(rules, unit == 1 ? notation_of_count(text) : notation_of(text));
    if (!decimal)
        return refuse_ambiguous(record, FIELD_BYTES, text);
    char buffer[NOTATION_TEXT_SIZE];
    double amount;
    if (notation_ungroup(text, decimal, buffer, &plain) && number_parse_real(plain, &amount) &&
        amount >= 0 && amount * (double)unit < 0x1p63) {
        *bytes = llround(amount * (double)unit);
        return true;
    }
    error_set(record->error, ERROR_FAILURE, "bytes '%.*s' is not a size",
              SPAN_SHOWN(record->fields[FIELD_BYTES]));
    return ignore_bad_value(record, FIELD_BYTES);
}

/* An id or a request. Only equality matters, so any other word stands for its hash. */
static bool read_label(Span text, uint64_t *label) {
    if (text.length == 0)
        return false;
    if (plain_digits(text, label))
        return true;
    text = span_trim(text);
    if (is_placeholder(text))
        return false;
    if (notation_hexadecimal(text, label))
        return true;
    /* A column with gaps comes back from a data frame as 7.0; but 1e3 may be bare hexadecimal. */
    Span whole = text;
    if (text.length > 2 && (!memcmp(text.start + text.length - 2, ".0", 2) ||
                            !memcmp(text.start + text.length - 2, ",0", 2)))
        whole.length -= 2;
    if (plain_digits(whole, label))
        return true;
    *label = XXH3_64bits(text.start, text.length) | UINT64_C(1) << 63;
    return true;
}

/* Ranks */

static bool read_unusual_rank(RecordParser *record, Field field, Rank *rank) {
    Span text = span_trim(record->fields[field]);
    if (span_is(text, "host") || (field == FIELD_PEER && span_is(text, "all"))) {
        *rank = span_is(text, "host") ? RANK_FRONT_END : RANK_ALL;
        return true;
    }
    if (is_placeholder(text) || (field == FIELD_PEER && span_is(text, "any")))
        return true;
    int64_t number = 0;
    if (!read_unusual_integer(record, field, -INT64_MAX, INT64_MAX, &number))
        return false;
    if (number < 0 && field == FIELD_NODE)
        return FAIL(record->error, "node '%.*s' is negative; nodes are numbered from 0, or 'host'",
                    SPAN_SHOWN(text));
    if (number < 0) {
        record->null_peer = true;
        return true;
    }
    *rank = (Rank)number;
    return check_fatal(
        record, reader_check_rank(record->rules->reader, number, record->line, record->error));
}

/* An absent value leaves `*rank` as it is. */
static bool read_rank(RecordParser *record, Field field, Rank *rank) {
    uint64_t digits;
    if (record->fields[field].length == 0)
        return true;
    if (!plain_digits(record->fields[field], &digits) || digits >= NETWORK_MOST_NODES)
        return read_unusual_rank(record, field, rank) ||
               (!record->is_ambiguous && ignore_bad_value(record, field));
    *rank = (Rank)digits;
    return true;
}

bool record_take_node_from_name(RecordRules *rules, int64_t first, uint64_t line, Error *error) {
    int64_t node = filename_node(rules->path);
    if (node == RANK_NONE)
        return FAIL_AT(error, rules->path, line,
                       "there is no node column, and no number in the file's name to stand for it");
    if (node != RANK_FRONT_END && node < first)
        return FAIL_AT(error, rules->path, line,
                       "the number in the file's name is below that of the first node");
    node -= node == RANK_FRONT_END ? 0 : first;
    if (node >= NETWORK_MOST_NODES)
        return FAIL_AT(error, rules->path, line,
                       "there is no node column, and the last number in the file's name is past "
                       "the limit of %d (2^20) nodes",
                       NETWORK_MOST_NODES);
    rules->file_rank = (Rank)node;
    return node == RANK_FRONT_END || reader_declare_ranks(rules->reader, (uint64_t)node + 1, error);
}

/* Events */

static bool read_name(RecordParser *record, Field field, NameId *name) {
    return record->fields[field].length == 0 ||
           check_fatal(record,
                       reader_intern(record->rules->reader, csv_unguard(record->fields[field]),
                                     name, record->error));
}

/* Whether the text is a name, which a communicator or a thread may have in place of a number. */
static bool is_word(Span text) {
    char first = ascii_lower(text.length ? text.start[0] : '\0');
    return first >= 'a' && first <= 'z' && !is_placeholder(text);
}

static bool read_size_and_comm(RecordParser *record, Event *event) {
    int64_t bytes = 0, comm = 0;
    Span name = record->fields[FIELD_COMM];
    if (!read_size(record, &bytes))
        return false;
    if (!is_word(name)) {
        if (!read_integer(record, FIELD_COMM, INT32_MIN, UINT32_MAX, &comm))
            return false;
    } else if (!span_is(name, "world") && !span_ends_with(name, "comm_world")) {
        /* The hash avoids the small numbers that programs use, and the highest, which readers use.
         */
        comm = (int64_t)(XXH3_64bits(name.start, name.length) >> 34 | UINT64_C(1) << 30);
    }
    event->bytes = (uint64_t)bytes;
    event->comm = (uint32_t)comm;
    return true;
}

static bool read_thread(RecordParser *record, Event *event) {
    Span text = record->fields[FIELD_THREAD];
    int64_t number = 0;
    uint64_t id = 0;
    if (text.length == 0)
        return true;
    /* An id that is a pointer may take all 64 bits. */
    if (is_word(text) || text.length > MOST_SAFE_DIGITS || span_starts_with(text, "0x"))
        read_label(text, &id);
    else if (read_integer(record, FIELD_THREAD, 0, INT64_MAX, &number))
        id = (uint64_t)number;
    else
        return false;
    return check_fatal(record, reader_thread_number(record->rules->reader, event->rank, id,
                                                    record->line, &event->thread, record->error));
}

static void read_request(const RecordParser *record, Event *event) {
    if (read_label(record->fields[FIELD_REQUEST], &event->request))
        event->flags |= EVENT_HAS_REQUEST;
}

static bool read_envelope(RecordParser *record, Event *event) {
    int64_t tag = 0;
    bool any_tag = event->kind == EVENT_POST && span_is(record->fields[FIELD_TAG], "any");
    if (!read_rank(record, FIELD_PEER, &event->peer) ||
        (!any_tag && !read_integer(record, FIELD_TAG, INT32_MIN, INT32_MAX, &tag)))
        return false;
    event->tag = (int32_t)tag;
    read_request(record, event);
    return record->null_peer || read_size_and_comm(record, event);
}

static bool read_message(RecordParser *record, Event *event) {
    if (!read_envelope(record, event))
        return false;
    if (read_label(record->fields[FIELD_ID], &event->id))
        event->flags |= EVENT_HAS_ID;
    if (event->peer == RANK_NONE && !record->null_peer && !(event->flags & EVENT_HAS_ID))
        return FAIL(record->error, "the %s has no peer", event_kind_names[event->kind]);
    if (event->peer == RANK_ALL && event->kind != EVENT_SEND)
        return FAIL(record->error, "only a send can have the peer 'all'");
    return true;
}

static bool read_state(RecordParser *record, Event *event) {
    Activity activity;
    if (!record_parse_activity(record->fields[FIELD_NAME], &activity, record->error))
        return false;
    event->activity = activity & 0xfU;
    if (activity == ACTIVITY_SEND) {
        int64_t bytes = 0;
        bool ok = read_size(record, &bytes);
        event->bytes = (uint64_t)bytes;
        return ok;
    }
    if (activity != ACTIVITY_WAIT && activity != ACTIVITY_COLLECTIVE)
        return true;
    if (!read_rank(record, FIELD_PEER, &event->peer))
        return false;
    return activity == ACTIVITY_WAIT ||
           (read_size_and_comm(record, event) && read_name(record, FIELD_OP, &event->name));
}

static bool read_share(RecordParser *record, Event *event) {
    int64_t bytes = 0;
    if (!read_rank(record, FIELD_PEER, &event->peer) || !read_size(record, &bytes))
        return false;
    event->bytes = (uint64_t)bytes;
    return record->null_peer || event->peer >= 0 ||
           FAIL(record->error, "the share has no rank as its peer");
}

static bool read_details(RecordParser *record, Event *event) {
    bool ok = true;
    switch (event->kind) {
    case EVENT_SEND:
    case EVENT_ARRIVE:
    case EVENT_RECV:
        return read_message(record, event);
    case EVENT_POST:
        ok = read_envelope(record, event);
        event->bytes = 0;
        break;
    case EVENT_SENT:
    case EVENT_CANCEL:
        read_request(record, event);
        break;
    case EVENT_STATE:
        ok = read_state(record, event);
        break;
    case EVENT_SHARE:
        return read_share(record, event);
    default:
        return read_name(record, FIELD_NAME, &event->name);
    }
    /* Here the peer is only a hint, and a negative one is a wildcard. */
    record->null_peer = false;
    if (event->peer == RANK_ALL)
        event->peer = RANK_NONE;
    return ok;
}

static bool read_event(RecordParser *record, Event *event) {
    EventKind kind;
    int64_t source_line = 0;
    if (!read_time(record, &event->time) ||
        !record_parse_kind(record->fields[FIELD_EVENT], &kind, record->error) ||
        !read_rank(record, FIELD_NODE, &event->rank))
        return false;
    if (event->rank == RANK_NONE)
        return FAIL(record->error, "the record has no node");
    event->kind = kind & 0xfU;
    if (!read_details(record, event) || !read_thread(record, event) ||
        !read_integer(record, FIELD_LINE, 0, UINT32_MAX, &source_line))
        return false;
    event->line = (uint32_t)source_line;
    return read_name(record, FIELD_FILE, &event->file);
}

LineVerdict record_deliver(RecordRules *rules, const Span fields[FIELD_COUNT], uint64_t line,
                           Error *error) {
    RecordParser record = {.rules = rules, .fields = fields, .line = line, .error = error};
    Event event = {.rank = rules->file_rank, .peer = RANK_NONE};
    if (!read_event(&record, &event))
        return record.fatal ? LINE_FATAL : LINE_BAD;
    if (record.lacks_date &&
        !day_tracker_place(&rules->days, rules->reader, event.rank, line, &event.time, error))
        return LINE_FATAL;
    return line_fatal_unless(record.null_peer
                                 ? reader_skip_null_peer(rules->reader, event.rank, line, error)
                                 : reader_add_event(rules->reader, &event, line, error));
}
