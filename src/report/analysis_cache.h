/* Computes the analyses that the window's answers need, one at a time, and keeps them. */
#ifndef SEECUBE_REPORT_ANALYSIS_CACHE_H
#define SEECUBE_REPORT_ANALYSIS_CACHE_H

#include "report/findings.h"

/* What can be computed by itself. The rankings come first, one for each ChannelOrder. */
typedef enum {
    ANALYSIS_PROFILE = CHANNEL_ORDER_COUNT,
    ANALYSIS_WAITS,
    ANALYSIS_STUDY, /* the remarks, with the first ranking, the profile and the waits */
    ANALYSIS_COUNT
} AnalysisId;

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

#endif
