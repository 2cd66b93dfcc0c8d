/* One finding, and the words that findings of several kinds share. */
#ifndef SEECUBE_REPORT_FINDING_H
#define SEECUBE_REPORT_FINDING_H

#include "report/analyses.h"

/* Plain text, which may hold names from the trace. */
typedef struct {
    char lead[256];
    char text[1600];
    bool is_trouble;
    bool is_footnote; /* its lead is only a heading, and says nothing without the text */
} ReportFinding;

#define SAY(finding, ...) text_append((finding)->text, sizeof(finding)->text, __VA_ARGS__)
#define LEAD(finding, ...) text_append((finding)->lead, sizeof(finding)->lead, __VA_ARGS__)

enum { MOST_RANKS_NAMED = 4 };

/* The shares of the run above which a loss is marked as trouble, and is mentioned at all. */
#define TROUBLE_SHARE 0.1
#define NOTABLE_SHARE 0.02

ShortText words_of_datum(Datum datum);
ShortText words_of_cell(const Table *table, size_t row, const char *key);
ShortText words_of_share(double share);

double analyses_span_length(const Analyses *analyses);
bool analyses_have_switches(const Analyses *analyses);

/* Says " in “name”", if the datum is a name. */
void finding_say_region(ReportFinding *finding, Datum region);

/* Says when most messages were on one channel, if there were ever two. */
void finding_say_worst_moment(const Analyses *analyses, ReportFinding *finding);

#endif
