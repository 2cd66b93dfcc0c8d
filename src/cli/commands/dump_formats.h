/* The formats of `seecube dump`. Each writes the events that the listing selects. */
#ifndef SEECUBE_CLI_COMMANDS_DUMP_FORMATS_H
#define SEECUBE_CLI_COMMANDS_DUMP_FORMATS_H

#include "cli/listing.h"

bool dump_table(TraceListing *listing, Error *error);
bool dump_chrome(TraceListing *listing, Error *error);

#endif
