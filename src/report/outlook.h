/* What another network or placement would gain, as findings. Private to src/report. */
#ifndef SEECUBE_REPORT_OUTLOOK_H
#define SEECUBE_REPORT_OUTLOOK_H

#include "predict/predict.h"
#include "report/analyses.h"

typedef struct {
    char network[TRUST_TEXT_SIZE + 512]; /* of unlimited speed; "" if the run has no messages */
    char placement[512];                 /* "" if there is nothing to say */
} Outlook;

/* It replays the whole run. If that cannot be done, `network` gives the cause. */
bool outlook_make(const Analyses *analyses, const Progress *progress, Outlook *outlook,
                  Error *error);

#endif
