#include "base/progress.h"

bool progress_step(const Progress *progress, const char *stage, uint64_t done, uint64_t total,
                   Error *error) {
    double fraction = done < total ? (double)done / (double)total : 1;
    if (!progress || !progress->report || progress->report(progress->context, stage, fraction))
        return true;
    error_set(error, ERROR_CANCELLED, "cancelled");
    return false;
}
