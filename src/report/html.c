#include "report/html.h"

#include "base/minmax.h"
#include "draw/png.h"
#include "text/base64.h"

#include <stdlib.h>
#include <string.h>

void html_text(FILE *page, const char *text) {
    for (Span rest = span_of(text); rest.length > 0;) {
        uint32_t character = utf8_next(&rest);
        char bytes[4];
        if (character < ' ')
            fputc(' ', page);
        else if (character < 0x80 && strchr("<>&\"'", (int)character))
            fprintf(page, "&#%u;", character);
        else
            fwrite(bytes, 1, utf8_encode(character, bytes), page);
    }
}

void html_element(FILE *page, const char *tag, const char *text) {
    fprintf(page, "<%s>", tag);
    html_text(page, text);
    fprintf(page, "</%s>", tag);
}

static void write_datum(FILE *page, Datum datum) {
    ShortText buffer;
    html_text(page, datum.type == DATUM_NONE ? "–" : datum_brief(datum, &buffer));
}

void html_fact(FILE *page, const char *title, Datum datum) {
    fputs("<div>", page);
    html_element(page, "dt", title);
    fputs("<dd>", page);
    write_datum(page, datum);
    fputs("</dd></div>", page);
}

static void write_record(FILE *page, const Table *table) {
    fputs("<dl class=\"facts\">", page);
    for (size_t i = 0; i < table->layout->column_count; i++)
        html_fact(page, table->layout->columns[i].title, table_row(table, 0)[i]);
    fputs("</dl>\n", page);
}

static void write_row(FILE *page, const Table *table, size_t row, const char *bar_key,
                      double most) {
    fputs("<tr>", page);
    for (size_t i = 0; i < table->layout->column_count; i++) {
        const TableColumn *column = &table->layout->columns[i];
        Datum datum = table_row(table, row)[i];
        if (!column->title)
            continue;
        if (bar_key && most > 0 && strcmp(column->key, bar_key) == 0)
            fprintf(page, "<td class=\"bar\" style=\"--part:%d%%\">",
                    (int)(100 * datum_number(datum) / most));
        else
            fputs(column->is_text ? "<td class=\"text\">" : "<td>", page);
        write_datum(page, datum);
        fputs("</td>", page);
    }
    fputs("</tr>\n", page);
}

static void write_grid(FILE *page, const Table *table, const char *bar_key) {
    const TableLayout *layout = table->layout;
    fputs("<table><thead><tr>", page);
    for (size_t i = 0; i < layout->column_count; i++) {
        if (!layout->columns[i].title)
            continue;
        fputs(layout->columns[i].is_text ? "<th class=\"text\">" : "<th>", page);
        html_text(page, layout->columns[i].title);
        fputs("</th>", page);
    }
    fputs("</tr></thead><tbody>\n", page);
    double most = table_most(table, bar_key);
    for (size_t row = 0; row < table->row_count; row++)
        write_row(page, table, row, bar_key, most);
    fputs("</tbody></table>\n", page);
}

void html_table(FILE *page, const Table *table, const char *bar_key) {
    const TableLayout *layout = table->layout;
    if (table->row_count == 0)
        return;
    fprintf(page, "<div class=\"table\" id=\"%s\">", layout->name);
    html_element(page, "h3", layout->title);
    if (layout->note[0])
        html_element(page, "p", layout->note);
    if (layout->is_record)
        write_record(page, table);
    else
        write_grid(page, table, bar_key);
    if (table->omitted > 0)
        fprintf(page, "<p>and %s more</p>", number_grouped(table->omitted).text);
    fputs("</div>\n", page);
}

bool html_figure(FILE *page, const Canvas *canvas, const char *caption, Error *error) {
    char *png = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&png, &size);
    if (!memory)
        return FAIL(error, "out of memory");
    bool ok = canvas_write_png(canvas, 0, memory, "a picture", error);
    if (fclose(memory) != 0 && ok)
        ok = FAIL(error, "out of memory");
    if (ok) {
        fprintf(page, "<figure><img width=\"%d\" height=\"%d\" alt=\"", canvas->width,
                canvas->height);
        html_text(page, caption);
        fputs("\" src=\"data:image/png;base64,", page);
        base64_write(page, (const unsigned char *)png, size);
        fputs("\">", page);
        html_element(page, "figcaption", caption);
        fputs("</figure>\n", page);
    }
    free(png);
    return ok;
}
