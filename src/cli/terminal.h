/* The terminal during long work: a line of progress on standard error, and Ctrl-C. */
#ifndef SEECUBE_CLI_TERMINAL_H
#define SEECUBE_CLI_TERMINAL_H

#include "base/progress.h"

#include <stdio.h>

/* From here on Ctrl-C or SIGTERM cancels work that uses the returned Progress, so that it can clean
 * up. Work that has not stopped two seconds later is ended. */
const Progress *terminal_begin(void);

/* Erases the progress line. Call it before printing. */
void terminal_clear_progress(void);

/* The same, but only if `stream` is a terminal. It is for use between the rows of a long output. */
void terminal_clear_progress_for(FILE *stream);

/* If a signal came, ends the program as that signal would have. */
void terminal_end(void);

#endif
