#include "formats/table_header.h"

#include "base/memory.h"

#include <string.h>

/* A column under its own name wins over one under another name. */
typedef enum { MATCH_NONE, MATCH_ALIAS, MATCH_EXACT } Match;

static Span strip(Span text, const char *characters) {
    while (text.length && text.start[0] && strchr(characters, text.start[0]))
        text = (Span){text.start + 1, text.length - 1};
    while (text.length && text.start[text.length - 1] &&
           strchr(characters, text.start[text.length - 1]))
        text.length--;
    return text;
}

static Span after(Span text, const char *prefix) {
    return (Span){text.start + strlen(prefix), text.length - strlen(prefix)};
}

/* Takes "_us", " (ms)", "[s]", "/ns", " in ms" or nothing. */
static bool parse_unit(Span text, int *scale) {
    text = strip(text, " _-./:([])");
    if (span_starts_with(text, "in ") || span_starts_with(text, "in_"))
        text = after(text, "in ");
    *scale = SECONDS_SCALE;
    return text.length == 0 || nanos_unit_scale(text, scale);
}

static Match match_title(Span title, Field *field, int *scale) {
    title = strip(span_trim(title), "#*: \xef\xbb\xbf");
    *field = FIELD_TIME;
    if (span_starts_with(title, "timestamp") && parse_unit(after(title, "timestamp"), scale))
        return MATCH_ALIAS;
    if (span_starts_with(title, "time") && parse_unit(after(title, "time"), scale))
        return span_is(title, "times") ? MATCH_ALIAS : MATCH_EXACT;
    for (*field = FIELD_NODE; *field < FIELD_COUNT; ++*field)
        if (span_is(title, field_names[*field]))
            return MATCH_EXACT;
    *field = FIELD_NODE;
    return span_is(title, "rank") ? MATCH_ALIAS : MATCH_NONE;
}

/* Between blanks, "Time (ms)" arrives as two cells. */
static bool is_unit_cell(const Cells *cells, size_t position, char separator) {
    return separator == SEPARATOR_BLANKS && position < cells->count &&
           (span_starts_with(cells->items[position], "(") ||
            span_starts_with(cells->items[position], "["));
}

static TableHeader read_titles(const Cells *cells, char separator) {
    TableHeader header = {.separator = separator, .repeated = FIELD_COUNT};
    Match best[FIELD_COUNT] = {MATCH_NONE};
    for (Field field = 0; field < FIELD_COUNT; field++)
        header.column_of[field] = COLUMN_NONE;
    for (size_t i = 0; i < cells->count; i++, header.column_count++) {
        Field field;
        int scale = SECONDS_SCALE;
        Match match = match_title(cells->items[i], &field, &scale);
        if (is_unit_cell(cells, i + 1, separator) && !parse_unit(cells->items[++i], &scale) &&
            field == FIELD_TIME)
            continue;
        if (match == MATCH_EXACT && best[field] == MATCH_EXACT)
            header.repeated = field;
        if (match == MATCH_NONE || match <= best[field])
            continue;
        header.known_count += best[field] == MATCH_NONE;
        best[field] = match;
        header.column_of[field] = header.column_count;
        if (field == FIELD_TIME)
            header.time_scale = scale;
    }
    return header;
}

static HeaderVerdict judge(const TableHeader *header, Error *error) {
    bool has_time = header->column_of[FIELD_TIME] != COLUMN_NONE;
    bool has_event = header->column_of[FIELD_EVENT] != COLUMN_NONE;
    bool prose = header->separator == SEPARATOR_BLANKS && header->known_count < 5 &&
                 header->known_count * 2 <= header->column_count;
    if (prose || (!has_time && !has_event) || header->known_count < (has_time && has_event ? 2 : 3))
        return HEADER_NONE;
    if (!has_time)
        error_set(error, ERROR_FAILURE,
                  "the header has no 'time' column (its unit may be s, ms, us or ns, as in "
                  "'time_us')");
    else if (!has_event)
        error_set(error, ERROR_FAILURE, "the header has no 'event' column");
    else if (header->repeated != FIELD_COUNT)
        error_set(error, ERROR_FAILURE, "the header has two '%s' columns; rename or remove one",
                  field_names[header->repeated]);
    else
        return HEADER_GOOD;
    return HEADER_FAULTY;
}

HeaderVerdict table_header_parse(Span row, char separator, Cells *cells, TableHeader *header,
                                 Error *error) {
    const char separators[] = {separator, ',', ';', '\t', '|', SEPARATOR_BLANKS};
    *header = (TableHeader){0};
    for (size_t i = separator ? 0 : 1; i < COUNT_OF(separators); i++) {
        SplitResult split = cells_split(cells, row, separators[i], error);
        if (split == SPLIT_FAILED)
            return HEADER_FAILED;
        TableHeader candidate = read_titles(cells, separators[i]);
        if (candidate.known_count > header->known_count)
            *header = candidate;
    }
    return header->known_count ? judge(header, error) : HEADER_NONE;
}
