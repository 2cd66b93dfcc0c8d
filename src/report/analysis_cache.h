/* Computes the analyses that the window's answers need, one at a time, and keeps them. */
#ifndef SEECUBE_REPORT_ANALYSIS_CACHE_H
#define SEECUBE_REPORT_ANALYSIS_CACHE_H

#include "analysis/compare/words.h"
#include "report/findings.h"

/* The analyses that can be computed separately. The rankings come first, one per ChannelOrder. */
typedef enum {
    ANALYSIS_PROFILE = CHANNEL_ORDER_COUNT,
    ANALYSIS_WAITS,
    ANALYSIS_FINDINGS, /* the findings, the first ranking, the profile and the waits */
    ANALYSIS_COUNT
} AnalysisId;

enum { ANALYSIS_USUAL_ROWS = 50 };

/* The analyses of one index that have been computed so far. Zeroed, it has none. It borrows names
 * from the trace and the network, so once either is closed it may only be freed. */
typedef struct {
    size_t most_rows; /* of a table that analysis_cache_make makes; 0 for the usual number */
    bool has[ANALYSIS_COUNT];
    bool has_switches; /* of the index's network */
    Top tops[CHANNEL_ORDER_COUNT];
    Profile profile;
    Waits waits;
    ReportFinding findings[MOST_REPORT_FINDINGS];
    size_t finding_count;
} AnalysisCache;

/* Fills an empty cache with one analysis. It may run on any thread. */
bool analysis_cache_make(const Index *index, AnalysisId analysis, const Progress *progress,
                         AnalysisCache *cache, Error *error);

/* Moves what `cache` lacks from `other`. Pointers to what it already has stay valid. */
void analysis_cache_take(AnalysisCache *cache, AnalysisCache *other);

void analysis_cache_free(AnalysisCache *cache);

/* How the two sides of a comparison differ, in the words of `seecube compare`. */
typedef struct {
    char sentences[COMPARE_MOST_SENTENCES][COMPARE_SENTENCE_SIZE];
    size_t count;
} SideDifferences;

/* It may run on any thread. */
bool side_differences_make(const CompareSide sides[2], const Progress *progress,
                           SideDifferences *differences, Error *error);

#endif
