/* The report: one self-contained HTML page, with no scripts, on what a trace shows. */
#ifndef SEECUBE_REPORT_REPORT_H
#define SEECUBE_REPORT_REPORT_H

#include "settings/settings.h"

/* All pointers are borrowed for the call. */
typedef struct {
    const Index *index;
    const char *title;
    const Settings *settings; /* the pictures' size, text scale, colours and network view */
    size_t limit;             /* the most rows of each ranking; 0 for no limit */
} ReportRequest;

enum { REPORT_USUAL_LIMIT = 10 };

/* The file appears whole or not at all; "-" is standard output. It may run on any thread. */
bool report_save(const ReportRequest *request, const char *path, const Progress *progress,
                 Error *error);

#endif
