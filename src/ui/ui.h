/* The window. This header is all that the rest of the program sees of X. */
#ifndef SEECUBE_UI_UI_H
#define SEECUBE_UI_UI_H

#include "replay/replay.h"

typedef struct {
    Inputs inputs;      /* none opens the default example */
    const char *follow; /* in their place: a folder that is being recorded into; or NULL */
    int job_pipe;       /* then 0, or a descriptor that closes when the job has ended */
    Settings *settings; /* the caller's; the window changes them as the user does */
    bool play;          /* start playing at once */
    int toolkit_count;  /* the program's name, then the X toolkit's options such as -display */
    char **toolkit_arguments;
} UiRequest;

/* Returns when the user quits. Fails if there is no display or the inputs cannot be opened. */
bool ui_run(const UiRequest *request, Error *error);

#endif
