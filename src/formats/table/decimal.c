#include "formats/table/decimal.h"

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
