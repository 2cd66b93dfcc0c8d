#include "report/study.h"

const char *const activity_doings[ACTIVITY_COUNT] = {
    [ACTIVITY_NONE] = "not running",
    [ACTIVITY_COMPUTE] = "computing",
    [ACTIVITY_SEND] = "sending",
    [ACTIVITY_WAIT] = "waiting",
    [ACTIVITY_COLLECTIVE] = "in collectives",
    [ACTIVITY_IO] = "in I/O",
    [ACTIVITY_IDLE] = "idle",
};

bool study_make(const Index *index, size_t limit, const Progress *progress, Study *study,
                Error *error) {
    *study = (Study){index, index_model(index), trace_info(index_trace(index))};
    if (!top_analyse(index, (TopRequest){.limit = limit}, progress, &study->top, error))
        return false;
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        study->shares[activity] = efficiency_share(&study->top.totals.efficiency, activity);
    if (!profile_analyse(index, limit, progress, &study->profile, error) ||
        !waits_analyse_contention(index, limit, progress, &study->waits, &study->contention, error))
        return false;
    study->losses = losses_of(index, &study->top.totals, &study->waits.totals, &study->contention);
    return true;
}

void study_free(Study *study) {
    top_free(&study->top);
    profile_free(&study->profile);
    waits_free(&study->waits);
}
