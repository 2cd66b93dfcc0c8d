/* The findings about lost time. Each names its cause, says how much time it costs and where, and
 * what is usually done about it. Private to src/report. */
#ifndef SEECUBE_REPORT_FINDINGS_ON_LOSSES_H
#define SEECUBE_REPORT_FINDINGS_ON_LOSSES_H

#include "report/study.h"

/* Where contention adds much to the transfers and to the run, the two are one finding, since it is
 * the part that can be avoided. */
static inline bool contention_includes_transfers(const Study *study) {
    const double *time = study->losses.time;
    return time[LOSS_CONTENTION] > time[LOSS_TRANSFERS] / 4 &&
           time[LOSS_CONTENTION] > (double)run_span_length(&study->waits.span) / 20;
}

void remark_on_loss(const Study *study, LossKind kind, Remark *remark);

#endif
