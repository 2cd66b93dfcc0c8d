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
const char *answer_help(AnswerId id);  /* a sentence on what it shows */

/* Which sides of a comparison a question is about. */
typedef enum { ASK_BOTH, ASK_LEFT, ASK_RIGHT } AskedSides;

typedef struct {
    AnswerId id;
    ChannelOrder order; /* of ANSWER_CHANNELS */
    AskedSides sides;
} Question;

AnalysisId question_needs(Question question);

/* Adds the answer's rows. The cache must hold the analysis that question_needs names. */
void answer_fill(const AnalysisCache *cache, Question question, Sheet *sheet);

static inline bool question_asks_side(Question question, size_t side) {
    return question.sides != (side == 0 ? ASK_RIGHT : ASK_LEFT);
}

static inline bool question_needs_differences(Question question) {
    return question.id == ANSWER_FINDINGS && question.sides == ASK_BOTH;
}

/* The same for a comparison. An answer about both sides gives the first rows of each, so that they
 * can be seen together. Only what the question needs is read. */
void answer_fill_sides(const AnalysisCache caches[2], const char *const titles[2],
                       const SideDifferences *differences, Question question, Sheet *sheet);

#endif
