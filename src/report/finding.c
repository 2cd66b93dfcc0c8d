#include "report/finding.h"

#include "network/fabric.h"
#include "report/network_words.h"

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

double analyses_span_length(const Analyses *analyses) {
    return (double)run_span_length(&analyses->waits.span);
}

bool analyses_have_switches(const Analyses *analyses) {
    return network_is_fabric(analyses->model->placement.network);
}

void finding_say_region(ReportFinding *finding, Datum region) {
    char name[MOST_NAME_BYTES] = "";
    if (region.type != DATUM_TEXT)
        return;
    text_append(name, sizeof name, "%s", region.text);
    SAY(finding, " in “%s%s”", name, strlen(name) < strlen(region.text) ? "…" : "");
}

void finding_say_worst_moment(const Analyses *analyses, ReportFinding *finding) {
    const Table *moments = &analyses->top.tables[TOP_MOMENTS];
    if (moments->row_count == 0)
        return;
    const Network *network = analyses->model->placement.network;
    Datum all_from = table_get(moments, 0, "all_from"), all_to = table_get(moments, 0, "all_to");
    SAY(finding, "At %s, %s messages were in flight at once on %s",
        words_of_cell(moments, 0, "time").text, words_of_cell(moments, 0, "in_flight").text,
        words_of_channel(network, moments->links[0].target.channel).text);
    if (all_to.type != DATUM_NONE)
        SAY(finding, ", all bound for %s", words_of_vertex(network, (NodeId)all_to.whole).text);
    else if (all_from.type != DATUM_NONE)
        SAY(finding, ", all from %s", words_of_vertex(network, (NodeId)all_from.whole).text);
    SAY(finding, ". ");
}
