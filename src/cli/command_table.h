/* The table of all commands. To add one, write its file in commands/ and list it in the table. */
#ifndef SEECUBE_CLI_COMMAND_TABLE_H
#define SEECUBE_CLI_COMMAND_TABLE_H

#include "cli/command.h"

size_t command_count(void);
const Command *command_at(size_t position);

#endif
