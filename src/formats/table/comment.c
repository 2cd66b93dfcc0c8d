#include "formats/table/comment.h"

#include "base/memory.h"
#include "formats/mpi/unrecorded.h"
#include "text/choice.h"
#include "text/csv.h"
#include "text/keyfile.h"
#include "text/notation.h"

#include <stdlib.h>
#include <string.h>

/* "# key number: value" */
typedef struct {
    RecordRules *rules;
    int64_t number;
    Span value;
    uint64_t line;
} Directive;

static bool is_one_of(char c, const char *characters) {
    return c && strchr(characters, c);
}

/* Such a row is an event whose first value a spreadsheet has lost. */
static bool starts_with_spreadsheet_error(Span row) {
    static const char *const errors[] = {"#N/A",  "#VALUE!", "#DIV/0!", "#REF!",
                                         "#NUM!", "#NAME?",  "#NULL!",  "#WERT!"};
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (span_starts_with(row, errors[i]))
            return true;
    return false;
}

bool table_comment_text(Span row, Span *text) {
    size_t first = 0;
    while (first < row.length && is_one_of(row.start[first], " \t\"\xef\xbb\xbf"))
        first++;
    if (first == row.length || row.start[first] != '#' ||
        starts_with_spreadsheet_error((Span){row.start + first, row.length - first}))
        return false;
    *text = (Span){row.start + first + 1, row.length - first - 1};
    while (text->length && is_one_of(text->start[text->length - 1], " \t\",;|"))
        text->length--;
    *text = span_trim(*text);
    return true;
}

static LineVerdict apply_version(const Directive *directive, Error *error) {
    int64_t version;
    if (!number_parse_integer(directive->value, 1, INT64_MAX, &version) ||
        keyfile_check_version(number_exact((double)version).text, TABLE_VERSION, "table format",
                              error))
        return LINE_GOOD;
    error_locate(error, directive->rules->path, directive->line);
    return LINE_FATAL;
}

static LineVerdict apply_machine(const Directive *directive, Error *error) {
    return line_fatal_unless(
        reader_set_machine(directive->rules->reader, directive->value, directive->line, error));
}

static LineVerdict apply_topology(const Directive *directive, Error *error) {
    return line_fatal_unless(
        reader_set_topology(directive->rules->reader, directive->value, directive->line, error));
}

static LineVerdict apply_mpi(const Directive *directive, Error *error) {
    return line_fatal_unless(
        reader_set_mpi(directive->rules->reader, directive->value, directive->line, error));
}

static LineVerdict apply_nodes(const Directive *directive, Error *error) {
    ReaderContext *reader = directive->rules->reader;
    int64_t count;
    char buffer[NOTATION_TEXT_SIZE];
    Span text = directive->value;
    if (!notation_resolve(&text, QUANTITY_WHOLE, buffer, error))
        return LINE_BAD;
    if (!number_parse_integer(text, 1, INT64_MAX, &count))
        return LINE_GOOD;
    return line_fatal_unless(reader_check_rank(reader, count - 1, directive->line, error) &&
                             reader_declare_ranks(reader, (uint64_t)count, error));
}

static LineVerdict apply_decimal(const Directive *directive, Error *error) {
    static const char *const marks[] = {"point", "comma"};
    size_t chosen;
    if (!span_choose(directive->value, marks, COUNT_OF(marks), "decimal mark", &chosen, error))
        return LINE_BAD;
    directive->rules->decimal = ".,"[chosen];
    directive->rules->decimal_is_declared = true;
    return LINE_GOOD;
}

static LineVerdict apply_host(const Directive *directive, Error *error) {
    ReaderContext *reader = directive->rules->reader;
    return line_fatal_unless(
        reader_check_rank(reader, directive->number, directive->line, error) &&
        reader_set_host(reader, (Rank)directive->number, csv_unguard(directive->value), error));
}

static LineVerdict apply_unrecorded(const Directive *directive, Error *error) {
    return line_fatal_unless(
        unrecorded_count_call(directive->rules->reader, directive->value, directive->line, error));
}

/* Takes the next run of characters that are not separators of any table. */
static bool next_member(Span *rest, Span *word) {
    static const char separators[] = " \t,;|\"";
    while (rest->length && is_one_of(rest->start[0], separators))
        *rest = (Span){rest->start + 1, rest->length - 1};
    *word = (Span){rest->start, 0};
    while (word->length < rest->length && !is_one_of(rest->start[word->length], separators))
        word->length++;
    *rest = (Span){rest->start + word->length, rest->length - word->length};
    return word->length > 0;
}

