#include "formats/table/sizes.h"

#include "text/lines.h"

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
