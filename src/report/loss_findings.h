/* The findings on where the run loses time: each names a cause, its cost and the usual remedy. */
#ifndef SEECUBE_REPORT_LOSS_FINDINGS_H
#define SEECUBE_REPORT_LOSS_FINDINGS_H

#include "report/finding.h"

/* Fills up to LOSS_COUNT + 1 zeroed findings, the costliest first, and returns how many. If no loss
 * is large and `limit_is_named` is false, the first says what limits the run. */
size_t loss_findings_write(const Analyses *analyses, bool limit_is_named, ReportFinding *findings);

#endif
