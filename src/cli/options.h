/* Turns a command's arguments into an invocation. */
#ifndef SEECUBE_CLI_OPTIONS_H
#define SEECUBE_CLI_OPTIONS_H

#include "cli/command.h"

/* Whether --help or -h is among the options. */
bool options_ask_for_help(int count, char **arguments);

/* `invocation` has its command and is otherwise zero. Free it after a failure too. */
bool options_parse(Invocation *invocation, char *program, int count, char **arguments,
                   Error *error);
void options_free(Invocation *invocation);

#endif
