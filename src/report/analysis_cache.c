#include "report/analysis_cache.h"

#include <string.h>

enum { MOST_ROWS = 50 };

static bool make_study(const Index *index, const Progress *progress, AnalysisCache *dossier,
                       Error *error) {
    Study study;
    if (!study_make(index, MOST_ROWS, progress, &study, error) ||
        !top_link_waits(index, progress, &study.top, error)) {
        study_free(&study);
        return false;
    }
    dossier->remark_count = study_remarks(&study, dossier->remarks);
    dossier->tops[BY_FLIGHT_TIME] = study.top;
    dossier->profile = study.profile;
    dossier->waits = study.waits;
    dossier->has[BY_FLIGHT_TIME] = true;
    dossier->has[ANALYSIS_PROFILE] = dossier->has[ANALYSIS_WAITS] = true;
    return true;
}

/* Nodes are shown from the first ranking alone. */
static bool make_top(const Index *index, ChannelOrder order, const Progress *progress, Top *top,
                     Error *error) {
    if (!top_analyse(index, (TopRequest){order, MOST_ROWS}, progress, top, error))
        return false;
    if (order != BY_FLIGHT_TIME || top_link_waits(index, progress, top, error))
        return true;
    top_free(top);
    return false;
}

bool analysis_cache_make(const Index *index, AnalysisId analysis, const Progress *progress,
                         AnalysisCache *dossier, Error *error) {
    bool ok;
    if (analysis == ANALYSIS_PROFILE)
        ok = profile_analyse(index, MOST_ROWS, progress, &dossier->profile, error);
    else if (analysis == ANALYSIS_WAITS)
        ok = waits_analyse(index, MOST_ROWS, progress, &dossier->waits, error);
    else if (analysis == ANALYSIS_STUDY)
        ok = make_study(index, progress, dossier, error);
    else
        ok = make_top(index, (ChannelOrder)analysis, progress, &dossier->tops[analysis], error);
    dossier->has[analysis] = ok;
    return ok;
}

static bool claim(AnalysisCache *dossier, AnalysisCache *other, size_t analysis) {
    if (dossier->has[analysis] || !other->has[analysis])
        return false;
    dossier->has[analysis] = true;
    other->has[analysis] = false;
    return true;
}

void analysis_cache_take(AnalysisCache *dossier, AnalysisCache *other) {
    for (size_t order = 0; order < CHANNEL_ORDER_COUNT; order++)
        if (claim(dossier, other, order))
            dossier->tops[order] = other->tops[order];
    if (claim(dossier, other, ANALYSIS_PROFILE))
        dossier->profile = other->profile;
    if (claim(dossier, other, ANALYSIS_WAITS))
        dossier->waits = other->waits;
    if (claim(dossier, other, ANALYSIS_STUDY)) {
        memcpy(dossier->remarks, other->remarks, sizeof other->remarks);
        dossier->remark_count = other->remark_count;
    }
}

void analysis_cache_free(AnalysisCache *dossier) {
    for (size_t order = 0; order < CHANNEL_ORDER_COUNT; order++)
        if (dossier->has[order])
            top_free(&dossier->tops[order]);
    if (dossier->has[ANALYSIS_PROFILE])
        profile_free(&dossier->profile);
    if (dossier->has[ANALYSIS_WAITS])
        waits_free(&dossier->waits);
    *dossier = (AnalysisCache){0};
}
