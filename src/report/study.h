/* All the analyses of one trace, and what they show in plain sentences. */
#ifndef SEECUBE_REPORT_STUDY_H
#define SEECUBE_REPORT_STUDY_H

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
} Study;

/* The caller frees it even on failure. */
bool study_make(const Index *index, size_t limit, const Progress *progress, Study *study,
                Error *error);
void study_free(Study *study);

/* "computing", "sending" and so on. */
extern const char *const activity_doings[ACTIVITY_COUNT];

#endif
