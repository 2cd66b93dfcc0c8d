#include "formats/table/survey.h"

#include "text/notation.h"

/* A title such as "v1.2, final" proves nothing. */
static char proven_mark(Span text, Notation notation) {
    char buffer[NOTATION_TEXT_SIZE];
    Span plain;
    int64_t value;
    if (!notation.decimal || !notation_ungroup(text, notation.decimal, buffer, &plain) ||
        number_parse_scaled(plain, 0, &value) == NUMBER_MALFORMED)
        return 0;
    return notation.decimal;
}

static void survey_row(DecimalSurvey *survey, const TableHeader *header, const Cells *cells) {
    size_t time_column = header->column_of[FIELD_TIME],
           size_column = header->column_of[FIELD_BYTES];
    if (time_column >= cells->count || header->column_of[FIELD_EVENT] >= cells->count)
        return;
    if (size_column < cells->count && header->size_unit == 1 && !survey->by_sizes)
        survey->by_sizes =
            proven_mark(cells->items[size_column], notation_of_count(cells->items[size_column]));
    Span time = cells->items[time_column];
    if (span_ends_with(time, "s"))
        number_take_unit(&time);
    Notation notation = notation_of(time);
    int64_t value;
    survey->by_times = proven_mark(time, notation);
    survey->has_small_whole_times |=
        !notation.doubtful && number_parse_integer(time, 1, 999, &value);
}

/* Errors are ignored here; the main pass reports them. */
static void survey_file(DecimalSurvey *survey, const char *path, const TableHeader *header) {
    Error ignored;
    LineReader *lines = lines_open(path, &ignored);
    Cells cells = {0};
    Line line;
    while (lines && !survey->by_times && lines_next(lines, &line, &ignored) == NEXT_ITEM)
        if (cells_split(&cells, line.text, header->separator, &ignored) == SPLIT_DONE &&
            !(line.unfinished && cells.count <= header->column_of[FIELD_TIME] + 1))
            survey_row(survey, header, &cells);
    cells_free(&cells);
    lines_close(lines);
    survey->done = true;
}

char table_decimal_infer(DecimalSurvey *survey, const char *path, const TableHeader *header,
                         char mark, Field field) {
    if (mark == '.' && header->separator == ',')
        return mark;
    if (!survey->done)
        survey_file(survey, path, header);
    if (survey->by_times)
        return survey->by_times;
    /* No time proves anything. 950 beside 1,200 looks like thousands; a column that always has
     * three decimals, with the mark that goes with its separator, does not. */
    int signs = ((mark == ',') == (header->separator == ';')) +
                (header->time_scale == SECONDS_SCALE) + !survey->has_small_whole_times;
    if (field == FIELD_TIME && signs >= (mark == '.' ? 1 : 2))
        return mark;
    return survey->by_sizes;
}

enum { MOST_SURVEYED_LINES = 10000 };

static bool is_message(const TableHeader *header, const Cells *cells) {
    if (header->column_of[FIELD_EVENT] >= cells->count)
        return false;
    Span event = cells->items[header->column_of[FIELD_EVENT]];
    return span_is(event, "send") || span_is(event, "recv") || span_is(event, "arrive");
}

bool table_size_may_be_cut(const TableHeader *header, const Cells *cells) {
    return header->separator == ',' && cells_look_grouped(cells, header->column_of[FIELD_BYTES]) &&
           is_message(header, cells);
}

SizesVerdict table_sizes_survey(const char *path, const TableHeader *header) {
    size_t next = header->column_of[FIELD_BYTES] + 1;
    bool has_real_value = false, has_short_row = false, has_leading_zero = false;
    Error ignored; /* the main pass reports errors */
    LineReader *lines = lines_open(path, &ignored);
    Cells cells = {0};
    for (Line line; lines && !has_real_value && lines_next(lines, &line, &ignored) == NEXT_ITEM &&
                    line.number <= MOST_SURVEYED_LINES;) {
        if (cells_split(&cells, line.text, ',', &ignored) != SPLIT_DONE ||
            !is_message(header, &cells))
            continue;
        if (cells.count <= next)
            has_short_row |= cells.count == next && !line.unfinished;
        else if (cells_look_grouped(&cells, next - 1))
            has_leading_zero |= cells.items[next].start[0] == '0';
        else
            has_real_value = cells.items[next].length > 0 && !line.unfinished;
    }
    cells_free(&cells);
    lines_close(lines);
    if (has_real_value)
        return SIZES_WHOLE;
    /* A message has no use for these. */
    bool is_unused = next == header->column_of[FIELD_NAME] || next == header->column_of[FIELD_OP];
    return has_short_row || is_unused ? SIZES_CUT : has_leading_zero ? SIZES_DOUBTFUL : SIZES_WHOLE;
}
