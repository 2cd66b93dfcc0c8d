/* Finds the example traces: in traces/ beside the build folder, or where they were installed. */
#ifndef SEECUBE_UI_EXAMPLES_H
#define SEECUBE_UI_EXAMPLES_H

#include "base/error.h"

/* The caller frees each result. */
char *examples_folder(Error *error);

/* The trace that opens when none is named. */
char *examples_default(Error *error);

#endif
