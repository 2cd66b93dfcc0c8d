/* A trace is read more than once, and a merged one is mapped, so one that comes through a pipe is
 * first copied to a working file. That has no name, and lasts as long as the process. */
#ifndef SEECUBE_CLI_PIPES_H
#define SEECUBE_CLI_PIPES_H

#include "cli/command.h"

/* Makes each trace, placement and description of the invocation that is a pipe, or "-" for standard
 * input, a regular file. */
bool pipes_replace(Invocation *invocation, Error *error);

#endif
