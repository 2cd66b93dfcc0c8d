#include "report/study.h"

#include "state/summary.h"

const char *const activity_doings[ACTIVITY_COUNT] = {
    [ACTIVITY_NONE] = "not running",
    [ACTIVITY_COMPUTE] = "computing",
    [ACTIVITY_SEND] = "sending",
    [ACTIVITY_WAIT] = "waiting",
    [ACTIVITY_COLLECTIVE] = "in collectives",
    [ACTIVITY_IO] = "in I/O",
    [ACTIVITY_IDLE] = "idle",
};

static bool share_out_time(Study *study, Error *error) {
    Slice slice;
    if (study->top.totals.duration == 0)
        return true;
    if (!summary_slices(study->index, study->model->range, 1, &slice, error))
        return false;
    double running = 0;
    for (size_t i = ACTIVITY_COMPUTE; i < ACTIVITY_COUNT; i++)
        running += slice.ranks[i];
    for (size_t i = ACTIVITY_COMPUTE; i < ACTIVITY_COUNT && running > 0; i++)
        study->shares[i] = slice.ranks[i] / running;
    return true;
}

bool study_make(const Index *index, size_t limit, const Progress *progress, Study *study,
                Error *error) {
    *study = (Study){index, index_model(index), trace_info(index_trace(index))};
    return top_analyse(index, (TopRequest){.limit = limit}, progress, &study->top, error) &&
           profile_analyse(index, limit, progress, &study->profile, error) &&
           waits_analyse(index, limit, progress, &study->waits, error) &&
           share_out_time(study, error);
}

void study_free(Study *study) {
    top_free(&study->top);
    profile_free(&study->profile);
    waits_free(&study->waits);
}
