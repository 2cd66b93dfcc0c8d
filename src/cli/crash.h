/* Explains a crash that comes from a mapped trace being overwritten after its bytes were checked.
 */
#ifndef SEECUBE_CLI_CRASH_H
#define SEECUBE_CLI_CRASH_H

/* From here on, a crash while a mapped file has changed ends the program with a message that names
 * the file, and exit status 1. Any other crash takes its usual course. */
void crash_install_handlers(void);

#endif
