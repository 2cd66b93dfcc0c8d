#include "report/analysis_cache.h"

#include "analysis/compare/compare.h"
#include "network/fabric.h"

#include <string.h>

static size_t most_rows(const AnalysisCache *cache) {
    return cache->most_rows ? cache->most_rows : ANALYSIS_USUAL_ROWS;
}

static bool make_findings(const Index *index, const Progress *progress, AnalysisCache *cache,
                          Error *error) {
    Analyses analyses;
    if (!analyses_make(index, most_rows(cache), progress, &analyses, error) ||
        !top_link_waits(index, progress, &analyses.top, error)) {
        analyses_free(&analyses);
        return false;
    }
    cache->finding_count = findings_write(&analyses, cache->findings);
    cache->tops[BY_FLIGHT_TIME] = analyses.top;
    cache->profile = analyses.profile;
    cache->waits = analyses.waits;
    cache->has[BY_FLIGHT_TIME] = true;
    cache->has[ANALYSIS_PROFILE] = cache->has[ANALYSIS_WAITS] = true;
    return true;
}

/* The table of nodes is only shown from the ranking by flight time, so only that needs links. */
static bool make_top(const Index *index, TopRequest request, const Progress *progress, Top *top,
                     Error *error) {
    if (!top_analyse(index, request, progress, top, error))
        return false;
    if (request.order != BY_FLIGHT_TIME || top_link_waits(index, progress, top, error))
        return true;
    top_free(top);
    return false;
}

bool analysis_cache_make(const Index *index, AnalysisId analysis, const Progress *progress,
                         AnalysisCache *cache, Error *error) {
    bool ok;
    if (analysis == ANALYSIS_PROFILE)
        ok = profile_analyse(index, most_rows(cache), progress, &cache->profile, error);
    else if (analysis == ANALYSIS_WAITS)
        ok = waits_analyse(index, most_rows(cache), progress, &cache->waits, error);
    else if (analysis == ANALYSIS_FINDINGS)
        ok = make_findings(index, progress, cache, error);
    else
        ok = make_top(index, (TopRequest){(ChannelOrder)analysis, most_rows(cache)}, progress,
                      &cache->tops[analysis], error);
    cache->has[analysis] = ok;
    cache->has_switches = network_is_fabric(index_model(index)->placement.network);
    return ok;
}

static bool claim(AnalysisCache *cache, AnalysisCache *other, size_t analysis) {
    if (cache->has[analysis] || !other->has[analysis])
        return false;
    cache->has[analysis] = true;
    other->has[analysis] = false;
    return true;
}

void analysis_cache_take(AnalysisCache *cache, AnalysisCache *other) {
    cache->has_switches |= other->has_switches;
    for (size_t order = 0; order < CHANNEL_ORDER_COUNT; order++)
        if (claim(cache, other, order))
            cache->tops[order] = other->tops[order];
    if (claim(cache, other, ANALYSIS_PROFILE))
        cache->profile = other->profile;
    if (claim(cache, other, ANALYSIS_WAITS))
        cache->waits = other->waits;
    if (claim(cache, other, ANALYSIS_FINDINGS)) {
        memcpy(cache->findings, other->findings, sizeof other->findings);
        cache->finding_count = other->finding_count;
    }
}

void analysis_cache_free(AnalysisCache *cache) {
    for (size_t order = 0; order < CHANNEL_ORDER_COUNT; order++)
        if (cache->has[order])
            top_free(&cache->tops[order]);
    if (cache->has[ANALYSIS_PROFILE])
        profile_free(&cache->profile);
    if (cache->has[ANALYSIS_WAITS])
        waits_free(&cache->waits);
    *cache = (AnalysisCache){0};
}

bool side_differences_make(const CompareSide sides[2], const Progress *progress,
                           SideDifferences *differences, Error *error) {
    Comparison comparison;
    if (!compare_analyse(sides, 1, progress, &comparison, error))
        return false;
    memcpy(differences->sentences, comparison.sentences, sizeof differences->sentences);
    differences->count = comparison.sentence_count;
    compare_free(&comparison);
    return true;
}
