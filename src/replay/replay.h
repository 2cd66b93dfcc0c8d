/* An open trace: merged on the way if need be, with a model and its index. */
#ifndef SEECUBE_REPLAY_REPLAY_H
#define SEECUBE_REPLAY_REPLAY_H

#include "settings/settings.h"

/* A model with its index. */
typedef struct {
    Model model;
    Index *index;
} Interpretation;

/* It owns all that it points to. */
typedef struct {
    char *title; /* the name of the file or folder */
    Trace *trace;
    Interpretation *interpretation;
} Replay;

/* One .sct file, or any readable files and folders. */
typedef struct {
    const char *const *paths;
    size_t count;
} Inputs;

bool replay_is_merged(Inputs inputs); /* they are one .sct file */

/* Merges other inputs into an open file, which error messages call `name`. */
bool replay_merge_files(Inputs inputs, const Settings *settings, int descriptor, const char *name,
                        const Progress *progress, Error *error);

/* The facts alone, for those who need no state. */
Trace *replay_open_trace(Inputs inputs, const Settings *settings, const Progress *progress,
                         Error *error);

Replay *replay_open(Inputs inputs, const Settings *settings, const Progress *progress,
                    Error *error);
void replay_close(Replay *replay);

/* The name of the one input, or of the folder that holds the first of several. Release it with
 * free(). */
char *replay_title(Inputs inputs, Error *error);

/* Another model of an open trace. It may be built on another thread while the old one is in use,
 * and put in the replay's field once the old one's samplers have been freed. */
Interpretation *interpretation_new(const Trace *trace, const ModelOptions *options,
                                   const Progress *progress, Error *error);
void interpretation_free(Interpretation *interpretation);

#endif
