/* An open trace, with a model and that model's index. Inputs other than one .sct file are first
 * merged into a temporary file. */
#ifndef SEECUBE_REPLAY_REPLAY_H
#define SEECUBE_REPLAY_REPLAY_H

#include "base/group/group.h"
#include "settings/settings.h"

/* A model and the index built from it. It owns both. */
typedef struct {
    Model model;
    Index *index;
} IndexedModel;

/* It owns all that it points to. */
typedef struct {
    char *title; /* the name of the file or folder */
    Trace *trace;
    IndexedModel *indexed;
    bool partial; /* it holds only the start of the run, and its title says so */
} Replay;

/* The paths of one .sct file, or of any readable files and folders. They are borrowed. */
typedef struct {
    const char *const *paths;
    size_t count;
} InputPaths;

bool replay_is_merged(InputPaths inputs); /* they are one .sct file */

/* Merges other inputs into an open file, which error messages call `name`. `group` may be NULL. */
bool replay_merge_files(InputPaths inputs, const Settings *settings, Group *group, int descriptor,
                        const char *name, const Progress *progress, Error *error);

/* Opens only the trace, with no model or index. The caller closes it. */
Trace *replay_open_trace(InputPaths inputs, const Settings *settings, const Progress *progress,
                         Error *error);

/* The same for the leader of a group, whose other processes call replay_merge_files. */
Trace *replay_open_in_group(InputPaths inputs, const Settings *settings, Group *group,
                            const Progress *progress, Error *error);

Replay *replay_open(InputPaths inputs, const Settings *settings, const Progress *progress,
                    Error *error);

/* The same, but of a large trace that is not yet merged it opens only the start, which takes a
 * moment. That is not done if the settings name a time, or if the start makes no
 * sense alone. */
Replay *replay_open_start(InputPaths inputs, const Settings *settings, const Progress *progress,
                          Error *error);

/* The same with index_open_excerpt. */
Replay *replay_open_excerpt(InputPaths inputs, const Settings *settings, const Progress *progress,
                            Error *error);
void replay_close(Replay *replay);

/* The name of the one input, or of the folder that holds the first of several. Release it with
 * free(). */
char *replay_title(InputPaths inputs, Error *error);

/* Builds and indexes another model of an open trace. It may run on another thread while the old
 * model is in use. Put it in the replay only after the old model's samplers have been freed. */
IndexedModel *indexed_model_new(const Trace *trace, const ModelOptions *options,
                                const Progress *progress, Error *error);
void indexed_model_free(IndexedModel *indexed);

#endif
