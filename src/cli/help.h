/* The texts of --help, made from the tables of commands and settings. */
#ifndef SEECUBE_CLI_HELP_H
#define SEECUBE_CLI_HELP_H

#include "cli/command.h"

void help_print_overview(void);
void help_print_command(const Command *command);

#endif
