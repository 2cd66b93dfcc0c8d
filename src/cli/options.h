/* Turns a command's arguments into an invocation. */
#ifndef SEECUBE_CLI_OPTIONS_H
#define SEECUBE_CLI_OPTIONS_H

#include "cli/command.h"

/* Lists all options of a command and returns how many there are: its own, and then, if it takes
 * settings, --config and one for each of their keys. */
size_t options_of_command(const Command *command, Option options[MOST_OPTIONS]);

/* Whether --help or -h is among the options. */
bool options_ask_for_help(int count, char **arguments);

/* `invocation` has its command set and is otherwise zero. It borrows the arguments, which end with
 * NULL. Call options_free after a failure too. */
bool options_parse(Invocation *invocation, char *program, int count, char **arguments,
                   Error *error);
void options_free(Invocation *invocation);

#endif
