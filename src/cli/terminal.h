/* The terminal during long work: a line of progress on standard error, and Ctrl-C. */
#ifndef SEECUBE_CLI_TERMINAL_H
#define SEECUBE_CLI_TERMINAL_H

#include "base/progress.h"

#include <stdio.h>

/* From here on Ctrl-C or SIGTERM cancels work that reports to the result, so that it can clean up.
 * Work that has not stopped two seconds later is ended. */
const Progress *terminal_begin(void);

/* Call it before printing. */
void terminal_clear_progress(void);

/* The same between rows of a long output, where the line stays unless they go to a terminal. */
void terminal_make_way(FILE *stream);

/* If a signal came, ends the program as that signal would have. */
void terminal_end(void);

#endif