/* "5", or "0-15". */
static bool parse_members(Span word, int64_t *first, int64_t *last) {
    const char *dash = memchr(word.start, '-', word.length);
    Span low = word, high = word;
    if (dash) {
        low.length = (size_t)(dash - word.start);
        high = (Span){dash + 1, word.length - low.length - 1};
    }
    return number_parse_integer(low, 0, INT64_MAX, first) &&
           number_parse_integer(high, *first, INT64_MAX, last);
}

typedef struct {
    Rank *ranks;
    size_t count, capacity;
} Members;

static LineVerdict list_members(const Directive *directive, Members *members, Error *error) {
    for (Span rest = directive->value, word; next_member(&rest, &word);) {
        int64_t first, last;
        if (!parse_members(word, &first, &last))
            return BAD_LINE(error, "the communicator's member '%.*s' is not a node number",
                            SPAN_SHOWN(word));
        if (!reader_check_rank(directive->rules->reader, last, directive->line, error))
            return LINE_FATAL;
        size_t count = members->count + (size_t)(last - first) + 1;
        if (count > NETWORK_MOST_NODES)
            return BAD_LINE(error, "the communicator is past the limit of %d (2^20) nodes",
                            NETWORK_MOST_NODES);
        if (!ARRAY_RESERVE(members->ranks, members->capacity, count, error))
            return LINE_FATAL;
        while (members->count < count)
            members->ranks[members->count++] = (Rank)first++;
    }
    return LINE_GOOD;
}

static LineVerdict apply_comm(const Directive *directive, Error *error) {
    Members members = {0};
    LineVerdict verdict = list_members(directive, &members, error);
    if (verdict == LINE_GOOD)
        verdict =
            line_fatal_unless(reader_add_comm(directive->rules->reader, (uint32_t)directive->number,
                                              members.ranks, (uint32_t)members.count, error));
    free(members.ranks);
    return verdict;
}

static const struct {
    const char *key;
    bool numbered;
    LineVerdict (*apply)(const Directive *directive, Error *error);
} directives[] = {
    {"version", false, apply_version},
    {"machine", false, apply_machine},
    {"topology", false, apply_topology},
    {"nodes", false, apply_nodes},
    {"decimal", false, apply_decimal},
    {"host", true, apply_host},
    {"comm", true, apply_comm},
    {"mpi", false, apply_mpi},
    {"unrecorded", false, apply_unrecorded},
};

static const struct {
    const char *key;
    const char *value; /* NULL for any */
    unsigned flag;
} switches[] = {
    {"order", "program", TRACE_PROGRAM_ORDER},
    {"receives", "unrecorded", TRACE_NO_RECEIVES},
    {"sizes", "unrecorded", TRACE_NO_SIZES},
    {"sizes", "buffers", TRACE_BUFFER_SIZES},
    {"clocks", "repaired", TRACE_CLOCKS_REPAIRED},
    {"generated", NULL, TRACE_GENERATED},
    {"predicted", NULL, TRACE_PREDICTED},
    {"communicators", "guessed", TRACE_GUESSED_COMMS},
};

LineVerdict table_comment_apply(RecordRules *rules, Span text, uint64_t line, Error *error) {
    const char *colon = memchr(text.start, ':', text.length);
    if (!colon)
        return LINE_GOOD;
    Span head = {text.start, (size_t)(colon - text.start)}, key, unquoted;
    Directive directive = {rules, 0, span_trim((Span){colon + 1, text.length - head.length - 1}),
                           line};
    if (!next_member(&head, &key))
        return LINE_GOOD;
    /* A table saved with blanks as its separator may come back with its comments cut up. */
    Span rest = directive.value;
    if (next_member(&rest, &unquoted))
        directive.value = (Span){unquoted.start, unquoted.length + rest.length};
    Span number;
    bool numbered = next_member(&head, &number);
    if (numbered && (!number_parse_integer(number, INT32_MIN, UINT32_MAX, &directive.number) ||
                     next_member(&head, &number)))
        return LINE_GOOD;
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (span_is(key, directives[i].key) && numbered == directives[i].numbered)
            return directives[i].apply(&directive, error);
    for (size_t i = 0; !numbered && i < COUNT_OF(switches); i++)
        if (span_is(key, switches[i].key) &&
            (!switches[i].value || span_is(directive.value, switches[i].value)))
            reader_add_flags(rules->reader, switches[i].flag);
    return LINE_GOOD;
}
