#include "text/csv.h"

#include <string.h>

/* Apostrophes before a formula count too, so that the name '=1 reads back with its own. */
static bool looks_like_formula(Span text) {
    size_t i = 0;
    while (i < text.length && (text.start[i] == '\'' || text.start[i] == ' '))
        i++;
    return i < text.length && text.start[i] != '\0' && strchr("=+-@\t\r", text.start[i]);
}

void csv_write_text(FILE *stream, const char *text) {
    Span span = span_of(text);
    bool quoted = strpbrk(span.start, ",;\"\t\r\n") || span_trim(span).length != span.length ||
                  span.start[0] == '#';
    if (quoted)
        fputc('"', stream);
    if (looks_like_formula(span))
        fputc('\'', stream);
    if (!quoted) {
        fputs(span.start, stream);
        return;
    }
    for (size_t i = 0; i < span.length; i++) {
        if (span.start[i] == '"')
            fputc('"', stream);
        fputc(span.start[i], stream);
    }
    fputc('"', stream);
}

Span csv_unguard(Span field) {
    if (field.length > 0 && field.start[0] == '\'' && looks_like_formula(field))
        return (Span){field.start + 1, field.length - 1};
    return field;
}
