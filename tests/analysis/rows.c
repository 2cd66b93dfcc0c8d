#include "support/support.h"

#include "analysis/rows.h"

const char *rows_text(const Table *table, const char *keys) {
    char text[4096] = "";
    for (size_t row = 0; row < table->row_count; row++) {
        const char *separator = "";
        for (Span rest = span_of(keys), key; span_next_word(&rest, &key); separator = ",") {
            ShortText buffer;
            Datum datum = table_get(table, row, test_format("%.*s", SPAN_SHOWN(key)));
            if (datum.type == DATUM_TIME)
                datum = REAL_DATUM((double)datum.whole / 1000);
            if (datum.type == DATUM_REAL || datum.type == DATUM_FRACTION)
                text_append(text, sizeof text, "%s%g", separator, datum.real);
            else
                text_append(text, sizeof text, "%s%s", separator, datum_exact(datum, &buffer));
        }
        text_append(text, sizeof text, ";");
    }
    return test_format("%s", text);
}
