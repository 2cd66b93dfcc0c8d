/* Turns the files, folders and archives that the user named into a list of files, each with its
 * format. */
#ifndef SEECUBE_FORMATS_INPUTS_GATHER_H
#define SEECUBE_FORMATS_INPUTS_GATHER_H

#include "formats/inputs/inputs.h"

/* All pointers are borrowed. */
typedef struct {
    const char *const *paths;
    size_t path_count;
    const char *description; /* the path of a trace description, or NULL */
    const char *pattern;     /* a shell pattern that chooses among a folder's files, or NULL */
    const Progress *progress;
} InputRequest;

/* Lists each file once, in an order that depends only on the names. On success at least one is a
 * trace, and none that the user named is unknown. The caller frees `inputs`, also on failure. An
 * error may name a working folder: see workspace_rename. */
bool inputs_gather(const InputRequest *request, Inputs *inputs, Error *error);

#endif
