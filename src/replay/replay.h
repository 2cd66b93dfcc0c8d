/* An open trace, with a model and that model's index. Inputs other than one .sct file are first
 * merged into a temporary file. */
#ifndef SEECUBE_REPLAY_REPLAY_H
#define SEECUBE_REPLAY_REPLAY_H

#include "settings/settings.h"

/* A model and the index built from it. It owns both. */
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

/* The paths of one .sct file, or of any readable files and folders. They are borrowed. */
typedef struct {
    const char *const *paths;
    size_t count;
} Inputs;

bool replay_is_merged(Inputs inputs); /* they are one .sct file */

/* Merges other inputs into an open file, which error messages call `name`. */
bool replay_merge_files(Inputs inputs, const Settings *settings, int descriptor, const char *name,
                        const Progress *progress, Error *error);

/* Opens only the trace, with no model or index. The caller closes it. */
Trace *replay_open_trace(Inputs inputs, const Settings *settings, const Progress *progress,
                         Error *error);

Replay *replay_open(Inputs inputs, const Settings *settings, const Progress *progress,
                    Error *error);
void replay_close(Replay *replay);

/* The name of the one input, or of the folder that holds the first of several. Release it with
 * free(). */
char *replay_title(Inputs inputs, Error *error);

/* Builds and indexes another model of an open trace. It may run on another thread while the old
 * model is in use. Put it in the replay only after the old model's samplers have been freed. */
Interpretation *interpretation_new(const Trace *trace, const ModelOptions *options,
                                   const Progress *progress, Error *error);
void interpretation_free(Interpretation *interpretation);

#endif
