/* The folder that `seecube record` records into: what it held before, and what the job left. */
#ifndef SEECUBE_CLI_RECORDING_H
#define SEECUBE_CLI_RECORDING_H

#include "base/error.h"

#include <stddef.h>

/* An earlier recording waits in this subfolder until the new one is known to be written. */
#define RECORDING_EARLIER "earlier-recording"

typedef struct {
    size_t files;    /* of ranks */
    size_t begun;    /* those that have a header */
    size_t complete; /* those that have the collector's last line */
    size_t ranks;    /* of the job, as the headers say; 0 if none does */
} RecordingState;

/* The folder must exist. An earlier recording is refused or, with `replace`, moved to the
 * subfolder. */
bool recording_prepare(const char *folder, bool replace, Error *error);

/* Finds what the job left. It then stores the places of the call sites or, with `as_tables`, turns
 * the ranks' files into tables. If only that fails, `warning` says why; otherwise it has no kind.
 */
bool recording_finish(const char *folder, bool as_tables, RecordingState *state, Error *warning,
                      Error *error);

bool recording_has_earlier(const char *folder);

/* These do nothing if there is no earlier recording. The first deletes the new job's files. */
bool recording_restore_earlier(const char *folder, Error *error);
bool recording_delete_earlier(const char *folder, Error *error);

#endif
