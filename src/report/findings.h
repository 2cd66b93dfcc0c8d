/* The findings: what the analyses of a trace show, in plain sentences. Each states what was
 * measured, and names a cause only where the trace shows it. */
#ifndef SEECUBE_REPORT_FINDINGS_H
#define SEECUBE_REPORT_FINDINGS_H

#include "report/finding.h"

enum { MOST_REPORT_FINDINGS = 18 };

/* What limits the run comes first, and then the others by the time that they cost. Returns how
 * many. */
size_t findings_write(const Analyses *analyses, ReportFinding findings[MOST_REPORT_FINDINGS]);

#endif
