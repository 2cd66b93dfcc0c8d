/* What the command line asks of the window. */
#ifndef SEECUBE_UI_REQUEST_H
#define SEECUBE_UI_REQUEST_H

#include "replay/replay.h"

typedef struct {
    InputPaths inputs;         /* if there are none, the last session or an example opens */
    const char *follow;        /* or a folder that a running job records into; may be NULL */
    int job_pipe;              /* with `follow`: 0, or a descriptor that closes when the job ends */
    const char *settings_path; /* the file that they came from, or NULL */
    Settings *settings;        /* the caller's; the window changes them as the user does */
    bool play;                 /* start playing at once */
    bool forgetful;            /* neither resume the last session nor store this one */
    /* The values that the command line gave, by position in the table of keys. They win over the
     * last session's. NULL if the settings come from a file, which wins as a whole. */
    const char *const *options;
    int toolkit_count; /* the program's name, then the X toolkit's options such as -display */
    char **toolkit_arguments;
} UiRequest;

#endif
