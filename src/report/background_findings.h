/* The findings that describe the run, its use of the network and its trace, whatever limits it. */
#ifndef SEECUBE_REPORT_BACKGROUND_FINDINGS_H
#define SEECUBE_REPORT_BACKGROUND_FINDINGS_H

#include "report/finding.h"

enum { MOST_BACKGROUND_FINDINGS = 7 };

/* Returns how many it wrote. */
size_t background_findings_write(const Analyses *analyses, ReportFinding *findings);

#endif
