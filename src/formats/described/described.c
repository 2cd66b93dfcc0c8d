/* Reads a trace by its description. */
#include "base/memory.h"
#include "base/minmax.h"
#include "formats/context/line_loop.h"
#include "formats/described/description.h"
#include "text/content.h"
#include "text/notation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { RECORDS_BETWEEN_REPORTS = 1 << 14 };

typedef struct {
    const Description *description;
    RecordRules rules;
    Cells cells;
    Span fields[DESCRIBED_FIELD_COUNT];
    ShortText buffers[DESCRIBED_FIELD_COUNT];
} Described;

static Span format_integer(ShortText *buffer, int64_t value) {
    return (Span){buffer->text, (size_t)(number_put(buffer->text, value) - buffer->text)};
}

/* Copies a number, which may be hexadecimal, in plain decimal form. */
static bool plain_number(const Description *description, Span text, char buffer[NOTATION_TEXT_SIZE],
                         Span *plain) {
    uint64_t bits;
    if (!notation_hexadecimal(text, &bits) || bits > INT64_MAX)
        return notation_ungroup(text, description->decimal, buffer, plain);
    *plain = (Span){buffer, (size_t)(number_put(buffer, (int64_t)bits) - buffer)};
    return true;
}

/* Times */

static bool parse_ticks(const Description *description, Tick tick, Span text, Nanos *time) {
    char buffer[NOTATION_TEXT_SIZE];
    Span plain;
    return plain_number(description, text, buffer, &plain) && tick_time(tick, plain, time);
}

static Nanos add_times(Nanos a, Nanos b) {
    return a > NANOS_LIMIT || b > NANOS_LIMIT ? NANOS_NEVER : a + b;
}

/* A date in a column of its own takes the time of day in the next. */
static void join_calendar_cells(Described *described, const Locator *locator) {
    const Cells *cells = &described->cells;
    size_t next = locator->offset + 1;
    while (locator->kind == LOCATOR_COLUMN && next < cells->count &&
           described->description->separator == SEPARATOR_BLANKS &&
           calendar_join(&described->fields[FIELD_TIME], cells->items[next]))
        next++;
}

/* Rewrites a count of ticks as nanoseconds. A date or a time of day is read as in a table. */
static bool convert_time(Described *described, Error *error) {
    const Description *description = described->description;
    Span text = described->fields[FIELD_TIME], fraction_text = described->fields[FIELD_FRACTION];
    Nanos time, fraction = 0;
    if (fraction_text.length &&
        !parse_ticks(description, description->fraction_tick, fraction_text, &fraction))
        return FAIL(error, "the time's fraction '%.*s' is not a number", SPAN_SHOWN(fraction_text));
    described->rules.time_fraction = fraction;
    if (calendar_recognizes(text))
        return true;
    if (!parse_ticks(description, description->tick, text, &time))
        return FAIL(error, "time '%.*s' is not a number%s", SPAN_SHOWN(text),
                    description->decimal == '.' && memchr(text.start, ',', text.length)
                        ? "; for decimal commas the description needs 'decimal = comma'"
                        : "");
    described->fields[FIELD_TIME] =
        format_integer(&described->buffers[FIELD_TIME], add_times(time, fraction));
    return true;
}

/* Records */

static void convert_rank(Described *described, Field field) {
    const Description *description = described->description;
    Span *text = &described->fields[field];
    char buffer[NOTATION_TEXT_SIZE];
    Span plain;
    int64_t number;
    if (!description_translate(description, &description->node_aliases, text) &&
        description->first_node && plain_number(description, *text, buffer, &plain) &&
        number_parse_integer(plain, 0, INT64_MAX, &number))
        *text = format_integer(&described->buffers[field], number - description->first_node);
}

static void find_fields(Described *described, const EventCode *code, const RawRecord *record) {
    const Description *description = described->description;
    for (size_t i = 0; i < DESCRIBED_FIELD_COUNT; i++) {
        const Locator *locator =
            code && code->fields[i].line ? &code->fields[i] : &description->fields[i];
        described->fields[i] =
            locator->line ? locator_find(locator, record, &described->buffers[i]) : (Span){"", 0};
        if (i == FIELD_TIME)
            join_calendar_cells(described, locator);
    }
    convert_rank(described, FIELD_NODE);
    convert_rank(described, FIELD_PEER);
    description_translate(description, &description->name_aliases, &described->fields[FIELD_NAME]);
    description_translate(description, &description->name_aliases, &described->fields[FIELD_OP]);
}

static LineVerdict deliver_actions(Described *described, const EventCode *code, uint64_t line,
                                   Error *error) {
    Span *fields = described->fields, name = fields[FIELD_NAME], op = fields[FIELD_OP];
    LineVerdict verdict = LINE_GOOD;
    for (size_t i = 0; verdict == LINE_GOOD && i < code->action_count; i++) {
        const CodeAction *action = &code->actions[i];
        fields[FIELD_EVENT] = span_of(event_kind_names[action->kind]);
        fields[FIELD_NAME] = action->name ? span_of(action->name) : name;
        fields[FIELD_OP] = action->op ? span_of(action->op) : op;
        verdict = record_deliver(&described->rules, fields, line, error);
    }
    return verdict;
}

