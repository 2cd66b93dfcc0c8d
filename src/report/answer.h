/* The answers that the window shows as panels: which analysis each needs, and its sheet. */
#ifndef SEECUBE_REPORT_ANSWER_H
#define SEECUBE_REPORT_ANSWER_H

#include "inspect/sheet.h"
#include "report/study.h"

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

/* What can be computed by itself. The rankings come first, one for each ChannelOrder. */
typedef enum {
    ANALYSIS_PROFILE = CHANNEL_ORDER_COUNT,
    ANALYSIS_WAITS,
    ANALYSIS_STUDY, /* the remarks, with the first ranking, the profile and the waits */
    ANALYSIS_COUNT
} AnalysisId;

AnalysisId question_needs(Question question);

/* The analyses of one index that have been made so far. Zeroed, it has none. It borrows names from
 * the trace, which only analysis_cache_free does not read. */
typedef struct {
    bool has[ANALYSIS_COUNT];
    Top tops[CHANNEL_ORDER_COUNT];
    Profile profile;
    Waits waits;
    Remark remarks[STUDY_MOST_REMARKS];
    size_t remark_count;
} AnalysisCache;

/* Fills an empty dossier with one analysis. It may run on any thread. */
bool analysis_cache_make(const Index *index, AnalysisId analysis, const Progress *progress,
                         AnalysisCache *dossier, Error *error);

/* Moves from `other` what `dossier` lacks. What it already has stays where it is. */
void analysis_cache_take(AnalysisCache *dossier, AnalysisCache *other);

void analysis_cache_free(AnalysisCache *dossier);

/* Adds the answer's rows. The dossier must have what the question needs. */
void answer_fill(const AnalysisCache *dossier, Question question, Sheet *sheet);

#endif
