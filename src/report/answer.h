/* The answers that the window shows as panels: which analysis each needs, and its sheet. */
#ifndef SEECUBE_REPORT_ANSWER_H
#define SEECUBE_REPORT_ANSWER_H

#include "inspect/sheet.h"
#include "report/analysis_cache.h"

typedef enum {
    ANSWER_FINDINGS,
    ANSWER_CHANNELS,
    ANSWER_PAIRS,
    ANSWER_NODES,
    ANSWER_DIMENSIONS,
    ANSWER_MOMENTS,
    ANSWER_PROFILE,
    ANSWER_WAITS,
    ANSWER_PATH,
    ANSWER_BLOCKED,
    ANSWER_COUNT
} AnswerId;

const char *answer_name(AnswerId id);  /* for scripts: "channels" */
const char *answer_title(AnswerId id); /* for people: "Hottest channels" */

typedef struct {
    AnswerId id;
    ChannelOrder order; /* of ANSWER_CHANNELS */
} Question;

AnalysisId question_needs(Question question);

/* Adds the answer's rows. The cache must hold the analysis that question_needs names. */
void answer_fill(const AnalysisCache *cache, Question question, Sheet *sheet);

#endif
