/* Saves a merged trace, as `seecube merge` does. */
#ifndef SEECUBE_EXPORT_MERGED_TRACE_H
#define SEECUBE_EXPORT_MERGED_TRACE_H

#include "predict/predict.h"
#include "replay/replay.h"

typedef struct {
    InputPaths inputs;
    const Settings *settings;
    const char *path;
    Group *group; /* the processes that merge together. Only the leader touches the file. */
    bool omits_index;
} MergeRequest;

/* As export_merged_trace, but it does not open the result. */
bool export_merge(const MergeRequest *request, const Progress *progress, Error *error);

/* Writes a .sct file with its index, cut to the settings' filter and range, and opens it. It
 * refuses to replace a file of another kind. The caller closes the result. */
Trace *export_merged_trace(InputPaths inputs, const Settings *settings, const char *path,
                           const Progress *progress, Error *error);

/* Writes a predicted run in the same way. */
bool export_predicted_trace(const Predictor *predictor, const Scenario *scenario,
                            const Settings *settings, const char *path, const Progress *progress,
                            Error *error);

#endif
