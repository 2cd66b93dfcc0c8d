/* What the findings share: pieces of sentences. Private to src/report. */
#ifndef SEECUBE_REPORT_WORDING_H
#define SEECUBE_REPORT_WORDING_H

#include "report/study.h"

#define SAY(remark, ...) text_append((remark)->text, sizeof(remark)->text, __VA_ARGS__)
#define LEAD(remark, ...) text_append((remark)->lead, sizeof(remark)->lead, __VA_ARGS__)

ShortText words_of_datum(Datum datum);
ShortText words_of_cell(const Table *table, size_t row, const char *key);
ShortText words_of_share(double share);

/* Says " in “name”", if the datum is a name. */
void say_region(Remark *remark, Datum region);

/* Says when most messages were on one channel, if any were ever two. */
void say_worst_moment(const Study *study, Remark *remark);

/* Where contention adds much to the transfers and to the run, the two are one finding, since it is
 * the part that can be avoided. */
static inline bool contention_includes_transfers(const Study *study) {
    const double *time = study->losses.time;
    return time[LOSS_CONTENTION] > time[LOSS_TRANSFERS] / 4 &&
           time[LOSS_CONTENTION] > (double)run_span_length(&study->waits.span) / 20;
}

/* The finding about one cause of lost time, with what to do about it. */
void remark_on_loss(const Study *study, LossKind kind, Remark *remark);

#endif
