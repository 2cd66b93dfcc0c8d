#include "report/findings.h"

#include "report/background_findings.h"
#include "report/loss_findings.h"

#include <string.h>

enum { LONGEST_CHAIN = 8 };

static void say_chain(const Table *blocked, ReportFinding *finding) {
    for (size_t row = 0; row < blocked->row_count; row++) {
        if (table_get(blocked, row, "waits_for").type == DATUM_NONE) {
            SAY(finding, "%s", row ? ", for whom the trace names nobody. " : "");
            return;
        }
        if (row == 0)
            SAY(finding, "Rank %s waits for ", words_of_cell(blocked, 0, "rank").text);
        ShortText awaited = words_of_cell(blocked, row, "waits_for");
        SAY(finding, "%srank %s", row ? ", which waits for " : "", awaited.text);
        if (row + 1 == LONGEST_CHAIN ||
            strcmp(awaited.text, words_of_cell(blocked, row + 1, "rank").text) != 0) {
            bool closes = strcmp(awaited.text, words_of_cell(blocked, 0, "rank").text) == 0;
            if (!closes)
                SAY(finding, ", which %s", table_get(blocked, row, "which").text);
            SAY(finding, ". ");
            return;
        }
    }
}

static bool report_blocking(const Analyses *analyses, ReportFinding *finding) {
    const WaitTotals *totals = &analyses->waits.totals;
    if (totals->blocked_ranks == 0)
        return false;
    finding->is_trouble = true;
    LEAD(finding, "%s",
         totals->cycle_ranks ? "The trace ends in a cycle of waiting." : "The trace ends blocked.");
    SAY(finding, "%s rank%s still blocked at the end. ", number_grouped(totals->blocked_ranks).text,
        totals->blocked_ranks == 1 ? " is" : "s are");
    const Table *cycles = &analyses->waits.tables[WAITS_CYCLES];
    if (cycles->row_count == 0 || table_get(cycles, 0, "ranks").whole <= MOST_RANKS_NAMED)
        say_chain(&analyses->waits.tables[WAITS_BLOCKED], finding);
    if (cycles->row_count > 0)
        SAY(finding, "%s cycle is %s. ", cycles->row_count + cycles->omitted > 1 ? "One" : "The",
            table_get(cycles, 0, "order").text);
    SAY(finding, "%s",
        totals->cycle_ranks ? "That is a deadlock, unless the trace was cut short."
                            : "The run may have hung, or been killed.");
    return true;
}

size_t findings_write(const Analyses *analyses, ReportFinding findings[MOST_REPORT_FINDINGS]) {
    _Static_assert(1 + LOSS_COUNT + MOST_BACKGROUND_FINDINGS <= MOST_REPORT_FINDINGS,
                   "each needs room");
    memset(findings, 0, MOST_REPORT_FINDINGS * sizeof *findings);
    size_t count = report_blocking(analyses, &findings[0]);
    count += loss_findings_write(analyses, count > 0, &findings[count]);
    return count + background_findings_write(analyses, &findings[count]);
}