static LineVerdict read_record(Described *described, const RawRecord *record, uint64_t line,
                               Error *error) {
    const Description *description = described->description;
    Span value =
        locator_find(&description->fields[FIELD_EVENT], record, &described->buffers[FIELD_EVENT]);
    const EventCode *code = description_code(description, value);
    if (code ? code->action_count == 0 : description->skips_other_codes)
        return line_fatal_unless(reader_tally(described->rules.reader, FINDING_NOTE,
                                              "Records that the description says to skip",
                                              "They are not shown.", line, error));
    if (!code && value.length == 0)
        return BAD_LINE(error, "there is nothing where the description says that the event is");
    if (!code && description->code_count)
        return BAD_LINE(
            error,
            "the code '%.*s' is not under [events] in the description; list it there, or add "
            "'* = skip'",
            SPAN_SHOWN(value));
    find_fields(described, code, record);
    if (!convert_time(described, error))
        return LINE_BAD;
    return code ? deliver_actions(described, code, line, error)
                : record_deliver(&described->rules, described->fields, line, error);
}

/* Text */

static LineVerdict read_line(void *context, const Line *line, Error *error) {
    Described *described = context;
    const Description *description = described->description;
    Span text = span_trim(line->text);
    const char *comment = description->comment ? description->comment : "#";
    if (line->number <= description->skip || text.length == 0 ||
        (comment[0] && span_starts_with(text, comment)))
        return LINE_GOOD;
    /* In a log, a quote that is never closed is just text: the columns before it still count. */
    if (cells_split(&described->cells, line->text, description->separator, error) == SPLIT_FAILED)
        return LINE_FATAL;
    if (cells_are_empty(&described->cells, 0) && !memchr(text.start, '"', text.length))
        return LINE_GOOD;
    RawRecord record = {line->text, &described->cells, description->separator,
                        description->decimal};
    return read_record(described, &record, line->number, error);
}

/* Binary */

static bool skip_header(const Described *described, Content *file, Error *error) {
    const char *path = described->rules.path;
    Span magic = span_of(described->description->magic);
    char piece[4096];
    for (uint64_t left = described->description->skip; left > 0;) {
        size_t got, wanted = (size_t)LESSER(left, sizeof piece);
        if (!content_read(file, piece, wanted, &got, error))
            return false;
        size_t compared = LESSER(got, magic.length);
        if (memcmp(piece, magic.start, compared) != 0)
            return FAIL_AT(error, path, 0,
                           "it does not start with '%.80s', as the description says it must",
                           described->description->magic);
        magic = (Span){magic.start + compared, magic.length - compared};
        left = got < wanted ? 0 : left - got;
    }
    return true;
}

/* Errors from the reader context name only the file, so the record's number is appended. */
static bool read_binary_record(Described *described, Span bytes, uint64_t number, Error *error) {
    const Description *description = described->description;
    RawRecord record = {.bytes = bytes, .big_endian = description->big_endian};
    LineVerdict verdict = read_record(described, &record, 0, error);
    if (verdict == LINE_GOOD)
        return true;
    char place[80] = "";
    text_append(place, sizeof place, "record %" PRIu64 ", at byte %" PRIu64, number,
                description->skip + (number - 1) * description->record_size);
    if (verdict == LINE_FATAL) {
        text_append(error->text, sizeof error->text, " (%s)", place);
        return false;
    }
    error_prefix(error, "%s", place);
    return reader_bad_record(described->rules.reader, 0, false, error);
}

static bool read_binary_records(Described *described, Content *file, char *bytes, Error *error) {
    ReaderContext *reader = described->rules.reader;
    const char *path = described->rules.path;
    struct stat status;
    uint64_t file_size = stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
    size_t size = described->description->record_size, got;
    for (uint64_t number = 1;; number++) {
        if (!content_read(file, bytes, size, &got, error))
            return false;
        if (got < size)
            break;
        if (!read_binary_record(described, (Span){bytes, size}, number, error))
            return false;
        if (number % RECORDS_BETWEEN_REPORTS == 0 &&
            !reader_progress(reader, content_consumed(file), file_size, error))
            return false;
        if (reader_has_enough(reader))
            return true;
    }
    return (got == 0 && !content_truncated(file)) || reader_bad_record(reader, 0, true, error);
}

static bool read_binary(Described *described, Error *error) {
    Content *file = content_open(described->rules.path, error);
    if (!file)
        return false;
    char *bytes = memory_new(described->description->record_size, 1, error);
    bool ok = bytes && skip_header(described, file, error) &&
              read_binary_records(described, file, bytes, error);
    free(bytes);
    content_close(file);
    return ok;
}

static bool declare_metadata(Described *described, Error *error) {
    const Description *description = described->description;
    ReaderContext *reader = described->rules.reader;
    reader_add_flags(reader, description->flags);
    return reader_declare_ranks(reader, description->node_count, error) &&
           (!description->machine ||
            reader_set_machine(reader, span_of(description->machine), 0, error)) &&
           (!description->topology ||
            reader_set_topology(reader, span_of(description->topology), 0, error)) &&
           (description->fields[FIELD_NODE].line ||
            record_take_node_from_name(&described->rules, description->first_node, 0, error));
}

bool described_read(const Description *description, ReaderContext *reader, const char *path,
                    Error *error) {
    Described described = {
        .description = description,
        .rules = {.reader = reader,
                  .path = path,
                  .file_rank = RANK_NONE,
                  .decimal = description->decimal},
    };
    bool ok = declare_metadata(&described, error) &&
              (description->layout == LAYOUT_BINARY
                   ? read_binary(&described, error)
                   : reader_read_lines(reader, path, read_line, &described, error));
    cells_free(&described.cells);
    day_tracker_free(&described.rules.days);
    return ok;
}
