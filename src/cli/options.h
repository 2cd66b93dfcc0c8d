/* Turns a command's arguments into an invocation. */
#ifndef SEECUBE_CLI_OPTIONS_H
#define SEECUBE_CLI_OPTIONS_H

#include "cli/command.h"

/* A command that takes settings has these options beside its own. */
extern const Option config_option;

static inline Option option_of_setting(const SettingsKey *key) {
    return (Option){key->name, 0, key->value_name, key->help};
}

/* Whether --help or -h is among the options. */
bool options_ask_for_help(int count, char **arguments);

/* `invocation` has its command and is otherwise zero. Free it after a failure too. A NULL follows
 * the arguments. */
bool options_parse(Invocation *invocation, char *program, int count, char **arguments,
                   Error *error);
void options_free(Invocation *invocation);

#endif
