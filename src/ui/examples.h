/* Finds the example traces: in traces/ beside the build folder, or where they were installed. */
#ifndef SEECUBE_UI_EXAMPLES_H
#define SEECUBE_UI_EXAMPLES_H

#include "formats/filename.h"

/* The caller frees each result. */
char *examples_folder(Error *error);

/* The trace that opens when none is named. */
char *examples_default(Error *error);

/* Returns how many traces there are, and gives the path of the one at `position`, or "". Those in
 * described/ come last. */
size_t examples_find(size_t position, PathBuffer *path);

#endif
