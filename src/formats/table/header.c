#include "formats/table/header.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <string.h>

/* Between blanks, "Time (ms)" arrives as two cells. */
static bool is_unit_cell(const Cells *cells, size_t position, char separator) {
    return separator == SEPARATOR_BLANKS && position < cells->count &&
           (span_starts_with(cells->items[position], "(") ||
            span_starts_with(cells->items[position], "["));
}

/* Moves `*position` past a title, which is one cell or two. */
static Title take_title(const Cells *cells, char separator, size_t *position) {
    Span text = cells->items[(*position)++];
    bool has_unit = is_unit_cell(cells, *position, separator);
    return table_title_parse(text, has_unit ? cells->items[(*position)++] : span_of(""));
}

static void choose_columns(const Cells *cells, TableHeader *header,
                           TitleMatch best[COLUMN_KIND_COUNT]) {
    for (size_t i = 0; i < cells->count; header->column_count++) {
        Title title = take_title(cells, header->separator, &i);
        if (title.match == MATCH_EXACT && best[title.kind] == MATCH_EXACT)
            header->repeated = (Field)title.kind;
        if (title.match <= best[title.kind])
            continue;
        best[title.kind] = title.match;
        header->column_of[title.kind] = header->column_count;
        if (title.kind == FIELD_TIME)
            header->time_scale = title.time_scale;
        if (title.kind == FIELD_BYTES)
            header->size_unit = title.size_unit;
    }
}

static TableHeader read_titles(const Cells *cells, char separator) {
    TableHeader header = {.separator = separator, .repeated = FIELD_COUNT};
    TitleMatch best[COLUMN_KIND_COUNT] = {MATCH_NONE};
    choose_columns(cells, &header, best);
    if (best[FIELD_PEER] != MATCH_NONE || best[COLUMN_DESTINATION] == MATCH_NONE)
        best[COLUMN_SOURCE] = best[COLUMN_DESTINATION] = MATCH_NONE;
    /* A "msg_id" may count anything, so it does not overrule peers and tags. */
    if (best[FIELD_ID] < MATCH_EXACT &&
        (best[FIELD_PEER] != MATCH_NONE || best[COLUMN_DESTINATION] != MATCH_NONE))
        best[FIELD_ID] = MATCH_NONE;
    for (unsigned kind = 0; kind < COLUMN_KIND_COUNT; kind++) {
        header.known_count += best[kind] != MATCH_NONE;
        header.own_count += best[kind] >= MATCH_SYNONYM;
        if (best[kind] == MATCH_NONE)
            header.column_of[kind] = COLUMN_NONE;
        else if (best[kind] < MATCH_SYNONYM)
            header.inferred_fields |= 1U << (kind < FIELD_COUNT ? kind : FIELD_PEER);
    }
    return header;
}

static bool is_read(const TableHeader *header, size_t column) {
    for (unsigned kind = 0; kind < COLUMN_KIND_COUNT; kind++)
        if (header->column_of[kind] == column)
            return true;
    return false;
}

/* A column with no title is a data frame's index, or a margin. */
static void list_ignored(const Cells *cells, TableHeader *header) {
    const size_t room = sizeof header->ignored - sizeof " and more";
    for (size_t i = 0, column = 0; i < cells->count; column++) {
        Span text = cells->items[i];
        i += is_unit_cell(cells, i + 1, header->separator) ? 2 : 1;
        if (text.length == 0 || is_read(header, column))
            continue;
        size_t used = strlen(header->ignored);
        if (used + LESSER(text.length, 80) + strlen(", ''") > room) {
            text_append(header->ignored, sizeof header->ignored, " and more");
            return;
        }
        text_append(header->ignored, sizeof header->ignored, "%s'%.*s'", used ? ", " : "",
                    SPAN_SHOWN(text));
    }
}

/* Nonstandard titles can make a header good, but never faulty: a table of results with the columns
 * time, rank and size is not a faulty trace, but no trace at all. */
static HeaderVerdict check_header(const TableHeader *header, Error *error) {
    bool has_time = header->column_of[FIELD_TIME] != COLUMN_NONE;
    bool has_event = header->column_of[FIELD_EVENT] != COLUMN_NONE;
    bool prose = header->separator == SEPARATOR_BLANKS && header->own_count < 5 &&
                 header->own_count * 2 <= header->column_count &&
                 header->known_count < header->column_count;
    size_t needed = table_header_is_inferred(header) ? 3 : 2;
    if (prose || (!has_time && !has_event) ||
        (has_time && has_event ? header->known_count < needed : header->own_count < 3))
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
        if (candidate.known_count > header->known_count) {
            *header = candidate;
            list_ignored(cells, header);
        }
    }
    return header->known_count ? check_header(header, error) : HEADER_NONE;
}
