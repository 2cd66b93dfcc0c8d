#include "report/analyses.h"

const char *const activity_phrases[ACTIVITY_COUNT] = {
    [ACTIVITY_NONE] = "not running",
    [ACTIVITY_COMPUTE] = "computing",
    [ACTIVITY_SEND] = "sending",
    [ACTIVITY_WAIT] = "waiting",
    [ACTIVITY_COLLECTIVE] = "in collectives",
    [ACTIVITY_IO] = "in I/O",
    [ACTIVITY_IDLE] = "idle",
};

bool analyses_make(const Index *index, size_t limit, const Progress *progress, Analyses *analyses,
                   Error *error) {
    *analyses = (Analyses){index, index_model(index), trace_info(index_trace(index))};
    if (!top_analyse(index, (TopRequest){.limit = limit}, progress, &analyses->top, error))
        return false;
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        analyses->shares[activity] = efficiency_share(&analyses->top.totals.efficiency, activity);
    if (!profile_analyse(index, limit, progress, &analyses->profile, error) ||
        !waits_analyse_contention(index, limit, progress, &analyses->waits, &analyses->contention,
                                  error))
        return false;
    analyses->losses =
        losses_of(index, &analyses->top.totals, &analyses->waits.totals, &analyses->contention);
    return true;
}

void analyses_free(Analyses *analyses) {
    top_free(&analyses->top);
    profile_free(&analyses->profile);
    waits_free(&analyses->waits);
}
