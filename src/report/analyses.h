/* All the analyses of one trace, from which the findings and the report are written. */
#ifndef SEECUBE_REPORT_ANALYSES_H
#define SEECUBE_REPORT_ANALYSES_H

#include "analysis/losses.h"
#include "analysis/profile.h"
#include "analysis/top.h"
#include "analysis/waits/waits.h"

typedef struct {
    const Index *index;
    const Model *model;
    const TraceInfo *info;
    Top top;
    Profile profile;
    Waits waits;
    Contention contention;
    Losses losses;
    double shares[ACTIVITY_COUNT]; /* as efficiency_share gives them */
} Analyses;

/* It borrows the index. `limit` bounds each table's rows. The caller frees it even on failure. */
bool analyses_make(const Index *index, size_t limit, const Progress *progress, Analyses *analyses,
                   Error *error);
void analyses_free(Analyses *analyses);

/* "computing", "sending" and so on. */
extern const char *const activity_phrases[ACTIVITY_COUNT];

#endif
