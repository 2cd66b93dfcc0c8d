#include "report/wording.h"

#include <string.h>

enum { MOST_NAME_BYTES = 120 };

ShortText words_of_datum(Datum datum) {
    ShortText buffer, text = {""};
    text_append(text.text, sizeof text.text, "%s", datum_brief(datum, &buffer));
    return text;
}

ShortText words_of_cell(const Table *table, size_t row, const char *key) {
    return words_of_datum(table_get(table, row, key));
}

ShortText words_of_share(double share) {
    return words_of_datum(datum_share(share, 1));
}

void say_region(Remark *remark, Datum region) {
    char name[MOST_NAME_BYTES] = "";
    if (region.type != DATUM_TEXT)
        return;
    text_append(name, sizeof name, "%s", region.text);
    SAY(remark, " in “%s%s”", name, strlen(name) < strlen(region.text) ? "…" : "");
}

void say_worst_moment(const Study *study, Remark *remark) {
    const Table *moments = &study->top.tables[TOP_MOMENTS];
    if (moments->row_count == 0)
        return;
    SAY(remark, "At %s, %s messages were in flight at once on the channel from node %s to node %s",
        words_of_cell(moments, 0, "time").text, words_of_cell(moments, 0, "in_flight").text,
        words_of_cell(moments, 0, "from").text, words_of_cell(moments, 0, "to").text);
    if (table_get(moments, 0, "all_to").type != DATUM_NONE)
        SAY(remark, ", all bound for node %s", words_of_cell(moments, 0, "all_to").text);
    else if (table_get(moments, 0, "all_from").type != DATUM_NONE)
        SAY(remark, ", all from node %s", words_of_cell(moments, 0, "all_from").text);
    SAY(remark, ". ");
}
