/* Bytes of a mapped trace that are overwritten after they were checked can crash their reader. */
#ifndef SEECUBE_CLI_CRASH_H
#define SEECUBE_CLI_CRASH_H

/* From here on, a crash while a mapped file has changed ends the program with a message that names
 * the file, and exit status 1. Any other crash takes its usual course. */
void crash_watch(void);

#endif
