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

#endif
